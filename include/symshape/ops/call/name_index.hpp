// Comparing and finding the names of values, ops and attributes, of which a graph has thousands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include <symshape/expr/checked.hpp>

namespace symshape::detail {

template <class Word>
std::uint64_t word_at(const char* text) {
  Word word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// From the end, where the names of one model mostly differ. Calling memcmp would cost more than the work.
inline bool is_same_name(std::string_view a, std::string_view b) {
  std::size_t size = a.size();
  if (size != b.size()) return false;
  const auto agree = [a, b](auto word, std::size_t at) {
    return word_at<decltype(word)>(a.data() + at) == word_at<decltype(word)>(b.data() + at);
  };
  if (size >= 8) {
    for (; size > 8; size -= 8) {
      if (!agree(std::uint64_t{}, size - 8)) return false;
    }
    return agree(std::uint64_t{}, 0);
  }
  if (size >= 4) return agree(std::uint32_t{}, size - 4) && agree(std::uint32_t{}, 0);
  return size == 0 || (a[size - 1] == b[size - 1] && a[size / 2] == b[size / 2] && a[0] == b[0]);
}

/// Maps names to numbers, by open addressing. It keeps no names: `name_of(number)` gives them.
class NameIndex {
 public:
  static constexpr std::uint32_t missing = UINT32_MAX;

  explicit NameIndex(std::size_t expected = 0) { grow(expected); }

  template <class NameOf>
  [[nodiscard]] std::uint32_t find(std::string_view name, const NameOf& name_of) const {
    return slots_[locate(name, hash_of(name), name_of)].number;
  }

  /// The number that the name already has, or else `number`, which it now gets.
  template <class NameOf>
  std::uint32_t insert(std::string_view name, std::uint32_t number, const NameOf& name_of) {
    if (2 * count_ >= last_) grow(count_ + 1);
    const std::uint32_t hash = hash_of(name);
    Slot& slot = slots_[locate(name, hash, name_of)];
    if (slot.number == missing) {
      slot = {hash, number};
      ++count_;
    }
    return slot.number;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = missing;
  };

  /// Two words at a time, the last overlapping those before. `std::hash` would take a tenth of a file's reading.
  static std::uint32_t hash_of(std::string_view name) {
    const auto fold = [](u64 a, u64 b) {
      __extension__ const auto product =
          static_cast<unsigned __int128>(a ^ 0xA0761D6478BD642FU) * (b ^ 0x9E3779B97F4A7C15U);
      return static_cast<u64>(product) ^ static_cast<u64>(product >> 64U);
    };
    const char* text = name.data();
    const char* const end = text + name.size();
    u64 hash = name.size();
    if (name.size() >= 8) {
      for (; end - text > 16; text += 16) hash = fold(word_at<u64>(text), word_at<u64>(text + 8) + hash);
      hash = fold(word_at<u64>(end - text > 8 ? text : end - 8), word_at<u64>(end - 8) + hash);
    } else if (name.size() >= 4) {
      hash = fold(word_at<std::uint32_t>(text), word_at<std::uint32_t>(end - 4) << 8U | hash);
    } else if (!name.empty()) {
      hash = fold(word_at<std::uint8_t>(text) << 8U | word_at<std::uint8_t>(end - 1),
                  word_at<std::uint8_t>(text + name.size() / 2) << 8U | hash);
    }
    return static_cast<std::uint32_t>(hash * 0x9E3779B97F4A7C15U >> 32U);
  }

  template <class NameOf>
  std::size_t locate(std::string_view name, std::uint32_t hash, const NameOf& name_of) const {
    for (std::size_t position = hash;; ++position) {
      position &= last_;
      const Slot& slot = slots_[position];
      if (slot.number == missing || (slot.hash == hash && is_same_name(name_of(slot.number), name))) return position;
    }
  }

  [[gnu::noinline]] void grow(std::size_t count) {
    std::size_t size = 16;
    while (size < 2 * count) size *= 2;
    std::vector<Slot> old(size);
    old.swap(slots_);
    last_ = size - 1;
    for (const Slot& slot : old) {
      if (slot.number == missing) continue;
      std::size_t position = slot.hash & last_;
      while (slots_[position].number != missing) position = (position + 1) & last_;
      slots_[position] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t last_ = 0;  // The last slot.
  std::size_t count_ = 0;
};

}  // namespace symshape::detail

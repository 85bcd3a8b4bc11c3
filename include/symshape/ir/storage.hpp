// Memory that a graph's views point into, and a fast index of names.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <symshape/expr/dim.hpp>
#include <symshape/ops/call/same_name.hpp>

namespace symshape::detail {

/// What is put here never moves. A copy shares all that is already there, and adds to chunks of its own.
class Storage {
 public:
  Storage() = default;
  Storage(const Storage& other) : owners_(other.owners_) {}
  Storage(Storage&& other) noexcept : owners_(std::move(other.owners_)) { other.free_ = {}; }
  Storage& operator=(Storage other) noexcept {
    owners_ = std::move(other.owners_);
    free_ = {};
    return *this;
  }
  ~Storage() = default;

  void hold(std::shared_ptr<const void> owner) { owners_.push_back(std::move(owner)); }

  /// Room for so many items, which the caller must fill.
  template <class T>
  requires std::is_trivially_copyable_v<T> T* allocate(std::size_t count) {
    const std::size_t words = (count * sizeof(T) + sizeof(Word) - 1) / sizeof(Word);
    if (words > free_.size()) add_chunk(words);
    return reinterpret_cast<T*>(std::exchange(free_, free_.subspan(words)).data());
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    T* const first = allocate<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  std::string_view copy(std::string_view text) { return {copy(std::span<const char>(text)).data(), text.size()}; }

 private:
  using Word = std::uint64_t;

  [[gnu::noinline]] void add_chunk(std::size_t least_words) {
    const std::size_t size = std::max(least_words, std::size_t{256} << std::min<std::size_t>(owners_.size(), 8));
    const std::shared_ptr<Word[]> chunk(new Word[size]);
    free_ = {chunk.get(), size};
    hold(chunk);
  }

  std::vector<std::shared_ptr<const void>> owners_;
  std::span<Word> free_;
};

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
      __extension__ const auto product = static_cast<unsigned __int128>(a ^ 0xA0761D6478BD642FU) * (b ^ 0x9E3779B97F4A7C15U);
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
      hash = fold(word_at<std::uint8_t>(text) << 8U | word_at<std::uint8_t>(end - 1), word_at<std::uint8_t>(text + name.size() / 2) << 8U | hash);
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

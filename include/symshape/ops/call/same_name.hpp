// Comparing the names of values, ops and attributes. They are short, and a call of memcmp would cost more than the work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace symshape::detail {

template <class Word>
std::uint64_t word_at(const char* text) {
  Word word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// From the end, where the names of one model mostly differ.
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

}  // namespace symshape::detail

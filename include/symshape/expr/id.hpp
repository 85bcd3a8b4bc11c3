// The library's only global state: a counter for ids that are unique across threads.
#pragma once

#include <symshape/expr/dim.hpp>

namespace symshape::detail {

inline u64 last_id = 0;

/// The first of `count` consecutive ids. Never 0.
inline u64 next_id(u64 count = 1) { return __atomic_fetch_add(&last_id, count, __ATOMIC_RELAXED) + 1; }

/// A size named by a short prefix and a number.
constexpr Dim numbered_symbol(std::string_view prefix, u64 number) {
  constexpr std::size_t room = 32;
  char name[room] = {};
  std::size_t start = room;
  do {
    name[--start] = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  for (std::size_t i = prefix.size(); i-- > 0;) name[--start] = prefix[i];
  return copied_symbol({&name[start], room - start}, false);
}

/// A size that no other call returns.
inline Dim unique_symbol() { return numbered_symbol("_u", next_id()); }

}  // namespace symshape::detail

// Shorter expressions with the same value under the facts.
#pragma once

#include <symshape/solve/prove.hpp>

namespace symshape {
namespace detail {

constexpr Dim simplify(Facts& facts, const Dim& dim) {
  const Interval range = bounds_under(facts, dim);
  if (range.is_point()) return range.low;
  return dim;
}

}  // namespace detail

constexpr Dim simplify(const Dim& dim, Facts facts = {}) { return detail::simplify(facts, dim); }

}  // namespace symshape

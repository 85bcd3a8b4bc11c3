// Arithmetic on Dims. Every result is in normal form; overflow or a zero divisor gives an invalid Dim.
#pragma once

#include <symshape/expr/division.hpp>

namespace symshape {

/// The sum, difference, negation and product, in normal form. Overflow gives an invalid Dim.
constexpr Dim operator+(const Dim& a, const Dim& b) { return detail::add_scaled(a, b, 1); }
constexpr Dim operator-(const Dim& a, const Dim& b) { return detail::add_scaled(a, b, -1); }
constexpr Dim operator-(const Dim& a) { return detail::scaled(a, -1); }
constexpr Dim operator*(const Dim& a, const Dim& b) { return detail::multiply(a, b); }
/// Floor division, as Python's `//`.
constexpr Dim operator/(const Dim& a, const Dim& b) { return detail::floor_divide(a, b); }
/// The remainder of floor division, with the divisor's sign.
constexpr Dim operator%(const Dim& a, const Dim& b) { return detail::floor_modulo(a, b); }

/// The lesser and the greater of two values. Where the order is evident, the result is that operand.
constexpr Dim min(const Dim& a, const Dim& b) { return detail::select(Kind::min, a, b); }
constexpr Dim max(const Dim& a, const Dim& b) { return detail::select(Kind::max, a, b); }
/// The size that two sizes broadcast to. Defined where they are equal or either is 1.
constexpr Dim broadcast(const Dim& a, const Dim& b) { return detail::select(Kind::broadcast, a, b); }

/// Division that rounds up.
constexpr Dim ceil_div(const Dim& a, const Dim& b) {
  if (detail::bounds_of(b).low < 0) return -(-a / b);
  return (a - 1) / b + 1;
}

namespace detail {

/// The operation of a node of this kind.
constexpr Dim combine(Kind kind, const Dim& a, const Dim& b) {
  switch (kind) {
    case Kind::add: return add_scaled(a, b, 1);
    case Kind::mul: return multiply(a, b);
    case Kind::floor_div: return floor_divide(a, b);
    case Kind::mod: return floor_modulo(a, b);
    default: return select(kind, a, b);
  }
}

/// Normalises a node of this kind over new operands.
constexpr Dim rebuild(Kind kind, const Dims& operands) {
  if (kind == Kind::add) return sum_of(operands.begin(), operands.size());
  Dim result = operands[0];
  for (std::size_t i = 1; i < operands.size(); ++i) result = combine(kind, result, operands[i]);
  return result;
}

}  // namespace detail
}  // namespace symshape

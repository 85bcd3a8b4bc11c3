// Floating-point elements. A constant is computed and rounded as the hardware would. Any other one is a ratio. If its
// denominator is a power of two, it is the float's exact value. If not, the float only has the same floor and ceiling
// as the ratio.
#pragma once

#include <cmath>
#include <optional>

#include <symshape/expr/substitute.hpp>
#include <symshape/shape/dtype.hpp>
#include <symshape/tensor/element.hpp>
#include <symshape/tensor/integer.hpp>

namespace symshape::detail::tracked {

/// What arithmetic on elements runs in.
struct Calculator {
  Context& context;
  /// Claims that sizes fit in the type that holds them. The results are valid only once the caller has assumed these.
  Vector<Claim> assumed = {};
  std::vector<ComputedSize> computed = {};  // The new symbols, for the caller to record.
};

/// Whether the value stays within the limit while any one of its sizes is large and the others are 1.
inline bool leaves_room(const Dim& value, i64 limit) {
  const Dim one = 1;
  const Dim large = 1024;
  for (const Dim& symbol : free_symbols(value)) {
    const Dim reached = replace(value, ~u64{0}, [&](const Node* node) {
      return node->kind != Kind::symbol ? nullptr : node == node_of(symbol) ? &large : &one;
    });
    // A divisor may happen to be 0 there, which says nothing.
    if (is_valid(reached) ? magnitude(scale_of(reached)) >= static_cast<u64>(limit)
                          : node_of(reached)->defect == Defect::overflow)
      return false;
  }
  return true;
}

/// Whether `-limit < value < limit`, by proof or by an assumption that all sizes of a usual magnitude meet.
inline bool fits(Calculator& calculator, const Dim& value, i64 limit) {
  if (!is_valid(value)) return false;
  constexpr i64 room_for_sizes = 4096;
  bool is_modest = true;
  for (const Dim& term : Terms(value)) {
    const i64 most = node_of(term) != nullptr ? limit / room_for_sizes : limit / 2;
    is_modest = is_modest && magnitude(scale_of(term)) <= static_cast<u64>(most);
  }
  for (const Claim& claim : {lt(value, limit), gt(value, -limit)}) {
    const Verdict known = calculator.context.verdict(claim);
    if (known == refuted || (known == unknown && !(is_modest && leaves_room(value, limit)))) return false;
    if (known == unknown && !calculator.assumed.contains(claim)) calculator.assumed.push_back(claim);
  }
  return true;
}

/// The bits of the significand; 0 for a type that is too narrow to track.
constexpr int precision_of(DType dtype) {
  switch (dtype) {
    case DType::bfloat16: return 8;
    case DType::float16: return 11;
    case DType::float32: return 24;
    case DType::float64: return 53;
    default: return 0;
  }
}

/// Every integer below this is exact in the type.
constexpr i64 exact_limit(DType dtype) { return i64{1} << precision_of(dtype); }

inline bool is_exact(const Element& element) {
  const Dim below = element.denominator();
  return is_constant(below) && (scale_of(below) & (scale_of(below) - 1)) == 0;
}

/// The value of a constant number.
inline std::optional<double> real_value(const Element& element) {
  if (!element.is_known() || element.is_claim() || !is_constant(element.numerator()) || !is_exact(element)) return {};
  return static_cast<double>(scale_of(element.numerator())) / static_cast<double>(scale_of(element.denominator()));
}

/// The nearest number of the type. Unknown near the ends of float16's range, which is the only short one.
inline Element rounded_to(DType dtype, double value) {
  const double size = std::fabs(value);
  if (precision_of(dtype) == 0 || !std::isfinite(value)) return {};
  if (dtype == DType::float16 && size != 0 && (size < 0x1p-14 || size > 65504)) return {};
  int exponent = 0;
  const double significand = std::nearbyint(std::ldexp(std::frexp(value, &exponent), precision_of(dtype)));
  return Element::real(std::ldexp(significand, exponent - precision_of(dtype)));
}

/// The result of one rounded operation on exact operands. The denominator is positive.
inline Element ratio(Calculator& calculator, DType dtype, Dim above, Dim below, i64 headroom = 1) {
  if (precision_of(dtype) == 0 || !is_valid(above) || !is_valid(below)) return {};
  if (Dim whole; above == 0 || divide_exactly(above, below, whole)) {
    above = whole;
    below = 1;
  } else if (is_constant(below)) {
    i64 common = scale_of(below);
    for (const Dim& term : Terms(above)) common = gcd(common, scale_of(term));
    above = above / common;
    below = below / common;
  }
  if (!fits(calculator, above, exact_limit(dtype) / headroom)) return {};
  return Element::rational(std::move(above), below);
}

/// Which way a product is rounded to an integer later on, if that is known.
enum class Rounding : std::uint8_t { any, down };

/// The simple fraction that a constant such as 0.7f stands for, provided that a product with the constant still rounds
/// to each integer that the product with the fraction reaches.
inline Element intended_fraction(DType dtype, const Element& constant, Rounding rounding) {
  constexpr i64 most_above = 100;
  constexpr i64 most_below = 1000;
  const std::optional<double> value = real_value(constant);
  if (!value || scale_of(constant.denominator()) <= 4 * most_below) return constant;
  const double tolerance = std::ldexp(1.0, -precision_of(dtype) - 1);
  for (i64 below = 3; below <= most_below; ++below) {
    const double above = std::nearbyint(*value * static_cast<double>(below));
    if (std::fabs(above) > most_above) break;
    if (above == 0) continue;
    const double error = std::fma(*value, static_cast<double>(below), -above) / above;
    if (error > -tolerance && error < (rounding == Rounding::down && above > 0 ? 2 : 1) * tolerance) {
      return Element::rational(static_cast<i64>(above), below);
    }
  }
  return constant;
}

// After a second rounding, or with a fraction in place of a constant, floor and ceiling stay right only if the
// significand has two bits to spare.
inline constexpr i64 headroom_for_two_roundings = 4;

inline Element real_sum(Calculator& calculator, DType dtype, const Element& a, const Element& b) {
  if (!is_exact(a) && !is_exact(b)) return {};
  if (!is_exact(b)) return real_sum(calculator, dtype, b, a);
  i64 headroom = 1;
  if (!is_exact(a)) {
    headroom = headroom_for_two_roundings;
    if (b.denominator() != 1 || !fits(calculator, a.numerator(), exact_limit(dtype) / headroom)) return {};
  }
  return ratio(calculator, dtype, a.numerator() * b.denominator() + b.numerator() * a.denominator(),
               a.denominator() * b.denominator(), headroom);
}

inline Element real_product(Calculator& calculator, DType dtype, const Element& a, const Element& b,
                            Rounding rounding = Rounding::any) {
  if (real_value(b) == 1.0) return a;
  if (real_value(a) && !real_value(b)) return real_product(calculator, dtype, b, a, rounding);
  if (!is_exact(a) || !is_exact(b)) return {};
  const Element factor = intended_fraction(dtype, b, rounding);
  return ratio(calculator, dtype, a.numerator() * factor.numerator(), a.denominator() * factor.denominator(),
               factor == b ? 1 : headroom_for_two_roundings);
}

inline Element real_quotient(Calculator& calculator, DType dtype, const Element& a, const Element& b) {
  if (!is_exact(a) || !is_exact(b)) return {};
  const Element divisor = intended_fraction(dtype, b, Rounding::any);
  const Dim& below = divisor.numerator();
  Context& context = calculator.context;
  const i64 side = context.holds(ge(below, 0)) ? 1 : context.holds(lt(below, 0)) ? -1 : 0;
  const Verdict is_defined = context.verdict(ne(below, 0));
  if (side == 0 || is_defined == refuted) return {};
  const Element result = ratio(calculator, dtype, a.numerator() * divisor.denominator() * side,
                               a.denominator() * below * side, divisor == b ? 1 : headroom_for_two_roundings);
  // A quotient by 0 is infinite, and fits no integer.
  if (result.is_known() && is_defined == unknown) calculator.assumed.push_back(ge(below, 1));
  return divisor == b && !is_exact(result) ? rounded_once(result) : result;
}

inline Dim floor_of(const Element& number) { return number.numerator() / number.denominator(); }

inline Dim ceiling_of(const Element& number) { return (number.numerator() - 1) / number.denominator() + 1; }

/// To the nearest integer, with halves going to the even one. The denominator is even, or 1.
inline Dim nearest_of(const Element& number) {
  const Dim& above = number.numerator();
  const Dim below = number.denominator();
  if (below == 1) return above;
  return (above + below / 2 - 1 + floor_of(number) % 2) / below;
}

}  // namespace symshape::detail::tracked

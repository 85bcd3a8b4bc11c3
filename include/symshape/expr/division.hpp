// Normal form of floor division and its remainder. A rewrite that would overflow is skipped.
#pragma once

#include <symshape/expr/selection.hpp>

namespace symshape::detail {

constexpr Dim floor_divide(const Dim& dim, const Dim& divisor);

/// The divisor of a `kind` node that divides by a positive constant, or 0.
constexpr i64 constant_divisor(const Node* node, Kind kind) {
  if (node == nullptr || node->kind != kind) return 0;
  const Dim& divisor = node->operands[1];
  return node_of(divisor) == nullptr && scale_of(divisor) > 0 ? scale_of(divisor) : 0;
}

/// Whether `divisor` divides every coefficient but the constant's.
constexpr bool divides_coefficients(i64 divisor, const Dim& dim) {
  for (const Dim& term : Terms(dim)) {
    if (node_of(term) != nullptr && scale_of(term) % divisor != 0) return false;
  }
  return true;
}

/// `((x + c)//a + y)//d`, where `a*d` passes 64 bits and x does not, is 0 below some x and 1 from there on.
/// Without this, sizes would nest ever more deeply under a long chain of strides.
constexpr bool saturate_quotient(const Dim& numerator, const Node& inner, i64 divisor, Dim& result) {
  const i64 c = constant_term(inner.operands[0]);
  const i64 y = constant_term(numerator);
  const i64 a = scale_of(inner.operands[1]);
  const Dim x = add_scaled(inner.operands[0], c, -1);
  const bool fits = bounds_of(x).low >= 0 && (is(x, Kind::symbol) || bounds_of(x).high != i64_max);
  if (!fits || Terms(numerator).count != (y != 0 ? 2 : 1) || c < 0 || c >= a || y < 0 || y >= divisor) return false;
  const i128 first = static_cast<i128>(a) * (divisor - y) - c;
  result = 0;
  if (first <= i64_max) result = select(Kind::min, floor_divide(x, static_cast<i64>(first)), 1);
  return !is_invalid(result);
}

/// `(x//a + y)//d` is `(x + a*y)//(a*d)`, and `-(x//a)` is `(a - 1 - x)//a`.
constexpr bool merge_divisions(const Dim& numerator, i64 divisor, Dim& result) {
  const Dim* inner = nullptr;
  for (const Dim& term : Terms(numerator)) {
    if (constant_divisor(node_of(term), Kind::floor_div) == 0) continue;
    if (inner != nullptr) return false;
    inner = &term;
  }
  if (inner == nullptr || (scale_of(*inner) != 1 && scale_of(*inner) != -1)) return false;
  const i64 inner_divisor = scale_of(node_of(*inner)->operands[1]);
  i64 product = 0;
  if (mul_overflows(inner_divisor, divisor, product)) {
    return scale_of(*inner) == 1 && saturate_quotient(numerator, *node_of(*inner), divisor, result);
  }
  const Dim start =
      add_scaled(scale_of(*inner) == 1 ? 0 : inner_divisor - 1, node_of(*inner)->operands[0], scale_of(*inner));
  result = floor_divide(add_scaled(start, add_scaled(numerator, *inner, -1), inner_divisor), product);
  return !is_invalid(result);
}

/// Writes `x % m` as `x - m*(x//m)` where the division then comes out even, as it does for a padded size.
constexpr bool cancel_remainder(const Dim& numerator, i64 divisor, Dim& result) {
  for (const Dim& term : Terms(numerator)) {
    const i64 modulus = constant_divisor(node_of(term), Kind::mod);
    i64 step = 0;
    if (modulus == 0 || mul_overflows(scale_of(term), modulus, step) || step % divisor != 0) continue;
    const Dim& inner = node_of(term)->operands[0];
    const Dim expanded = add_scaled(add_scaled(numerator, term, -1), inner, scale_of(term));
    if (is_invalid(expanded) || !divides_coefficients(divisor, expanded)) continue;
    result = add_scaled(floor_divide(expanded, divisor), floor_divide(inner, modulus), -(step / divisor));
    if (!is_invalid(result)) return true;
  }
  return false;
}

/// The same for `(y + k*(x % m))//(k*d)`, which is `(y//k + x % m)//d`: a strided size that is padded to windows.
constexpr bool cancel_scaled_remainder(const Dim& numerator, i64 divisor, Dim& result) {
  for (const Dim& term : Terms(numerator)) {
    const i64 scale = scale_of(term);
    if (constant_divisor(node_of(term), Kind::mod) == 0 || scale <= 1 || divisor % scale != 0) continue;
    const Dim inner = add_scaled(floor_divide(add_scaled(numerator, term, -1), scale), share(node_of(term)), 1);
    if (!is_invalid(inner) && cancel_remainder(inner, divisor / scale, result)) return true;
  }
  return false;
}

/// `(terms + constant)//divisor`, where the divisor divides no coefficient and the constant is below it.
/// What is left has coprime coefficients and a positive first one, so every spelling of a ceiling agrees.
constexpr Dim proper_quotient(Dims&& terms, i64 constant, i64 divisor) {
  i64 common = divisor;
  bool flip = scale_of(terms[0]) < 0;
  for (const Dim& term : terms) {
    common = gcd(common, scale_of(term));
    flip = flip && scale_of(term) != i64_min;
  }
  for (Dim& term : terms) term_of(term).scale /= flip ? -common : common;
  divisor /= common;
  constant = flip ? divisor - 1 - constant / common : constant / common;
  if (constant != 0) terms.push_back(constant);
  const Dim numerator = from_terms(static_cast<Dims&&>(terms));
  Dim result;
  if (const Interval range = interval_quotient(bounds_of(numerator), {divisor, divisor}); range.is_point()) {
    result = range.low;
  } else if (!merge_divisions(numerator, divisor, result) && !cancel_remainder(numerator, divisor, result) &&
             !cancel_scaled_remainder(numerator, divisor, result)) {
    result = make_node(Kind::floor_div, numerator, divisor);
  }
  return scaled(result, flip ? -1 : 1);
}

constexpr Dim divide_by_constant(const Dim& dim, i64 divisor) {
  if (divisor == 1) return dim;
  Dims whole;
  Dims proper;
  for (const Dim& term : Terms(dim)) {
    if (node_of(term) == nullptr) continue;
    if (scale_of(term) % divisor == 0) {
      whole.push_back(share(node_of(term), scale_of(term) / divisor));
    } else {
      proper.push_back(term);
    }
  }
  const i64 constant = constant_term(dim);
  if (const i64 quotient = floor_quotient(constant, divisor)) whole.push_back(quotient);
  Dim sum = from_terms(static_cast<Dims&&>(whole));
  if (proper.empty()) return sum;
  return add_scaled(sum, proper_quotient(static_cast<Dims&&>(proper), floor_remainder(constant, divisor), divisor), 1);
}

/// Splits off the whole multiples of a divisor that is not a constant: `dim == whole * divisor + rest`.
constexpr void split_multiples(const Dim& dim, const Dim& divisor, Dim& whole, Dim& rest) {
  if (is(divisor, Kind::add)) {
    if (!divide_exactly(dim, divisor, whole)) rest = dim;
    return;
  }
  Dims quotients;
  Dims others;
  for (const Dim& term : Terms(dim)) {
    Dim quotient;
    if (divide_term(term, divisor, quotient)) {
      quotients.push_back(static_cast<Dim&&>(quotient));
    } else {
      others.push_back(term);
    }
  }
  whole = from_terms(static_cast<Dims&&>(quotients));
  rest = from_terms(static_cast<Dims&&>(others));
}

constexpr Dim divide_by_expression(const Dim& dim, const Dim& divisor) {
  Dim whole;
  Dim rest;
  split_multiples(dim, divisor, whole, rest);
  if (scale_of(rest) == 0) return whole;
  // A factor of the divisor is not 0 wherever the quotient is defined.
  const Dim common = common_factor(content_of(rest), content_of(divisor));
  Dim top;
  Dim bottom;
  if (!is_integer(common, 1) && divide_exactly(rest, common, top) && divide_exactly(divisor, common, bottom)) {
    return add_scaled(whole, floor_divide(top, bottom), 1);
  }
  if (is(rest, Kind::mod) && node_of(rest)->operands[1] == divisor) return whole;
  const Interval range = interval_quotient(bounds_of(rest), bounds_of(divisor));
  if (range.is_point()) return add_scaled(whole, range.low, 1);
  return add_scaled(whole, make_node(Kind::floor_div, rest, divisor), 1);
}

constexpr Dim floor_divide(const Dim& dim, const Dim& divisor) {
  if (is_invalid(dim)) return dim;
  if (is_invalid(divisor)) return divisor;
  if (node_of(divisor) != nullptr) return divide_by_expression(dim, divisor);
  if (scale_of(divisor) == 0) return invalid(Defect::zero_divisor);
  if (scale_of(divisor) == -1) return scaled(dim, -1);
  if (node_of(dim) == nullptr) return floor_quotient(scale_of(dim), scale_of(divisor));
  if (scale_of(divisor) > 0) return divide_by_constant(dim, scale_of(divisor));
  const Dim negated = scaled(dim, -1);
  if (is_invalid(negated) || scale_of(divisor) == i64_min) return make_node(Kind::floor_div, dim, divisor);
  return divide_by_constant(negated, -scale_of(divisor));
}

/// Under `% divisor`, a term `k*(x % m)` is `k*x` where the divisor divides `k*m`.
constexpr bool strip_inner_remainder(const Dim& dim, const Dim& divisor, Dim& result) {
  for (const Dim& term : Terms(dim)) {
    if (node_of(term) == nullptr || node_of(term)->kind != Kind::mod) continue;
    const Dim step = scaled(node_of(term)->operands[1], scale_of(term));
    Dim quotient;
    if (is_invalid(step) || !divide_exactly(step, divisor, quotient)) continue;
    result = add_scaled(add_scaled(dim, term, -1), node_of(term)->operands[0], scale_of(term));
    if (!is_invalid(result)) return true;
  }
  return false;
}

constexpr Dim remainder_by_constant(const Dim& dim, i64 divisor) {
  Dims terms;
  i64 common = divisor;
  for (const Dim& term : Terms(dim)) {
    if (node_of(term) == nullptr || scale_of(term) % divisor == 0) continue;
    terms.push_back(share(node_of(term), scale_of(term) % divisor));
    common = gcd(common, scale_of(term));
  }
  const i64 constant = floor_remainder(constant_term(dim), divisor);
  if (terms.empty()) return constant;
  divisor /= common;
  for (Dim& term : terms) term_of(term).scale = divisor == 2 ? 1 : scale_of(term) / common;
  if (constant >= common) terms.push_back(constant / common);
  const Dim numerator = from_terms(static_cast<Dims&&>(terms));
  const Interval range = interval_quotient(bounds_of(numerator), {divisor, divisor});
  Dim remainder;
  if (range.is_point()) remainder = add_scaled(numerator, divisor, -range.low);
  if (!range.is_point() || is_invalid(remainder)) remainder = make_node(Kind::mod, numerator, divisor);
  return add_scaled(constant % common, remainder, common);
}

constexpr Dim floor_modulo(const Dim& dim, const Dim& divisor) {
  if (is_invalid(dim)) return dim;
  if (is_invalid(divisor)) return divisor;
  if (scale_of(divisor) == 0) return invalid(Defect::zero_divisor);
  if (node_of(dim) == nullptr && node_of(divisor) == nullptr) return floor_remainder(scale_of(dim), scale_of(divisor));
  Dim stripped;
  if (strip_inner_remainder(dim, divisor, stripped)) return floor_modulo(stripped, divisor);
  if (node_of(divisor) == nullptr && scale_of(divisor) > 0) return remainder_by_constant(dim, scale_of(divisor));
  if (node_of(divisor) == nullptr) {
    Dim mirrored = scaled(floor_modulo(scaled(dim, -1), scaled(divisor, -1)), -1);
    if (is_invalid(mirrored)) return make_node(Kind::mod, dim, divisor);
    return mirrored;
  }
  Dim whole;
  Dim rest;
  split_multiples(dim, divisor, whole, rest);
  if (scale_of(rest) == 0) return rest;
  const Interval range = interval_quotient(bounds_of(rest), bounds_of(divisor));
  if (range.low == 0 && range.high == 0) return rest;
  return make_node(Kind::mod, rest, divisor);
}

}  // namespace symshape::detail

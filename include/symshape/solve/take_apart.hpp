// Comparisons that intervals settle once a min, a max, a remainder or a common factor is taken apart.
#pragma once

#include <symshape/solve/trend.hpp>

namespace symshape::detail {

/// `b*(2*m - 1)` has tighter bounds than `2*b*m - b`.
constexpr bool is_not_negative_as_product(const Derived* derived, const Dim& gap) {
  if (Terms(gap).count < 2 || degree_of(node_of(*Terms(gap).first)) < 2) return false;
  const i64 constant = constant_term(gap);
  const Dim body = gap - constant;
  if (is_invalid(body)) return false;
  const Dim factor = content_of(body);
  Dim rest;
  if (node_of(factor) == nullptr || !divide_exactly(body, factor, rest)) return false;
  const i64 least = interval_product(interval_of(derived, factor), interval_of(derived, rest)).low;
  return least != i64_min && i128{least} + constant >= 0;
}

/// Takes at most `depth` terms apart, one after another.
constexpr bool is_not_negative(const Derived* derived, const Dim& gap, int depth) {
  if (is_invalid(gap)) return false;
  if (interval_of(derived, gap).low >= 0) return true;
  for (const Dim& term : Terms(gap)) {
    if (depth == 0 || node_of(term) == nullptr) break;
    const Kind kind = node_of(term)->kind;
    const Dims& operands = node_of(term)->operands;
    const auto holds_with = [&](const Dim& other) {
      return is_not_negative(derived, add_scaled(gap - term, other, scale_of(term)), depth - 1);
    };
    if (kind == Kind::mod && scale_of(term) < 0 && node_of(operands[1]) != nullptr)
      return interval_of(derived, operands[1]).low >= 0 && holds_with(operands[1] - 1);
    if (kind != Kind::min && kind != Kind::max) continue;
    const bool needs_all = (kind == Kind::min) == (scale_of(term) > 0);
    for (const Dim& operand : operands) {
      if (holds_with(operand) != needs_all) return !needs_all;
    }
    return needs_all;
  }
  return is_not_negative_as_product(derived, gap);
}

/// Whether a short comparison, or one among the parts of `all`, is seen never to hold.
constexpr bool fails_when_taken_apart(const Derived* derived, const Claim& claim) {
  constexpr std::size_t longest = 40;
  constexpr int depth = 2;
  if (claim.relation == Relation::all) {
    for (const Claim& part : claim.parts) {
      if (fails_when_taken_apart(derived, part)) return true;
    }
    return false;
  }
  if (claim.relation < Relation::lt || claim.relation > Relation::ge || size_of(claim) > longest) return false;
  const bool is_upper = claim.relation <= Relation::le;
  const bool is_strict = claim.relation == Relation::lt || claim.relation == Relation::gt;
  const Dim excess = add_scaled(is_upper ? claim.left : claim.right, is_upper ? claim.right : claim.left, -1);
  return is_not_negative(derived, excess - (is_strict ? 0 : 1), depth);
}

}  // namespace symshape::detail

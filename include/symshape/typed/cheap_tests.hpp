// Rewrites checks into the fewest and cheapest run-time tests that accept the same values.
#pragma once

#include <symshape/typed/tape.hpp>

namespace symshape::detail {

/// Where a symbol's value is stored.
constexpr std::size_t position_among(const Dims& keys, const Dim& symbol) {
  return is_placeholder(node_of(symbol)) ? placeholder_index(node_of(symbol)) : keys.index_of(symbol);
}

/// `3 <= (H + 7)//8 + 2` becomes `H >= 1`, which has no division and cannot overflow.
constexpr Claim cheapest_test(const Claim& claim) {
  const bool is_order = claim.relation >= Relation::lt && claim.relation <= Relation::ge;
  const bool is_swapped = node_of(claim.left) == nullptr;
  if (!is_order || is_swapped == (node_of(claim.right) == nullptr)) return claim;
  const bool is_lower = (claim.relation >= Relation::gt) != is_swapped;
  Dim subject = is_swapped ? claim.right : claim.left;
  i128 bound = scale_of((is_swapped ? claim.left : claim.right));
  if (claim.relation == Relation::lt || claim.relation == Relation::gt) bound += is_lower ? 1 : -1;
  while (true) {
    const i64 constant = constant_term(subject);
    subject = subject - constant;
    bound -= constant;
    if (!fits_i64(bound)) return claim;
    const i64 divisor = scale_of(subject) == 1 ? constant_divisor(node_of(subject), Kind::floor_div) : 0;
    if (divisor == 0) return {is_lower ? Relation::ge : Relation::le, subject, static_cast<i64>(bound)};
    bound = is_lower ? bound * divisor : bound * divisor + (divisor - 1);
    subject = node_of(subject)->operands[0];
  }
}

template <class Check>
constexpr void add_test(Vector<Claim>& tests, const Dim* slots) {
  tests.push_back(cheapest_test(Check::claim_type::lower(slots)));
}

/// Keeps the strongest lower bound on each stored value. These tests rely on nothing, and go first.
constexpr Vector<Claim> merged_bounds(const Vector<Claim>& tests, const Dims& keys) {
  Vector<Claim> merged;
  Vector<Claim> others;
  for (const Claim& test : tests) {
    if (test.relation != Relation::ge || !is(test.left, Kind::symbol) || node_of(test.right) != nullptr) {
      others.push_back(test);
      continue;
    }
    std::size_t i = 0;
    while (i < merged.size() && position_among(keys, merged[i].left) != position_among(keys, test.left)) ++i;
    if (i == merged.size()) merged.push_back(test);
    if (scale_of(test.right) > scale_of(merged[i].right)) merged[i] = test;
  }
  for (const Claim& test : others) merged.push_back(test);
  return merged;
}

}  // namespace symshape::detail

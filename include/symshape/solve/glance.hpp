// The cheap tests.
#pragma once

#include <symshape/solve/facts.hpp>

namespace symshape::detail {

/// Without facts: from identity, cached intervals and congruences.
constexpr Verdict glance(const Claim& claim) {
  if (is_compound(claim)) {
    const Verdict decisive = claim.relation == Relation::all ? refuted : proved;
    Verdict result = claim.relation == Relation::all ? proved : refuted;
    for (const Claim& part : claim.parts) {
      const Verdict verdict = glance(part);
      if (verdict == decisive) return verdict;
      if (verdict == unknown) result = unknown;
    }
    return result;
  }
  const Dim& a = claim.left;
  const Dim& b = claim.right;
  if (a.node == nullptr && b.node == nullptr) return relates(claim.relation, a.scale, b.scale) ? proved : refuted;
  if (is_invalid(a) || is_invalid(b)) return unknown;
  switch (claim.relation) {
    case Relation::broadcastable: return glance(eq(a, b) || eq(a, 1) || eq(b, 1));
    case Relation::divisible: return is_integer(a % b, 0) && !bounds_of(b).contains(0) ? proved : unknown;
    default: break;
  }
  const Interval gap = bounds_of(a - b);
  const bool below = gap.low < 0 && relates(claim.relation, -1, 0);
  const bool level = gap.contains(0) && relates(claim.relation, 0, 0);
  const bool above = gap.high > 0 && relates(claim.relation, 1, 0);
  if (!below && !level && !above) return refuted;
  return below == (gap.low < 0) && level == gap.contains(0) && above == (gap.high > 0) ? proved : unknown;
}

/// With facts.
constexpr Verdict glance(Facts& facts, const Claim& claim) {
  for (const Fact& fact : facts.list()) {
    if (fact.claim == claim) return proved;
  }
  return glance(claim);
}

}  // namespace symshape::detail

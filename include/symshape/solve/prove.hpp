// Proving claims from facts.
#pragma once

#include <concepts>

#include <symshape/solve/glance.hpp>
#include <symshape/solve/print_claim.hpp>

namespace symshape {
namespace detail {

constexpr Verdict decide(Facts& facts, const Claim& claim) { return glance(facts, claim); }

}  // namespace detail

template <std::convertible_to<Claim>... Claims>
constexpr Facts assume(const Claims&... claims) {
  Facts facts;
  (facts.add(claims), ...);
  return facts;
}

constexpr Verdict prove(const Claim& claim, const Facts& facts = {}) {
  Facts checked;
  for (const Fact& fact : facts.list()) {
    if (detail::decide(checked, fact.claim) == refuted) detail::raise(to_string(fact.claim) + " contradicts the facts");
    checked.add(fact.claim, fact.origin);
  }
  return detail::decide(checked, claim);
}

}  // namespace symshape

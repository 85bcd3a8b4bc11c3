// The full prover and simplifier, for a rule context.
#pragma once

#include <symshape/solve/simplify.hpp>
#include <symshape/solve/solver.hpp>

namespace symshape::detail {

constexpr bool learn(Facts& facts, const Claim& claim, Origin origin) {
  if (decide(facts, claim) == refuted) return false;
  facts.add(claim, origin);
  return true;
}

inline constexpr Solver full_solver{decide, simplify, learn};

}  // namespace symshape::detail

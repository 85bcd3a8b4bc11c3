// The full prover and simplifier, for a rule context.
#pragma once

#include <symshape/expr/core.hpp>
#include <symshape/solve/simplify.hpp>
#include <symshape/solve/solver.hpp>

namespace symshape::detail {

/// `decide`, with its answer remembered: a verdict until a rollback, and `unknown` until the next fact.
constexpr Verdict decide_once(Facts& facts, const Claim& claim) {
  Derived& derived = derived_of(facts);
  const u64 hash = hash_of(claim);
  const Memo* const memo = recall(derived, hash);
  if (memo != nullptr && memo->question == claim) return static_cast<Verdict>(scale_of(memo->answer));
  const Verdict verdict = decide(facts, claim);
  remember(derived, hash, claim, static_cast<int>(verdict), verdict != unknown);
  return verdict;
}

/// Adds the fact unless it is refuted. Its consequences are drawn when the next question comes.
constexpr bool learn(Facts& facts, const Claim& claim, Origin origin) {
  if (decide_once(facts, claim) == refuted) return false;
  facts.add(claim, origin);
  return true;
}

inline constexpr Solver full_solver{decide_once, simplify, learn};

/// The same for code that never runs in the compiler.
SYMSHAPE_CORE const Solver& shared_solver();
#ifdef SYMSHAPE_DEFINES_CORE
// NOLINTNEXTLINE(misc-definitions-in-headers): not inline only in the shared core.
SYMSHAPE_CORE const Solver& shared_solver() { return full_solver; }
#endif

}  // namespace symshape::detail

// Requirements reduced to a short list that means the same.
#pragma once

#include <symshape/solve/simplify.hpp>

namespace symshape {

/// Holds exactly where all of the requirements do, among the bindings that meet `given`.
inline Vector<Requirement> minimal_requirements(const Vector<Requirement>& requirements, const Facts& given = {}) {
  Facts facts = given;
  Vector<Requirement> kept;
  for (const Requirement& requirement : requirements) {
    if (detail::decide(facts, requirement.claim) == proved) continue;
    facts.add(requirement.claim);
    kept.push_back(requirement);
  }
  return kept;
}

}  // namespace symshape

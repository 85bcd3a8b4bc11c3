// A claim that is assumed or required, with where it came from.
#pragma once

#include <cstdint>

#include <symshape/solve/claim.hpp>

namespace symshape {

/// Names one way in which an op can be misused. Declare each as an `inline constexpr` variable with a telling name:
/// a build error shows the variable's name, and a run-time error the two texts.
struct Fault {
  const char* op;
  const char* problem;
};

struct Origin {
  const Fault* fault = nullptr;  // Null for what the user assumed.
  std::int32_t axis = -1;        // -1 where no single axis is concerned.
  std::int32_t node = -1;        // The graph's node; -1 outside a graph.
};

struct Fact {
  Claim claim;
  Origin origin;
};

/// A need of a rule that was neither proved nor refuted. Later rules may rely on it, and `bind` checks it.
using Requirement = Fact;

}  // namespace symshape

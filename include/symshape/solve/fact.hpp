// A claim that is assumed or required, with where it came from.
#pragma once

#include <cstdint>

#include <symshape/solve/claim.hpp>

namespace symshape {

/// Names one way in which an op can be misused. Declare each as an `inline constexpr` variable with a telling name:
/// a build error shows the variable's name, and a run-time error the two texts.
struct Fault {
  const char* op;       // Such as "matmul".
  const char* problem;  // Such as "the inner sizes differ".
};

/// Where a fact or a failed check comes from.
struct Origin {
  const Fault* fault = nullptr;  // Null for what the user assumed.
  std::int32_t axis = -1;        // -1 where no single axis is concerned.
  std::int32_t node = -1;        // The graph's node; -1 outside a graph.
};

/// A claim that is taken as true, and where it comes from.
struct Fact {
  Claim claim;    // What holds.
  Origin origin;  // Named in the message if it fails.
};

/// A need of a rule that was neither proved nor refuted. Later rules may rely on it, and `bind` checks it.
using Requirement = Fact;

}  // namespace symshape

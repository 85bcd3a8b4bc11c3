// What inference learns besides shapes: what it assumed, what it lost, and what cannot be.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <symshape/ops/call/ids.hpp>
#include <symshape/shape/context.hpp>
#include <symshape/tensor/recipe.hpp>
#include <symshape/tensor/tensor.hpp>

namespace symshape {

/// The edge cases that inference may assume not to occur. Two more, about windows, are with those ops.
namespace assumption {
inline constexpr Fault reshape_target_is_not_zero{"reshape", "a computed target is not 0, which would mean \"copy\""};
inline constexpr Fault negated_slice_bound_is_not_zero{"slice", "a negated bound is not 0"};
inline constexpr Fault table_slice_does_not_wrap{"slice", "a rounded offset into a fixed table is not negative"};
inline constexpr Fault cast_size_fits{"cast", "a size fits exactly in the type that it is cast to"};
inline constexpr Fault extreme_exists{"reduce", "a tensor whose least or greatest element is taken is not empty"};
}  // namespace assumption

/// A node that left a size or a rank unknown.
struct Loss {
  NodeIndex node = NodeIndex::none;  // `none` for an input of the graph.
  std::string why;                   // The cause, in words.
  bool depends_on_data = false;      // Whether tensor data decides it, so that no analysis could know it.
};

/// A node that cannot run.
struct Clash {
  NodeIndex node = NodeIndex::none;  // `none` for a node of another compiler's IR.
  std::string why;                   // The cause, in words.
  Fact need;                         // The refuted need, where there is one.
  bool is_malformed = false;         // It lacks an input or attribute, or has one that makes no sense.
};

namespace detail {

/// An assumption that ONNX's specification makes a requirement. The requirements are stated for where it holds.
inline constexpr Fault wildcard_has_no_zero_beside_it{"reshape", "a target beside -1 is not 0"};

/// How a node runs its blocks.
struct BlockRuns {
  std::vector<BlockIndex> blocks = {};  // Of several, it takes one.
  Dim times = 1;
  Dim trip = {};                                    // In a loop's body, the symbol for the number of trips done.
  std::vector<std::vector<Tensor>> arguments = {};  // Of each trip, where the loop was unrolled.
};

/// The state that the ops of one graph share.
struct Findings {
  Context context;
  std::vector<Fact> assumptions = {};
  /// Needs of branches and loop bodies, as "it does not run, or ...". Nothing is derived from them.
  std::vector<Requirement> guarded_requirements = {};
  /// Needs that hold only if a block is reached, or only of some trips, where no claim says when that is.
  std::vector<Requirement> possible_needs = {};
  std::vector<Requirement> inner_bounds = {};  // Of the data-dependent sizes inside blocks.
  std::unordered_map<NodeIndex, BlockRuns> block_runs = {};
  std::vector<Loss> losses = {};
  std::vector<Clash> clashes = {};
  std::vector<ComputedSize> computed = {};  // A recipe uses only the symbols before it.

  /// Without assumptions the shapes are right wherever the graph runs, but may be longer or unknown.
  bool may_assume = true;
  bool has_declined = false;  // Whether that made a difference.

  /// How many loops are open, and whether one among them was so deep that all now take a single look at their bodies.
  std::size_t open_loops = 0;
  bool loops_are_hasty = false;

  /// Whether the node that is being inferred only computes elements, so that none of its sizes depends on one.
  bool only_computes = false;
  /// Where such a node may put what its elements rely on, instead of assuming it.
  Vector<Fact>* deferred = nullptr;
};

}  // namespace detail
}  // namespace symshape

// A graph's placements on a mesh, with the local shapes and the collectives that follow from them.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <symshape/passes/shard/mesh.hpp>
#include <symshape/passes/vocabulary.hpp>
#include <symshape/solve/full_solver.hpp>

namespace symshape {

/// What the user fixes of one value, along one axis of the mesh. Completion never changes it.
struct ShardAnnotation {
  ValueIndex value;       // The value that is placed.
  std::string mesh_axis;  // The name of the mesh's axis.
  Placement placement;    // How the value lies along that axis.
  /// Makes it a requirement that the parts are equal.
  bool is_even = false;
};

/// A transfer of a value, for the first node that needs it. That is `NodeIndex::none` for the value's own placement
/// and for an output of the graph.
struct Collective {
  ValueIndex value;   // What is sent.
  NodeIndex user;     // The node that it is sent for.
  Transfer transfer;  // The change of placement that the ranks carry out.
};

namespace detail::sharding {
class Completer;
class Partitioner;

/// Calls `visit(ValueIndex)` for each use, inside the node's blocks, of a value of the main block.
template <class Visit>
void for_each_captured_value(const Graph& graph, NodeIndex node, Visit&& visit) {
  const std::span<const ValueIndex> inputs = graph.inputs(node);
  auto skipped =
      std::count_if(inputs.begin(), inputs.end(), [](ValueIndex input) { return input != ValueIndex::none; });
  for_each_dependency(graph, node, [&](ValueIndex value) {
    if (skipped-- <= 0 && graph.block_of(value) == BlockIndex::main) visit(value);
  });
}

}  // namespace detail::sharding

/// Where each value of a graph lies on a mesh, and the collectives that this takes; `complete_sharding` makes it.
/// The graph must outlive it and stay as it is.
class Sharding {
 public:
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }  // The mesh that it is for.

  /// The value's placement along each axis of the mesh.
  [[nodiscard]] const Placements& placements(ValueIndex value) const { return placements(graph_->id(value)); }
  /// The same by a value's id, which is the original id of its copies. An unknown id counts as replicated.
  [[nodiscard]] const Placements& placements(UniqueId value) const {
    const auto found = placements_.find(value);
    return found != placements_.end() ? found->second : replicated_;
  }

  /// The transfers, in the order in which every rank runs them.
  [[nodiscard]] const std::vector<Collective>& collectives() const { return collectives_; }
  /// What the even splits and the symbolic sizes of the mesh need.
  [[nodiscard]] const Vector<Requirement>& requirements() const { return context_.requirements(); }

  /// The part that the rank at these coordinates holds. Throws where the value's rank is unknown.
  [[nodiscard]] Shape local_shape(ValueIndex value, const Dims& coordinates) const {
    return local_shape(value, coordinates, placements(value));
  }
  /// The same under other placements, such as those before or after a transfer.
  [[nodiscard]] Shape local_shape(ValueIndex value, const Dims& coordinates, const Placements& placements) const {
    Dims dims = global_shape(value, coordinates).dims();
    for (std::size_t m = 0; m < placements.size(); ++m) {
      if (!placements[m].is_shard()) continue;
      Dim& size = dims[detail::checked_axis(detail::as_axis(placements[m].axis), dims.size())];
      const Dim& parts = mesh_.axes().at(m).size;
      size = even_sizes_[m].contains(size) ? size / parts : shard_size(size, parts, coordinates[m]);
    }
    return dims;
  }
  /// Where that part starts in the whole tensor.
  [[nodiscard]] Dims local_offsets(ValueIndex value, const Dims& coordinates) const {
    const Shape& shape = global_shape(value, coordinates);
    Dims offsets(shape.rank());
    for (std::size_t m = 0; m < mesh_.axes().size(); ++m) {
      const Placement& placement = placements(value)[m];
      if (placement.is_shard())
        offsets[placement.axis] = shard_offset(shape[placement.axis], mesh_.axes()[m].size, coordinates[m]);
    }
    return offsets;
  }

 private:
  friend class detail::sharding::Completer;
  friend class detail::sharding::Partitioner;

  struct Hash {
    std::size_t operator()(const Dim& dim) const { return hash_value(dim); }
  };
  /// How a node runs on its local parts.
  struct Step {
    NodeIndex node;
    Operation operation;
    detail::AxisMap rule;
    std::vector<Placements> inputs = {};
    std::vector<Placements> outputs = {};
  };

  Sharding(const Graph& graph, Mesh mesh)
      : graph_(&graph), mesh_(std::move(mesh)), replicated_(mesh_.axes().size()), even_sizes_(replicated_.size()) {}

  [[nodiscard]] const Shape& global_shape(ValueIndex value, const Dims& coordinates) const {
    if (coordinates.size() != mesh_.axes().size()) detail::raise("there must be one coordinate for each mesh axis");
    const Tensor& tensor = tensors_.at(position_of(value));
    if (!tensor.has_rank()) detail::raise("the rank of " + detail::quoted(graph_->name(value)) + " is unknown");
    return tensor.shape();
  }

  const Graph* graph_;
  Mesh mesh_;
  Placements replicated_;
  std::vector<std::unordered_set<Dim, Hash>> even_sizes_;  // For each mesh axis, those that it is proved to divide.
  Context context_{detail::shared_solver()};
  Dims input_symbols_;
  std::vector<Tensor> tensors_;
  std::vector<Step> steps_;
  std::unordered_map<UniqueId, Placements> placements_;
  std::vector<Collective> collectives_;
};

}  // namespace symshape

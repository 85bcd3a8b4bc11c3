// Lowering a fused group of dynamic shapes to a kernel.
#pragma once

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include <symshape/passes/lower/nests.hpp>

namespace symshape {

/// Choices for `lower`.
struct LoweringOptions {
  /// The most cases that the kernel may have. A broadcast that they leave undecided gets its stride at run time.
  std::size_t max_cases = 9;
  /// The values that the kernel writes. By default, those of the group that the rest of the graph uses or returns;
  /// finding them takes a walk over the graph.
  std::vector<ValueIndex> outputs = {};
};

namespace detail::lowering {

inline std::unordered_set<ValueIndex> values_used_outside(const Graph& graph, const std::vector<NodeIndex>& nodes) {
  const std::unordered_set<NodeIndex> members(nodes.begin(), nodes.end());
  const BlockIndex block = graph.block_of(nodes[0]);
  std::unordered_set<ValueIndex> used(graph.block(block).outputs.begin(), graph.block(block).outputs.end());
  for (const NodeIndex node : graph.nodes(block)) {
    if (!members.contains(node)) for_each_dependency(graph, node, [&used](ValueIndex value) { used.insert(value); });
  }
  return used;
}

struct Branch {
  Claim condition;
  GroupSizes sizes;
};

/// Settles one open broadcast at a time, in the branch that has been split least.
inline std::vector<Branch> split_into_cases(Group& group, const GroupSizes& general, std::size_t max_cases) {
  std::vector<Branch> branches{{Claim(), general}};
  const auto cost = [](const Branch& branch) {
    return branch.sizes.ways.empty() ? SIZE_MAX : branch.sizes.settled.size();
  };
  for (std::size_t splits = 0; splits < max_cases && !branches.empty(); ++splits) {
    auto next = std::min_element(branches.begin(), branches.end(),
                                 [&](const Branch& a, const Branch& b) { return cost(a) < cost(b); });
    if (next->sizes.ways.empty() || branches.size() - 1 + next->sizes.ways.size() > max_cases) break;
    std::vector<Branch> children;
    for (const Replacement& way : next->sizes.ways) {
      Vector<Replacement> settled = next->sizes.settled;
      settled.push_back(way);
      try {
        children.push_back({next->condition && eq(way.symbol, way.value), GroupSizes(group, std::move(settled))});
      } catch (const ShapeError&) {  // NOLINT(bugprone-empty-catch): no sizes fit this case.
      }
    }
    branches.insert(branches.erase(next), children.begin(), children.end());
  }
  if (branches.empty()) raise("cannot lower the group: its sizes do not broadcast in any case");
  return branches;
}

}  // namespace detail::lowering

/// Turns a group of nodes into one `Kernel`.
/// The nodes are elementwise, broadcast, reshape, transpose and reduce primitives, in an order in which they can run.
/// Throws for any other node, for an unknown rank, and for sizes that cannot fit.
inline Kernel lower(const Graph& graph, const std::vector<NodeIndex>& nodes, AnalysisRef analysis,
                    const Vocabulary& vocabulary = {}, const LoweringOptions& options = {}) {
  namespace own = detail::lowering;
  if (nodes.empty()) detail::raise("cannot lower an empty group");
  own::Group group(graph, nodes, analysis, vocabulary);
  const own::GroupSizes general(group, {});
  std::unordered_set<ValueIndex> outputs(options.outputs.begin(), options.outputs.end());
  if (outputs.empty()) outputs = own::values_used_outside(graph, nodes);

  Kernel kernel;
  kernel.buffers = group.inputs;
  kernel.input_count = group.inputs.size();
  for (const own::Step& step : group.steps) {
    if (step.dtype == DType::unknown)
      detail::raise("the analysis does not know the element type of " + detail::quoted(graph.name(step.output)));
    if (outputs.erase(step.output) != 0)
      kernel.buffers.push_back({step.output, step.dtype, general.sizes.at(step.output)});
  }
  kernel.output_count = kernel.buffers.size() - kernel.input_count;
  if (!options.outputs.empty() && !outputs.empty())
    detail::raise("an output of the kernel is not computed by the group");
  if (kernel.output_count == 0) detail::raise("nothing uses the group's results");
  for (const Requirement& guard : general.guards()) kernel.guards.push_back(guard.claim);
  for (own::Branch& branch : own::split_into_cases(group, general, options.max_cases)) {
    // The guards say that the sizes broadcast. A case adds what else the analysis settled in it.
    for (const Requirement& guard : branch.sizes.guards()) {
      const bool is_known = guard.claim.relation == Relation::broadcastable ||
                            std::count(kernel.guards.begin(), kernel.guards.end(), guard.claim) != 0;
      if (!is_known) branch.condition = std::move(branch.condition) && guard.claim;
    }
    kernel.cases.push_back({std::move(branch.condition), own::NestBuilder(group, branch.sizes, general, kernel).run()});
  }
  kernel.symbols = group.symbols;
  return kernel;
}

}  // namespace symshape

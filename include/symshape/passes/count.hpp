// How much work a graph is, from its ops' axis maps.
#pragma once

#include <symshape/passes/vocabulary.hpp>

namespace symshape::detail {

struct OperationCounts {
  Dim multiply_adds;
  Dim arithmetic;                    // One for each element that another op computes or folds.
  std::vector<NodeIndex> uncounted;  // Those whose definition, or whose shapes, do not say.
};

/// Of the main block.
inline OperationCounts count_operations(const Graph& graph, AnalysisRef analysis, const Vocabulary& vocabulary = {}) {
  OperationCounts counts;
  for (const NodeIndex node : graph.nodes()) {
    const AxisMap map = vocabulary.axis_map(graph, node, analysis);
    if (map.work == Work::unknown) counts.uncounted.push_back(node);
    if (map.work == Work::arithmetic) counts.arithmetic = counts.arithmetic + map.steps;
    if (map.work == Work::multiply_add) counts.multiply_adds = counts.multiply_adds + map.steps;
  }
  return counts;
}

}  // namespace symshape::detail

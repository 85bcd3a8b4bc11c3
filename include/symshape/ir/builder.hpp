// Adding neutral operations to a graph.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <symshape/ir/graph.hpp>
#include <symshape/ops/vocabulary/operation.hpp>

namespace symshape {

/// Stands for a value's size in `Operation::sizes`. The node reads it from that value, so it is right for static and
/// dynamic shapes alike, and under any naming of the symbols.
inline Dim size_of(ValueIndex value, std::int64_t axis) {
  return detail::neutral::size_reference(position_of(value), axis);
}

namespace detail::neutral {

/// Makes the values that the sizes refer to further inputs, and refers to them by slot.
inline Operation with_size_inputs(Operation operation) {
  std::vector<ValueIndex>& inputs = operation.inputs;
  for (Dim& size : operation.sizes) {
    size = resolve_references(size, [&inputs](std::size_t value, i64 axis) {
      const auto slot = static_cast<std::size_t>(
          std::find(inputs.begin(), inputs.end(), static_cast<ValueIndex>(value)) - inputs.begin());
      if (slot == inputs.size()) inputs.push_back(static_cast<ValueIndex>(value));
      return size_reference(slot, axis);
    });
  }
  return operation;
}

}  // namespace detail::neutral

/// Adds a node that produces the given values.
inline NodeIndex add_operation(Graph& graph, const Operation& operation, std::span<const ValueIndex> outputs,
                               Place place = {}) {
  const Operation stored = detail::neutral::with_size_inputs(operation);
  return detail::neutral::with_encoding(stored, [&](const Op& op, std::span<const Attribute> attributes) {
    return graph.add_node({op, stored.inputs, outputs, attributes}, place);
  });
}

/// Adds a node with one new output, and returns that.
inline ValueIndex add_operation(Graph& graph, const Operation& operation, Place place = {}) {
  const ValueIndex output = graph.add_value(operation.name + ':' + std::to_string(graph.value_count()), place.block);
  add_operation(graph, operation, {&output, 1}, place);
  return output;
}

}  // namespace symshape

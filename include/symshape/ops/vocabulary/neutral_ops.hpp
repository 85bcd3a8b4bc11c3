// The neutral operations as ops, named `symshape.add` and so on: what graphs that are built by hand consist of.
#pragma once

#include <symshape/expr/core.hpp>
#include <symshape/ops/core/reader.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault operation_axis_out_of_range{"operation", "an axis is out of range or repeated"};
}  // namespace fault

namespace detail::neutral {

/// The axis map of an operation, whose inputs the call has.
SYMSHAPE_CORE void map_operation(OpCall& call, const Operation& operation, ops::Meaning& meaning);

/// Infers an operation whose sizes refer to the call's inputs.
SYMSHAPE_CORE void infer_operation(OpCall& call, Operation operation);

}  // namespace detail::neutral

/// The table with the neutral operations added.
inline OpTable with_neutral_ops(OpTable table = {}) {
  for (const detail::Word* word : detail::words) {
    // These three say only how a format's op treats its axes, which does not determine a shape.
    if (word == &word::elementwise || word == &word::along_axes || word == &word::batched) continue;
    table.add(std::string(detail::neutral::prefix).append(word->name), [](OpCall& call) {
      detail::neutral::infer_operation(call, detail::neutral::decode(call.op(), call.node().attributes));
    });
  }
  return table;
}

}  // namespace symshape

#ifdef SYMSHAPE_DEFINES_CORE
#include <symshape/ops/vocabulary/neutral_rows.hpp>
#endif

// Paddle's ops, mapped onto the rules.
#pragma once

#include <symshape/formats/paddle/ops/arrays.hpp>
#include <symshape/formats/paddle/ops/control_flow.hpp>
#include <symshape/formats/paddle/ops/creation.hpp>
#include <symshape/formats/paddle/ops/detection.hpp>
#include <symshape/formats/paddle/ops/elementwise.hpp>
#include <symshape/formats/paddle/ops/images.hpp>
#include <symshape/formats/paddle/ops/indexing.hpp>
#include <symshape/formats/paddle/ops/linalg.hpp>
#include <symshape/formats/paddle/ops/reduction.hpp>
#include <symshape/formats/paddle/ops/reshaping.hpp>
#include <symshape/formats/paddle/ops/sequences.hpp>
#include <symshape/ops/call/op_table.hpp>

namespace symshape::paddle {

/// Ops go by their names in the `pd_op` dialect, and an in-place form by that of its op. Copy it to add your own.
inline const OpTable& op_table() {
  static const OpTable table = [] {
    using namespace detail;
    OpTable plain;
    for (const std::span<const OpFamily> families : std::initializer_list<std::span<const OpFamily>>{
             array_ops, control_flow_ops, creation_ops, detection_ops, elementwise_ops, image_ops, indexing_ops,
             linalg_ops, reduction_ops, reshaping_ops, sequence_ops}) {
      add_families(plain, families);
    }
    OpTable typed;
    for (const auto& entry : plain.entries()) {
      typed.add(entry.first, [function = entry.second](OpCall& call) {
        set_result_types(call);
        function(call);
      });
    }
    return typed;
  }();
  return table;
}

}  // namespace symshape::paddle

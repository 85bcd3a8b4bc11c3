// ONNX's ops, mapped onto the rules.
#pragma once

#include <symshape/formats/onnx/control_flow.hpp>
#include <symshape/formats/onnx/ops/machine_learning.hpp>
#include <symshape/formats/onnx/ops/microsoft.hpp>
#include <symshape/formats/onnx/ops/microsoft_attention.hpp>
#include <symshape/formats/onnx/ops/sequences.hpp>
#include <symshape/formats/onnx/ops/signals.hpp>

namespace symshape::onnx {

/// Every ONNX op that is known. Copy it to add your own.
inline const OpTable& op_table() {
  static const OpTable table = [] {
    using namespace detail;
    OpTable made;
    for (const std::span<const OpFamily> families : std::initializer_list<std::span<const OpFamily>>{
             elementwise_ops, generator_ops, reshaping_ops, indexing_ops, reduction_ops, window_ops, image_ops,
             product_ops, signal_ops, sequence_ops}) {
      add_families(made, families);
    }
    add_families(made, machine_learning_ops, "ai.onnx.ml.");
    add_families(made, training_ops, "ai.onnx.preview.training.");
    add_families(made, microsoft_ops, "com.microsoft.");
    add_families(made, microsoft_attention_ops, "com.microsoft.");
    add_control_flow(made);
    return made;
  }();
  return table;
}

}  // namespace symshape::onnx

// ONNX's operators, apart from control flow.
#pragma once

#include <symshape/onnx/ops/machine_learning.hpp>
#include <symshape/onnx/ops/microsoft.hpp>
#include <symshape/onnx/ops/microsoft_attention.hpp>
#include <symshape/onnx/ops/sequences.hpp>
#include <symshape/onnx/ops/signals.hpp>

namespace symshape::onnx::detail {

inline void add_ops(OpTable& table) {
  add_families(table, elementwise_ops);
  add_families(table, generator_ops);
  add_families(table, reshaping_ops);
  add_families(table, indexing_ops);
  add_families(table, reduction_ops);
  add_families(table, window_ops);
  add_families(table, image_ops);
  add_families(table, product_ops);
  add_families(table, signal_ops);
  add_families(table, sequence_ops);
  add_families(table, machine_learning_ops, "ai.onnx.ml.");
  add_families(table, training_ops, "ai.onnx.preview.training.");
  add_families(table, microsoft_ops, "com.microsoft.");
  add_families(table, microsoft_attention_ops, "com.microsoft.");
}

}  // namespace symshape::onnx::detail

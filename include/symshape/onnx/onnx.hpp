// Reading, inferring and annotating ONNX models. Needs protozero.
#pragma once

#include <symshape/graph/inference.hpp>
#include <symshape/onnx/control_flow.hpp>
#include <symshape/onnx/model.hpp>
#include <symshape/onnx/ops/table.hpp>
#include <symshape/onnx/writer.hpp>

namespace symshape::onnx {

/// Every ONNX op that is known. Copy it to add your own.
inline const OpTable& op_table() {
  static const OpTable table = [] {
    OpTable made;
    detail::add_ops(made);
    detail::add_control_flow(made);
    return made;
  }();
  return table;
}

/// The model must outlive the result.
inline Inference infer(const Model& model, const InferenceOptions& options = {}) {
  return symshape::infer(model.graph(), op_table(), options);
}
Inference infer(Model&& model, const InferenceOptions& options = {}) = delete;

}  // namespace symshape::onnx

// Reading, inferring and annotating ONNX models. Needs protozero.
#pragma once

#include <symshape/graph.hpp>
#include <symshape/onnx/model.hpp>
#include <symshape/onnx/table.hpp>
#include <symshape/onnx/vocabulary.hpp>
#include <symshape/onnx/writer.hpp>

namespace symshape::onnx {

/// The model must outlive the result.
inline Inference infer(const Model& model, const InferenceOptions& options = {}) {
  return symshape::infer(model.graph(), op_table(), options);
}
Inference infer(Model&& model, const InferenceOptions& options = {}) = delete;

}  // namespace symshape::onnx

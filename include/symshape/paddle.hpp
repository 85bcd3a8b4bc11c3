// Reading, inferring and annotating Paddle programs. Needs nlohmann-json.
#pragma once

#include <symshape/graph.hpp>
#include <symshape/paddle/program.hpp>
#include <symshape/paddle/table.hpp>
#include <symshape/paddle/vocabulary.hpp>
#include <symshape/paddle/writer.hpp>

namespace symshape::paddle {

/// The program must outlive the result.
inline Inference infer(const Program& program, const InferenceOptions& options = {}) {
  return symshape::infer(program.graph(), op_table(), options);
}
Inference infer(Program&& program, const InferenceOptions& options = {}) = delete;

}  // namespace symshape::paddle

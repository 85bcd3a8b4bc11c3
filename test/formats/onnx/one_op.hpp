// Runs one of ONNX's operators without a file or a graph.
#pragma once

#include <string>
#include <vector>

#include <symshape/formats/onnx/table.hpp>
#include <symshape/ops/call/run_op.hpp>
#include <symshape/solve/full_solver.hpp>

namespace symshape::test {

struct OneOp {
  Op op;
  std::vector<std::optional<Tensor>> inputs;
  std::vector<Attribute> attributes = {};
  std::size_t output_count = 1;

  std::vector<Tensor> run(detail::Findings& findings) {
    std::vector<Tensor*> pointers;
    pointers.reserve(inputs.size());
    for (std::optional<Tensor>& input : inputs) pointers.push_back(input ? &*input : nullptr);
    std::vector<Tensor> outputs(output_count);
    OpCall call(findings, {op, pointers, attributes, outputs});
    detail::run_op(*onnx::op_table().find(op.name), call);
    return outputs;
  }
};

}  // namespace symshape::test

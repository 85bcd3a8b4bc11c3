// Inference of a node with an operand whose rank depends on a condition about sizes.
#pragma once

#include <symshape/infer/control/branch.hpp>
#include <symshape/ops/call/run_op.hpp>

namespace symshape::detail {

/// Infers the node for each way, as the two branches of an If. Where it can run only one way, that is required.
inline void infer_both_ways(const OpFunction& function, OpCall& call, const Claim& condition) {
  infer_ways(call, condition, false, [&](bool is_first) {
    std::vector<Tensor> chosen(call.input_count());
    std::vector<Tensor*> inputs(call.node().inputs.begin(), call.node().inputs.end());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Either* const either = inputs[i] != nullptr ? inputs[i]->either() : nullptr;
      if (either == nullptr || either->condition != condition) continue;
      inputs[i] = &(chosen[i] = is_first ? either->first : either->second);
    }
    std::vector<Tensor> outputs(call.output_count());
    OpCall::Node node = call.node();
    node.inputs = inputs;
    node.outputs = outputs;
    OpCall one_way(call.findings(), node);
    run_op(function, one_way);
    return outputs;
  });
}

/// The tensor itself, unless it is one of two and the facts now say which.
inline Tensor decided(Context& context, const Tensor& tensor) {
  const Either* const either = tensor.either();
  const Verdict known = either != nullptr ? context.verdict(either->condition) : unknown;
  return known == unknown ? tensor : known == proved ? either->first : either->second;
}

}  // namespace symshape::detail

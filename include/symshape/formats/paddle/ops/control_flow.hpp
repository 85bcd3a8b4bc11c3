// Ops with blocks.
#pragma once

#include <string>
#include <vector>

#include <symshape/formats/paddle/ops/common.hpp>
#include <symshape/infer/control/loop.hpp>

namespace symshape::paddle::detail {

inline void if_op(OpCall& call) {
  infer_branch(call, call.input(0), call.block_attribute("then_branch"), call.block_attribute("else_branch"));
}

inline std::vector<Tensor> run_body(OpCall& call, const std::vector<Tensor>& arguments, std::size_t least_results) {
  const BlockIndex body = call.block_attribute("body");
  if (blocks_of(call).declared_inputs(body).size() != arguments.size()) {
    call.reject("its body does not take " + std::to_string(arguments.size()) + " arguments");
  }
  std::vector<Tensor> results = blocks_of(call).run_block(body, arguments);
  if (results.size() < least_results) call.reject("its body yields too few values");
  return results;
}

/// The operands, and what the body yields, are a condition and then the state.
inline void while_op(OpCall& call) {
  Loop loop;
  loop.starts = call.input(0);
  for (std::size_t i = 1; i < call.input_count(); ++i) loop.state.push_back(call.input(i));
  loop.body = [&call](const Dim& /*trip*/, const std::vector<Tensor>& state) {
    const std::vector<Tensor> results = run_body(call, state, state.size() + 1);
    return Loop::Trip{results[0], {results.begin() + 1, results.begin() + 1 + std::ssize(state)}};
  };
  const LoopResult result = infer_loop(call, loop);
  for (std::size_t i = 0; i < result.state.size(); ++i) call.set_output(i, result.state[i]);
}

/// The forward pass of a layer that has a gradient of its own.
inline void pylayer_op(OpCall& call) {
  const std::vector<Tensor> results = run_body(call, {}, call.output_count());
  for (std::size_t i = 0; i < results.size(); ++i) call.set_output(i, results[i]);
}

inline constexpr OpFamily control_flow_ops[] = {{"if", if_op}, {"while", while_op}, {"pylayer", pylayer_op}};

}  // namespace symshape::paddle::detail

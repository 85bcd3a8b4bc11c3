// Running one op's function, and tidying up after it.
#pragma once

#include <symshape/ops/call/op_table.hpp>
#include <symshape/shape/describe.hpp>

namespace symshape::detail {

inline bool has_form(const Tensor& tensor) { return tensor.has_rank() || tensor.is_sequence() || tensor.is_map(); }

inline bool comes_from_an_input(const OpCall& call, const Dim& dim) {
  constexpr std::size_t most_inputs_searched = 2;
  for (std::size_t i = 0; i < most_inputs_searched; ++i) {
    if (!call.has_input(i)) continue;
    for (const Dim& other : call.input(i).shape()) {
      if (node_of(other) == node_of(dim)) return true;
    }
  }
  return false;
}

SYMSHAPE_COLD inline void drop_rank(OpCall& call, Tensor& output) {
  call.lose("the rank passes the limit of " + std::to_string(max_rank));
  output = Tensor(output.dtype());
}

/// Simplifies the sizes that the op has built, from this axis on, and keeps invalid ones out of the result.
[[gnu::noinline]] inline void tidy_sizes(OpCall& call, Tensor& output, std::size_t first) {
  Dims tidied;
  const Shape& shape = output.shape();
  for (std::size_t axis = first; axis < shape.rank(); ++axis) {
    const Dim& dim = shape[axis];
    if (is_constant(dim)) {
      if (scale_of(dim) < 0) call.context().fail(fault::result_size_is_negative, dim, 0, static_cast<i64>(axis));
      continue;
    }
    if (node_of(dim)->kind == Kind::symbol || comes_from_an_input(call, dim)) continue;
    Dim simple = is_valid(dim) ? call.context().simplify(dim) : call.lost_size(describe(node_of(dim)->defect));
    if (!is_valid(simple) || (node_of(simple) == node_of(dim) && scale_of(simple) == scale_of(dim))) continue;
    if (tidied.empty()) tidied = shape.dims();
    tidied[axis] = std::move(simple);
  }
  if (!tidied.empty()) output = output.reshaped(std::move(tidied)).with_presence(output.presence());
}

inline void tidy_shape(OpCall& call, Tensor& output) {
  const Shape& shape = output.shape();
  if (shape.rank() > max_rank) return drop_rank(call, output);
  if (call.has_input(0) && output.shares_shape_with(call.input(0))) return;
  for (const Dim& dim : shape) {
    if (is_constant(dim) ? scale_of(dim) < 0 : node_of(dim)->kind != Kind::symbol)
      return tidy_sizes(call, output, static_cast<std::size_t>(&dim - shape.begin()));
  }
}

/// Whether one of the elements has a symbol.
[[gnu::noinline]] inline bool varies(const Tensor& tensor) {
  bool has_symbol = false;
  for (const Element& element : tensor.elements()) {
    for_each_operand(element.claim(),
                     [&has_symbol](const Dim& operand) { has_symbol = has_symbol || !is_constant(operand); });
    if (has_symbol) break;
  }
  return has_symbol;
}

SYMSHAPE_COLD inline void record_clash(OpCall& call, Context::Mark before) {
  Context& context = call.context();
  call.findings().clashes.push_back({call.node().index, describe_error(context.error()), context.error()});
  context.rollback(before);
  for (Tensor& output : call.node().outputs) output = Tensor(output.dtype());
}

/// For an output without a rank, of an op that gave no reason.
SYMSHAPE_COLD inline void explain_rank(const OpCall& call, const Tensor& output) {
  for (const Tensor* input : call.node().inputs) {
    if (input != nullptr && !has_form(*input)) return;
  }
  if (output.presence() == Presence::required) call.lose("the rank of an output is not known");
}

/// Fills in the call's outputs. A refuted need is added to the clashes, and leaves only their element types.
inline void run_op(const OpFunction& function, OpCall& call) {
  Findings& findings = call.findings();
  Context& context = findings.context;
  const OpCall::Node& node = call.node();
  const Context::Mark mark = context.mark();
  const std::size_t reported = findings.losses.size() + findings.clashes.size();
  context.set_node(static_cast<std::int32_t>(node.index));
  try {
    function(call);
  } catch (const OpStopped&) {  // NOLINT(bugprone-empty-catch): what stopped the op has recorded why.
  } catch (const ShapeError& error) {
    call.lose(error.what());
  }
  for (Tensor& output : node.outputs) {
    if (!context.failed()) tidy_shape(call, output);
  }
  if (context.failed()) record_clash(call, mark);
  bool reads_data = false;
  bool reads_named_data = false;  // A scalar input is data although its element has a symbol.
  for (const Tensor* input : node.inputs) {
    if (input == nullptr || !input->is_data()) continue;
    reads_data = true;
    if (input->has_elements() && input->knows_every_element()) reads_named_data = true;
  }
  for (Tensor& output : node.outputs) {
    if (!output.has_elements()) {
      output.set_is_data(reads_data || node.inputs.empty() || output.is_data());
    } else if (reads_data || output.is_data()) {
      output.set_is_data(!output.knows_every_element() || ((reads_named_data || output.is_data()) && varies(output)));
    }
    if (!has_form(output) && findings.losses.size() + findings.clashes.size() == reported) explain_rank(call, output);
  }
}

}  // namespace symshape::detail

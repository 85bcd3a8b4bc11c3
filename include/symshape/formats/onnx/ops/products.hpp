// Matrix products, and the layers that are built of them.
#pragma once

#include <symshape/formats/onnx/ops/windows.hpp>
#include <symshape/rules/attention.hpp>
#include <symshape/rules/einsum.hpp>
#include <symshape/rules/matmul.hpp>

namespace symshape::onnx::detail {

inline void run_matmul(OpCall& call, DType dtype, std::size_t second_input) {
  call.set_dtype(0, dtype);
  if (!call.input(0).has_rank() || !call.input(second_input).has_rank()) return;
  call.set_shape(0, rules::matmul(call.context(), call.shape(0), call.shape(second_input), false, false));
}

inline void matmul_op(OpCall& call) { run_matmul(call, call.dtype(0), 1); }

inline void matmul_integer_op(OpCall& call) { run_matmul(call, DType::int32, 1); }

inline void quantized_matmul_op(OpCall& call) { run_matmul(call, call.dtype(7), 3); }

inline void run_gemm(OpCall& call, DType dtype, std::size_t second_input, std::size_t bias_input) {
  constexpr i64 first_version_of_any_rank = 29;
  call.set_dtype(0, dtype);
  const Shape a = call.version() < first_version_of_any_rank ? shape_of_rank(call, 0, 2) : call.shape(0);
  const Shape result =
      rules::matmul(call.context(), a, call.shape(second_input, 2, 2), flag(call, "transA"), flag(call, "transB"));
  call.set_shape(0, result);
  if (call.real_attribute("beta", 1) != 0) need_stretches(call, bias_input, result);
}

inline void gemm_op(OpCall& call) { run_gemm(call, call.dtype(0), 1, 2); }

inline void grouped_matmul_op(OpCall& call) {
  inherit_dtype(call);
  const Shape& x = call.shape(0, 2, 2);
  const Shape one_group = spliced(call.shape(1, 3, 3), 0, 1, {});
  const Shape product = rules::matmul(call.context(), x, one_group, false, flag(call, "transB"));
  const Shape& groups = call.shape(2, 2, 2);
  call.need(eq(groups[0], x[0]), operand_does_not_fit, 0);
  call.set_shape(0, spliced(product, 1, 1, {groups[1]}));
}

inline void einsum_op(OpCall& call) {
  inherit_dtype(call);
  Shapes operands(call.input_count());
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = call.shape(i);
  call.set_shape(0, rules::einsum(call.context(), call.text_attribute("equation"), operands));
}

inline void det_op(OpCall& call) {
  inherit_dtype(call);
  const Shape& x = call.shape(0, 2);
  call.need(eq(call.size(0, -2), call.size(0, -1)), fault::matmul_inner_sizes_differ, as_axis(x.rank() - 1));
  call.set_shape(0, spliced(x, x.rank() - 2, x.rank(), {}));
}

/// The weights have the inputs' features, and the recurrence weights the hidden size, along `weight_axis`.
inline void run_recurrent(OpCall& call, i64 weight_axis) {
  inherit_dtype(call);
  const Shape x = shape_of_rank(call, 0, 3);
  const Dim hidden = call.has("hidden_size") ? Dim(call.int_attribute("hidden_size")) : call.size(2, weight_axis);
  const Dim directions = call.text_attribute("direction", "forward") == "bidirectional" ? 2 : 1;
  const Dim& features = call.input(1).has_rank() ? call.size(1, weight_axis) : x.dims().back();
  const Shapes shapes = recurrent(call.context(), x, features, hidden, directions, flag(call, "layout"));
  call.check();
  need_shape(call, 5, shapes[1], fault::recurrent_state_does_not_fit);
  need_shape(call, 6, shapes[1], fault::recurrent_state_does_not_fit);
  for (std::size_t i = 0; i < call.output_count(); ++i) call.set_shape(i, shapes[i == 0 ? 0 : 1]);
}

inline void recurrent_op(OpCall& call) { run_recurrent(call, 2); }

/// An input as `[batch, heads, length, head size]`. The attribute has the number of heads, if they are not yet split.
inline Shape heads_of(OpCall& call, std::size_t input, std::string_view attribute) {
  Shape heads = split_heads(call.context(), call.shape(input), call.int_attribute(attribute, 0));
  call.check();
  return heads;
}

/// The new keys or values, after those of the cache if that input is given.
inline Shape with_cache(OpCall& call, std::size_t cache_input, const Shape& added) {
  Shape all = call.has_input(cache_input) ? extend_cache(call.context(), call.shape(cache_input), added) : added;
  call.check();
  return all;
}

/// Sets the result, the two caches and the scores.
inline void set_attention(OpCall& call, const Shape& query, const Shape& keys, const Shape& values, bool merges_heads) {
  const Shape result = rules::attention(call.context(), query, keys, values);
  call.set_shape(0, merges_heads ? merge_heads(result) : result);
  call.set_shape(1, keys);
  call.set_shape(2, values);
  call.set_shape(3, with_size(query, 3, keys[2]));
}

inline void attention_op(OpCall& call) {
  inherit_dtype(call);
  call.set_dtype(2, call.dtype(2));
  const Shape query = heads_of(call, 0, "q_num_heads");
  const Shape keys = with_cache(call, 4, heads_of(call, 1, "kv_num_heads"));
  set_attention(call, query, keys, with_cache(call, 5, heads_of(call, 2, "kv_num_heads")), call.shape(0).rank() == 3);
}

inline void linear_attention_op(OpCall& call) {
  inherit_dtype(call, call.has_input(3) ? 3 : 0);
  call.set_dtype(0, call.dtype(0));
  const bool has_own_value_heads = call.int_attribute("v_num_heads", 0) > 0;
  const Shape query = heads_of(call, 0, "q_num_heads");
  const Shape value = heads_of(call, 2, has_own_value_heads ? "v_num_heads" : "kv_num_heads");
  const Shape state = Dims{query[0], value[1], query[3], value[3]};
  need_shape(call, 3, state, fault::recurrent_state_does_not_fit);
  call.set_shape(0, Dims{query[0], query[2], max(query[1], value[1]) * value[3]});
  call.set_shape(1, state);
  call.set_shape(2, spliced(state, 1, 1, {query[2]}));
}

inline constexpr OpFamily product_ops[] = {
    {"RotaryEmbedding", like_input_op},
    {"Attention ai.onnx.preview.FlexAttention", attention_op},
    {"Det", det_op},
    {"Einsum", einsum_op},
    {"GRU LSTM RNN", recurrent_op},
    {"Gemm", gemm_op},
    {"GroupedMatMul", grouped_matmul_op},
    {"LinearAttention", linear_attention_op},
    {"MatMul", matmul_op},
    {"MatMulInteger", matmul_integer_op},
    {"QLinearMatMul", quantized_matmul_op},
};

}  // namespace symshape::onnx::detail

// The domain com.microsoft: the fused layers of optimised transformers.
#pragma once

#include <symshape/formats/onnx/ops/products.hpp>
#include <symshape/formats/onnx/ops/reduction.hpp>

namespace symshape::onnx::detail {

/// The width of the values among the merged projections of the queries, the keys and the values.
inline Dim projected_value_width(OpCall& call) {
  const Attribute::Integers widths = call.ints_attribute("qkv_hidden_sizes");
  if (widths.empty()) return call.size(1, -1) / 3;
  need_length(call, widths.size(), 3);
  return widths[2];
}

/// The cache is `[2, batch, heads, length, head size]`: the keys and the values together.
inline void run_projected_attention(OpCall& call, DType dtype, std::size_t cache_input) {
  call.set_dtype(0, dtype);
  call.set_dtype(1, dtype);
  const Shape x = shape_of_rank(call, 0, 3);
  call.need(eq(x.dims().back(), call.size(1, 0)), fault::matmul_inner_sizes_differ, 2);
  const Shape result = with_size(x, x.rank() - 1, projected_value_width(call));
  call.set_shape(0, result);
  if (call.output_count() < 2) return;
  Shape entries = split_heads(call.context(), result, call.int_attribute("num_heads"));
  if (call.has_input(cache_input)) {
    const Shape past = spliced(call.shape(cache_input, 5, 5), 0, 1, {});
    entries = flag(call, "past_present_share_buffer") ? past : extend_cache(call.context(), past, entries);
  }
  call.set_shape(1, spliced(entries, 0, 0, {2}));
}

inline void projected_attention_op(OpCall& call) { run_projected_attention(call, call.dtype(0), 4); }

inline void quantized_attention_op(OpCall& call) { run_projected_attention(call, call.dtype(2), 8); }

inline void packed_attention_op(OpCall& call) {
  inherit_dtype(call);
  call.set_shape(0, Dims{call.size(0, 0), projected_value_width(call)});
}

inline void packed_multi_head_attention_op(OpCall& call) {
  inherit_dtype(call);
  const Shape& query = call.shape(0, 2, 4);
  call.set_shape(0, Dims{query[0], query.rank() == 4 ? query[1] * query[3] : call.size(2, -1)});
}

/// An input of rank 5, `[batch, length, heads, 2 or 3, head size]`, holds the following operands too.
inline Shape unpacked_heads(OpCall& call, std::size_t input) {
  const std::size_t source = call.has_input(input) ? input : call.has_input(1) ? 1 : 0;
  const Shape& x = call.shape(source);
  if (x.rank() == 5) return Dims{x[0], x[2], x[1], x[4]};
  const Shape heads = heads_of(call, source, "num_heads");
  return call.has_input(1) ? heads : with_size(heads, 3, heads[3] / 3);
}

inline void run_multi_head_attention(OpCall& call, std::size_t cache_input, bool shares_buffer) {
  inherit_dtype(call);
  const Shape query = unpacked_heads(call, 0);
  const Shape key = unpacked_heads(call, 1);
  const Shape value = unpacked_heads(call, 2);
  if (!shares_buffer || !call.has_input(cache_input)) {
    const Shape keys = with_cache(call, cache_input, key);
    return set_attention(call, query, keys, with_cache(call, cache_input + 1, value), true);
  }
  call.set_shape(0, merge_heads(rules::attention(call.context(), query, key, value)));
  call.set_shape(1, call.shape(cache_input));
  call.set_shape(2, call.shape(cache_input + 1));
  if (call.output_count() > 3) call.set_shape(3, with_size(query, 3, call.integer(cache_input + 2) + key[2]));
}

inline void multi_head_attention_op(OpCall& call) { run_multi_head_attention(call, 6, call.has_input(8)); }

inline void decoder_masked_attention_op(OpCall& call) {
  run_multi_head_attention(call, 5, flag(call, "past_present_share_buffer"));
}

inline void group_query_attention_op(OpCall& call) {
  inherit_dtype(call, call.has_input(3) ? 3 : 0);
  call.set_dtype(0, call.dtype(0));
  call.set_dtype(3, call.dtype(0));
  const Dim heads = call.int_attribute("num_heads");
  const Dim key_heads = call.int_attribute("kv_num_heads");
  const Shape query =
      split_heads(call.context(), call.shape(0, 3, 3), call.has_input(1) ? heads : heads + 2 * key_heads);
  call.check();
  call.set_shape(0, merge_heads(with_size(query, 1, heads)));
  // The cache keeps its length where that is enough, which is how one buffer serves every step.
  const Dim total = call.integer(6);
  call.need(ge(total, 0), size_is_negative);
  for (const std::size_t i : {1U, 2U}) {
    const Shape past = call.has_input(i + 2) ? call.shape(i + 2, 4, 4) : Dims{query[0], key_heads, 0, query[3]};
    const Dim length = flag(call, "sliding_window_cache") ? past[2] : greater(call.context(), past[2], total);
    call.set_shape(i, Dims{query[0], key_heads, length, past[3]});
  }
  call.set_shape(3, Dims{query[0], heads, query[2], total});
}

inline void skip_layer_normalization_op(OpCall& call) {
  like_input_op(call);
  set_layer_statistics(call, 1, 2);
  call.set_output(3, call.input(0).like(call.dtype(0)));
  if (call.input(0).has_rank()) need_stretches(call, 1, call.shape(0));
}

inline void embed_layer_normalization_op(OpCall& call) {
  inherit_dtype(call, call.op().ends_with("QEmbedLayerNormalization") ? 8 : 2);
  call.set_dtype(1, DType::int32);
  const Shape& tokens = call.shape(0, 2, 2);
  need_shape(call, 1, tokens);
  need_shape(call, 7, tokens);
  const Shape result = Dims{tokens[0], tokens[1], call.shape(2, 2, 2)[1]};
  call.set_shape(0, result);
  call.set_shape(1, Dims{tokens[0]});
  call.set_shape(2, result);
}

inline void bias_split_gelu_op(OpCall& call) {
  inherit_dtype(call);
  const Shape& x = call.shape(0, 1);
  call.set_shape(0, with_size(x, x.rank() - 1, x.dims().back() / 2));
}

inline void relative_position_bias_op(OpCall& call) {
  inherit_dtype(call);
  const Dim queries = call.integer(1);
  const Dim keys = call.integer(2);
  call.need(ge(queries, 0) && ge(keys, 0), size_is_negative);
  call.set_shape(0, Dims{1, call.size(0, 1), queries, keys});
}

inline void gated_relative_position_bias_op(OpCall& call) {
  inherit_dtype(call);
  const Shape& tokens = call.shape(call.has_input(6) ? 6 : 0, 2);
  call.set_shape(0, Dims{tokens[0], call.int_attribute("num_heads"), tokens[1], tokens[1]});
}

inline void remove_padding_op(OpCall& call) {
  inherit_dtype(call, 1);
  call.set_dtype(0, call.dtype(0));
  const Shape& x = call.shape(0, 3, 3);
  call.set_shape(0, Dims{call.context().fresh_size(0, x[0] * x[1]), x[2]});
  call.set_shape(1, Dims{x[0], x[1]});
  call.set_shape(2, Dims{x[0] + 1});
  call.set_shape(3, Dims(1, 1));
}

inline void restore_padding_op(OpCall& call) {
  inherit_dtype(call);
  call.set_shape(0, Dims{call.size(1, 0), call.size(1, 1), call.size(0, 1)});
}

/// Each output is like the first input.
inline void all_like_input_op(OpCall& call) {
  for (std::size_t i = 0; i < call.output_count(); ++i) call.set_output(i, call.input(0).like(call.dtype(0)));
}

inline void gemma_rotary_embedding_op(OpCall& call) {
  call.set_output(0, call.input(1).like(call.dtype(1)));
  call.set_output(1, call.input(3).like(call.dtype(3)));
}

inline constexpr OpFamily microsoft_attention_ops[] = {
    {"BiasAdd BiasGelu BiasSoftmax FastGelu Gelu GroupNorm LongformerAttention MRotaryEmbedding MoE QMoE QuickGelu "
     "RotaryEmbedding SkipGroupNorm",
     all_like_input_op},
    {"Attention", projected_attention_op},
    {"BiasSplitGelu", bias_split_gelu_op},
    {"DecoderMaskedMultiHeadAttention", decoder_masked_attention_op},
    {"EmbedLayerNormalization QEmbedLayerNormalization", embed_layer_normalization_op},
    {"GatedRelativePositionBias", gated_relative_position_bias_op},
    {"GemmaRotaryEmbedding", gemma_rotary_embedding_op},
    {"GroupQueryAttention", group_query_attention_op},
    {"MultiHeadAttention", multi_head_attention_op},
    {"PackedAttention", packed_attention_op},
    {"PackedMultiHeadAttention", packed_multi_head_attention_op},
    {"QAttention", quantized_attention_op},
    {"RelativePositionBias", relative_position_bias_op},
    {"RemovePadding", remove_padding_op},
    {"RestorePadding", restore_padding_op},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization", skip_layer_normalization_op},
};

}  // namespace symshape::onnx::detail

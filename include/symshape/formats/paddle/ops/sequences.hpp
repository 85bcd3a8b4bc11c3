// Recurrent layers, attention, and ops on text, trees and graphs.
#pragma once

#include <symshape/formats/paddle/ops/common.hpp>
#include <symshape/rules/attention.hpp>
#include <symshape/rules/axes.hpp>
#include <symshape/rules/pyramid_hash.hpp>

namespace symshape::paddle::detail {

/// Of `[time, batch, features]`: the outputs of all steps, and the last state of every layer.
inline Shapes recurrent_shapes(OpCall& call) {
  const Dim directions = flag(call, "is_bidirec") ? 2 : 1;
  const Dim hidden = call.int_attribute("hidden_size");
  const Dim features = call.has("input_size") ? Dim(call.int_attribute("input_size")) : call.size(0, -1);
  const Shapes layer = recurrent(call.context(), call.shape(0), features, hidden, directions, false);
  call.check();
  return {with_tail(call.shape(0), 1, {directions * hidden}),
          with_size(layer[1], 0, directions * call.int_attribute("num_layers"))};
}

inline void rnn_op(OpCall& call) {
  const Shapes shapes = recurrent_shapes(call);
  std::vector<Tensor> states = members_of(call, 1);
  for (Tensor& state : states) {
    if (state.has_rank()) unify_shapes(call.context(), state.shape(), shapes[1], fault::recurrent_state_does_not_fit);
    state = {state.dtype(), shapes[1]};
  }
  call.set_shape(0, shapes[0]);
  set_members(call, 2, std::move(states));
}

inline void cudnn_lstm_op(OpCall& call) {
  const Shapes shapes = recurrent_shapes(call);
  set_shapes(call, {shapes[0], shapes[1], shapes[1]});
}

/// Lays the members end to end, as recurrent layers do with their weights. Alignment depends on the device.
inline void coalesce_tensor_op(OpCall& call) {
  std::vector<Tensor> members = members_of(call, 0);
  Dim count;
  for (const Shape& shape : shapes_of(members)) count = count + product_of(shape.dims());
  for (Tensor& member : members) member = member.like(member.dtype());
  set_members(call, 0, std::move(members));
  call.set_shape(1, {flag(call, "use_align") ? call.lost_size("the alignment depends on the device") : count});
}

/// The input holds the three gates of each step side by side. The first result does too; the others hold one.
inline void gru_op(OpCall& call) {
  set_all_shapes(call, Dims{call.size(0, 0), call.size(2, 0)});
  copy_shape(call, 0, 0);
}

inline void lstm_op(OpCall& call) {
  set_all_shapes(call, Dims{call.size(0, 0), call.size(3, 0)});
  copy_shape(call, 2, 0);
}

/// Each operand is `[batch, length, heads, head size]`.
inline void attention_op(OpCall& call) {
  Context& context = call.context();
  const auto heads_first = [&](const Shape& x) { return rules::transpose(context, x, {0, 2, 1, 3}); };
  const Shape query = heads_first(call.shape(0));
  const Shape key = heads_first(call.shape(1));
  call.set_shape(0, heads_first(rules::attention(context, query, key, heads_first(call.shape(2)))));
}

inline void unpadded_attention_op(OpCall& call) { call.set_shape(0, with_tail(call.shape(0), 1, {call.size(2, -1)})); }

/// `[..., groups + 2, key heads, head size]` holds the queries of each group, the keys and the values.
inline void packed_attention_op(OpCall& call) {
  call.set_shape(0, with_tail(call.shape(0), 3, {(call.size(0, -3) - 2) * call.size(0, -2), call.size(0, -1)}));
}

/// The last two results are a cache `[2, batch, heads, length, head size]` with the new entries, and the output.
inline void fused_attention_op(OpCall& call) {
  constexpr std::size_t cache_input = 5;
  constexpr std::size_t cache_result = 18;
  copy_shape(call, cache_result + 1, 0);
  const bool has_cache = call.has_input(cache_input);
  call.set_shape(
      cache_result,
      has_cache ? with_size(call.shape(cache_input, 5, 5), 3, call.size(cache_input, 3) + call.size(0, 1)) : Shape{0});
}

/// The caches are filled in place.
inline void multi_transformer_op(OpCall& call) {
  constexpr std::size_t caches = 5;
  copy_shape(call, 1, 0);
  set_members(call, 0, call.has_input(caches) ? members_of(call, caches) : std::vector<Tensor>());
}

/// One step of decoding. The input holds the queries, keys and values side by side.
inline void masked_attention_op(OpCall& call) {
  const Shape& cache = call.shape(1, 5, 5);
  set_shapes(call, {Dims{call.size(0, 0), call.size(0, -1) - cache[2] * cache[4] * 2}, cache, Shape{0}});
  copy_shape(call, 2, 7);
}

inline void rotary_embedding_op(OpCall& call) {
  set_all_shapes(call, {0});
  for (std::size_t i = 0; i < 3; ++i) copy_shape(call, i, i);
}

inline void first_like_input_op(OpCall& call) { copy_shape(call, 0, 0); }

inline void rank_attention_op(OpCall& call) {
  const Shape& x = call.shape(0, 2, 2);
  set_shapes(call, {Dims{x[0], x[1] * call.int_attribute("max_rank")}, Dims{x[0], call.size(2, 1)}, Dims{x[0], 1}});
}

inline void pyramid_hash_op(OpCall& call) {
  const auto list = [&call](std::size_t input) {
    return call.has_input(input) ? OptionalShape(call.shape(input)) : OptionalShape();
  };
  const auto number = [&call](std::string_view name) { return Dim(call.int_attribute(name)); };
  const auto [out, drop_pos, x_temp_out] = pyramid_hash_shapes(
      call.context(), {}, call.shape(0), call.shape(1), number("num_emb"), number("space_len"), number("rand_len"),
      number("pyramid_layer"), list(2), number("white_list_len"), list(3), number("black_list_len"));
  set_shapes(call, {out, drop_pos, x_temp_out});
}

inline void sequence_conv_op(OpCall& call) { call.set_shape(0, Dims{call.size(0, 0), call.size(2, 1)}); }

/// One row for each sequence or segment, of which only the data tells the number.
inline void segment_op(OpCall& call) {
  set_all_shapes(call, with_size(call.shape(0, 1), 0, call.context().fresh_size()), 0,
                 call.op() == "segment_pool" ? 1 : 2);
}

/// A padded batch comes with the length of each row. Without those the rows are cut by offsets that no shape shows.
inline void ctc_align_op(OpCall& call) {
  if (!call.has_input(1)) return set_shapes(call, {Dims{call.context().fresh_size(), 1}, Shape{0}});
  set_shapes(call, {call.shape(0), Dims{call.size(0, 0), 1}});
}

inline void edit_distance_op(OpCall& call) {
  set_shapes(call, {Shape{1}, Dims{call.has_input(2) ? call.size(0, 0) : call.context().fresh_size(), 1}});
}

inline void crf_decoding_op(OpCall& call) {
  call.set_shape(0, Dims{call.size(0, 0), call.has_input(3) ? call.size(0, 1) : Dim(1)});
}

/// The paths are as long as the longest sequence.
inline void viterbi_decode_op(OpCall& call) {
  call.set_dtype(0, call.dtype(0));
  const Shape& x = call.shape(0, 3, 3);
  set_shapes(call, {Dims{x[0]}, Dims{x[0], call.context().fresh_size(0, x[1])}});
}

inline void tdm_child_op(OpCall& call) {
  set_all_shapes(call, with_tail(call.shape(0), 0, {call.int_attribute("child_nums")}));
}

inline void tdm_sampler_op(OpCall& call) {
  Dim samples;
  for (const i64 negatives : call.ints_attribute("neg_samples_num_list")) {
    samples = samples + negatives + (flag(call, "output_positive") ? 1 : 0);
  }
  set_all_shapes(call, Dims{element_count(call, 0), samples});
}

/// The features of the nodes and those of the edges, or of two nodes, broadcast behind the first axis.
inline Shape message_shape(OpCall& call, const Dim& rows, std::size_t operands) {
  Shapes features;
  for (std::size_t i = 0; i < operands; ++i) features.push_back(spliced(call.shape(i, 1), 0, 1, {}));
  return spliced(rules::elementwise(call.context(), features), 0, 0, {rows});
}

/// A row count that is not positive stands for the input's.
inline void send_receive_op(OpCall& call) {
  const std::size_t operands = call.op() == "send_u_recv" ? 1 : 2;
  const Dim wanted = call.integer(operands + 2);
  call.set_shape(
      0, message_shape(call, tracked::choose(call.context(), gt(wanted, 0), wanted, call.size(0, 0)), operands));
}

inline void send_uv_op(OpCall& call) { call.set_shape(0, message_shape(call, call.size(2, 0), 2)); }

inline void reindex_graph_op(OpCall& call) {
  set_all_shapes(call, call.shape(1), 0, 2);
  call.set_shape(2, {call.context().fresh_size(0, call.size(0, 0) + call.size(1, 0))});
}

/// The neighbours, their count for each node, and their edges.
inline void sample_neighbors_op(OpCall& call) {
  const Shape neighbors{call.context().fresh_size()};
  set_shapes(call, {neighbors, Dims{call.size(call.op() == "graph_sample_neighbors" ? 2 : 3, 0)}});
  set_shape_if(call, 2, "return_eids", neighbors);
}

inline constexpr OpFamily sequence_ops[] = {
    {"rnn", rnn_op},
    {"cudnn_lstm", cudnn_lstm_op},
    {"coalesce_tensor", coalesce_tensor_op},
    {"gru gru_unit", gru_op},
    {"lstm", lstm_op},
    {"flash_attn flashmask_attention memory_efficient_attention", attention_op},
    {"flash_attn_unpadded", unpadded_attention_op},
    {"flash_attn_qkvpacked flash_attn_varlen_qkvpacked", packed_attention_op},
    {"fused_attention", fused_attention_op},
    {"fused_multi_transformer", multi_transformer_op},
    {"masked_multihead_attention", masked_attention_op},
    {"fused_rotary_position_embedding", rotary_embedding_op},
    {"fused_feedforward sparse_attention", first_like_input_op},
    {"rank_attention", rank_attention_op},
    {"pyramid_hash", pyramid_hash_op},
    {"sequence_conv", sequence_conv_op},
    {"segment_pool sequence_pool", segment_op},
    {"ctc_align", ctc_align_op},
    {"edit_distance", edit_distance_op},
    {"crf_decoding", crf_decoding_op},
    {"viterbi_decode", viterbi_decode_op},
    {"tdm_child", tdm_child_op},
    {"tdm_sampler", tdm_sampler_op},
    {"send_u_recv send_ue_recv", send_receive_op},
    {"send_uv", send_uv_op},
    {"reindex_graph", reindex_graph_op},
    {"graph_sample_neighbors weighted_sample_neighbors", sample_neighbors_op},
};

}  // namespace symshape::paddle::detail

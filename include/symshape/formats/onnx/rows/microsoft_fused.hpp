// The rest of com.microsoft: the layers of recent language models, decoding, text, and further quantised forms.
#pragma once

#include <symshape/formats/onnx/rows/microsoft.hpp>
#include <symshape/ops/fused.hpp>
#include <symshape/ops/tokens.hpp>

namespace symshape::onnx::detail {

inline i64 captured_steps(const Reader& n) { return n.integer("state_update_capacity", 0); }

inline void causal_conv(Reader& n) {
  const i64 dilation = n.integer("dilation", 1);
  if (n.flag("input_channels") || n.flag("input_channel_offset"))
    return n.gives(n.node.dtype(0)).node.lose("there is no rule for a slice of the channels");
  if (n.integer("ndim", 1) != 1 || n.flag("state_window") || n.flag("state_length") ||
      n.integer("state_channels_last", -1) != -1)
    return n.operands({0, 3}).is(Carry());
  if (!n.flag("channels_last")) return n.is(CausalConv{dilation});
  n.operands({0, 1, 3}).is(TokenConv{dilation, captured_steps(n)});
}

inline void gated_add(Reader& n) {
  n.first(n.node.has_input(3) ? 2 : 3).is(Gated{Gated::Weights::per_row});  // A projected gate has its own width.
}

inline void buffered_attention(Reader& n) {
  // A latent cache has no values of its own, so the query never holds them.
  const std::size_t key = n.text("kv_cache_layout") == "LATENT" ? 0 : 1;
  n.operands({0, key, 3, 4})
      .is(BufferedAttention{n.integer("num_heads"), n.integer("kv_num_heads"), n.integer("v_head_size", 0)});
}

/// The first weight also takes the attention's result, so it says nothing of the input's width.
inline void attentive_lstm(Reader& n) {
  constexpr std::size_t left_out = SIZE_MAX;
  n.operands({0, left_out, 2, 5, 6})
      .only_shapes()
      .is(Recurrent{.hidden = optional_integer(n, "hidden_size"),
                    .is_bidirectional = n.text("direction") == "bidirectional"});
}

inline HashNGrams n_grams(const Reader& n) {
  return {n.integer("max_ngram_size"), n.integer("n_head_per_ngram"), captured_steps(n)};
}

// clang-format off
inline constexpr Row microsoft_fused_rows[] = {
    {"BranchwiseRMSNorm EngramGate HyperConnectionPostMix MoEPacked QOrderedLayerNormalization "
     "QOrderedLongformerAttention",
     like<0>},
    {"QOrderedGelu SampleOp ScaledSiLU", [](Reader& n) { of_first(n.only_shapes()); }},
    {"QuantizeWithOrder", [](Reader& n) { like<0>(n.gives(DType::int8)); }},
    {"DequantizeWithOrder", [](Reader& n) { like<0>(n.gives(dtype_of(n.integer("to")))); }},
    {"IsAllFinite", [](Reader& n) { n.gives(DType::boolean).is(Summary()); }},
    {"ReduceSumInteger",
     [](Reader& n) {
       n.gives(n.node.dtype(0) == DType::uint8 ? DType::uint32 : DType::int32)
           .only_shapes()
           .is(Reduce{.axes = n.values("axes"), .keeps_axes = n.flag("keepdims", true)});
     }},
    {"Unique", [](Reader& n) { n.is(Unique{0, {Unique::Extra::for_each_slice, Unique::Extra::for_each_distinct}}); }},
    {"MaxpoolWithMask", [](Reader& n) { pool(n.first(1).only_shapes(), {}); }},
    {"NhwcFusedConv", [](Reader& n) { n.first(3).only_shapes().is(Conv{sliding(n), n.integer("group", 1), {true}}); }},
    {"AttnLSTM", attentive_lstm},

    {"GatedAdd", gated_add},
    {"GatedRMSNorm", [](Reader& n) { n.operands({0, 2, 1}).is(Gated{Gated::Weights::per_group}); }},
    {"LinearAttentionGate", [](Reader& n) { n.operands({0, 3, 1, 2}).is(Gated{Gated::Weights::per_feature}); }},
    {"SwiGLU", [](Reader& n) { n.only_shapes().is(Gate{.broadcasting = Broadcasting::none}); }},
    {"HyperConnectionLowRankMix HyperConnectionPreMix",
     [](Reader& n) { n.is(MixStreams{n.integer("num_branches", 0)}); }},
    {"MoEGroupRouter", plain<RouteTokens>},
    {"RouterGateUpProj", [](Reader& n) { n.is(RouteAndGate{n.integer("router_size")}); }},

    {"CausalConvWithState", causal_conv},
    {"VarlenCausalConvWithState",
     [](Reader& n) { n.operands({0, 1, 4, 2}).is(TokenConv{n.integer("dilation", 1), captured_steps(n)}); }},
    {"LinearAttention",
     [](Reader& n) {
       n.is(LinearAttention{n.integer("q_num_heads"), n.integer("kv_num_heads"), n.integer("state_window", 0)});
     }},
    {"GatedDeltaNet", [](Reader& n) { n.operands({0, 2, 6, 3, 4}).is(DeltaNet{captured_steps(n)}); }},
    {"Mamba2Verify", plain<StateSpaceLayer>},
    {"ConvStateReplay GatedDeltaNetStateReplay", like<2>},

    {"PagedAttention SparseAttention SparsePagedAttention", buffered_attention},
    {"RMSNormRotary",
     [](Reader& n) {
       n.is(NormaliseHeads{n.flag("output_fp16") ? DType::float16 : DType::bfloat16, n.integer("input_width", 0),
                           n.flag("flatten_batch")});
     }},
    {"QOrderedAttention", [](Reader& n) { n.operands({0, 7}).only_shapes().is(MatMul()); }},
    {"DecoderMaskedSelfAttention", [](Reader& n) { projected_attention(n, 4); }},

    {"MatMulNBitsMlp MatMulNBitsQLoRA MatMulPacked",
     [](Reader& n) { n.is(Projections{n.integer("K"), {n.integer("N")}}); }},
    {"MatMulNBitsQkv",
     [](Reader& n) { n.is(Projections{n.integer("K"), {n.integer("Nq"), n.integer("Nkv"), n.integer("Nkv")}}); }},
    {"MatMulBlockQuantizedFp4Weight", [](Reader& n) { n.is(NarrowMatMul{2}); }},
    {"MatMulBlockQuantizedFp8Weight", plain<NarrowMatMul>},
    {"QOrderedMatMul", [](Reader& n) { n.operands({0, 2}).only_shapes().is(MatMul()); }},
    {"MatMulFpQ4", [](Reader& n) { n.first(1).is(PackedMatMul{n.values(2).sizes(n.node)}); }},
    {"GatherPacked",
     [](Reader& n) {
       n.operands({1}).gives(type_named(n, "output_dtype", DType::bfloat16)).is(VectorForEach{n.integer("K")});
     }},

    {"Tokenizer", plain<SplitTexts>},
    {"WordConvEmbedding", plain<EmbedWords>},
    {"NGramHashMapping", [](Reader& n) { n.first(1).is(n_grams(n)); }},
    {"VarlenNGramHashMapping", [](Reader& n) { n.operands({0, 3}).is(n_grams(n)); }},
    {"NGramRepeatBlock", like<1>},
    {"DynamicTimeWarping", plain<WarpingPath>},
    {"BifurcationDetector", [](Reader& n) { n.operands({1, 2, 3}).is(AcceptTokens()); }},
    {"GreedySearch Sampling", [](Reader& n) { n.is(Generate{n.values(1)}); }},
    {"BeamSearch WhisperBeamSearch", [](Reader& n) { n.is(Generate{n.values(1), n.values(4)}); }},
};
// clang-format on

}  // namespace symshape::onnx::detail

// The domain com.microsoft: quantised and fused forms of the standard operators.
#pragma once

#include <symshape/formats/onnx/ops/elementwise.hpp>
#include <symshape/formats/onnx/ops/generators.hpp>
#include <symshape/formats/onnx/ops/images.hpp>
#include <symshape/formats/onnx/ops/indexing.hpp>
#include <symshape/formats/onnx/ops/products.hpp>
#include <symshape/formats/onnx/ops/reduction.hpp>
#include <symshape/formats/onnx/ops/reshaping.hpp>
#include <symshape/rules/signal.hpp>

namespace symshape::onnx::detail {

inline void fused_matmul_op(OpCall& call) {
  inherit_dtype(call);
  // A transposed batch has the rows in front of the batch axes.
  const auto operand = [&call](std::size_t input, std::string_view attribute) {
    const Shape& x = call.shape(input);
    if (!flag(call, attribute) || x.rank() < 3) return x;
    return spliced(spliced(x, x.rank() - 1, x.rank() - 1, {x[0]}), 0, 1, {});
  };
  call.set_shape(0, rules::matmul(call.context(), operand(0, "transBatchA"), operand(1, "transBatchB"),
                                  flag(call, "transA"), flag(call, "transB")));
}

inline void matmul_to_float_op(OpCall& call) { run_matmul(call, call.dtype(2), 1); }

inline void matmul_integer16_op(OpCall& call) {
  const bool is_unsigned = call.dtype(0) == DType::uint16 && call.dtype(1) == DType::uint16;
  run_matmul(call, is_unsigned ? DType::uint32 : DType::int32, 1);
}

/// The weight is packed, so attributes give its shape.
inline void packed_matmul_op(OpCall& call) {
  if (!inherit_dtype(call)) return;
  const Shape weight = Dims{call.int_attribute("N"), call.int_attribute("K")};
  call.set_shape(0, rules::matmul(call.context(), call.shape(0), weight, false, flag(call, "transB", true)));
}

inline void quantized_gemm_op(OpCall& call) {
  run_gemm(call, call.has_input(8) ? call.dtype(8) : DType::float32, 3, 6);
}

inline void float8_gemm_op(OpCall& call) { run_gemm(call, dtype_attribute(call, "dtype", DType::float32), 1, 2); }

inline void distance_op(OpCall& call) {
  inherit_dtype(call);
  call.set_shape(0, rules::matmul(call.context(), call.shape(0, 2, 2), call.shape(1, 2, 2), false, true));
}

inline void quantized_recurrent_op(OpCall& call) { run_recurrent(call, 1); }

inline void quantized_binary_op(OpCall& call) {
  inherit_dtype(call);
  call.set_output(0, broadcast_pair(call, call.input(0), call.input(3), call.dtype(0)));
}

inline void mul_integer_op(OpCall& call) {
  call.set_dtype(0, DType::int32);
  call.set_output(0, broadcast_pair(call, call.input(0), call.input(2), DType::int32));
}

inline void quantized_where_op(OpCall& call) {
  inherit_dtype(call, 1);
  const Tensor choices = broadcast_pair(call, call.input(1), call.input(4), call.dtype(1));
  call.set_output(0, broadcast_pair(call, call.input(0), choices, call.dtype(1)));
}

/// After the result's scale and zero point, each part comes with its own two.
inline void quantized_concat_op(OpCall& call) {
  inherit_dtype(call, 1);
  std::vector<const Tensor*> parts;
  for (std::size_t i = 2; i < call.input_count(); i += 3) parts.push_back(&call.input(i));
  call.set_output(0, concatenate(call, parts, call.dtype(1), call.int_attribute("axis")).like(call.dtype(1)));
}

inline void quantized_reduce_op(OpCall& call) {
  inherit_dtype(call);
  reduce_shape(call, list_attribute<Axes>(call, "axes"));
}

inline void gather_block_quantized_op(OpCall& call) {
  inherit_dtype(call, 2);
  Shape x = call.shape(0);
  // Bytes hold several narrower codes along the quantised axis.
  if (const i64 bits = call.int_attribute("bits", 4); call.dtype(0) == DType::uint8 && bits > 0) {
    const std::size_t axis = axis_index(call, call.int_attribute("quantize_axis", 1), x.rank());
    x = with_size(x, axis, x[axis] * (8 / bits));
  }
  call.set_shape(0, rules::gather(call.context(), x, call.shape(1), call.int_attribute("gather_axis", 0)));
}

inline void channels_last_conv_op(OpCall& call) {
  inherit_dtype(call);
  const Shape weight = channels_first(call.shape(1));
  set_spatial_shape(call, weight.rank(), true, [&](const Shape& x) { return conv_shape(call, x, weight); });
}

inline void channels_last_pool_op(OpCall& call) { run_pool(call, true); }

inline void padded_conv_transpose_op(OpCall& call) {
  inherit_dtype(call);
  run_conv_transpose(call, call.has_input(2) ? call.integers(2) : Dims());
}

inline void crop_and_resize_op(OpCall& call) {
  inherit_dtype(call);
  pool_regions(call, call.integers(3));
}

inline void unfold_tensor_op(OpCall& call) {
  inherit_dtype(call);
  const Shape& x = call.shape(0);
  const std::size_t axis = axis_index(call, call.int_attribute("dim", -1), x.rank());
  const Shape frames =
      rules::frame(call.context(), {x[axis]}, call.int_attribute("size"), call.int_attribute("step", 1), 0);
  call.check();
  call.set_shape(0, spliced(with_size(x, axis, frames[0]), x.rank(), x.rank(), {frames[1]}));
}

inline void bias_dropout_op(OpCall& call) {
  like_input_op(call);
  call.set_output(1, call.input(0).like(DType::boolean));
}

inline void murmur_hash_op(OpCall& call) {
  call.set_output(0, call.input(0).like(flag(call, "positive", true) ? DType::uint32 : DType::int32));
}

inline constexpr OpFamily microsoft_ops[] = {
    {"Inverse QLinearLeakyRelu QLinearSigmoid QLinearSoftmax Trilu", like_input_op},
    {"BiasDropout", bias_dropout_op},
    {"CDist", distance_op},
    {"ConvTransposeWithDynamicPads", padded_conv_transpose_op},
    {"CropAndResize", crop_and_resize_op},
    {"DequantizeLinear", dequantize_op},
    {"DynamicQuantizeLSTM", quantized_recurrent_op},
    {"DynamicQuantizeMatMul GemmFastGelu", matmul_op},
    {"ExpandDims", unsqueeze_op},
    {"FusedConv", conv_op},
    {"FusedGemm", gemm_op},
    {"FusedMatMul FusedMatMulActivation TransposeMatMul", fused_matmul_op},
    {"GatherBlockQuantized", gather_block_quantized_op},
    {"GatherND", gather_nd_op},
    {"GemmFloat8", float8_gemm_op},
    {"GridSample", grid_sample_op},
    {"MatMulBnb4 MatMulNBits", packed_matmul_op},
    {"MatMulInteger16", matmul_integer16_op},
    {"MatMulIntegerToFloat", matmul_to_float_op},
    {"MulInteger", mul_integer_op},
    {"MurmurHash3", murmur_hash_op},
    {"NhwcConv", channels_last_conv_op},
    {"NhwcMaxPool", channels_last_pool_op},
    {"Pad", pad_op},
    {"QGemm", quantized_gemm_op},
    {"QLinearAdd QLinearMul", quantized_binary_op},
    {"QLinearAveragePool", pool_op},
    {"QLinearConcat", quantized_concat_op},
    {"QLinearConv", quantized_conv_op},
    {"QLinearGlobalAveragePool", global_pool_op},
    {"QLinearReduceMean", quantized_reduce_op},
    {"QLinearWhere", quantized_where_op},
    {"QuantizeLinear", quantize_op},
    {"Range", range_op},
    {"TorchEmbedding", gather_op},
    {"UnfoldTensor", unfold_tensor_op},
};

}  // namespace symshape::onnx::detail

// Convolution and pooling.
#pragma once

#include <symshape/formats/onnx/ops/common.hpp>
#include <symshape/rules/image.hpp>

namespace symshape::onnx::detail {

inline bool pads_to_same(const OpCall& call) { return call.text_attribute("auto_pad", "").starts_with("SAME"); }

inline Dims explicit_padding(const OpCall& call) {
  return call.text_attribute("auto_pad", "") == "VALID" ? Dims() : list_attribute<Dims>(call, "pads");
}

/// An input whose rank the operator fixes. Where not even that is known of it, each size is a new symbol.
inline Shape shape_of_rank(OpCall& call, std::size_t input, std::size_t rank) {
  if (call.input(input).has_rank()) return call.shape(input, rank, rank);
  return call.instantiate({DType::unknown, Dims(rank, unnamed_size())}).shape();
}

inline Shape conv_shape(OpCall& call, const Shape& x, const Shape& weight) {
  const auto strides = list_attribute<Dims>(call, "strides");
  const Dim groups = call.int_attribute("group", 1);
  if (pads_to_same(call)) return same_conv(call.context(), x, weight, strides, groups);
  return rules::conv(call.context(), x, weight, strides, explicit_padding(call),
                     list_attribute<Dims>(call, "dilations"), groups);
}

/// Runs `rule(x)` on the first input, with its channels moved to axis 1 and back if they come last.
template <class Rule>
void set_spatial_shape(OpCall& call, std::size_t rank, bool has_channels_last, Rule rule) {
  if (!has_channels_last && call.input(0).has_rank()) return call.set_shape(0, rule(call.shape(0)));
  const Shape x = shape_of_rank(call, 0, rank);
  call.set_shape(0, has_channels_last ? channels_last(rule(channels_first(x))) : rule(x));
}

inline void run_conv(OpCall& call, DType dtype, std::size_t weight_input, bool has_channels_last) {
  call.set_dtype(0, dtype);
  const Shape& weight = call.shape(weight_input);
  set_spatial_shape(call, weight.rank(), has_channels_last,
                    [&](const Shape& x) { return conv_shape(call, x, weight); });
}

inline void conv_op(OpCall& call) {
  run_conv(call, call.dtype(0), 1, false);
  if (call.has_input(2) && call.input(2).rank() == 1) {
    need_equal(call.context(), call.size(2, 0), call.size(1, 0), operand_does_not_fit, 0);
  }
}

inline void deform_conv_op(OpCall& call) { run_conv(call, call.dtype(0), 1, false); }

inline void conv_integer_op(OpCall& call) { run_conv(call, DType::int32, 1, false); }

inline void quantized_conv_op(OpCall& call) { run_conv(call, call.dtype(7), 3, flag(call, "channels_last")); }

inline void run_conv_transpose(OpCall& call, const Dims& padding) {
  inherit_dtype(call);
  const Shape& weight = call.shape(1);
  const Shape x = shape_of_rank(call, 0, weight.rank());
  const auto strides = list_attribute<Dims>(call, "strides");
  const auto requested = list_attribute<Dims>(call, "output_shape");
  const bool is_same = pads_to_same(call);
  Dims dims =
      rules::conv_transpose(call.context(), x, weight, strides, is_same || !requested.empty() ? Dims() : padding,
                            list_attribute<Dims>(call, "output_padding"), list_attribute<Dims>(call, "dilations"),
                            call.int_attribute("group", 1))
          .dims();
  call.check();
  // The requested shape may or may not have the batch and the channels in front.
  if (!requested.empty() && requested.size() != dims.size()) need_length(call, requested.size(), dims.size() - 2);
  for (std::size_t i = 2; i < dims.size(); ++i) {
    if (!requested.empty()) {
      dims[i] = requested[i + requested.size() - dims.size()];
    } else if (is_same) {
      // onnxruntime only ever crops, so a kernel shorter than the stride leaves the result short.
      dims[i] = lesser(call.context(), dims[i], x[i] * entry_or(strides, i - 2, 1));
    }
  }
  call.set_shape(0, std::move(dims));
}

inline void conv_transpose_op(OpCall& call) { run_conv_transpose(call, explicit_padding(call)); }

inline void run_pool(OpCall& call, bool has_channels_last) {
  inherit_dtype(call);
  const auto kernel = list_attribute<Dims>(call, "kernel_shape");
  if (kernel.empty()) call.reject("the attribute kernel_shape is missing");
  const auto strides = list_attribute<Dims>(call, "strides");
  const auto dilations = list_attribute<Dims>(call, "dilations");
  const bool ceil_mode = flag(call, "ceil_mode");
  set_spatial_shape(call, kernel.size() + 2, has_channels_last, [&](const Shape& x) {
    need_length(call, kernel.size() + 2, x.rank());
    if (pads_to_same(call)) return same_pool(call.context(), x, kernel, strides, dilations, ceil_mode);
    return rules::pool(call.context(), x, kernel, strides, explicit_padding(call), dilations, ceil_mode);
  });
}

inline void pool_op(OpCall& call) { run_pool(call, flag(call, "channels_last")); }

inline void max_pool_op(OpCall& call) {
  run_pool(call, false);
  if (call.output_count() > 1) call.set_output(1, call.node().outputs[0].like(DType::int64));
}

inline void global_pool_op(OpCall& call) {
  if (!inherit_dtype(call)) return;
  set_spatial_shape(call, call.shape(0).rank(), flag(call, "channels_last"),
                    [&call](const Shape& x) { return spliced(x, 2, x.rank(), Dims(call.shape(0, 2).rank() - 2, 1)); });
}

inline void max_unpool_op(OpCall& call) {
  inherit_dtype(call);
  if (call.has_input(2)) return call.set_shape(0, sizes_of(call, 2));
  const auto kernel = list_attribute<Dims>(call, "kernel_shape");
  const Shape& x = call.shape(0, kernel.size() + 2, kernel.size() + 2);
  Dims weight{x[1], x[1]};
  for (const Dim& size : kernel) weight.push_back(size);
  call.set_shape(0, rules::conv_transpose(call.context(), x, weight, list_attribute<Dims>(call, "strides"),
                                          list_attribute<Dims>(call, "pads"), {}, {}, 1));
}

inline void col_to_image_op(OpCall& call) {
  inherit_dtype(call);
  const Dims image = call.integers(1);
  const Dims block = call.integers(2);
  call.set_shape(0, rules::fold(call.context(), call.shape(0), image, block, list_attribute<Dims>(call, "strides"),
                                list_attribute<Dims>(call, "pads"), list_attribute<Dims>(call, "dilations")));
}

inline void causal_conv_op(OpCall& call) {
  inherit_dtype(call);
  like_input_op(call);
  const Shape& x = call.shape(0, 3, 3);
  const Shape state = Dims{x[0], x[1], (call.size(1, -1) - 1) * call.int_attribute("dilation", 1)};
  need_shape(call, 3, state);
  call.set_shape(1, state);
}

inline constexpr OpFamily window_ops[] = {
    {"AveragePool LpPool", pool_op},    {"CausalConvWithState", causal_conv_op},
    {"Col2Im", col_to_image_op},        {"Conv", conv_op},
    {"ConvInteger", conv_integer_op},   {"ConvTranspose", conv_transpose_op},
    {"DeformConv", deform_conv_op},     {"GlobalAveragePool GlobalLpPool GlobalMaxPool", global_pool_op},
    {"MaxPool", max_pool_op},           {"MaxUnpool", max_unpool_op},
    {"QLinearConv", quantized_conv_op},
};

}  // namespace symshape::onnx::detail

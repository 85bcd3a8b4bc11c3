// Ops that work element by element.
#pragma once

#include <symshape/formats/paddle/ops/common.hpp>
#include <symshape/rules/broadcast.hpp>

namespace symshape::paddle::detail {

inline void same_value_op(OpCall& call) { call.set_output(0, call.input(0)); }

template <Unary Operation>
void unary_op(OpCall& call) {
  if (result_type(call) != call.dtype(0)) return like_op<0>(call);
  run_unary(call, Operation);
}

inline void round_op(OpCall& call) {
  if (call.int_attribute("decimals", 0) != 0) return like_op<0>(call);
  unary_op<Unary::round>(call);
}

/// Elements are followed where no type is promoted.
inline Tensor combined(OpCall& call, Calculator& calculator, Binary operation, const Tensor& a, const Tensor& b) {
  const bool compares = tracked::is_comparison(operation);
  Tensor result = broadcast_pair(call, a, b, compares ? DType::boolean : result_type(call));
  if (a.dtype() != b.dtype() || (!compares && result.dtype() != a.dtype())) return result;
  return tracked::apply(calculator, operation, a, b, result);
}

inline void run_binary(OpCall& call, Binary operation) {
  Calculator calculator{call.context()};
  set_computed(call, calculator, combined(call, calculator, operation, call.input(0), call.input(1)));
}

template <Binary Operation>
void binary_op(OpCall& call) {
  run_binary(call, Operation);
}

/// These test each operand against 0, whatever its type.
template <Binary Operation>
void logical_op(OpCall& call) {
  Calculator calculator{call.context()};
  const Tensor a = tracked::cast(calculator, call.input(0), DType::boolean);
  const Tensor b = tracked::cast(calculator, call.input(1), DType::boolean);
  set_computed(call, calculator,
               tracked::apply(calculator, Operation, a, b, broadcast_pair(call, a, b, DType::boolean)));
}

inline void logical_not_op(OpCall& call) {
  Calculator calculator{call.context()};
  const Tensor x = tracked::cast(calculator, call.input(0), DType::boolean);
  set_computed(call, calculator, tracked::apply(calculator, Unary::invert, x));
}

inline void cast_op(OpCall& call) {
  Calculator calculator{call.context()};
  set_computed(call, calculator, tracked::cast(calculator, call.input(0), result_type(call)));
}

/// Applies the steps `x = x OPERATION number` in order.
inline void run_steps(OpCall& call, std::initializer_list<std::pair<Binary, Element>> steps) {
  Calculator calculator{call.context()};
  Tensor x = call.input(0);
  for (const auto& [operation, number] : steps) {
    x = combined(call, calculator, operation, x, Tensor::scalar(x.dtype(), number));
  }
  set_computed(call, calculator, std::move(x));
}

/// Python's `x + 1`, `x * 2` and `-x` all become this.
inline void scale_op(OpCall& call) {
  const DType dtype = call.dtype(0);
  if (!tracked::is_tracked(call.input(0)) || dtype == DType::boolean) return like_op<0>(call);
  const Element factor = call.has_input(1) ? number_operand(call, 1, dtype) : number_attribute(call, "scale", dtype);
  const std::pair multiply(Binary::multiply, factor);
  const std::pair add(Binary::add, number_attribute(call, "bias", dtype));
  if (tracked::real_value(add.second) == 0.0) return run_steps(call, {multiply});
  if (flag(call, "bias_after_scale", true)) return run_steps(call, {multiply, add});
  run_steps(call, {add, multiply});
}

inline void increment_op(OpCall& call) {
  run_steps(call, {{Binary::add, number_attribute(call, "value", call.dtype(0))}});
}

inline void pow_op(OpCall& call) {
  const Element exponent = number_attribute(call, "y", DType::float64);
  if (!tracked::is_tracked(call.input(0)) || exponent.denominator() != 1) return like_op<0>(call);
  run_steps(call, {{Binary::power, number_attribute(call, "y", call.dtype(0))}});
}

inline void clip_op(OpCall& call) {
  if (!call.input(0).has_elements() || !call.has_input(2)) return like_op<0>(call);
  run_steps(call, {{Binary::max, number_operand(call, 1, call.dtype(0))},
                   {Binary::min, number_operand(call, 2, call.dtype(0))}});
}

/// Broadcasts all the inputs, and does not follow their elements.
inline void broadcasting_op(OpCall& call) {
  Tensor result = call.input(0).like(result_type(call));
  for (std::size_t i = 1; i < call.input_count(); ++i) {
    if (call.has_input(i)) result = broadcast_pair(call, result, call.input(i), result.dtype());
  }
  call.set_output(0, std::move(result));
}

inline void lerp_op(OpCall& call) {
  call.set_shape(0, rules::lerp(call.context(), call.shape(0), call.shape(1), call.shape(2)));
}

inline void broadcast_tensors_op(OpCall& call) {
  std::vector<Tensor> members = members_of(call, 0);
  const Shape shape = rules::elementwise(call.context(), shapes_of(members));
  call.check();
  for (Tensor& member : members) member = tracked::repeated(member, {member.dtype(), shape});
  set_members(call, 0, std::move(members));
}

/// The first two inputs have one shape, which the results have too.
inline void equal_shapes_op(OpCall& call) {
  set_all_shapes(call, unify_shapes(call.context(), call.shape(0), call.shape(1), operand_does_not_fit));
}

inline void add_n_op(OpCall& call) {
  const Shapes shapes = shapes_of(members_of(call, 0, call.input_count()));
  if (shapes.empty()) call.reject("the list is empty");
  Shape sum = shapes[0];
  for (const Shape& shape : shapes) sum = unify_shapes(call.context(), sum, shape, operand_does_not_fit);
  call.set_shape(0, std::move(sum));
}

/// With one input, a gate and its values lie side by side along the last axis.
inline Shape halved(OpCall& call, const Shape& x) {
  if (x.rank() == 0) call.fail(fault::input_has_wrong_rank, 0, 1);
  call.need(divisible(x.dims().back(), 2), operand_does_not_fit, as_axis(x.rank() - 1));
  return with_tail(x, 1, {x.dims().back() / 2});
}

inline void swiglu_op(OpCall& call) {
  if (call.has_input(1)) return equal_shapes_op(call);
  call.set_shape(0, halved(call, call.shape(0)));
}

inline void fused_bias_act_op(OpCall& call) {
  call.set_shape(0, call.text_attribute("act_method").ends_with("glu") ? halved(call, call.shape(0)) : call.shape(0));
}

/// The first result is the input, quantised. The others are scales and statistics.
inline void quantize_op(OpCall& call) {
  like_op<0>(call);
  set_all_shapes(call, {1}, 1);
  if (call.has("window_size")) call.set_shape(2, Dims{call.int_attribute("window_size")});
}

inline void quantize_channels_op(OpCall& call) {
  set_shapes(call, {call.shape(0), Dims{call.size(0, call.int_attribute("quant_axis"))}});
}

inline void quantize_linear_op(OpCall& call) {
  quantize_op(call);
  if (call.int_attribute("quant_axis") >= 0) call.set_shape(3, Dims{call.size(0, call.int_attribute("quant_axis"))});
}

inline constexpr OpFamily elementwise_ops[] = {
    {"acos acosh angle argsort asin asinh atan atanh bernoulli celu clip_by_norm conj cos cosh cumprod digamma "
     "dirichlet dropout elu empty_like erf erfinv exp expm1 exponential fill_diagonal fill_diagonal_tensor gammaln "
     "gaussian_inplace gelu gumbel_softmax hardshrink hardsigmoid hardswish hardtanh i0 i0e i1 i1e imag isfinite isinf "
     "isnan label_smooth leaky_relu lgamma log log10 log1p log2 log_softmax logit logsigmoid mish poisson polygamma "
     "prelu real relu6 renorm roll rrelu rsqrt selu shard_index sigmoid silu sin sinh softmax softplus softshrink "
     "softsign square standard_gamma stanh swish tan tanh tanh_shrink thresholded_relu tril triu trunc uniform_inplace "
     "apply_per_channel_scale dequantize_abs_max dequantize_log fake_channel_wise_dequantize_max_abs "
     "fake_dequantize_max_abs fused_softmax_mask fused_softmax_mask_upper_triangle",
     like_op<0>},
    {"assign assign_out depend disable_check_model_nan_inf enable_check_model_nan_inf fetch memcpy npu_identity print "
     "share_data",
     same_value_op},
    {"abs", unary_op<Unary::absolute>},
    {"bitwise_not", unary_op<Unary::invert>},
    {"ceil", unary_op<Unary::ceil>},
    {"floor", unary_op<Unary::floor>},
    {"reciprocal", unary_op<Unary::reciprocal>},
    {"relu", unary_op<Unary::relu>},
    {"sign", unary_op<Unary::sign>},
    {"sqrt", unary_op<Unary::sqrt>},
    {"round", round_op},
    {"logical_not", logical_not_op},
    {"cast", cast_op},
    {"scale", scale_op},
    {"increment", increment_op},
    {"pow", pow_op},
    {"clip", clip_op},
    {"add", binary_op<Binary::add>},
    {"subtract", binary_op<Binary::subtract>},
    {"multiply", binary_op<Binary::multiply>},
    {"divide", binary_op<Binary::divide>},
    {"floor_divide", binary_op<Binary::floor_divide>},
    {"remainder", binary_op<Binary::modulo>},
    {"elementwise_pow", binary_op<Binary::power>},
    {"maximum fmax", binary_op<Binary::max>},
    {"minimum fmin", binary_op<Binary::min>},
    {"bitwise_and", binary_op<Binary::bit_and>},
    {"bitwise_or", binary_op<Binary::bit_or>},
    {"bitwise_xor", binary_op<Binary::bit_xor>},
    {"equal", binary_op<Binary::equal>},
    {"not_equal", binary_op<Binary::not_equal>},
    {"less_than", binary_op<Binary::less>},
    {"less_equal", binary_op<Binary::less_equal>},
    {"greater_than", binary_op<Binary::greater>},
    {"greater_equal", binary_op<Binary::greater_equal>},
    {"logical_and", logical_op<Binary::bit_and>},
    {"logical_or", logical_op<Binary::bit_or>},
    {"logical_xor", logical_op<Binary::bit_xor>},
    {"atan2 bitwise_left_shift bitwise_right_shift complex copysign gammaincc heaviside masked_fill nextafter "
     "trunc_divide",
     broadcasting_op},
    {"accuracy_check bce_loss binomial huber_loss isclose log_loss sigmoid_cross_entropy_with_logits", equal_shapes_op},
    {"where", where_op},
    {"lerp", lerp_op},
    {"broadcast_tensors", broadcast_tensors_op},
    {"add_n", add_n_op},
    {"swiglu", swiglu_op},
    {"fused_bias_act", fused_bias_act_op},
    {"fake_quantize_abs_max fake_quantize_dequantize_abs_max fake_quantize_dequantize_moving_average_abs_max "
     "fake_quantize_moving_average_abs_max fake_quantize_range_abs_max moving_average_abs_max_scale",
     quantize_op},
    {"fake_channel_wise_quantize_abs_max fake_channel_wise_quantize_dequantize_abs_max", quantize_channels_op},
    {"dequantize_linear quantize_linear", quantize_linear_op},
};

}  // namespace symshape::paddle::detail

// Operators that work element by element.
#pragma once

#include <symshape/formats/onnx/ops/common.hpp>

namespace symshape::onnx::detail {

/// Folds all the inputs, of which most operators have two.
inline void run_binary(OpCall& call, Binary operation) {
  const bool takes_second_type = call.dtype(0) == DType::unknown && operation != Binary::power && call.has_input(1);
  const DType dtype = tracked::is_comparison(operation) ? DType::boolean : call.dtype(takes_second_type ? 1 : 0);
  call.set_dtype(0, dtype);
  // Before version 7, the second operand could be aligned with any axis of the first.
  if (call.version() < 7 && flag(call, "broadcast")) return call.set_output(0, call.input(0).like(dtype));
  Calculator calculator{call.context()};
  const auto step = [&](const Tensor& a, const Tensor& b) {
    return tracked::apply(calculator, operation, a, b, broadcast_pair(call, a, b, dtype));
  };
  Tensor result = step(call.input(0), call.input(1));
  for (std::size_t i = 2; i < call.input_count(); ++i) result = step(result, call.input(i));
  set_computed(call, calculator, std::move(result));
}

template <Unary Operation>
void unary_op(OpCall& call) {
  run_unary(call, Operation);
}

template <Binary Operation>
void binary_op(OpCall& call) {
  run_binary(call, Operation);
}

template <Binary Operation>
void variadic_op(OpCall& call) {
  if (call.input_count() == 1) return call.set_output(0, call.input(0));
  run_binary(call, Operation);
}

/// Broadcasts all the inputs, and does not follow their elements.
inline void broadcasting_op(OpCall& call) {
  inherit_dtype(call);
  Tensor result = call.input(0).like(call.dtype(0));
  for (std::size_t i = 1; i < call.input_count(); ++i)
    result = broadcast_pair(call, result, call.input(i), call.dtype(0));
  call.set_output(0, std::move(result));
}

inline void mod_op(OpCall& call) { run_binary(call, flag(call, "fmod") ? Binary::remainder : Binary::modulo); }

inline void bit_shift_op(OpCall& call) {
  run_binary(call, call.text_attribute("direction") == "LEFT" ? Binary::shift_left : Binary::shift_right);
}

inline void clip_op(OpCall& call) {
  const Tensor& x = call.input(0);
  if (!x.has_elements()) return like_input_op(call);
  Calculator calculator{call.context()};
  Tensor result = x;
  const auto bound = [&](std::size_t input, std::string_view attribute, Binary operation) {
    if (!call.has_input(input) && !call.has(attribute)) return;
    const Element limit =
        call.has_input(input) ? scalar_of(call, input) : tracked::rounded_to(x.dtype(), call.real_attribute(attribute));
    result = tracked::apply(calculator, operation, result, Tensor::scalar(x.dtype(), limit), x.like(x.dtype()));
  };
  bound(1, "min", Binary::max);
  bound(2, "max", Binary::min);
  set_computed(call, calculator, std::move(result));
}

inline void cast_to(OpCall& call, DType dtype) {
  Calculator calculator{call.context()};
  set_computed(call, calculator, tracked::cast(calculator, call.input(0), dtype));
}

inline void cast_op(OpCall& call) { cast_to(call, dtype_of(call.int_attribute("to"))); }

inline void cast_like_op(OpCall& call) { cast_to(call, call.dtype(1)); }

inline void bit_cast_op(OpCall& call) { call.set_output(0, call.input(0).like(dtype_of(call.int_attribute("to")))); }

inline void prelu_op(OpCall& call) {
  if (call.version() < 7) return like_input_op(call);
  broadcasting_op(call);
}

inline void dropout_op(OpCall& call) {
  like_input_op(call);
  call.set_output(1, call.input(0).like(call.version() < 10 ? call.dtype(0) : DType::boolean));
}

inline void quantize_op(OpCall& call) {
  const DType usual = call.has_input(2) ? call.dtype(2) : DType::uint8;
  call.set_output(0, call.input(0).like(dtype_attribute(call, "output_dtype", usual)));
}

inline void dequantize_op(OpCall& call) {
  call.set_output(0, call.input(0).like(dtype_attribute(call, "output_dtype", call.dtype(1))));
}

inline void dynamic_quantize_op(OpCall& call) {
  retyped_op<DType::uint8>(call);
  call.set_output(1, {DType::float32, Shape()});
  call.set_output(2, {DType::uint8, Shape()});
}

inline constexpr OpFamily elementwise_ops[] = {
    {"Acos Acosh Asin Asinh Atan Atanh Celu Cos Cosh Elu Erf Exp Expm1 Gelu HardSigmoid HardSwish LeakyRelu Log Log1p "
     "Mish Selu Shrink Sigmoid Sin Sinh Softplus Softsign Swish Tan Tanh ThresholdedRelu",
     like_input_op},
    {"IsInf IsNaN RegexFullMatch", retyped_op<DType::boolean>},
    {"GeGLU Mean StringConcat SwiGLU", broadcasting_op},
    {"Abs", unary_op<Unary::absolute>},
    {"BitwiseNot Not", unary_op<Unary::invert>},
    {"Ceil", unary_op<Unary::ceil>},
    {"Floor", unary_op<Unary::floor>},
    {"Neg", unary_op<Unary::negate>},
    {"Reciprocal", unary_op<Unary::reciprocal>},
    {"Relu", unary_op<Unary::relu>},
    {"Round", unary_op<Unary::round>},
    {"Sign", unary_op<Unary::sign>},
    {"Sqrt", unary_op<Unary::sqrt>},
    {"Add", binary_op<Binary::add>},
    {"And BitwiseAnd", binary_op<Binary::bit_and>},
    {"BitwiseOr Or", binary_op<Binary::bit_or>},
    {"BitwiseXor Xor", binary_op<Binary::bit_xor>},
    {"Div", binary_op<Binary::divide>},
    {"Equal", binary_op<Binary::equal>},
    {"Greater", binary_op<Binary::greater>},
    {"GreaterOrEqual", binary_op<Binary::greater_equal>},
    {"Less", binary_op<Binary::less>},
    {"LessOrEqual", binary_op<Binary::less_equal>},
    {"Mul", binary_op<Binary::multiply>},
    {"Pow", binary_op<Binary::power>},
    {"Sub", binary_op<Binary::subtract>},
    {"Max", variadic_op<Binary::max>},
    {"Min", variadic_op<Binary::min>},
    {"Sum", variadic_op<Binary::add>},
    {"BitCast", bit_cast_op},
    {"BitShift", bit_shift_op},
    {"Cast", cast_op},
    {"CastLike", cast_like_op},
    {"Clip", clip_op},
    {"DequantizeLinear", dequantize_op},
    {"Dropout", dropout_op},
    {"DynamicQuantizeLinear", dynamic_quantize_op},
    {"Mod", mod_op},
    {"PRelu", prelu_op},
    {"QuantizeLinear", quantize_op},
    {"Where", where_op},
};

}  // namespace symshape::onnx::detail

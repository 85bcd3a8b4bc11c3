// Operators that make a tensor from attributes, from a shape or from a few numbers.
#pragma once

#include <symshape/formats/onnx/ops/common.hpp>
#include <symshape/rules/index.hpp>

namespace symshape::onnx::detail {

inline void constant_op(OpCall& call) {
  if (call.has("value")) return call.set_output(0, call.tensor_attribute("value"));
  if (call.has("sparse_value")) return call.set_output(0, call.tensor_attribute("sparse_value"));
  if (call.has("value_int")) {
    return call.set_output(0, Tensor::scalar(DType::int64, Dim(call.int_attribute("value_int"))));
  }
  if (call.has("value_float")) {
    return call.set_output(0, Tensor::scalar(DType::float32, Element::real(call.real_attribute("value_float"))));
  }
  if (call.has("value_string")) return call.set_output(0, {DType::string, Shape()});
  if (call.has("value_strings")) {
    return call.set_output(0, {DType::string, Shape{call.texts_attribute("value_strings").size()}});
  }
  if (!call.has("value_ints") && !call.has("value_floats")) call.reject("it has no value");
  Elements elements;
  for (const std::int64_t value : call.ints_attribute("value_ints")) elements.push_back(Dim(value));
  for (const double value : call.reals_attribute("value_floats")) elements.push_back(Element::real(value));
  call.set_output(0, Tensor::vector(call.has("value_ints") ? DType::int64 : DType::float32, std::move(elements)));
}

inline void shape_op(OpCall& call) {
  if (!call.has_ranks()) return call.set_output(0, {DType::int64, Shape{call.context().fresh_size()}});
  const Shape& shape = call.shape(0);
  const auto rank = static_cast<std::int64_t>(shape.rank());
  const auto clamped = [rank](std::int64_t axis) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
  };
  const std::size_t start = clamped(call.int_attribute("start", 0));
  Elements sizes(std::max(start, clamped(call.int_attribute("end", rank))) - start);
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = shape[start + i];
  call.set_output(0, Tensor::vector(DType::int64, std::move(sizes)));
}

inline void size_op(OpCall& call) {
  if (!call.has_ranks()) return call.set_output(0, {DType::int64, Shape()});
  call.set_output(0, Tensor::scalar(DType::int64, product_of(call.shape(0).dims())));
}

inline void constant_of_shape_op(OpCall& call) {
  const Tensor value =
      call.has("value") ? call.tensor_attribute("value") : Tensor::scalar(DType::float32, Element::rational(0));
  call.set_dtype(0, value.dtype());
  call.set_output(0, tracked::progressing({value.dtype(), sizes_of(call, 0)}, tracked::uniform_element(value), 0));
}

inline void range_op(OpCall& call) {
  const DType dtype = call.dtype(0);
  call.set_dtype(0, dtype);
  if (is_integer(dtype)) {
    const Dim start = call.integer(0);
    const Dim limit = call.integer(1);
    const Dim delta = call.has_input(2) ? call.integer(2) : Dim(1);
    return call.set_output(
        0, tracked::progressing({dtype, rules::range(call.context(), start, limit, delta)}, start, delta));
  }
  const Element delta = call.has_input(2) ? scalar_of(call, 2) : Element::rational(1);
  if (tracked::real_value(delta) == 0.0) call.fail(fault::range_step_is_zero, 0, 0);
  Calculator calculator{call.context()};
  const Tensor range = tracked::range(calculator, dtype, scalar_of(call, 0), scalar_of(call, 1), delta);
  if (range.has_rank() && settle(call, calculator)) return call.set_shape(0, range.shape());
  const std::size_t culprit = call.input(0).is_data() ? 0 : call.has_input(2) && call.input(2).is_data() ? 2 : 1;
  call.set_shape(0, {call.lost_size("the length of a range of floats is not known", culprit)});
}

/// What is drawn at random counts as data.
inline void set_random(OpCall& call, Tensor result) {
  result.set_is_data(true);
  call.set_output(0, std::move(result));
}

inline void random_op(OpCall& call) {
  set_random(call, {dtype_attribute(call, "dtype", DType::float32), list_attribute<Dims>(call, "shape")});
}

inline void random_like_op(OpCall& call) {
  set_random(call, call.input(0).like(dtype_attribute(call, "dtype", call.dtype(0))));
}

inline void multinomial_op(OpCall& call) {
  const DType dtype = dtype_attribute(call, "dtype", DType::int32);
  call.set_dtype(0, dtype);
  set_random(call, {dtype, Dims{call.shape(0, 2, 2)[0], call.int_attribute("sample_size", 1)}});
}

inline void eye_like_op(OpCall& call) {
  call.set_dtype(0, dtype_attribute(call, "dtype", call.dtype(0)));
  call.set_shape(0, call.shape(0, 2, 2));
}

inline constexpr OpFamily generator_ops[] = {
    {"Bernoulli RandomNormalLike RandomUniformLike", random_like_op},
    {"Constant", constant_op},
    {"ConstantOfShape", constant_of_shape_op},
    {"EyeLike", eye_like_op},
    {"Multinomial", multinomial_op},
    {"RandomNormal RandomUniform", random_op},
    {"Range", range_op},
    {"Shape", shape_op},
    {"Size", size_op},
};

}  // namespace symshape::onnx::detail

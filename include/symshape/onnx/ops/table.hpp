// ONNX's operators, apart from control flow.
#pragma once

#include <algorithm>

#include <symshape/graph/op_table.hpp>
#include <symshape/onnx/dtype.hpp>

namespace symshape::onnx::detail {

inline void identity_op(OpCall& call) { call.set_output(0, call.input(0)); }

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

inline void add_ops(OpTable& table) {
  table.add("Constant", constant_op);
  table.add("Identity", identity_op);
  table.add("Shape", shape_op);
}

}  // namespace symshape::onnx::detail

// Ops that make a tensor from attributes, from a shape or from a few numbers.
#pragma once

#include <symshape/formats/paddle/ops/common.hpp>
#include <symshape/rules/index.hpp>
#include <symshape/rules/matrix.hpp>

namespace symshape::paddle::detail {

inline void set_filled(OpCall& call, Shape shape, const Element& value) {
  call.set_output(0, tracked::progressing({result_type(call), std::move(shape)}, value, 0));
}

inline void full_op(OpCall& call) {
  set_filled(call, list_attribute<Dims>(call, "shape"), number_attribute(call, "value", result_type(call)));
}

inline void full_with_tensor_op(OpCall& call) {
  set_filled(call, requested_sizes(call, 1), number_operand(call, 0, result_type(call)));
}

inline void full_like_op(OpCall& call) {
  const Element value = call.has_input(1) ? number_operand(call, 1, result_type(call)) : Element();
  set_filled(call, call.shape(0), value);
}

/// The constants in an attribute, as elements of this type.
inline Elements listed_numbers(OpCall& call, std::string_view name, DType dtype) {
  const Attribute* const found = find_attribute(call.node().attributes, name);
  Elements elements;
  if (found != nullptr && std::holds_alternative<Attribute::Reals>(found->value)) {
    for (const double value : call.reals_attribute(name)) {
      if (elements.size() > max_tracked_elements) break;
      elements.push_back(number_as(call, Element::real(value), DType::float64, dtype));
    }
    return elements;
  }
  for (const i64 value : call.ints_attribute(name)) {
    if (elements.size() > max_tracked_elements) break;
    elements.push_back(number_as(call, Dim(value), DType::int64, dtype));
  }
  return elements;
}

inline void full_int_array_op(OpCall& call) {
  call.set_output(0, Tensor::vector(result_type(call), list_attribute<Dims>(call, "value")));
}

inline void assign_value_op(OpCall& call) {
  const DType dtype = result_type(call);
  call.set_output(0, {dtype, list_attribute<Dims>(call, "shape"), listed_numbers(call, "values", dtype)});
}

/// What is drawn at random, or left as it was in memory, counts as data.
inline void set_data(OpCall& call, Shape shape) {
  Tensor result(result_type(call), std::move(shape));
  result.set_is_data(true);
  call.set_output(0, std::move(result));
}

inline void random_op(OpCall& call) {
  set_data(call, call.has_input(0) ? requested_sizes(call, 0) : list_attribute<Dims>(call, "shape"));
}

inline void randperm_op(OpCall& call) { set_data(call, Dims{call.int_attribute("n")}); }

/// One size comes from the input.
inline void batch_size_like_op(OpCall& call) {
  auto sizes = list_attribute<Dims>(call, "shape");
  sizes[axis_index(call, call.int_attribute("output_dim_idx"), sizes.size())] =
      call.size(0, call.int_attribute("input_dim_idx"));
  call.set_shape(0, std::move(sizes));
}

/// Paddle converts the operand to an integer, whatever its type.
inline Dim count_operand(OpCall& call, std::size_t input) {
  if (is_integer(call.dtype(input))) return call.integer(input);
  const Element count = number_operand(call, input, DType::int64);
  return count.is_integer() ? count.integer() : lost_shape(call, 1, input)[0];
}

inline void eye_op(OpCall& call) {
  const Dim rows = count_operand(call, 0);
  Dim columns = count_operand(call, 1);
  if (columns == -1) columns = rows;
  call.need(ge(rows, 0) && ge(columns, 0), size_is_negative);
  call.set_shape(0, Dims{rows, columns});
}

inline void spaced_op(OpCall& call) {
  const Dim count = count_operand(call, 2);
  call.need(ge(count, 0), size_is_negative);
  call.set_shape(0, Dims{count});
}

/// `arange` leaves its end out, and `range_v2` takes it in.
inline void arange_op(OpCall& call) {
  const DType dtype = result_type(call);
  const bool includes_end = call.op() != "arange";
  Dims bounds;
  for (std::size_t i = 0; i < 3; ++i) {
    const Element number = is_integer(call.dtype(i)) ? Element(call.integer(i)) : scalar_of(call, i);
    if (number.is_known() && !number.is_claim() && number.denominator() == 1) bounds.push_back(number.numerator());
  }
  if (bounds.size() == 3) {
    if (includes_end) bounds[1] = bounds[1] + tracked::sign(call.context(), bounds[2]);
    const Tensor result(dtype, rules::range(call.context(), bounds[0], bounds[1], bounds[2]));
    return call.set_output(0, dtype == DType::int64 ? tracked::progressing(result, bounds[0], bounds[2]) : result);
  }
  Calculator calculator{call.context()};
  const Element start = scalar_of(call, 0);
  const Element end = scalar_of(call, 1);
  const Element step = scalar_of(call, 2);
  const bool is_plain =
      !includes_end && is_floating(dtype) && start.is_rational() && end.is_rational() && step.is_rational();
  const Tensor range = is_plain ? tracked::range(calculator, DType::float64, start, end, step) : Tensor();
  if (range.has_rank() && settle(call, calculator)) return call.set_shape(0, range.shape());
  const std::size_t culprit = call.input(0).is_data() ? 0 : call.input(2).is_data() ? 2 : 1;
  call.set_shape(0, {call.lost_size("the length of a range of floats is not known", culprit)});
}

inline void tril_indices_op(OpCall& call) {
  const Dim count = triangle_size(call.int_attribute("rows"), call.int_attribute("cols"), call.int_attribute("offset"));
  call.set_shape(0, Dims{2, count});
}

inline void triu_indices_op(OpCall& call) {
  const Dim offset = call.int_attribute("offset");
  call.set_shape(0, Dims{2, triangle_size(call.int_attribute("col"), call.int_attribute("row"), -offset)});
}

inline void shape_op(OpCall& call) {
  if (!call.has_ranks()) return call.set_shape(0, {call.context().fresh_size()});
  const DType dtype = call.op() == "shape" ? DType::int32 : DType::int64;
  Calculator calculator{call.context()};
  set_computed(call, calculator, tracked::cast(calculator, Tensor::vector(DType::int64, call.shape(0).dims()), dtype));
}

inline void numel_op(OpCall& call) {
  call.set_output(0, Tensor::scalar(DType::int64, call.has_ranks() ? element_count(call, 0) : unnamed_size()));
}

inline void is_empty_op(OpCall& call) {
  const Element is_empty = call.has_ranks() ? tracked::truth(call.context(), eq(element_count(call, 0), 0)) : Element();
  call.set_output(0, Tensor::scalar(DType::boolean, is_empty));
}

inline void one_hot_op(OpCall& call) {
  call.set_shape(0, rules::one_hot(call.context(), call.shape(0), count_operand(call, 1), -1));
}

/// A negative length stands for the greatest element.
inline void sequence_mask_op(OpCall& call) {
  Dim length = count_operand(call, 1);
  if (!call.context().holds(ge(length, 0))) length = call.context().fresh_size();
  call.set_shape(0, with_tail(call.shape(0), 0, {length}));
}

inline constexpr OpFamily creation_ops[] = {
    {"full", full_op},
    {"full_with_tensor", full_with_tensor_op},
    {"fill full_like", full_like_op},
    {"full_int_array", full_int_array_op},
    {"assign_value", assign_value_op},
    {"empty gaussian randint truncated_gaussian_random uniform", random_op},
    {"randperm", randperm_op},
    {"full_batch_size_like uniform_random_batch_size_like", batch_size_like_op},
    {"eye", eye_op},
    {"linspace logspace", spaced_op},
    {"arange range_v2", arange_op},
    {"tril_indices", tril_indices_op},
    {"triu_indices", triu_indices_op},
    {"shape shape64", shape_op},
    {"numel", numel_op},
    {"is_empty", is_empty_op},
    {"one_hot", one_hot_op},
    {"sequence_mask", sequence_mask_op},
};

}  // namespace symshape::paddle::detail

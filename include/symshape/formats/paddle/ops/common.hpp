// Steps that many of Paddle's ops share.
#pragma once

#include <string_view>
#include <vector>

#include <symshape/ops/op_steps.hpp>
#include <symshape/rules/image.hpp>
#include <symshape/rules/indexing.hpp>

namespace symshape::paddle::detail {

using namespace symshape::detail;
using namespace symshape::detail::steps;

/// Every op starts with this. A program states the element type of each result, and Paddle picks its kernels by them.
/// A node that was not read from a file has its first input's, unless it has a `dtype`.
inline void set_result_types(OpCall& call) {
  const Attribute::Integers stated = call.ints_attribute("result_types");
  DType usual = call.has_input(0) ? call.dtype(0) : DType::unknown;
  if (stated.empty() && call.has("dtype")) usual = parse_dtype(call.text_attribute("dtype"));
  for (std::size_t i = 0; i < call.output_count(); ++i) {
    const bool is_stated = i < stated.size() && stated[i] > 0 && stated[i] <= static_cast<i64>(DType::complex128);
    call.set_dtype(i, is_stated ? static_cast<DType>(stated[i]) : usual);
  }
}

inline DType result_type(const OpCall& call, std::size_t result = 0) {
  return result < call.output_count() ? call.node().outputs[result].dtype() : DType::unknown;
}

/// Gives the first results these shapes.
inline void set_shapes(OpCall& call, const Shapes& shapes) {
  for (std::size_t i = 0; i < shapes.size(); ++i) call.set_shape(i, shapes[i]);
}

/// Gives this shape to the results from `first` up to `last`, or to the end.
inline void set_all_shapes(OpCall& call, const Shape& shape, std::size_t first = 0, std::size_t last = SIZE_MAX) {
  for (std::size_t i = first; i < std::min(last, call.output_count()); ++i) call.set_shape(i, shape);
}

/// Gives a result the shape of an input, if the node has that.
inline void copy_shape(OpCall& call, std::size_t result, std::size_t input) {
  if (call.has_input(input)) call.set_output(result, call.input(input).like(result_type(call, result)));
}

/// Every result has the shape of one input.
template <std::size_t Input>
void like_op(OpCall& call) {
  for (std::size_t i = 0; i < call.output_count(); ++i)
    call.set_output(i, call.input(Input).like(result_type(call, i)));
}

/// A result that an attribute did not ask for is left empty.
inline void set_shape_if(OpCall& call, std::size_t result, std::string_view wanted, const Shape& shape) {
  call.set_shape(result, flag(call, wanted) ? shape : Shape{0});
}

/// A list as one result, or its members as one result each where the reader has unpacked it.
inline void set_members(OpCall& call, std::size_t result, std::vector<Tensor> members) {
  if (!flag(call, "gives_members")) {
    return call.set_output(result, Tensor::sequence(result_type(call, result), std::move(members)));
  }
  need_length(call, members.size(), call.output_count());
  for (std::size_t i = 0; i < members.size(); ++i) call.set_output(i, std::move(members[i]));
}

/// The members of a list, or those that the reader has spread over the inputs from `first` to `last`.
inline std::vector<Tensor> members_of(OpCall& call, std::size_t first, std::size_t last = 0) {
  if (call.input(first).has_items()) return {call.input(first).items().begin(), call.input(first).items().end()};
  if (last <= first || call.input(first).is_sequence()) {
    call.lose("the members of a list are not known", first);
    OpCall::stop();
  }
  std::vector<Tensor> members;
  for (std::size_t i = first; i < last; ++i) members.push_back(call.input(i));
  return members;
}

/// Stops where a rank is unknown.
inline Shapes shapes_of(const std::vector<Tensor>& tensors) {
  Shapes shapes;
  for (const Tensor& tensor : tensors) {
    if (!tensor.has_rank()) OpCall::stop();
    shapes.push_back(tensor.shape());
  }
  return shapes;
}

/// The numbers of an operand that is an integer tensor, or a list of tensors with one element each.
inline Dims integers_of(OpCall& call, std::size_t input) {
  if (!call.input(input).has_items()) return call.integers(input);
  Dims values;
  for (const Tensor& item : call.input(input).items()) {
    const Element element = tracked::element_at(item, 0);
    if (!element.is_integer()) call.lose("the elements of input " + std::to_string(input) + " are not known", input);
    values.push_back(element.is_integer() ? element.integer() : fresh_integer(call.context()));
  }
  return values;
}

/// The same where none may be negative.
inline Dims requested_sizes(OpCall& call, std::size_t input) {
  Dims sizes = integers_of(call, input);
  for (std::size_t i = 0; i < sizes.size(); ++i) call.need(ge(sizes[i], 0), size_is_negative, as_axis(i));
  return sizes;
}

/// An attribute that Paddle also takes as the operand at this position, depending on the op and the format's version.
inline Dims integers_from(OpCall& call, std::string_view attribute, std::size_t input) {
  if (call.has_input(input)) return integers_of(call, input);
  const Attribute* const found = find_attribute(call.node().attributes, attribute);
  if (found != nullptr && std::holds_alternative<i64>(found->value)) return {call.int_attribute(attribute)};
  return list_attribute<Dims>(call, attribute);
}

/// The same for axes. Stops unless they are constants.
inline Axes axes_from(OpCall& call, std::string_view attribute, std::size_t input) {
  Axes axes;
  for (const Dim& axis : integers_from(call, attribute, input)) {
    if (!is_constant(axis)) {
      call.lose("an axis is not a constant", input);
      OpCall::stop();
    }
    axes.push_back(axis.scale);
  }
  return axes;
}

inline i64 axis_from(OpCall& call, std::string_view attribute, std::size_t input) {
  const Axes axes = axes_from(call, attribute, input);
  need_length(call, axes.size(), 1);
  return axes[0];
}

/// A number as an element of this type. Paddle stores most constants as doubles, and converts as C++ does.
inline Element number_as(OpCall& call, const Element& number, DType from, DType to) {
  Calculator calculator{call.context()};
  const Element converted = tracked::cast(calculator, number, from, to);
  return settle(call, calculator) ? converted : Element();
}

inline Element number_attribute(OpCall& call, std::string_view name, DType to) {
  const Attribute* const found = find_attribute(call.node().attributes, name);
  if (found == nullptr || std::holds_alternative<i64>(found->value)) {
    return number_as(call, Dim(call.int_attribute(name, 0)), DType::int64, to);
  }
  return number_as(call, Element::real(call.real_attribute(name)), DType::float64, to);
}

/// The only element of an operand that stands for a number, as this type.
inline Element number_operand(OpCall& call, std::size_t input, DType to) {
  return number_as(call, scalar_of(call, input), call.dtype(input), to);
}

/// `NHWC`, `NLC` and the like. The rules take channels first.
inline bool has_channels_last(const OpCall& call) {
  const std::string_view layout = call.text_attribute("data_format", call.text_attribute("data_layout", "NCHW"));
  return layout.ends_with('C') && layout.starts_with('N');
}

inline Shape image_of(const OpCall& call, std::size_t least_rank = 3, std::size_t greatest_rank = max_rank) {
  const Shape& x = call.shape(0, least_rank, greatest_rank);
  return has_channels_last(call) ? channels_first(x) : x;
}

inline void set_image(OpCall& call, const Shape& image, std::size_t count = 1) {
  set_all_shapes(call, has_channels_last(call) ? channels_last(image) : image, 0, count);
}

/// The shape without its last axes, and with others in their place.
inline Shape with_tail(const Shape& x, std::size_t removed, const Dims& added) {
  return spliced(x, x.rank() - std::min(removed, x.rank()), x.rank(), added);
}

inline Dim element_count(const OpCall& call, std::size_t input) { return product_of(call.shape(input).dims()); }

}  // namespace symshape::paddle::detail

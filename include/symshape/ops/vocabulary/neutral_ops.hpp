// Inference for the neutral operations, as ops named `symshape.add` and so on.
#pragma once

#include <string>
#include <utility>

#include <symshape/ops/call/op_table.hpp>
#include <symshape/ops/vocabulary/operation.hpp>
#include <symshape/rules/axes.hpp>
#include <symshape/rules/index.hpp>
#include <symshape/rules/join.hpp>
#include <symshape/rules/matmul.hpp>
#include <symshape/rules/reshape.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault operation_axis_out_of_range{"operation", "an axis is out of range or repeated"};
inline constexpr Fault norm_parameter_does_not_fit{"norm", "a scale, bias or statistic does not fit the input"};
inline constexpr Fault group_norm_channels_not_multiple{"group_norm", "the channels are no multiple of the groups"};
}  // namespace fault

namespace detail::neutral {

/// The shapes of the inputs that are there.
inline Shapes input_shapes(OpCall& call) {
  Shapes shapes;
  for (std::size_t i = 0; i < call.input_count(); ++i) {
    if (call.has_input(i)) shapes.push_back(call.shape(i));
  }
  return shapes;
}

inline i64 axis_at(OpCall& call, const Operation& operation, std::size_t index = 0) {
  if (index >= operation.axes.size()) call.reject("an axis is missing");
  return operation.axes[index];
}

inline DType result_dtype(OpCall& call, const Operation& operation, Family family) {
  const std::string& name = operation.name;
  if (family == Family::sizes) return DType::int64;
  if (family == Family::constant || name == "cast") return operation.dtype;
  const std::size_t first = name == "where" || family == Family::embedding ? 1 : 0;
  const DType dtype = call.dtype(first);
  const bool is_uniform = family == Family::elementwise || family == Family::matmul || family == Family::addmm ||
                          family == Family::concat || family == Family::stack;
  for (std::size_t i = first + 1; is_uniform && name != "power" && i < call.input_count(); ++i) {
    if (call.has_input(i) && call.dtype(i) != dtype && call.dtype(i) != DType::unknown && dtype != DType::unknown) {
      call.reject("the element types " + to_string(dtype) + " and " + to_string(call.dtype(i)) + " differ");
    }
  }
  return name == "less" || name == "greater" || name == "equal" ? DType::boolean : dtype;
}

inline Shape regrouped_shape(OpCall& call, const Operation& operation) {
  Context& context = call.context();
  const Shape& x = call.shape(0);
  if (operation.name == "reshape") return reshape_to(context, x, operation.sizes);
  if (operation.name == "squeeze") return rules::squeeze(context, x, operation.axes);
  if (operation.name == "unsqueeze") return rules::unsqueeze(context, x, operation.axes);
  const i64 axis = axis_at(call, operation);
  if (operation.name == "flatten") return rules::flatten(context, x, axis, axis_at(call, operation, 1));
  std::size_t cut = x.rank();
  if (axis != as_axis(cut)) resolve_axis(context, axis, cut, fault::flatten_axis_out_of_range, cut);
  return Dims{product_of(x.dims(), 0, cut), product_of(x.dims(), cut, x.rank())};
}

inline void infer_along_axes(OpCall& call, const Operation& operation) {
  Context& context = call.context();
  const Shape& x = call.shape(0);
  if (operation.name == "slice") {
    if (operation.sizes.size() != 2) call.reject("a slice needs a start and a stop");
    return call.set_shape(
        0, rules::slice(context, x, axis_at(call, operation), operation.sizes[0], operation.sizes[1], 1));
  }
  if (operation.name == "swiglu" && call.has_input(1))
    return call.set_shape(0, rules::elementwise(context, input_shapes(call)));
  if (operation.name == "split" || operation.name == "swiglu") {
    const bool is_split = operation.name == "split";
    const Shapes parts = rules::split_evenly(context, x, is_split ? as_axis(call.output_count()) : 2,
                                             is_split ? axis_at(call, operation) : -1);
    for (std::size_t i = 0; i < parts.size(); ++i) call.set_output(i, {call.dtype(0), parts[i]});
    return;
  }
  Vector<bool> chosen;
  choose_axes(context, operation.axes, x.rank(), fault::operation_axis_out_of_range, chosen);
  for (const Shape& parameter : input_shapes(call)) rules::expand(context, parameter, x.dims());
  call.set_shape(0, x);
}

inline Shape channel_norm_shape(OpCall& call, const Operation& operation) {
  const Shape& x = call.shape(0, 2);
  const Dim& channels = call.size(0, axis_at(call, operation));
  for (std::size_t i = 1; i < call.input_count(); ++i) {
    if (call.has_input(i)) call.need(eq(call.shape(i, 1, 1)[0], channels), fault::norm_parameter_does_not_fit);
  }
  if (operation.name == "group_norm") {
    const double groups = operation.numbers[1];
    if (!(groups >= 1 && groups <= INT32_MAX)) call.reject("the number of groups is out of range");
    call.need(divisible(channels, static_cast<i64>(groups)), fault::group_norm_channels_not_multiple);
  }
  return x;
}

/// The axes that a transfer splits or joins get the sizes that it lists.
inline Shape transferred_shape(OpCall& call, const Operation& operation) {
  Dims dims = call.shape(0).dims();
  for (std::size_t i = 0; i < operation.axes.size() && i < operation.sizes.size(); ++i) {
    std::size_t axis = 0;
    if (!resolve_axis(call.context(), operation.axes[i], dims.size(), fault::operation_axis_out_of_range, axis)) break;
    dims[axis] = operation.sizes[i];
  }
  return dims;
}

inline Shape result_shape(OpCall& call, const Operation& operation, Family family) {
  Context& context = call.context();
  switch (family) {
    case Family::elementwise: return rules::elementwise(context, input_shapes(call));
    case Family::reduce: return rules::reduce(context, call.shape(0), operation.axes, operation.keep_axes);
    case Family::matmul:
    case Family::addmm: {
      Shape product =
          rules::matmul(context, call.shape(0), call.shape(1), operation.transpose_a, operation.transpose_b);
      if (call.has_input(2) && !context.failed()) rules::expand(context, call.shape(2), product.dims());
      return product;
    }
    case Family::reshape: return regrouped_shape(call, operation);
    case Family::expand: return rules::expand(context, call.shape(0), operation.sizes);
    case Family::transpose: return rules::transpose(context, call.shape(0), operation.axes);
    case Family::channel_norm: return channel_norm_shape(call, operation);
    case Family::concat: return rules::concat(context, input_shapes(call), axis_at(call, operation));
    case Family::stack: return rules::stack(context, input_shapes(call), axis_at(call, operation));
    case Family::gather: return rules::gather(context, call.shape(0), call.shape(1), axis_at(call, operation));
    case Family::embedding: return rules::gather(context, call.shape(1, 2, 2), call.shape(0), 0);
    case Family::transfer: return transferred_shape(call, operation);
    default: return {};
  }
}

inline void infer_operation(OpCall& call) {
  Operation operation = decode(call.op(), call.node().attributes);
  const Word word = word_of(operation.name);
  if (word.family == Family::other) call.reject("there is no such operation");
  if (operation.numbers.size() < word.numbers) call.reject("a number is missing");
  for (std::size_t i = 0; i < word.inputs; ++i) static_cast<void>(call.input(i));
  call.set_dtype(0, result_dtype(call, operation, word.family));
  for (Dim& size : operation.sizes) {
    size = resolve_references(size, [&call](std::size_t slot, i64 axis) { return call.size(slot, axis); });
  }
  if (word.family == Family::along_axes) return infer_along_axes(call, operation);
  if (word.family != Family::sizes) return call.set_shape(0, result_shape(call, operation, word.family));
  const Tensor list = Tensor::vector(DType::int64, operation.sizes);
  call.set_output(0, operation.keep_axes || operation.sizes.size() != 1 ? list : list.reshaped(Shape()));
}

}  // namespace detail::neutral

/// The table with the neutral operations added.
inline OpTable with_neutral_ops(OpTable table = {}) {
  for (const detail::neutral::Word& word : detail::neutral::words) {
    for (std::string_view rest = word.names.substr(1); !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
      const std::string_view name = rest.substr(0, rest.find(' '));
      // These three say only how a front end's op treats its axes, which does not determine a shape.
      if (name == "elementwise" || name == "along_axes" || name == "batched") continue;
      table.add(std::string(detail::neutral::prefix).append(name), detail::neutral::infer_operation);
    }
  }
  return table;
}

}  // namespace symshape

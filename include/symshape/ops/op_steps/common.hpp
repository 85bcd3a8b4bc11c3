// Steps that many ops share, whatever their format.
#pragma once

#include <algorithm>

#include <symshape/ops/call/op_table.hpp>
#include <symshape/rules/broadcast.hpp>
#include <symshape/tensor/elementwise.hpp>

namespace symshape::detail::steps {

using tracked::Binary;
using tracked::Calculator;
using tracked::Unary;

inline constexpr Fault axis_out_of_range{"operator", "the axis is out of range"};
inline constexpr Fault list_has_wrong_length{"operator", "a list has the wrong length"};
inline constexpr Fault size_is_negative{"operator", "a requested size is negative"};
inline constexpr Fault operand_does_not_fit{"operator", "an operand does not fit the first input"};

/// Operators that share a function, with spaces between their names.
struct OpFamily {
  std::string_view names;
  void (*function)(OpCall&);
};

inline void add_families(OpTable& table, std::span<const OpFamily> families, std::string_view domain = "") {
  for (const OpFamily& family : families) {
    for (std::string_view rest = family.names; !rest.empty();) {
      const std::size_t end = std::min(rest.find(' '), rest.size());
      table.add(std::string(domain).append(rest.substr(0, end)), family.function);
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
}

/// Gives every output the type of one input. Returns whether the first input's rank is known.
inline bool inherit_dtype(OpCall& call, std::size_t input = 0) {
  for (std::size_t i = 0; i < call.output_count(); ++i) call.set_dtype(i, call.dtype(input));
  return call.input(0).has_rank();
}

inline bool flag(const OpCall& call, std::string_view name, bool otherwise = false) {
  return call.int_attribute(name, otherwise ? 1 : 0) != 0;
}

template <class List>
List list_attribute(const OpCall& call, std::string_view name) {
  const Attribute::Integers values = call.ints_attribute(name);
  List list(values.size());
  std::copy(values.begin(), values.end(), list.begin());
  return list;
}

inline std::size_t axis_index(OpCall& call, i64 axis, std::size_t rank) {
  std::size_t index = 0;
  if (!resolve_axis(call.context(), axis, rank, axis_out_of_range, index)) OpCall::stop();
  return index;
}

inline void need_length(OpCall& call, std::size_t length, std::size_t wanted) {
  if (length != wanted) call.fail(list_has_wrong_length, length, wanted);
}

/// The axes that are named, as indices, or else all of them.
inline Vector<std::size_t> named_or_all_axes(OpCall& call, const Axes& axes, std::size_t rank) {
  Vector<std::size_t> indices(axes.empty() ? rank : axes.size());
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = axes.empty() ? i : axis_index(call, axes[i], rank);
  return indices;
}

/// A shape of which only the rank is known, because the elements of an input are not.
inline Shape lost_shape(OpCall& call, std::size_t rank, std::size_t input) {
  const std::string why = "the elements of input " + std::to_string(input) + " are not known";
  call.lose(why, input);
  Dims dims(std::min(rank, max_rank + 1));
  for (Dim& dim : dims) dim = call.context().fresh_size();
  return dims;
}

/// The elements of an input that lists sizes.
inline Dims sizes_of(OpCall& call, std::size_t input) {
  Dims sizes = call.integers(input);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!need_at_least(call.context(), sizes[i], 0, size_is_negative, as_axis(i))) OpCall::stop();
  }
  return sizes;
}

/// The only element of an input, if it is known.
inline Element scalar_of(const OpCall& call, std::size_t input) {
  const Tensor& tensor = call.input(input);
  return tensor.elements().size() == 1 ? tensor.elements()[0] : Element();
}

/// Assumes what the arithmetic relied on. False where that cannot hold, so that its results must be dropped.
inline bool settle(OpCall& call, const Calculator& calculator) {
  return std::all_of(calculator.assumed.begin(), calculator.assumed.end(),
                     [&call](const Claim& claim) { return call.assume(claim, assumption::cast_size_fits); });
}

inline void set_computed(OpCall& call, const Calculator& calculator, Tensor result) {
  call.set_output(0, settle(call, calculator) ? std::move(result) : result.like(result.dtype()));
}

/// Whether broadcasting with `b` plainly leaves `a` as it is.
inline bool absorbs_shape(const Tensor& a, const Tensor& b) {
  if (a.shares_shape_with(b)) return true;
  if (b.rank() > a.rank()) return false;
  const Dim* own = a.shape().end() - b.rank();
  for (const Dim& size : b.shape()) {
    if (size != *own++ && !is_integer(size, 1)) return false;
  }
  return true;
}

/// The result of an elementwise op, without elements.
inline Tensor broadcast_pair(OpCall& call, const Tensor& a, const Tensor& b, DType dtype) {
  if (!a.has_rank() || !b.has_rank()) return Tensor(dtype);
  if (absorbs_shape(a, b)) return a.like(dtype);
  if (absorbs_shape(b, a)) return b.like(dtype);
  Dims dims = broadcast_leading(call.context(), a.shape(), b.shape(), fault::elementwise_sizes_do_not_broadcast);
  call.check();
  return {dtype, std::move(dims)};
}

/// Needs an optional input to broadcast to a shape that it cannot enlarge.
inline void need_stretches(OpCall& call, std::size_t input, const Shape& target) {
  if (!call.has_input(input) || !call.input(input).has_rank()) return;
  const Shape& shape = call.shape(input, 0, target.rank());
  for (std::size_t i = 0, axis = target.rank() - shape.rank(); i < shape.rank(); ++i, ++axis) {
    need_stretches_to(call.context(), shape[i], target[axis], operand_does_not_fit, as_axis(axis));
  }
}

/// Needs an optional input to have exactly this shape.
inline void need_shape(OpCall& call, std::size_t input, const Shape& wanted,
                       const Fault& fault = operand_does_not_fit) {
  if (!call.has_input(input) || !call.input(input).has_rank()) return;
  const Shape& shape = call.shape(input, wanted.rank(), wanted.rank());
  for (std::size_t i = 0; i < shape.rank(); ++i) need_equal(call.context(), shape[i], wanted[i], fault, as_axis(i));
}

/// The output has the first input's type and shape.
inline void like_input_op(OpCall& call) { call.set_output(0, call.input(0).like(call.dtype(0))); }

/// The output has the first input's shape, and this type.
template <DType Type>
void retyped_op(OpCall& call) {
  call.set_output(0, call.input(0).like(Type));
}

}  // namespace symshape::detail::steps

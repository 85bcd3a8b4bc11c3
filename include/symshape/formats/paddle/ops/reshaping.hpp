// Ops that regroup, reorder, repeat or pad a tensor's elements.
#pragma once

#include <symshape/formats/paddle/ops/common.hpp>
#include <symshape/rules/axes.hpp>
#include <symshape/rules/join.hpp>
#include <symshape/rules/linalg.hpp>
#include <symshape/rules/reshape.hpp>

namespace symshape::paddle::detail {

/// A target of 0 copies a size only if the input has elements. In an empty one it is 0, and -1 is then inferred from
/// the sizes that are not.
inline void reshape_or_empty_op(OpCall& call) {
  const Shape& x = call.input(0).shape();
  const std::span<const Element> targets = call.input(1).elements();
  if (std::find(targets.begin(), targets.end(), Element(Dim(0))) == targets.end()) return reshape_op(call);
  Claim has_elements;
  for (const Dim& size : x) {
    if (bounds_of(size).low < 1) has_elements = std::move(has_elements) && ge(size, 1);
  }
  if (call.assume(has_elements, assumption::reshape_target_is_not_zero)) return reshape_op(call);
  const auto product_without_zeros = [](const Dims& sizes) {
    Dim product = 1;
    for (const Dim& size : sizes) product = product * max(size, 1);
    return product;
  };
  Dims sizes = call.integers(1);
  const std::size_t inferred = sizes.index_of(-1);
  if (inferred < sizes.size()) sizes[inferred] = product_without_zeros(x.dims()) / product_without_zeros(sizes);
  call.set_shape(0, std::move(sizes));
}

inline void view_shape_op(OpCall& call) {
  call.set_output(
      0, call.input(0).reshaped(rules::reshape(call.context(), call.shape(0), list_attribute<Dims>(call, "dims"))));
}

/// The bytes along the last axis are read as another type.
inline void view_dtype_op(OpCall& call) {
  const int from = bits_of(call.dtype(0));
  const int to = bits_of(parse_dtype(call.text_attribute("dtype")));
  call.set_dtype(0, parse_dtype(call.text_attribute("dtype")));
  if (from == 0 || to == 0) return;
  if (from == to) return like_op<0>(call);
  const Dim bits = call.size(0, -1) * from;
  call.need(divisible(bits, to), operand_does_not_fit);
  call.set_shape(0, with_tail(call.shape(0), 1, {bits / to}));
}

inline void as_strided_op(OpCall& call) { call.set_shape(0, list_attribute<Dims>(call, "dims")); }

inline void flatten_op(OpCall& call) {
  const i64 first = call.int_attribute("start_axis");
  const Shape flat = rules::flatten(call.context(), call.shape(0), first, call.int_attribute("stop_axis"));
  call.set_output(0, call.input(0).reshaped(flat));
}

/// A named axis whose size is not 1 stays. One that may be 1 has to be, since the program was built for that rank.
inline void squeeze_op(OpCall& call) {
  const Shape& x = call.shape(0);
  const Axes named = axes_from(call, "axis", 1);
  Axes removed;
  for (std::size_t axis = 0; axis < x.rank(); ++axis) {
    if (!named.empty() && !named.contains(as_axis(axis)) && !named.contains(as_axis(axis) - as_axis(x.rank())))
      continue;
    const Verdict is_one = call.context().verdict(eq(x[axis], 1));
    if (is_one == unknown && named.empty()) {
      return call.lose("no axes are named, so the rank depends on whether " + to_string(x[axis]) + " is 1");
    }
    if (is_one != refuted) removed.push_back(as_axis(axis));
  }
  for (const i64 axis : named) axis_index(call, axis, std::max<std::size_t>(x.rank(), 1));
  call.set_output(0, call.input(0).reshaped(removed.empty() ? x : rules::squeeze(call.context(), x, removed)));
}

/// Each axis counts in the result of those before it.
inline void unsqueeze_op(OpCall& call) {
  Shape shape = call.shape(0);
  for (const i64 axis : axes_from(call, "axis", 1)) shape = rules::unsqueeze(call.context(), shape, {axis});
  call.set_output(0, call.input(0).reshaped(std::move(shape)));
}

inline void set_repeated(OpCall& call, Shape shape) {
  call.check();
  call.set_output(0, tracked::repeated(call.input(0), {call.dtype(0), std::move(shape)}));
}

inline void expand_op(OpCall& call) {
  set_repeated(call, rules::expand(call.context(), call.shape(0), integers_from(call, "shape", 1)));
}

inline void expand_as_op(OpCall& call) {
  const Dims target = call.has_input(1) ? call.shape(1).dims() : list_attribute<Dims>(call, "target_shape");
  set_repeated(call, rules::expand(call.context(), call.shape(0), target));
}

inline void tile_op(OpCall& call) {
  set_repeated(call, rules::tile(call.context(), call.shape(0), integers_from(call, "repeat_times", 1)));
}

inline void repeat_interleave_op(OpCall& call) {
  const i64 axis = call.int_attribute("axis");
  call.set_shape(0, rules::repeat_interleave(call.context(), call.shape(0), call.int_attribute("repeats"), axis));
}

/// Each position has a count of its own.
inline void repeat_each_op(OpCall& call) {
  const Shape& x = call.shape(0);
  const std::size_t axis = axis_index(call, call.int_attribute("axis"), x.rank());
  Calculator calculator{call.context()};
  const Tensor counts = tracked::cast(calculator, call.input(1), DType::int64);
  const Element sum =
      tracked::element_at(tracked::reduced(calculator, Binary::add, counts, {}, {DType::int64, Shape()}), 0);
  const Dim promised = call.int_attribute("output_size", -1);
  need_shape(call, 1, Dims{x[axis]});
  const bool is_known = sum.is_integer() && settle(call, calculator);
  call.set_shape(0, with_size(x, axis,
                              promised.scale > 0 ? promised
                              : is_known         ? sum.integer()
                                                 : lost_shape(call, 1, 1)[0]));
}

inline void meshgrid_op(OpCall& call) {
  const Shapes vectors = shapes_of(members_of(call, 0));
  Dims sizes;
  for (const Shape& vector : vectors) {
    if (vector.rank() > 1) call.fail(fault::input_has_wrong_rank, vector.rank(), 1);
    sizes.push_back(product_of(vector.dims()));
  }
  set_members(call, 0, std::vector<Tensor>(vectors.size(), {result_type(call), sizes}));
}

inline Tensor joined(OpCall& call, std::vector<Tensor> members, i64 axis, bool adds_axis) {
  if (members.empty()) call.reject("the list is empty");
  std::vector<const Tensor*> parts;
  parts.reserve(members.size());
  for (Tensor& member : members) {
    if (adds_axis && member.has_rank())
      member = member.reshaped(rules::unsqueeze(call.context(), member.shape(), {axis}));
    parts.push_back(&member);
  }
  call.check();
  return concatenate(call, parts, result_type(call), axis);
}

inline void concat_op(OpCall& call) {
  const std::size_t last = std::max<std::size_t>(call.input_count(), 2) - 1;
  call.set_output(0, joined(call, members_of(call, 0, last), axis_from(call, "axis", last), false));
}

inline void stack_op(OpCall& call) {
  call.set_output(0, joined(call, members_of(call, 0, call.input_count()), call.int_attribute("axis"), true));
}

inline void set_pieces(OpCall& call, const Shapes& pieces, i64 axis, bool drops_axis = false) {
  call.check();
  const std::size_t index = axis_index(call, axis, call.shape(0).rank());
  Dims sizes;
  for (const Shape& piece : pieces) sizes.push_back(call.context().simplify(piece[index]));
  std::vector<Tensor> members = split_pieces(call, call.input(0), index, sizes);
  for (std::size_t i = 0; drops_axis && i < members.size(); ++i) {
    members[i] = members[i].reshaped(spliced(call.shape(0), index, index + 1, {}));
  }
  set_members(call, 0, std::move(members));
}

inline void split_op(OpCall& call) {
  const i64 axis = axis_from(call, "axis", 2);
  set_pieces(call, rules::split(call.context(), call.shape(0), integers_from(call, "sections", 1), axis), axis);
}

inline void split_with_num_op(OpCall& call) {
  const i64 axis = axis_from(call, "axis", 1);
  set_pieces(call, rules::split_evenly(call.context(), call.shape(0), call.int_attribute("num"), axis), axis);
}

inline void unbind_op(OpCall& call) {
  const i64 axis = call.int_attribute("axis");
  const Dim& size = call.size(0, axis);
  const i64 count = call.int_attribute("num", 0) > 0 ? call.int_attribute("num") : is_constant(size) ? size.scale : -1;
  if (count <= 0) {
    const Tensor member(result_type(call), rules::reduce(call.context(), call.shape(0), {axis}, false));
    return call.set_output(0, Tensor::sequence(member, size));
  }
  call.need(eq(size, count), operand_does_not_fit, axis);
  set_pieces(call, rules::split_evenly(call.context(), call.shape(0), count, axis), axis, true);
}

/// The amounts come in pairs, from the first axis on.
inline void pad_op(OpCall& call) {
  const auto amounts = list_attribute<Dims>(call, "paddings");
  Dims before;
  Dims after;
  for (std::size_t i = 0; i < amounts.size(); ++i) (i % 2 == 0 ? before : after).push_back(amounts[i]);
  call.set_shape(0, rules::pad(call.context(), call.shape(0), before, after));
}

/// The amounts come in pairs, from the last spatial axis back.
inline void pad3d_op(OpCall& call) {
  const Dims pads = integers_from(call, "paddings", 1);
  need_length(call, pads.size(), 6);
  const Dims before{0, 0, pads[4], pads[2], pads[0]};
  set_image(call, rules::pad(call.context(), image_of(call), before, {0, 0, pads[5], pads[3], pads[1]}));
}

/// A size of -1 takes all that follows the offset.
inline void crop_op(OpCall& call) {
  const Shape& x = call.shape(0);
  Dims sizes = integers_from(call, "shape", 1);
  const Dims offsets = integers_from(call, "offsets", 2);
  need_length(call, sizes.size(), x.rank());
  need_length(call, offsets.size(), x.rank());
  for (std::size_t i = 0; i < x.rank(); ++i) {
    sizes[i] = tracked::choose(call.context(), ge(sizes[i], 0), sizes[i], x[i] - offsets[i]);
    call.need(le(sizes[i] + offsets[i], x[i]), operand_does_not_fit, as_axis(i));
  }
  call.set_shape(0, std::move(sizes));
}

inline void as_complex_op(OpCall& call) { call.set_shape(0, rules::as_complex(call.context(), call.shape(0))); }
inline void as_real_op(OpCall& call) { call.set_shape(0, rules::as_real(call.context(), call.shape(0))); }

inline constexpr OpFamily reshaping_ops[] = {
    {"reshape", reshape_or_empty_op},
    {"view_shape", view_shape_op},
    {"view_dtype", view_dtype_op},
    {"as_strided", as_strided_op},
    {"flatten", flatten_op},
    {"squeeze", squeeze_op},
    {"unsqueeze", unsqueeze_op},
    {"trans_layout transpose", transpose_op},
    {"expand", expand_op},
    {"expand_as", expand_as_op},
    {"reduce_as", like_op<1>},
    {"tile", tile_op},
    {"repeat_interleave", repeat_interleave_op},
    {"repeat_interleave_with_tensor_index", repeat_each_op},
    {"meshgrid", meshgrid_op},
    {"concat", concat_op},
    {"stack", stack_op},
    {"split", split_op},
    {"split_with_num", split_with_num_op},
    {"unbind unstack", unbind_op},
    {"pad", pad_op},
    {"pad3d", pad3d_op},
    {"crop", crop_op},
    {"as_complex", as_complex_op},
    {"as_real", as_real_op},
};

}  // namespace symshape::paddle::detail

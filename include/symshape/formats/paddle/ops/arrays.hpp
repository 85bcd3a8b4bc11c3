// Lists of tensors, whose length is fixed, and tensor arrays, which grow.
#pragma once

#include <symshape/formats/paddle/ops/indexing.hpp>
#include <symshape/formats/paddle/ops/reshaping.hpp>

namespace symshape::paddle::detail {

inline constexpr Fault array_index_out_of_range{"array", "the index is out of range"};

/// The first input. One of which nothing is known becomes an array of which nothing is known.
inline Tensor array_input(OpCall& call) {
  const Tensor& x = call.input(0);
  return call.instantiate(x.is_sequence() ? x : Tensor::sequence(Tensor(x.dtype()), unnamed_size()));
}

inline Tensor member_at(OpCall& call, const Tensor& array, const Dim& index) {
  call.need(ge(index, 0) && lt(index, array.length()), array_index_out_of_range);
  if (array.has_items() && is_constant(index)) return array.items()[static_cast<std::size_t>(index.scale)];
  const Tensor item = array.item();
  if (!std::all_of(item.shape().begin(), item.shape().end(), is_valid)) call.lose("the members differ in size", 0);
  return call.instantiate(item);
}

inline void combine_op(OpCall& call) {
  std::vector<Tensor> members(call.input_count());
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (call.has_input(i)) members[i] = call.input(i);
  }
  set_members(call, 0, std::move(members));
}

inline void unpack_op(OpCall& call) {
  const Tensor list = array_input(call);
  for (std::size_t i = 0; i < call.output_count(); ++i) call.set_output(i, member_at(call, list, i));
}

inline void create_array_op(OpCall& call) { set_members(call, 0, {}); }

/// Another array with members of the same shapes.
inline void array_like_op(OpCall& call) {
  Tensor array = array_input(call);
  if (call.op() == "add_n_array") array = member_at(call, array, 0);
  if (!array.has_items()) return call.set_output(0, array);
  std::vector<Tensor> members;
  for (const Tensor& member : array.items()) members.push_back(member.like(member.dtype()));
  set_members(call, 0, std::move(members));
}

inline void array_length_op(OpCall& call) {
  call.set_output(0, Tensor::vector(DType::int64, Dims{array_input(call).length()}));
}

inline void array_read_op(OpCall& call) { call.set_output(0, member_at(call, array_input(call), call.integer(1))); }

/// Writing past the end makes the array longer.
inline void array_write_op(OpCall& call) {
  const Tensor array = array_input(call);
  const Tensor& member = call.input(1);
  const Dim index = call.integer(2);
  call.need(ge(index, 0), array_index_out_of_range);
  if (array.has_items() && is_constant(index) && index.scale <= std::ssize(array.items())) {
    std::vector<Tensor> members(array.items().begin(), array.items().end());
    members.resize(std::max(members.size(), static_cast<std::size_t>(index.scale) + 1));
    members[static_cast<std::size_t>(index.scale)] = member;
    return call.set_output(0, Tensor::sequence(member.dtype(), std::move(members)));
  }
  const Tensor item = array.length() == 0 ? member : common_item(array.item(), member);
  call.set_output(0, Tensor::sequence(item, greater(call.context(), array.length(), index + 1)));
}

/// An index that may count from the end.
inline Dim array_position(OpCall& call, const Tensor& array, const Dim& index) {
  return tracked::choose(call.context(), ge(index, 0), index, index + array.length());
}

/// The array without a member, and that member.
inline void array_pop_op(OpCall& call) {
  const Tensor array = array_input(call);
  const Dim index = array_position(call, array, call.int_attribute("index"));
  call.set_output(1, member_at(call, array, index));
  if (!array.has_items()) return call.set_output(0, Tensor::sequence(array.item(), array.length() - 1));
  std::vector<Tensor> members(array.items().begin(), array.items().end());
  members.erase(members.begin() + index.scale);
  set_members(call, 0, std::move(members));
}

inline void slice_array_dense_op(OpCall& call) {
  const Tensor array = array_input(call);
  call.set_output(0, member_at(call, array, array_position(call, array, call.integer(1))));
}

inline void slice_array_op(OpCall& call) {
  const Tensor array = array_input(call);
  const Dim length = array.length();
  const Dim first = slice_position(call.context(), length, call.integer(1), 0, length);
  const Dim count = slice_length(call.context(), length, first, slice_bound(call, call.integer(2), length), 1);
  if (!array.has_items() || !is_constant(first) || !is_constant(count)) {
    return call.set_output(0, Tensor::sequence(array.item(), count));
  }
  const auto start = array.items().begin() + first.scale;
  set_members(call, 0, {start, start + count.scale});
}

/// The members joined or stacked, and the size of each along the axis.
inline void array_to_tensor_op(OpCall& call) {
  const Tensor array = array_input(call);
  const i64 axis = call.int_attribute("axis");
  const bool stacks = flag(call, "use_stack");
  call.need(ge(array.length(), 1), array_index_out_of_range);
  call.set_shape(1, Dims{array.length()});
  if (array.has_items()) return call.set_output(0, joined(call, members_of(call, 0), axis, stacks));
  const Tensor member = member_at(call, array, 0);
  if (!member.has_rank()) return;
  const Shape part = stacks ? rules::unsqueeze(call.context(), member.shape(), {axis}) : member.shape();
  call.check();
  const std::size_t index = axis_index(call, axis, part.rank());
  const bool differs = !stacks && !is_valid(array.item().shape()[index]);
  call.set_shape(0, with_size(part, index, differs ? part[index] : part[index] * array.length()));
}

inline void no_result_op(OpCall& /*call*/) {}

inline constexpr OpFamily array_ops[] = {
    {"builtin.combine", combine_op},
    {"builtin.split", unpack_op},
    {"create_array", create_array_op},
    {"assign_array", [](OpCall& call) { call.set_output(0, array_input(call)); }},
    {"add_n_array create_array_like", array_like_op},
    {"array_length", array_length_op},
    {"array_read", array_read_op},
    {"array_write", array_write_op},
    {"array_pop", array_pop_op},
    {"slice_array", slice_array_op},
    {"slice_array_dense", slice_array_dense_op},
    {"array_to_tensor", array_to_tensor_op},
    {"assert", no_result_op},
};

}  // namespace symshape::paddle::detail

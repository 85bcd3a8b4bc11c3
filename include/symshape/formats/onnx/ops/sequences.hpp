// Operators on sequences and optionals.
#pragma once

#include <symshape/formats/onnx/ops/common.hpp>

namespace symshape::onnx::detail {

inline constexpr Fault position_out_of_range{"sequence", "the position is out of range"};
inline constexpr Fault sequence_is_empty{"sequence", "there is no item to concatenate"};
inline constexpr Fault piece_size_not_positive{"sequence", "the size of a piece is not positive"};

/// The first input. One of which nothing is known becomes a sequence of which nothing is known.
inline Tensor sequence_input(OpCall& call) {
  const Tensor& x = call.input(0);
  return call.instantiate(x.is_sequence() ? x : Tensor::sequence(Tensor(x.dtype()), unnamed_size()));
}

/// The position that an input gives, counted from the start and at most `last`; invalid where it is not known.
inline Dim sequence_position(OpCall& call, std::size_t input, const Dim& length, const Dim& last) {
  const Element position = call.has_input(input) ? scalar_of(call, input) : Element(last);
  if (!position.is_integer()) return unnamed_size();
  const Dim& index = position.integer();
  call.need(le(index, last) && ge(index, call.has_input(input) ? -length : Dim(0)), position_out_of_range);
  return tracked::choose(call.context(), ge(index, 0), index, index + length);
}

inline void sequence_empty_op(OpCall& call) {
  call.set_output(0, Tensor::sequence(dtype_attribute(call, "dtype", DType::float32), {}));
}

inline void sequence_construct_op(OpCall& call) {
  std::vector<Tensor> items(call.input_count());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = call.input(i);
  call.set_output(0, Tensor::sequence(call.dtype(0), std::move(items)));
}

inline void sequence_length_op(OpCall& call) {
  call.set_output(0, Tensor::scalar(DType::int64, call.input(0).length()));
}

inline void sequence_insert_op(OpCall& call) {
  const Tensor sequence = sequence_input(call);
  const Tensor& item = call.input(1);
  const Dim length = sequence.length();
  const Dim position = sequence_position(call, 2, length, length);
  if (sequence.has_items() && is_constant(position)) {
    std::vector<Tensor> items(sequence.items().begin(), sequence.items().end());
    items.insert(items.begin() + position.scale, item);
    return call.set_output(0, Tensor::sequence(item.dtype(), std::move(items)));
  }
  call.set_output(0, Tensor::sequence(length == 0 ? item : common_item(sequence.item(), item), length + 1));
}

inline void sequence_erase_op(OpCall& call) {
  const Tensor sequence = sequence_input(call);
  const Dim length = sequence.length();
  call.need(ge(length, 1), position_out_of_range);
  const Dim position = sequence_position(call, 1, length, length - 1);
  if (!sequence.has_items() || !is_constant(position)) {
    return call.set_output(0, Tensor::sequence(sequence.item(), length - 1));
  }
  std::vector<Tensor> items(sequence.items().begin(), sequence.items().end());
  items.erase(items.begin() + position.scale);
  call.set_output(0, Tensor::sequence(sequence.dtype(), std::move(items)));
}

inline void sequence_at_op(OpCall& call) {
  inherit_dtype(call);
  const Tensor sequence = sequence_input(call);
  const Dim position = sequence_position(call, 1, sequence.length(), sequence.length() - 1);
  if (sequence.has_items() && is_constant(position)) {
    return call.set_output(0, sequence.items()[static_cast<std::size_t>(position.scale)]);
  }
  Tensor item = sequence.item();
  if (const Cut* cut = sequence.cut(); cut != nullptr && is_valid(position) && is_valid(cut->size)) {
    const Dim size = lesser(call.context(), cut->size, cut->total - position * cut->size);
    item = {item.dtype(), with_size(item.shape(), cut->axis, size)};
  }
  if (!std::all_of(item.shape().begin(), item.shape().end(), is_valid)) call.lose("the items differ in size", 0);
  call.set_output(0, call.instantiate(item));
}

inline void split_to_sequence_op(OpCall& call) {
  const Tensor& x = call.input(0);
  if (!x.has_rank()) return call.set_output(0, Tensor::sequence(x, call.context().fresh_size()));
  const std::size_t axis = axis_index(call, call.int_attribute("axis", 0), x.rank());
  const Dim& total = x.shape()[axis];
  const Tensor any_piece(x.dtype(), with_size(x.shape(), axis, unnamed_size()));
  if (call.has_input(1) && (!call.input(1).has_rank() || call.shape(1).rank() != 0)) {
    if (call.input(1).small_count()) {
      return call.set_output(0, Tensor::sequence(x.dtype(), split_pieces(call, x, axis, call.integers(1))));
    }
    const Dim length = call.input(1).has_rank() ? call.size(1, 0) : call.context().fresh_size();
    return call.set_output(0, Tensor::sequence(any_piece, length, {axis, unnamed_size(), total}));
  }
  const Dim size = call.has_input(1) ? call.integer(1) : Dim(1);
  call.need(ge(size, 1), piece_size_not_positive);
  const Dim length = call.context().simplify(ceil_div(total, size));
  const bool drops_axis = !call.has_input(1) && !flag(call, "keepdims", true);
  const Shape dropped = spliced(x.shape(), axis, axis + 1, {});
  if (is_constant(length) && length.scale > 0 && static_cast<std::size_t>(length.scale) <= max_tracked_elements) {
    Dims sizes(static_cast<std::size_t>(length.scale), size);
    sizes.back() = total - size * (length - 1);
    std::vector<Tensor> pieces = split_pieces(call, x, axis, sizes);
    for (std::size_t i = 0; drops_axis && i < pieces.size(); ++i) pieces[i] = pieces[i].reshaped(dropped);
    return call.set_output(0, Tensor::sequence(x.dtype(), std::move(pieces)));
  }
  if (!call.context().holds(divisible(total, size))) {
    return call.set_output(0, Tensor::sequence(any_piece, length, {axis, size, total}));
  }
  call.set_output(0, Tensor::sequence({x.dtype(), drops_axis ? dropped : with_size(x.shape(), axis, size)}, length));
}

inline void concat_from_sequence_op(OpCall& call) {
  inherit_dtype(call);
  const Tensor sequence = sequence_input(call);
  const i64 axis = call.int_attribute("axis");
  const bool adds_axis = flag(call, "new_axis");
  call.need(ge(sequence.length(), 1), sequence_is_empty);
  if (sequence.has_items()) {
    std::vector<Tensor> items(sequence.items().begin(), sequence.items().end());
    std::vector<const Tensor*> parts;
    parts.reserve(items.size());
    for (Tensor& item : items) {
      if (adds_axis && item.has_rank()) item = item.reshaped(rules::unsqueeze(call.context(), item.shape(), {axis}));
      parts.push_back(&item);
    }
    call.check();
    return call.set_output(0, concatenate(call, parts, sequence.dtype(), axis));
  }
  if (!sequence.item().has_rank()) return;
  Dims dims = sequence.item().shape().dims();
  const std::size_t index = axis_index(call, axis, dims.size() + (adds_axis ? 1 : 0));
  if (adds_axis) dims.insert_at(index, 1);
  const Cut* cut = sequence.cut();
  dims[index] = !adds_axis && cut != nullptr && cut->axis == index ? cut->total : dims[index] * sequence.length();
  if (!std::all_of(dims.begin(), dims.end(), is_valid)) call.lose("the items differ in size", 0);
  call.set_output(0, call.instantiate({sequence.dtype(), std::move(dims)}));
}

inline void optional_op(OpCall& call) {
  if (call.has_input(0)) return call.set_output(0, call.input(0).with_presence(Presence::present));
  call.set_output(0, call.instantiate(call.tensor_attribute("type")).with_presence(Presence::absent));
}

inline void optional_get_element_op(OpCall& call) {
  call.set_output(0, call.input(0).with_presence(Presence::required));
}

inline void optional_has_element_op(OpCall& call) {
  const Presence presence = call.has_input(0) ? call.input(0).presence() : Presence::absent;
  // Of a value whose type is unknown, not even that it is no optional is known.
  const bool is_open =
      presence == Presence::either || (presence == Presence::required && call.dtype(0) == DType::unknown);
  call.set_output(0,
                  Tensor::scalar(DType::boolean, is_open ? Element() : Element::boolean(presence != Presence::absent)));
}

inline constexpr OpFamily sequence_ops[] = {
    {"ConcatFromSequence", concat_from_sequence_op},
    {"Optional", optional_op},
    {"OptionalGetElement", optional_get_element_op},
    {"OptionalHasElement", optional_has_element_op},
    {"SequenceAt", sequence_at_op},
    {"SequenceConstruct", sequence_construct_op},
    {"SequenceEmpty", sequence_empty_op},
    {"SequenceErase", sequence_erase_op},
    {"SequenceInsert", sequence_insert_op},
    {"SequenceLength", sequence_length_op},
    {"SplitToSequence", split_to_sequence_op},
};

}  // namespace symshape::onnx::detail

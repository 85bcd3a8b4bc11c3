// How Paddle spells the parameters that several ops have.
#pragma once

#include <symshape/formats/rows.hpp>

namespace symshape::paddle::detail {

using namespace symshape::detail;
using namespace symshape::detail::ops;

/// A program states the element type of each result, and Paddle picks its kernels by them. A node that was not read
/// from a file may have a `dtype`.
inline void state_types(Reader& n) {
  const Attribute::Integers stated = n.node.ints_attribute("result_types");
  if (stated.empty() && n.has("dtype")) n.gives(parse_dtype(n.text("dtype")));
  for (std::size_t i = 0; i < stated.size(); ++i) {
    if (stated[i] > 0 && stated[i] <= static_cast<i64>(DType::complex128))
      n.node.set_dtype(i, static_cast<DType>(stated[i]));
  }
}

/// Many attributes may be the operand at some position instead, depending on the op and the format's version.
inline i64 axis_at(Reader& n, std::size_t slot) { return n.optional(slot, "axis").axis(n.node); }

/// The operands are the members of a list, which the reader of programs has mostly spread over the first inputs.
inline Reader& members(Reader& n, std::size_t count) {
  return n.node.input(0).is_sequence() ? n.items() : n.first(count);
}

/// `NHWC`, `NLC` and the like.
inline Layout layout(const Reader& n) {
  const std::string_view order = n.text("data_format", n.text("data_layout", "NCHW"));
  return {order.ends_with('C') && order.starts_with('N')};
}

inline i64 channel_axis(const Reader& n) { return layout(n).has_channels_last ? -1 : 1; }

/// All the amounts before, then all those after, from one for each axis or a pair for each.
inline Dims unpaired(OpCall& node, const Dims& given, std::size_t axes) {
  const std::size_t per_axis = given.size() == axes ? 1 : 2;
  need_length(node, given.size(), per_axis * axes);
  Dims amounts(2 * axes);
  for (std::size_t i = 0; i < axes; ++i) {
    amounts[i] = given[i * per_axis];
    amounts[axes + i] = given[i * per_axis + per_axis - 1];
  }
  return amounts;
}

}  // namespace symshape::paddle::detail

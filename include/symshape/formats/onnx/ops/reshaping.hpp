// Operators that regroup, reorder or repeat a tensor's elements.
#pragma once

#include <symshape/formats/onnx/ops/common.hpp>
#include <symshape/rules/axes.hpp>
#include <symshape/rules/join.hpp>
#include <symshape/rules/reshape.hpp>

namespace symshape::onnx::detail {

inline void identity_op(OpCall& call) { call.set_output(0, call.input(0)); }

inline void flatten_op(OpCall& call) {
  if (!inherit_dtype(call)) return call.set_shape(0, {call.context().fresh_size(), call.context().fresh_size()});
  const Dims& dims = call.shape(0).dims();
  const i64 axis = call.int_attribute("axis", 1);
  const std::size_t cut = axis == as_axis(dims.size()) ? dims.size() : axis_index(call, axis, dims.size());
  call.set_output(0, call.input(0).reshaped(Dims{product_of(dims, 0, cut), product_of(dims, cut, dims.size())}));
}

/// Where the axes of a Squeeze or an Unsqueeze are not known, their number still gives the rank.
inline void lose_axes(OpCall& call, i64 change) {
  const std::optional<std::size_t> count = call.input(1).small_count();
  const i64 rank = as_axis(call.shape(0).rank()) + change * as_axis(count.value_or(0));
  if (!count || rank < 0) return call.lose("the axes are not known", 1);
  call.set_shape(0, lost_shape(call, static_cast<std::size_t>(rank), 1));
}

inline void squeeze_op(OpCall& call) {
  if (!inherit_dtype(call)) return;
  const std::optional<Axes> axes = axes_of(call, 1);
  if (!axes) return lose_axes(call, -1);
  for (std::size_t i = 0; axes->empty() && i < call.shape(0).rank(); ++i) {
    const Dim& size = call.shape(0)[i];
    if (call.context().verdict(eq(size, 1)) == unknown) {
      return call.lose("no axes are named, so the rank depends on whether " + to_string(size) + " is 1");
    }
  }
  call.set_output(0, call.input(0).reshaped(rules::squeeze(call.context(), call.shape(0), *axes)));
}

inline void unsqueeze_op(OpCall& call) {
  const Tensor& x = call.input(0);
  if (!inherit_dtype(call)) return;
  const std::optional<Axes> axes = axes_of(call, 1);
  if (!axes) return lose_axes(call, 1);
  call.set_output(0, x.reshaped(rules::unsqueeze(call.context(), x.shape(), *axes)));
}

inline void expand_op(OpCall& call) {
  const Tensor& x = call.input(0);
  if (!inherit_dtype(call)) return;
  const Tensor target(x.dtype(), sizes_of(call, 1));
  call.set_output(0, tracked::repeated(x, broadcast_pair(call, target, x, x.dtype())));
}

inline void tile_op(OpCall& call) {
  const Tensor& x = call.input(0);
  if (!inherit_dtype(call)) return;
  if (!call.input(1).small_count()) return call.set_shape(0, lost_shape(call, x.rank(), 1));
  const Dims counts = call.integers(1);
  need_length(call, counts.size(), x.rank());
  const Tensor result(x.dtype(), rules::tile(call.context(), x.shape(), counts));
  call.check();
  call.set_output(0, tracked::repeated(x, result));
}

inline void concat_op(OpCall& call) {
  DType dtype = call.dtype(0);
  for (std::size_t i = 1; i < call.input_count(); ++i) dtype = std::max(dtype, call.dtype(i));
  call.set_dtype(0, dtype);
  const i64 axis = call.version() < 4 ? call.int_attribute("axis", 1) : call.int_attribute("axis");
  call.set_output(0, concatenate(call, {call.node().inputs.data(), call.input_count()}, dtype, axis));
}

inline void split_op(OpCall& call) {
  if (!inherit_dtype(call) || call.output_count() == 0) return;
  const Tensor& x = call.input(0);
  const std::size_t axis = axis_index(call, call.int_attribute("axis", 0), x.rank());
  const std::size_t count = call.output_count();
  const Dim& total = x.shape()[axis];
  Dims sizes = call.has_input(1) ? call.integers(1) : list_attribute<Dims>(call, "split");
  if (sizes.empty() && call.has("num_outputs")) {
    need_length(call, count, static_cast<std::size_t>(call.int_attribute("num_outputs")));
    sizes = Dims(count, call.context().simplify(ceil_div(total, count)));
    sizes.back() = total - sizes[0] * (count - 1);
  } else if (sizes.empty()) {
    call.need(divisible(total, count), fault::split_size_not_multiple, as_axis(axis));
    sizes = Dims(count, total / count);
  }
  need_length(call, sizes.size(), count);
  std::vector<Tensor> pieces = split_pieces(call, x, axis, sizes);
  for (std::size_t i = 0; i < count; ++i) call.set_output(i, std::move(pieces[i]));
}

inline void pad_op(OpCall& call) {
  if (!inherit_dtype(call)) return;
  const Tensor& x = call.input(0);
  const std::optional<Axes> named = axes_of(call, 3);
  if (!named) return call.set_shape(0, lost_shape(call, x.rank(), 3));
  if (call.has_input(1) && !call.input(1).small_count()) return call.set_shape(0, lost_shape(call, x.rank(), 1));
  const Dims amounts =
      call.has_input(1) ? call.integers(1) : list_attribute<Dims>(call, call.has("paddings") ? "paddings" : "pads");
  const Vector<std::size_t> axes = named_or_all_axes(call, *named, call.has_input(3) && named->empty() ? 0 : x.rank());
  need_length(call, amounts.size(), 2 * axes.size());
  Dims before(x.rank());
  Dims after(x.rank());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    before[axes[i]] = amounts[i];
    after[axes[i]] = amounts[axes.size() + i];
  }
  const Tensor result(x.dtype(), rules::pad(call.context(), x.shape(), before, after));
  call.check();
  if (call.text_attribute("mode", "constant") != "constant" || !is_integer(x.dtype()))
    return call.set_output(0, result);
  call.set_output(0, tracked::padded(x, before, call.has_input(2) ? scalar_of(call, 2) : Element(Dim(0)), result));
}

inline constexpr OpFamily reshaping_ops[] = {
    {"Concat", concat_op}, {"Expand", expand_op},       {"Flatten", flatten_op},     {"Identity", identity_op},
    {"Pad", pad_op},       {"Reshape", reshape_op},     {"Split", split_op},         {"Squeeze", squeeze_op},
    {"Tile", tile_op},     {"Transpose", transpose_op}, {"Unsqueeze", unsqueeze_op},
};

}  // namespace symshape::onnx::detail

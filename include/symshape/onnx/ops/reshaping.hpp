// Operators that regroup, reorder or repeat a tensor's elements.
#pragma once

#include <symshape/onnx/ops/common.hpp>
#include <symshape/rules/axes.hpp>
#include <symshape/rules/join.hpp>
#include <symshape/rules/reshape.hpp>

namespace symshape::onnx::detail {

inline void identity_op(OpCall& call) { call.set_output(0, call.input(0)); }

/// Whether the expression is made of symbols by sums and products alone.
inline bool is_polynomial(const Dim& dim) {
  return dim.node == nullptr || (dim.node->kind <= Kind::symbol &&
                                 std::all_of(dim.node->operands.begin(), dim.node->operands.end(), is_polynomial));
}

/// The size that a computed target asks for, where 0 copies `copied`. The target is not negative.
inline Dim size_or_copy(OpCall& call, const Dim& target, const Dim& copied) {
  Context& context = call.context();
  if (target == copied || bounds_of(target).low > 0) return target;
  const Claim is_size = ge(target, 1);
  const Claim is_harmless = is_size || eq(copied, 0);
  if (context.holds(is_size) || (!is_constant(copied) && context.holds(is_harmless))) return target;
  // A quotient or a remainder is often 0 in earnest, and then the size that it copies is too.
  const bool may_be_empty = !is_polynomial(target) && !is_constant(copied);
  if (call.assume(may_be_empty ? is_harmless : is_size, assumption::reshape_target_is_not_zero)) return target;
  return tracked::choose(context, eq(target, 0), copied, target);
}

/// One target as a size, or -1. It is invalid where it may be either.
inline Dim reshape_target(OpCall& call, const Element& element, std::size_t axis, bool has_wildcard) {
  if (!element.is_integer()) return unnamed_size();
  Context& context = call.context();
  const Tensor& x = call.input(0);
  const Dim& target = element.integer();
  const bool copies_zero = !flag(call, "allowzero");
  if (is_constant(target) && (target.scale != 0 || !copies_zero)) return target;
  if (bounds_of(target).low < 0 && !context.holds(ge(target, 0))) {
    if (context.holds(eq(target, -1))) return -1;
    if (has_wildcard) {
      call.need(ge(target, 0), fault::reshape_target_is_negative, as_axis(axis));
    } else if (!copies_zero || is(target, Kind::symbol) ||
               !call.assume(ge(target, 1), assumption::reshape_target_is_not_zero)) {
      return unnamed_size();
    }
  }
  if (!copies_zero) return target;
  if (!x.has_rank()) {
    return call.assume(ge(target, 1), assumption::reshape_target_is_not_zero) ? target : unnamed_size();
  }
  if (axis < x.rank()) return is_constant(target) ? x.shape()[axis] : size_or_copy(call, target, x.shape()[axis]);
  call.need(ge(target, 1), fault::reshape_copies_missing_axis, as_axis(axis));
  return target;
}

inline void reshape_op(OpCall& call) {
  inherit_dtype(call);
  const Tensor& x = call.input(0);
  const Tensor targets =
      call.has("shape") ? Tensor::vector(DType::int64, list_attribute<Dims>(call, "shape")) : call.input(1);
  const std::optional<std::size_t> rank = targets.small_count();
  if (!rank) return targets.has_rank() ? call.lose("the number of target sizes is not a small constant", 1) : void();
  bool has_wildcard = false;
  for (const Element& target : targets.elements())
    has_wildcard = has_wildcard || (target.is_integer() && target.integer() == -1);
  Dims sizes(*rank);
  std::size_t open = 0;
  for (std::size_t i = 0; i < *rank; ++i) {
    sizes[i] = reshape_target(call, tracked::element_at(targets, i), i, has_wildcard);
    open += !is_valid(sizes[i]) || sizes[i] == -1 ? 1U : 0U;
  }
  // Whatever one unknown target is, the element count decides its size, unless another size is 0.
  const auto is_positive_or_open = [&call](const Dim& size) {
    return !is_valid(size) || size == -1 || call.context().holds(ge(size, 1));
  };
  for (Dim& size : sizes) {
    if (x.has_rank() ? is_valid(size) : is_valid(size) && size != -1) continue;
    const bool is_decided = x.has_rank() && open == 1 && std::all_of(sizes.begin(), sizes.end(), is_positive_or_open);
    if (is_decided) {
      size = -1;
    } else {
      size = x.has_rank() || !is_valid(size) ? lost_shape(call, 1, 1)[0] : call.context().fresh_size();
    }
  }
  call.set_output(0, x.reshaped(x.has_rank() ? reshape_to(call.context(), x.shape(), std::move(sizes)) : sizes));
}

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

inline void transpose_op(OpCall& call) {
  const Tensor& x = call.input(0);
  const auto order = list_attribute<Axes>(call, "perm");
  if (!inherit_dtype(call)) {
    return order.empty() ? void()
                         : call.set_output(0, call.instantiate({x.dtype(), Dims(order.size(), unnamed_size())}));
  }
  Tensor result(x.dtype(), rules::transpose(call.context(), x.shape(), order));
  call.check();
  call.set_output(0, tracked::is_tracked(x) ? tracked::transposed(x, order, result) : std::move(result));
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

inline Tensor concatenate(OpCall& call, std::span<const Tensor* const> parts, DType dtype, i64 axis) {
  const Tensor* ranked = nullptr;
  Dim count;
  bool are_vectors = axis == 0 || axis == -1;
  for (const Tensor* part : parts) {
    if (part->has_rank()) ranked = part;
    are_vectors = are_vectors && part->rank() == 1;
    if (are_vectors) count = count + part->shape()[0];
  }
  if (are_vectors && ranked != nullptr) return tracked::concatenated(parts, 0, {dtype, Dims(1, count)});
  if (ranked == nullptr) return Tensor(dtype);
  const std::size_t index = axis_index(call, axis, ranked->rank());
  Shapes shapes(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    shapes[i] =
        parts[i]->has_rank() ? parts[i]->shape() : with_size(ranked->shape(), index, call.context().fresh_size());
  }
  const Tensor result(dtype, rules::concat(call.context(), shapes, axis));
  call.check();
  return tracked::concatenated(parts, index, result);
}

inline void concat_op(OpCall& call) {
  DType dtype = call.dtype(0);
  for (std::size_t i = 1; i < call.input_count(); ++i) dtype = std::max(dtype, call.dtype(i));
  call.set_dtype(0, dtype);
  const i64 axis = call.version() < 4 ? call.int_attribute("axis", 1) : call.int_attribute("axis");
  call.set_output(0, concatenate(call, {call.node().inputs.data(), call.input_count()}, dtype, axis));
}

/// The pieces of `x` that have these sizes along the axis.
inline std::vector<Tensor> split_pieces(OpCall& call, const Tensor& x, std::size_t axis, const Dims& sizes) {
  for (const Dim& size : sizes) need_at_least(call.context(), size, 0, fault::split_section_is_negative, as_axis(axis));
  call.need(eq(x.shape()[axis], sum_of(sizes.begin(), sizes.size())), fault::split_sections_do_not_add_up,
            as_axis(axis));
  std::vector<Tensor> pieces;
  pieces.reserve(sizes.size());
  Dim first;
  for (const Dim& size : sizes) {
    pieces.push_back(tracked::sliced(x, axis, first, 1, {x.dtype(), with_size(x.shape(), axis, size)}));
    if (tracked::is_tracked(x)) first = first + size;
  }
  return pieces;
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

// Ops that regroup, reorder, join or split, with their tracked elements.
#pragma once

#include <symshape/ops/op_steps/common.hpp>
#include <symshape/rules/axes.hpp>
#include <symshape/rules/join.hpp>
#include <symshape/rules/reshape.hpp>

namespace symshape::detail::steps {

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
  if (!rank) {
    if (!targets.has_rank()) return;
    return call.lose("the number of target sizes is not a constant within the limit of " +
                         std::to_string(max_tracked_elements) + " tracked elements",
                     1);
  }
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

}  // namespace symshape::detail::steps

// Slice bounds and indices that are computed in the graph.
#pragma once

#include <symshape/ops/op_steps/layout.hpp>
#include <symshape/rules/index.hpp>
#include <symshape/rules/indexing.hpp>

namespace symshape::detail::steps {

/// Takes `x[-n:]` and `x[:-n]` to count from the end, unless n is a remainder or the like, which is often 0.
inline void assume_negated_bound(OpCall& call, const Dim& bound) {
  if (is_constant(bound) || bounds_of(bound).high != 0 || !is_polynomial(bound)) return;
  call.assume(ge(-bound, 1), assumption::negated_slice_bound_is_not_zero);
}

inline Tensor slice_axis(OpCall& call, const Tensor& x, std::size_t axis, const Dim& start, Dim stop, const Dim& step,
                         bool clamps_reverse_start) {
  Context& context = call.context();
  if (step != 1) call.need(ne(step, 0), fault::slice_step_is_zero, as_axis(axis));
  const bool is_backward = step != 1 && context.holds(lt(step, 0));
  // The largest int32 or int64 leaves the end open in the direction of the step.
  if (stop == INT32_MAX || stop == i64_max) {
    if (!is_backward && step != 1 && !context.holds(gt(step, 0))) {
      return {x.dtype(), with_size(x.shape(), axis, call.lost_size("the direction of the slice is not known", 4))};
    }
    stop = is_backward ? i64_min : i64_max;
  }
  assume_negated_bound(call, start);
  assume_negated_bound(call, stop);
  const Dim& size = x.shape()[axis];
  Tensor result(x.dtype(),
                with_size(x.shape(), axis, slice_length(context, size, start, stop, step, clamps_reverse_start)));
  if (!tracked::is_tracked(x) || !is_constant(step)) return result;
  const Dim first = slice_position(context, size, start, 0, is_backward ? size - 1 : size);
  return tracked::sliced(x, axis, first, step, result);
}

/// Needs the indices that are known to be in range. Of constants, and of a range, only the two extremes matter.
inline void need_indices(OpCall& call, const Tensor& indices, const Dim& size, std::size_t axis) {
  const auto need_one = [&](const Dim& index, const Claim& is_unused) {
    const Interval bounds = bounds_of(index);
    const auto need = [&](const Claim& claim) {
      call.need(claim || is_unused, fault::index_out_of_range, as_axis(axis));
    };
    if (bounds.high >= 0 && bounds.high >= bounds_of(size).low) need(lt(index, size));
    if (bounds.low < -std::max(bounds_of(size).low, i64{0})) need(ge(index, -size));
  };
  const Claim never(Relation::any, {});
  if (const Progression* range = indices.progression(); range != nullptr && range->first.is_integer()) {
    const Dim count = product_of(indices.shape().dims());
    const Dim last = range->first.integer() + (count - 1) * range->step;
    if (!is_valid(last)) return;
    for (const Dim& index : {last, range->first.integer()}) {
      const bool needs_no_guard = call.context().holds(ge(count, 1) || (lt(index, size) && ge(index, -size)));
      need_one(index, needs_no_guard ? never : eq(count, 0));
    }
  }
  Interval constants{i64_max, i64_min};
  for (const Element& index : indices.elements()) {
    if (!index.is_integer()) continue;
    if (!is_constant(index.integer())) need_one(index.integer(), never);
    if (is_constant(index.integer())) constants = hull(constants, bounds_of(index.integer()));
  }
  if (constants.is_empty()) return;
  need_one(constants.high, never);
  if (constants.low != constants.high) need_one(constants.low, never);
}

}  // namespace symshape::detail::steps

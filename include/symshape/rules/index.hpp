// Rules that pick elements by position.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault slice_axis_out_of_range{"slice", "the axis is out of range"};
inline constexpr Fault slice_step_is_zero{"slice", "the step is 0"};
inline constexpr Fault range_step_is_zero{"range", "the step is 0"};
inline constexpr Fault gather_axis_out_of_range{"gather", "the axis is out of range"};
inline constexpr Fault top_k_axis_out_of_range{"top_k", "the axis is out of range"};
inline constexpr Fault top_k_count_is_negative{"top_k", "k is negative"};
inline constexpr Fault top_k_count_exceeds_size{"top_k", "k is larger than the size"};
}  // namespace fault

namespace detail {

/// Where a slice bound points, within [low, high]. A negative bound counts from the end. `low` is 0 or -1, and `high`
/// is the size or one less. The bound is clamped before any arithmetic, since it is often near a 64-bit limit.
constexpr Dim slice_position(Context& context, const Dim& size, const Dim& bound, i64 low, const Dim& high) {
  if (is_integer(bound, i64_max)) return high;
  if (node_of(bound) == nullptr && scale_of(bound) <= -i64_max) return lesser(context, low, high);
  if (is_integer(bound, 0) && high == size) return bound;
  if (context.holds(ge(bound, 0))) return lesser(context, bound, high);
  Dim from_end = 1;
  if (!context.holds(lt(bound, 0))) from_end = negative_indicator(bound);
  return lesser(context, greater(context, bound + size * from_end, low), high);
}

/// Whether a slice bound is far enough from the 64-bit limits to be used before it is clamped.
constexpr bool is_moderate(const Dim& bound) {
  return node_of(bound) == nullptr ? magnitude(scale_of(bound)) < u64{1} << 61U : bounds_of(bound).low >= 0;
}

/// From `start` up to `stop`. A start past the end and a stop before the beginning give 0 even where they are not
/// clamped, and the expression is then shorter: `1:-1` has `max(size - 2, 0)` elements.
constexpr Dim forward_span(Context& context, const Dim& size, const Dim& start, const Dim& stop) {
  Dim first = start;
  if (!is_moderate(start) || scale_of(start) < 0) first = slice_position(context, size, start, 0, size);
  Dim end = stop;
  if (node_of(stop) == nullptr && scale_of(stop) < 0 && is_moderate(stop)) {
    end = size + stop;
  } else {
    end = slice_position(context, size, stop, 0, size);
  }
  return greater(context, end - first, 0);
}

/// The number of elements that `start:stop:step` picks, for a step that is not 0. Going backward, Python takes nothing
/// from a start before the first element; with `clamps_reverse_start` that start is the first element.
constexpr Dim slice_length(Context& context, const Dim& size, const Dim& start, const Dim& stop, const Dim& step,
                           bool clamps_reverse_start = false) {
  const Verdict is_forward = context.verdict(gt(step, 0));
  Dim span;
  if (is_forward != refuted) {
    span = forward_span(context, size, start, stop);
    if (is_forward == proved) return ceil_div(span, step);
  }
  const Dim last = size - 1;
  const Dim first = slice_position(context, size, start, clamps_reverse_start ? 0 : -1, last);
  const Dim reverse_span = greater(context, first - slice_position(context, size, stop, -1, last), 0);
  if (is_forward == refuted) return ceil_div(reverse_span, -max(step, -i64_max));
  const Dim is_backward = negative_indicator(step);
  return ceil_div(span * (1 - is_backward) + reverse_span * is_backward, max(step, -max(step, -i64_max)));
}

}  // namespace detail

namespace rules {

/// Python's `start:stop:step` along one axis. The 64-bit limits stand for an open end.
constexpr Shape slice(Context& context, const Shape& x, std::int64_t axis, const Dim& start, const Dim& stop,
                      const Dim& step) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::slice_axis_out_of_range, index)) return {};
  if (!context.need(ne(step, 0), fault::slice_step_is_zero, detail::as_axis(index))) return {};
  return detail::with_size(x, index, context.simplify(detail::slice_length(context, x[index], start, stop, step)));
}

/// The vector of the numbers from `start` up or down to `stop`, which is left out.
constexpr Shape range(Context& context, const Dim& start, const Dim& stop, const Dim& step) {
  if (!context.need(ne(step, 0), fault::range_step_is_zero)) return {};
  return Dims(1, detail::greater(context, ceil_div(stop - start, step), 0));
}

/// The indices' shape takes the place of the axis. At axis 0 this is an embedding look-up.
constexpr Shape gather(Context& context, const Shape& x, const Shape& indices, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::gather_axis_out_of_range, index)) return {};
  return detail::spliced(x, index, index + 1, indices.dims());
}

/// The `k` largest along the axis, which must have that many. Gives the shape of both the values and their indices.
constexpr Shape top_k(Context& context, const Shape& x, const Dim& k, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::top_k_axis_out_of_range, index)) return {};
  detail::need_at_least(context, k, 0, fault::top_k_count_is_negative, detail::as_axis(index));
  context.need(le(k, x[index]), fault::top_k_count_exceeds_size, detail::as_axis(index));
  return detail::with_size(x, index, k);
}

/// `[count, rank]`: one row of coordinates for each element that is not zero.
constexpr Shape nonzero(Context& context, const SizeName& count, const Shape& x) {
  return Dims{context.fresh_size(0, detail::product_of(x.dims()), count), x.rank()};
}

}  // namespace rules
}  // namespace symshape

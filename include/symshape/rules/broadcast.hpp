// Rules that broadcast: shapes align at the right, and a size of 1 stretches.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault elementwise_sizes_do_not_broadcast{"elementwise", "the sizes do not broadcast"};
inline constexpr Fault lerp_sizes_do_not_broadcast{"lerp", "the sizes do not broadcast"};
inline constexpr Fault expand_size_does_not_broadcast{"expand", "a size is neither 1 nor its target"};
inline constexpr Fault expand_target_rank_too_low{"expand", "the target has fewer axes than the input"};
inline constexpr Fault expand_target_is_negative{"expand", "a target size is negative"};
}  // namespace fault

namespace detail {

constexpr Dim broadcast_sizes(Context& context, const Dim& a, const Dim& b, const Fault& fault, i64 axis) {
  if (a == b || is_integer(b, 1)) return a;
  if (is_integer(a, 1)) return b;
  if (node_of(a) != nullptr && node_of(b) != nullptr && context.holds(eq(a, b)))
    return unify(context, a, b, fault, axis);
  if (!context.need(broadcastable(a, b), fault, axis)) return {};
  Dim both = symshape::broadcast(a, b);
  if (!is(both, Kind::broadcast)) return both;
  if (context.holds(ne(a, 1)) || context.holds(eq(b, 1))) return a;
  if (context.holds(ne(b, 1)) || context.holds(eq(a, 1))) return b;
  return context.simplify(both);
}

/// Broadcasts all but the last `kept` axes of each shape, which are left out of the result.
constexpr Dims broadcast_leading(Context& context, const Shape& a, const Shape& b, const Fault& fault,
                                 std::size_t kept = 0) {
  const std::size_t a_rank = a.rank() > kept ? a.rank() - kept : 0;
  const std::size_t b_rank = b.rank() > kept ? b.rank() - kept : 0;
  const std::size_t rank = a_rank > b_rank ? a_rank : b_rank;
  Dims dims;
  dims.reserve(rank + kept);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (axis + a_rank < rank) {
      dims.push_back(b[axis]);
    } else if (axis + b_rank < rank) {
      dims.push_back(a[axis]);
    } else {
      dims.push_back(broadcast_sizes(context, a[axis + a_rank - rank], b[axis + b_rank - rank], fault, as_axis(axis)));
    }
  }
  return dims;
}

/// Needs a size to stretch to a target that does not stretch itself.
constexpr bool need_stretches_to(Context& context, const Dim& size, const Dim& target, const Fault& fault, i64 axis) {
  if (size == target || is_integer(size, 1)) return true;
  if (!bounds_of(size).contains(1)) return context.need(eq(size, target), fault, axis);
  return context.need(eq(size, target) || eq(size, 1), fault, axis);
}

}  // namespace detail

namespace rules {

/// The shape that all operands broadcast to.
constexpr Shape elementwise(Context& context, const Shapes& operands) {
  if (operands.empty()) return {};
  if (operands.size() == 1) return operands[0].dims();
  Shape result =
      detail::broadcast_leading(context, operands[0], operands[1], fault::elementwise_sizes_do_not_broadcast);
  for (std::size_t i = 2; i < operands.size(); ++i) {
    result = detail::broadcast_leading(context, result, operands[i], fault::elementwise_sizes_do_not_broadcast);
  }
  return result;
}

/// `x + weight * (y - x)`. The weight may enlarge the result.
constexpr Shape lerp(Context& context, const Shape& x, const Shape& y, const Shape& weight) {
  const Shape ends = detail::broadcast_leading(context, x, y, fault::lerp_sizes_do_not_broadcast);
  return detail::broadcast_leading(context, ends, weight, fault::lerp_sizes_do_not_broadcast);
}

/// Stretches sizes of 1 to the target, and adds leading axes. A target of -1 keeps the size.
constexpr Shape expand(Context& context, const Shape& x, const Dims& target) {
  if (target.size() < x.rank()) {
    context.fail(fault::expand_target_rank_too_low, target.size(), x.rank());
    return {};
  }
  const std::size_t added = target.size() - x.rank();
  Dims dims = target;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    Dim keeps;
    if (i >= added) keeps = detail::wildcard_indicator(dims[i]);
    const std::int64_t axis = detail::as_axis(i);
    const std::int64_t least = keeps == 0 ? 0 : -1;
    if (!detail::need_at_least(context, dims[i], least, fault::expand_target_is_negative, axis)) return {};
    if (i < added) continue;
    const Dim& size = x[i - added];
    if (keeps != 0) dims[i] = max(dims[i], 0) + keeps * size;
    if (!detail::need_stretches_to(context, size, dims[i], fault::expand_size_does_not_broadcast, axis)) return {};
  }
  return dims;
}

}  // namespace rules
}  // namespace symshape

// Rules that reorder, add or remove axes.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault transpose_order_has_wrong_length{"transpose", "the order does not name every axis"};
inline constexpr Fault transpose_axis_out_of_range_or_repeated{"transpose", "an axis is out of range or repeated"};
inline constexpr Fault squeeze_axis_out_of_range_or_repeated{"squeeze", "an axis is out of range or repeated"};
inline constexpr Fault squeeze_size_is_not_one{"squeeze", "the size is not 1"};
inline constexpr Fault squeeze_rank_depends_on_size{"squeeze", "the size may or may not be 1, so name the axes"};
inline constexpr Fault unsqueeze_axis_out_of_range_or_repeated{"unsqueeze", "an axis is out of range or repeated"};
inline constexpr Fault reduce_axis_out_of_range_or_repeated{"reduce", "an axis is out of range or repeated"};
}  // namespace fault

namespace rules {

/// Output axis i is input axis `order[i]`. No order reverses the axes.
constexpr Shape transpose(Context& context, const Shape& x, const Axes& order) {
  const std::size_t rank = x.rank();
  if (!order.empty() && order.size() != rank) context.fail(fault::transpose_order_has_wrong_length, order.size(), rank);
  Vector<bool> chosen;
  if (context.failed() ||
      !detail::choose_axes(context, order, rank, fault::transpose_axis_out_of_range_or_repeated, chosen)) {
    return {};
  }
  Dims dims(rank);
  for (std::size_t i = 0; i < rank; ++i) {
    const std::int64_t axis = order.empty() ? -1 - detail::as_axis(i) : order[i];
    dims[i] = x[static_cast<std::size_t>(axis < 0 ? axis + detail::as_axis(rank) : axis)];
  }
  return dims;
}

/// Removes the axes, whose sizes must be 1. With no axes, removes every size of 1, and each size must be decided.
constexpr Shape squeeze(Context& context, const Shape& x, const Axes& axes) {
  Vector<bool> chosen;
  if (!detail::choose_axes(context, axes, x.rank(), fault::squeeze_axis_out_of_range_or_repeated, chosen)) return {};
  Dims dims;
  for (std::size_t i = 0; i < x.rank(); ++i) {
    if (axes.empty()) {
      const Verdict is_one = context.verdict(eq(x[i], 1));
      if (is_one == unknown) context.fail(fault::squeeze_rank_depends_on_size, x[i], 1, detail::as_axis(i));
      chosen[i] = is_one == proved;
    }
    if (chosen[i]) {
      detail::need_equal(context, x[i], 1, fault::squeeze_size_is_not_one, detail::as_axis(i));
    } else {
      dims.push_back(x[i]);
    }
  }
  return dims;
}

/// Adds sizes of 1 at the axes, which are positions in the result.
constexpr Shape unsqueeze(Context& context, const Shape& x, const Axes& axes) {
  const std::size_t rank = x.rank() + axes.size();
  Vector<bool> chosen;
  if (!detail::choose_axes(context, axes, rank, fault::unsqueeze_axis_out_of_range_or_repeated, chosen)) return {};
  Dims dims(rank);
  const Dim one = 1;
  for (std::size_t i = 0, source = 0; i < rank; ++i) dims[i] = chosen[i] ? one : x[source++];
  return dims;
}

/// Any reduction: removes the axes, or leaves them as 1. No axes means all of them.
constexpr Shape reduce(Context& context, const Shape& x, const Axes& axes, bool keep_axes) {
  Vector<bool> chosen;
  if (!detail::choose_axes(context, axes, x.rank(), fault::reduce_axis_out_of_range_or_repeated, chosen)) return {};
  Dims dims;
  dims.reserve(x.rank());
  for (std::size_t i = 0; i < x.rank(); ++i) {
    if (!chosen[i] && !axes.empty()) {
      dims.push_back(x[i]);
    } else if (keep_axes) {
      dims.push_back(1);
    }
  }
  return dims;
}

}  // namespace rules
}  // namespace symshape

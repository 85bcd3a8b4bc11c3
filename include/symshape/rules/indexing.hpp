// Rules that read or write elements by a tensor of indices, or select them by value.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault index_out_of_range{"gather", "an index is out of range"};
inline constexpr Fault gather_elements_axis_out_of_range{"gather_elements", "the axis is out of range"};
inline constexpr Fault gather_elements_ranks_differ{"gather_elements", "the ranks differ"};
inline constexpr Fault gather_elements_indices_exceed_input{"gather_elements", "the indices are larger than the input"};
inline constexpr Fault gather_nd_rank_too_low{"gather_nd", "the rank is too low"};
inline constexpr Fault gather_nd_depth_not_constant{"gather_nd", "the last size of the indices is not a constant"};
inline constexpr Fault gather_nd_batch_sizes_differ{"gather_nd", "the batch sizes differ"};
inline constexpr Fault scatter_updates_have_wrong_shape{"scatter", "the updates do not fit the indices"};
inline constexpr Fault one_hot_axis_out_of_range{"one_hot", "the axis is out of range"};
inline constexpr Fault one_hot_depth_is_negative{"one_hot", "the depth is negative"};
}  // namespace fault

namespace detail {

/// Needs two shapes to be equal, and gives the plainer of each two sizes.
constexpr Shape unify_shapes(Context& context, const Shape& a, const Shape& b, const Fault& fault) {
  if (!need_rank(context, b, a.rank(), fault)) return {};
  Dims dims(a.rank());
  for (std::size_t i = 0; i < dims.size(); ++i) dims[i] = unify(context, a[i], b[i], fault, as_axis(i));
  return dims;
}

}  // namespace detail

namespace rules {

/// One element for each index, taken along the axis: the result has the indices' shape.
constexpr Shape gather_elements(Context& context, const Shape& x, const Shape& indices, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::gather_elements_axis_out_of_range, index)) return {};
  if (!detail::need_rank(context, indices, x.rank(), fault::gather_elements_ranks_differ)) return {};
  for (std::size_t i = 0; i < x.rank(); ++i) {
    if (i == index || indices[i] == x[i]) continue;
    context.need(le(indices[i], x[i]), fault::gather_elements_indices_exceed_input, detail::as_axis(i));
  }
  return indices.dims();
}

/// Each row of the indices holds the coordinates of one slice, after the `batch_axes` that both operands share.
constexpr Shape gather_nd(Context& context, const Shape& x, const Shape& indices, std::int64_t batch_axes) {
  if (batch_axes < 0 || batch_axes >= detail::as_axis(indices.rank())) {
    context.fail(fault::gather_nd_rank_too_low, indices.rank(), batch_axes);
    return {};
  }
  const auto shared = static_cast<std::size_t>(batch_axes);
  const Dim& depth = indices.dims().back();
  if (detail::node_of(depth) != nullptr) context.fail(fault::gather_nd_depth_not_constant, depth, x.rank());
  const std::size_t consumed = shared + static_cast<std::size_t>(detail::scale_of(depth));
  if (context.failed() || !detail::need_rank_at_least(context, x, consumed, fault::gather_nd_rank_too_low)) return {};
  for (std::size_t i = 0; i < shared; ++i) {
    detail::need_equal(context, x[i], indices[i], fault::gather_nd_batch_sizes_differ, detail::as_axis(i));
  }
  Dims dims;
  detail::append(dims, indices, 0, indices.rank() - 1);
  detail::append(dims, x, consumed, x.rank());
  return dims;
}

/// Writes the slices that `gather_nd` would read, so `updates` must have their shape. Gives the shape of `x`.
constexpr Shape scatter_nd(Context& context, const Shape& x, const Shape& indices, const Shape& updates) {
  const Shape slices = gather_nd(context, x, indices, 0);
  detail::unify_shapes(context, slices, updates, fault::scatter_updates_have_wrong_shape);
  return x.dims();
}

/// Adds an axis of size `depth`, at position `axis` of the result.
constexpr Shape one_hot(Context& context, const Shape& indices, const Dim& depth, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, indices.rank() + 1, fault::one_hot_axis_out_of_range, index)) return {};
  detail::need_at_least(context, depth, 0, fault::one_hot_depth_is_negative, detail::as_axis(index));
  return detail::spliced(indices, index, index, {depth});
}

}  // namespace rules
}  // namespace symshape

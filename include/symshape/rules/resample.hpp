// Rules that change the spatial sizes or the channels of `[batch, channels, spatial...]`.
#pragma once

#include <symshape/rules/image.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault resize_sizes_do_not_fit{"resize", "there is not one size for each spatial axis"};
inline constexpr Fault resize_size_is_negative{"resize", "a size is negative"};
inline constexpr Fault affine_grid_does_not_fit{"affine_grid", "the matrices do not fit the image"};
inline constexpr Fault maxout_axis_out_of_range{"maxout", "the axis is out of range"};
inline constexpr Fault maxout_size_not_multiple{"maxout", "the size is no multiple of the group's"};
inline constexpr Fault crop_does_not_fit{"crop", "the part does not lie within the input"};
}  // namespace fault

namespace rules {

/// The image with these spatial sizes: interpolation, adaptive pooling and the like.
constexpr Shape resize(Context& context, const Shape& x, const Dims& sizes) {
  if (!detail::need_rank(context, x, sizes.size() + 2, fault::resize_sizes_do_not_fit)) return {};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    detail::need_at_least(context, sizes[i], 0, fault::resize_size_is_negative, detail::as_axis(i + 2));
  }
  return detail::spliced(x, 2, x.rank(), sizes);
}

/// Every spatial size becomes 1.
constexpr Shape global_pool(Context& context, const Shape& x) {
  if (!detail::need_rank_at_least(context, x, 2, fault::pool_rank_too_low)) return {};
  return resize(context, x, Dims(x.rank() - 2, 1));
}

/// The least image that `pool` turns into this one.
constexpr Shape unpool(Context& context, const Shape& x, const Dims& kernel, const Dims& strides, const Dims& padding) {
  if (!detail::need_rank(context, x, kernel.size() + 2, fault::pool_attribute_has_wrong_length)) return {};
  return conv_transpose(context, x, detail::spliced(kernel, 0, 0, {x[1], x[1]}), strides, padding, {}, {}, 1);
}

/// One column for each window, `[batch, channels*kernel elements, windows]`, also known as im2col.
constexpr Shape unfold(Context& context, const Shape& x, const Dims& kernel, const Dims& strides, const Dims& padding,
                       const Dims& dilations) {
  if (!detail::need_rank(context, x, kernel.size() + 2, fault::pool_attribute_has_wrong_length)) return {};
  const Shape windows = pool(context, x, kernel, strides, padding, dilations, false);
  if (context.failed()) return {};
  return Dims{x[0], x[1] * detail::product_of(kernel), detail::product_of(windows.dims(), 2, x.rank())};
}

/// Matrices `[batch, n, n + 1]` give the grid `[batch, spatial..., n]` for n spatial sizes, as `grid_sample` takes it.
constexpr Shape affine_grid(Context& context, const Shape& matrices, const Dims& sizes) {
  if (!detail::need_rank(context, matrices, 3, fault::affine_grid_does_not_fit)) return {};
  detail::need_equal(context, matrices[1], sizes.size(), fault::affine_grid_does_not_fit, 1);
  detail::need_equal(context, matrices[2], sizes.size() + 1, fault::affine_grid_does_not_fit, 2);
  return detail::channels_last(detail::spliced(sizes, 0, 0, {matrices[0], sizes.size()}));
}

/// Each `group` neighbours along the axis become one.
constexpr Shape maxout(Context& context, const Shape& x, const Dim& group, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::maxout_axis_out_of_range, index)) return {};
  detail::need_at_least(context, group, 1, fault::maxout_size_not_multiple);
  if (!context.need(divisible(x[index], group), fault::maxout_size_not_multiple, detail::as_axis(index))) return {};
  return detail::with_size(x, index, x[index] / group);
}

/// The part of these sizes that starts at the offsets. Both lists have an entry for each axis.
constexpr Shape crop(Context& context, const Shape& x, const Dims& sizes, const Dims& offsets) {
  detail::need_rank(context, x, sizes.size(), fault::crop_does_not_fit);
  if (!detail::need_rank(context, x, offsets.size(), fault::crop_does_not_fit) || context.failed()) return {};
  for (std::size_t i = 0; i < x.rank(); ++i) {
    context.need(le(sizes[i] + offsets[i], x[i]), fault::crop_does_not_fit, detail::as_axis(i));
  }
  return sizes;
}

}  // namespace rules
}  // namespace symshape

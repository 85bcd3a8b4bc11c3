// Rules whose result has a size that the data decides. Each takes the name for that size.
#pragma once

#include <symshape/rules/broadcast.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault unique_axis_out_of_range{"unique", "the axis is out of range"};
}  // namespace fault

namespace rules {

/// The distinct slices along the axis. There is at least one, unless the input is empty.
constexpr Shape unique(Context& context, const SizeName& count, const Shape& x, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::unique_axis_out_of_range, index)) return {};
  if (x[index] == 0) return x.dims();
  return detail::with_size(x, index, context.fresh_size(min(detail::product_of(x.dims()), 1), x[index], count));
}

/// The vector of the elements where the mask is true. The two broadcast.
constexpr Shape masked_select(Context& context, const SizeName& count, const Shape& x, const Shape& mask) {
  const Shape both = elementwise(context, {x, mask});
  if (context.failed()) return {};
  return Dims(1, context.fresh_size(0, detail::product_of(both.dims()), count));
}

}  // namespace rules
}  // namespace symshape

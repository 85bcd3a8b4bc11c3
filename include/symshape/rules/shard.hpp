// The part of a tensor that one of several ranks holds.
//
// A size D is split over p ranks in order: each gets D // p, and the first D % p get one more. No part is negative,
// and no two differ by more than 1.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault shard_axis_out_of_range{"shard", "the axis is out of range"};
inline constexpr Fault shard_has_no_parts{"shard", "the number of parts is below 1"};
inline constexpr Fault shard_index_out_of_range{"shard", "the index is not that of a part"};
inline constexpr Fault shard_size_not_multiple{"shard", "the size is no multiple of the number of parts"};
}  // namespace fault

/// The size of part `index` of `parts`, where `0 <= index < parts`.
constexpr Dim shard_size(const Dim& size, const Dim& parts, const Dim& index) {
  if (size % parts == 0) return size / parts;
  return (size + parts - 1 - index) / parts;
}

/// Where that part starts.
constexpr Dim shard_offset(const Dim& size, const Dim& parts, const Dim& index) {
  return index * (size / parts) + min(index, size % parts);
}

namespace rules {

/// The local shape of rank `index`, where the axis is split into `parts`. Apply it once for each axis that is split.
constexpr Shape shard(Context& context, const Shape& x, std::int64_t axis, const Dim& parts, const Dim& index) {
  std::size_t at = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::shard_axis_out_of_range, at)) return {};
  if (!detail::need_at_least(context, parts, 1, fault::shard_has_no_parts)) return {};
  if (!context.need(ge(index, 0) && lt(index, parts), fault::shard_index_out_of_range)) return {};
  if (context.holds(divisible(x[at], parts))) return detail::with_size(x, at, x[at] / parts);
  return detail::with_size(x, at, shard_size(x[at], parts, index));
}

/// The local shape of every rank, where the size must be a multiple of `parts`.
constexpr Shape shard_evenly(Context& context, const Shape& x, std::int64_t axis, const Dim& parts) {
  std::size_t at = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::shard_axis_out_of_range, at)) return {};
  if (!detail::need_at_least(context, parts, 1, fault::shard_has_no_parts)) return {};
  if (!context.need(divisible(x[at], parts), fault::shard_size_not_multiple, detail::as_axis(at))) return {};
  return detail::with_size(x, at, x[at] / parts);
}

}  // namespace rules
}  // namespace symshape

// Rules that join, split, repeat or pad tensors along their axes.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape {

/// The most parts that `split_evenly` makes.
inline constexpr std::int64_t max_split_parts = 1'000'000;

namespace fault {
inline constexpr Fault concat_has_no_operands{"concat", "there is no operand"};
inline constexpr Fault concat_axis_out_of_range{"concat", "the axis is out of range"};
inline constexpr Fault concat_ranks_differ{"concat", "the ranks differ"};
inline constexpr Fault concat_sizes_differ{"concat", "the sizes differ"};
inline constexpr Fault stack_has_no_operands{"stack", "there is no operand"};
inline constexpr Fault stack_axis_out_of_range{"stack", "the axis is out of range"};
inline constexpr Fault stack_ranks_differ{"stack", "the ranks differ"};
inline constexpr Fault stack_sizes_differ{"stack", "the sizes differ"};
inline constexpr Fault split_axis_out_of_range{"split", "the axis is out of range"};
inline constexpr Fault split_section_is_negative{"split", "a section is negative"};
inline constexpr Fault split_infers_several_sections{"split", "more than one section is -1"};
inline constexpr Fault split_sections_do_not_add_up{"split", "the sections do not add up to the size"};
inline constexpr Fault split_part_count_out_of_range{"split", "the number of parts is below 1 or past the limit"};
inline constexpr Fault split_size_not_multiple{"split", "the size is no multiple of the number of parts"};
inline constexpr Fault tile_count_is_negative{"tile", "a count is negative"};
inline constexpr Fault repeat_interleave_axis_out_of_range{"repeat_interleave", "the axis is out of range"};
inline constexpr Fault repeat_interleave_count_is_negative{"repeat_interleave", "the count is negative"};
inline constexpr Fault pad_amounts_have_wrong_length{"pad", "there is not one amount for each axis"};
inline constexpr Fault pad_removes_more_than_the_size{"pad", "negative padding removes more than there is"};
}  // namespace fault

namespace detail {

/// The sizes that all operands share, at every axis but `skipped`.
constexpr Dims common_sizes(Context& context, const Shapes& operands, std::size_t skipped, const Fault& ranks_differ,
                            const Fault& sizes_differ) {
  Dims dims = operands[0].dims();
  for (std::size_t k = 1; k < operands.size() && need_rank(context, operands[k], dims.size(), ranks_differ); ++k) {
    for (std::size_t i = 0; i < dims.size(); ++i) {
      if (i == skipped || dims[i] == operands[k][i]) continue;
      dims[i] = unify(context, dims[i], operands[k][i], sizes_differ, as_axis(i));
    }
  }
  return dims;
}

}  // namespace detail

namespace rules {

/// Joins shapes along an axis, whose sizes add up. The ranks and all other sizes must be equal.
constexpr Shape concat(Context& context, const Shapes& operands, std::int64_t axis) {
  if (operands.empty()) context.fail(fault::concat_has_no_operands, 0, 1);
  std::size_t index = 0;
  if (operands.empty() ||
      !detail::resolve_axis(context, axis, operands[0].rank(), fault::concat_axis_out_of_range, index)) {
    return {};
  }
  Dims dims = detail::common_sizes(context, operands, index, fault::concat_ranks_differ, fault::concat_sizes_differ);
  if (context.failed()) return {};
  Dims parts(operands.size());
  for (std::size_t k = 0; k < parts.size(); ++k) parts[k] = operands[k][index];
  dims[index] = detail::sum_of(parts.begin(), parts.size());
  return dims;
}

/// Joins equal shapes along a new axis.
constexpr Shape stack(Context& context, const Shapes& operands, std::int64_t axis) {
  if (operands.empty()) context.fail(fault::stack_has_no_operands, 0, 1);
  std::size_t index = 0;
  if (operands.empty() ||
      !detail::resolve_axis(context, axis, operands[0].rank() + 1, fault::stack_axis_out_of_range, index)) {
    return {};
  }
  Dims dims =
      detail::common_sizes(context, operands, operands[0].rank(), fault::stack_ranks_differ, fault::stack_sizes_differ);
  dims.insert_at(index, operands.size());
  return dims;
}

/// Cuts the axis into sections that add up to its size, and gives one shape for each. One may be -1, for the rest.
constexpr Shapes split(Context& context, const Shape& x, const Dims& sections, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::split_axis_out_of_range, index)) return {};
  const std::int64_t at = detail::as_axis(index);
  Dim wildcards;
  Dims given = sections;
  for (Dim& section : given) {
    const Dim infers = detail::wildcard_indicator(section);
    if (!detail::need_at_least(context, section, infers == 0 ? 0 : -1, fault::split_section_is_negative, at)) return {};
    if (infers != 0) section = max(section, 0);
    wildcards = wildcards + infers;
  }
  const Dim total = detail::sum_of(given.begin(), given.size());
  context.need(le(wildcards, 1), fault::split_infers_several_sections, at);
  if (wildcards != 0) context.need(ge(x[index], total), fault::split_sections_do_not_add_up, at);
  Claim adds_up = eq(x[index], total);
  if (wildcards != 0) adds_up = adds_up || eq(wildcards, 1);
  if (!context.need(adds_up, fault::split_sections_do_not_add_up, at)) return {};
  const Dim rest = x[index] - total;
  Shapes parts(sections.size());
  for (std::size_t k = 0; k < parts.size(); ++k) {
    parts[k] = detail::with_size(x, index, given[k] + detail::wildcard_indicator(sections[k]) * rest);
  }
  return parts;
}

/// Cuts the axis into `count` equal parts. Its size must be a multiple of `count`.
constexpr Shapes split_evenly(Context& context, const Shape& x, std::int64_t count, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::split_axis_out_of_range, index)) return {};
  if (count < 1 || count > max_split_parts) {
    context.fail(fault::split_part_count_out_of_range, count, count < 1 ? 1 : max_split_parts);
  }
  if (!context.need(divisible(x[index], count), fault::split_size_not_multiple, detail::as_axis(index))) return {};
  return Shapes(static_cast<std::size_t>(count), detail::with_size(x, index, x[index] / count));
}

/// Multiplies each size by its count. As in NumPy, the two align at the right, and the shorter gets leading 1s.
constexpr Shape tile(Context& context, const Shape& x, const Dims& counts) {
  Dims dims(counts.size() > x.rank() ? counts.size() - x.rank() : 0, 1);
  detail::append(dims, x, 0, x.rank());
  for (std::size_t k = 0, i = dims.size() - counts.size(); k < counts.size(); ++k, ++i) {
    if (!detail::need_at_least(context, counts[k], 0, fault::tile_count_is_negative, detail::as_axis(i))) return {};
    dims[i] = dims[i] * counts[k];
  }
  return dims;
}

/// Repeats each element `count` times along the axis, which multiplies that size.
constexpr Shape repeat_interleave(Context& context, const Shape& x, const Dim& count, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::repeat_interleave_axis_out_of_range, index)) return {};
  detail::need_at_least(context, count, 0, fault::repeat_interleave_count_is_negative, detail::as_axis(index));
  return detail::with_size(x, index, x[index] * count);
}

/// Adds `before[i] + after[i]` to size i. Both lists have one amount for each axis, and a negative amount crops.
constexpr Shape pad(Context& context, const Shape& x, const Dims& before, const Dims& after) {
  if (before.size() != x.rank() || after.size() != x.rank()) {
    context.fail(fault::pad_amounts_have_wrong_length, (before.size() != x.rank() ? before : after).size(), x.rank());
    return {};
  }
  Dims dims = x.dims();
  for (std::size_t i = 0; i < dims.size(); ++i) {
    const Dim added = before[i] + after[i];
    if (detail::bounds_of(added).low < 0) {
      context.need(ge(dims[i], -added), fault::pad_removes_more_than_the_size, detail::as_axis(i));
    }
    dims[i] = dims[i] + added;
  }
  return dims;
}

}  // namespace rules
}  // namespace symshape

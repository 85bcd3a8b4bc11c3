// Rules for diagonals, Kronecker products and complex views.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault diagonal_axis_out_of_range_or_repeated{"diagonal", "an axis is out of range or repeated"};
inline constexpr Fault diag_embed_rank_too_low{"diag_embed", "the input is a scalar"};
inline constexpr Fault diag_embed_axis_out_of_range_or_repeated{"diag_embed", "an axis is out of range or repeated"};
inline constexpr Fault as_complex_rank_too_low{"as_complex", "the input is a scalar"};
inline constexpr Fault as_complex_last_size_is_not_two{"as_complex", "the last size is not 2"};
}  // namespace fault

namespace rules {

/// Removes the two axes, and appends the length of their diagonal, which a positive offset moves along the columns.
constexpr Shape diagonal(Context& context, const Shape& x, const Dim& offset, std::int64_t row_axis,
                         std::int64_t column_axis) {
  const Fault& bad_axis = fault::diagonal_axis_out_of_range_or_repeated;
  Vector<bool> chosen;
  std::size_t row = 0;
  std::size_t column = 0;
  if (!detail::choose_axes(context, {row_axis, column_axis}, x.rank(), bad_axis, chosen)) return {};
  detail::resolve_axis(context, row_axis, x.rank(), bad_axis, row);
  detail::resolve_axis(context, column_axis, x.rank(), bad_axis, column);
  Dims dims;
  for (std::size_t i = 0; i < x.rank(); ++i) {
    if (!chosen[i]) dims.push_back(x[i]);
  }
  Dim length = detail::lesser(context, x[row] + min(offset, 0), x[column] - max(offset, 0));
  if (offset != 0) length = detail::greater(context, length, 0);
  dims.push_back(length);
  return dims;
}

/// The last axis becomes a diagonal of square matrices, which lie on two axes of the result.
constexpr Shape diag_embed(Context& context, const Shape& x, const Dim& offset, std::int64_t row_axis,
                           std::int64_t column_axis) {
  Vector<bool> chosen;
  if (!detail::need_rank_at_least(context, x, 1, fault::diag_embed_rank_too_low) ||
      !detail::choose_axes(context, {row_axis, column_axis}, x.rank() + 1,
                           fault::diag_embed_axis_out_of_range_or_repeated, chosen)) {
    return {};
  }
  Dims dims(x.rank() + 1, x.dims().back() + max(offset, -offset));
  for (std::size_t i = 0, source = 0; i < dims.size(); ++i) {
    if (!chosen[i]) dims[i] = x[source++];
  }
  return dims;
}

/// The Kronecker product: the shapes align at the right, and their sizes multiply.
constexpr Shape kron(Context& /*context*/, const Shape& a, const Shape& b) {
  const Shape& shorter = a.rank() < b.rank() ? a : b;
  Dims dims = (a.rank() < b.rank() ? b : a).dims();
  for (std::size_t k = 0, i = dims.size() - shorter.rank(); k < shorter.rank(); ++k, ++i)
    dims[i] = dims[i] * shorter[k];
  return dims;
}

/// Views pairs of reals as complex numbers: `[..., 2]` to `[...]`.
constexpr Shape as_complex(Context& context, const Shape& x) {
  if (!detail::need_rank_at_least(context, x, 1, fault::as_complex_rank_too_low)) return {};
  const std::size_t last = x.rank() - 1;
  detail::need_equal(context, x[last], 2, fault::as_complex_last_size_is_not_two, detail::as_axis(last));
  return detail::spliced(x, last, last + 1, {});
}

/// Views complex numbers as pairs of reals: `[...]` to `[..., 2]`.
constexpr Shape as_real(Context& /*context*/, const Shape& x) {
  return detail::spliced(x, x.rank(), x.rank(), Dims(1, 2));
}

}  // namespace rules
}  // namespace symshape

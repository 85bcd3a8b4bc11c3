// Rules for the products besides `matmul`.
#pragma once

#include <symshape/rules/indexing.hpp>
#include <symshape/rules/matmul.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault dot_shapes_differ{"dot", "the shapes differ, or are a scalar's"};
inline constexpr Fault tensordot_axes_out_of_range{"tensordot", "the number of axes is out of range"};
}  // namespace fault

namespace rules {

/// The inner products along the last axis of two equal shapes.
constexpr Shape dot(Context& context, const Shape& a, const Shape& b) {
  const Shape both = detail::unify_shapes(context, a, b, fault::dot_shapes_differ);
  if (!detail::need_rank_at_least(context, both, 1, fault::dot_shapes_differ)) return {};
  return detail::spliced(both, both.rank() - 1, both.rank(), {});
}

/// The product of a chain of matrices.
constexpr Shape multi_dot(Context& context, const Shapes& factors) {
  if (factors.empty()) return {};
  Shape product = factors[0].dims();
  for (std::size_t i = 1; i < factors.size(); ++i) product = matmul(context, product, factors[i], false, false);
  return product;
}

/// Sums over the axes of `a` from `a_cut` on and those of `b` before `b_cut`, which have as many elements.
constexpr Shape tensordot(Context& context, const Shape& a, const Shape& b, std::int64_t a_cut, std::int64_t b_cut) {
  std::size_t i = 0;
  std::size_t j = 0;
  if (!detail::resolve_axis(context, a_cut, a.rank(), fault::tensordot_axes_out_of_range, i)) return {};
  if (!detail::resolve_axis(context, b_cut, b.rank(), fault::tensordot_axes_out_of_range, j)) return {};
  detail::need_equal(context, detail::product_of(a.dims(), i, a.rank()), detail::product_of(b.dims(), 0, j),
                     fault::matmul_inner_sizes_differ);
  return detail::spliced(a, i, a.rank(), detail::spliced(b, 0, j, {}).dims());
}

}  // namespace rules
}  // namespace symshape

// Opt-in rules that read or write elements by a tensor of indices, at every stage.
#pragma once

#include <symshape/rules/indexing.hpp>
#include <symshape/typed/bind.hpp>

namespace symshape {

template <ShapeLike X, ShapeLike Indices, AttributeLike Axis = Int<0>>
SYMSHAPE_INLINE constexpr auto gather_elements(const X& x, const Indices& indices, const Axis& axis = {}) {
  return detail::call<rules::gather_elements>(x, indices, axis);
}

template <ShapeLike X, ShapeLike Indices, AttributeLike BatchAxes = Int<0>>
SYMSHAPE_INLINE constexpr auto gather_nd(const X& x, const Indices& indices, const BatchAxes& batch_axes = {}) {
  return detail::call<rules::gather_nd>(x, indices, batch_axes);
}

template <ShapeLike X, ShapeLike Indices, ShapeLike Updates>
SYMSHAPE_INLINE constexpr auto scatter_nd(const X& x, const Indices& indices, const Updates& updates) {
  return detail::call<rules::scatter_nd>(x, indices, updates);
}

template <ShapeLike Indices, DimLike Depth, AttributeLike Axis = Int<-1>>
SYMSHAPE_INLINE constexpr auto one_hot(const Indices& indices, const Depth& depth, const Axis& axis = {}) {
  return detail::call<rules::one_hot>(indices, depth, axis);
}

}  // namespace symshape

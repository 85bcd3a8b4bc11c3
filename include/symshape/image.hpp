// Opt-in rules that rearrange or sample pixels, at every stage.
#pragma once

#include <symshape/rules/image.hpp>
#include <symshape/typed/bind.hpp>

namespace symshape {

template <ShapeLike X, DimLike Block>
SYMSHAPE_INLINE constexpr auto depth_to_space(const X& x, const Block& block) {
  return detail::call<rules::depth_to_space>(x, block);
}

template <ShapeLike X, DimLike Block>
SYMSHAPE_INLINE constexpr auto space_to_depth(const X& x, const Block& block) {
  return detail::call<rules::space_to_depth>(x, block);
}

template <ShapeLike X, ShapeLike Grid>
SYMSHAPE_INLINE constexpr auto grid_sample(const X& x, const Grid& grid) {
  return detail::call<rules::grid_sample>(x, grid);
}

template <ShapeLike X, ShapeLike Boxes, DimLike Height, DimLike Width>
SYMSHAPE_INLINE constexpr auto roi_pool(const X& x, const Boxes& boxes, const Height& height, const Width& width) {
  return detail::call<rules::roi_pool>(x, boxes, height, width);
}

template <ShapeLike X, DimList Image, DimList Block, DimList Strides = Tuple<>, DimList Padding = Tuple<>,
          DimList Dilations = Tuple<>>
SYMSHAPE_INLINE constexpr auto fold(const X& x, const Image& image, const Block& block, const Strides& strides = {},
                                    const Padding& padding = {}, const Dilations& dilations = {}) {
  return detail::call<rules::fold>(x, image, block, strides, padding, dilations);
}

}  // namespace symshape

// The rules that came with ONNX's operators serve typed shapes too.
#include <symshape/attention.hpp>
#include <symshape/image.hpp>
#include <symshape/indexing.hpp>
#include <symshape/symshape.hpp>

#include "support/catch.hpp"

namespace symshape::test {

TEST_CASE("the image, index and attention rules have typed forms", "[typed]") {
  constexpr auto B = sym<"B">;
  constexpr auto H = sym<"H">;
  constexpr auto S = sym<"S">;
  constexpr auto image = shape(B, c<12>, H, c<6>);
  static_assert(depth_to_space(image, c<2>) == shape(B, c<3>, c<2> * H, c<12>));
  static_assert(grid_sample(image, shape(B, S, c<5>, c<2>)) == shape(B, c<12>, S, c<5>));
  static_assert(roi_pool(image, shape(S, c<4>), c<7>, c<3>) == shape(S, c<12>, c<7>, c<3>));
  static_assert(fold(shape(B, c<8>, c<6>), list(c<3>, c<4>), list(c<2>, c<2>)) == shape(B, c<2>, c<3>, c<4>));
  static_assert(gather_elements(shape(B, H), shape(B, S), c<1>) == shape(B, S));
  static_assert(gather_nd(image, shape(S, c<2>)) == shape(S, H, c<6>));
  static_assert(scatter_nd(image, shape(S, c<2>), shape(S, H, c<6>)) == image);
  static_assert(one_hot(shape(B, S), c<10>) == shape(B, S, c<10>));
  static_assert(attention(shape(B, c<4>, S, c<8>), shape(B, c<2>, H, c<8>), shape(B, c<2>, H, c<6>)) ==
                shape(B, c<4>, S, c<6>));
  CHECK(to_string(space_to_depth(shape(1, 3, 8, 6), c<2>)) == "[1, 12, 4, 3]");
  CHECK_THAT(error_of([] { return space_to_depth(shape(1, 3, 7, 6), c<2>); }), mentions("no multiple of the block"));
}

}  // namespace symshape::test

// The rules that only <symshape/rules.hpp> has, as kernels call them. The shapes are those of NumPy's and PyTorch's
// docs.
#include <symshape/rules.hpp>

#include "support/catch.hpp"

namespace symshape::test::layer_rules {

constexpr auto B = sym<"B">;
constexpr auto H = sym<"H">;
constexpr auto N = sym<"N">;
constexpr auto image = shape(B, c<6>, H, c<8>);
constexpr auto wide = shape(B, c<3>, c<5>);
constexpr auto square = shape(B, N, N);

static_assert(apply<rules::layer_norm>(wide, list(shape(c<15>)), c<1>) == wide);
static_assert(apply<rules::channel_norm>(image, list(shape(c<6>)), c<1>, c<3>) == image);
static_assert(apply<rules::gate>(image) == shape(B, c<6>, H, c<4>));
static_assert(apply<rules::class_loss>(wide, shape(B, c<5>)) == shape(B, c<5>));
static_assert(apply<rules::resize>(image, list(N, c<2>)) == shape(B, c<6>, N, c<2>));
static_assert(apply<rules::global_pool>(image) == shape(B, c<6>, c<1>, c<1>));
static_assert(apply<rules::unpool>(wide, list(c<3>), list(c<2>), list(c<0>)) == shape(B, c<3>, c<11>));
static_assert(apply<rules::unfold>(wide, list(c<2>), list(c<1>), list(c<0>), list(c<1>)) == shape(B, c<6>, c<4>));
static_assert(apply<rules::affine_grid>(shape(B, c<2>, c<3>), list(H, N)) == shape(B, H, N, c<2>));
static_assert(apply<rules::maxout>(image, c<3>, c<1>) == shape(B, c<2>, H, c<8>));
static_assert(apply<rules::crop>(shape(c<9>), list(c<4>), list(c<5>)) == shape(c<4>));
static_assert(apply<rules::dot>(wide, wide) == shape(B, c<3>));
static_assert(apply<rules::multi_dot>(list(shape(B, H), shape(H, N), shape(N))) == shape(B));
static_assert(apply<rules::tensordot>(wide, shape(c<15>, N), c<1>, c<1>) == shape(B, N));
static_assert(apply<rules::determinant>(square) == shape(B));
static_assert(apply<rules::eigen>(square).get<0>() == shape(B, N));
static_assert(apply<rules::svd>(wide, c<true>).get<2>() == shape(B, c<5>, c<5>));
static_assert(apply<rules::qr>(wide, c<false>).get<0>() == shape(B, c<3>, c<3>));
static_assert(apply<rules::solve>(square, shape(N, H)) == shape(B, N, H));
static_assert(apply<rules::rfft>(wide, c<-1>) == shape(B, c<3>, c<3>));
static_assert(apply<rules::irfft>(wide, c<-1>, c<0>) == shape(B, c<3>, c<8>));
static_assert(apply<rules::recurrent>(wide, c<5>, H, c<2>, c<false>).get<1>() == shape(c<2>, c<3>, H));
static_assert(apply<rules::unique>(N, wide, c<2>) == shape(B, c<3>, N));
static_assert(apply<rules::masked_select>(N, wide, shape(c<5>)) == shape(N));

TEST_CASE("the layers' rules refuse what does not fit", "[rules]") {
  const Shape x{2, 6, 7};
  CHECK_THAT(error_of([&] { return apply<rules::layer_norm>(x, Shapes{Shape{6}}, -1); }), mentions("does not fit"));
  CHECK_THAT(error_of([&] { return apply<rules::channel_norm>(x, Shapes(), 1, 4); }), mentions("no multiple"));
  CHECK_THAT(error_of([&] { return apply<rules::gate>(x); }), mentions("even size"));
  CHECK_THAT(error_of([&] { return apply<rules::class_loss>(x, Shape{2, 6}); }), mentions("labels"));
  CHECK_THAT(error_of([&] { return apply<rules::resize>(x, Dims{1, 2}); }), mentions("each spatial axis"));
  CHECK_THAT(error_of([&] { return apply<rules::crop>(Shape{9}, Dims{4}, Dims{6}); }), mentions("within"));
  CHECK_THAT(error_of([&] { return apply<rules::determinant>(x); }), mentions("not square"));
}

}  // namespace symshape::test::layer_rules

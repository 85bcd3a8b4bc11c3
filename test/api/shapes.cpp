#include <symshape/attention.hpp>
#include <symshape/einops.hpp>
#include <symshape/image.hpp>
#include <symshape/indexing.hpp>
#include <symshape/interop/dlpack.hpp>
#include <symshape/interop/mdspan.hpp>
#include <symshape/linalg.hpp>
#include <symshape/shard.hpp>
#include <symshape/symshape.hpp>

#include "api.hpp"

namespace shapes {

using ss::c;
constexpr auto B = ss::sym<"B">;
using Name = ss::Sym<'B'>;
using Two = ss::Int<2>;
using Typed = decltype(ss::assuming(ss::shape(B, c<2>), ss::divisible(B, c<8>)));

static_assert(ss::signed_sym<"d"> == ss::SignedSym<'d'>{} && Two::value == 2);
static_assert(B + c<2> == ss::Add<Name, Two>{} && c<2> * B == ss::Mul<Two, Name>{});
static_assert(B / c<2> == ss::FloorDiv<Name, Two>{} && B % c<2> == ss::Mod<Name, Two>{});
static_assert(ss::DimExpr<ss::Min<Name, Two>> && ss::DimExpr<ss::Max<Name, Two>> &&
              ss::DimExpr<ss::Broadcast<Name, Two>>);
static_assert(ss::ShapeLike<Typed> && ss::DimLike<int> && ss::AttributeLike<bool> && ss::DimList<ss::Dims>);
static_assert(ss::AxisList<ss::Axes> && ss::ShapeList<ss::Shapes> && ss::SizeNameLike<Name> &&
              ss::ShapeOrNone<ss::None>);
static_assert(ss::NameValues<ss::Bindings> && ss::Pattern<Typed> && ss::Matchable<ss::Shape> &&
              ss::ShapeRule<ss::rules::lerp>);
static_assert(ss::Accepts<ss::rules::lerp, Typed, Typed, Typed> && ss::Bindable<Typed, decltype(B = 8)>);
static_assert(ss::Proves<Typed, decltype(ss::divisible(B, c<4>))> && ss::MultipleOf<Typed, 0, 4>);
static_assert(!ss::MdExtents<int> && !ss::MdSpan<int> && ss::DLElement<kDLBfloat, 16>::type.bits == 16);

template <class... Parameters>
void is_typed(const ss::TypedShape<Parameters...>& /*shape*/) {}
template <class... Names>
void are_sizes(const ss::Sizes<Names...>& /*sizes*/) {}

template <class Index, std::size_t... Static>
struct Extents {
  using index_type = Index;
  explicit Extents(auto... /*sizes*/) {}
  static constexpr std::size_t rank() { return sizeof...(Static); }
  static constexpr std::size_t rank_dynamic() { return 0; }
  static constexpr std::size_t static_extent(std::size_t /*axis*/) { return 2; }
  [[nodiscard]] Index extent(std::size_t /*axis*/) const { return 2; }
};

inline void use_typed(Typed typed, const DLTensor& tensor) {
  const auto sizes = ss::match(ss::contiguous(ss::of_type<float>(typed)), tensor);
  const auto bound = ss::bind<int>(typed, sizes);
  is_typed(bound), are_sizes(sizes), is_typed(ss::from_extents(ss::to_extents<Extents>(ss::shape(c<2>))));
  const auto [rows, columns] = bound;
  are<decltype(bound)::index_type>(rows, columns, ss::extent<-1>(bound), ss::numel(bound), ss::strides(bound).get<0>(),
                                   ss::rank(bound));
  are<std::int64_t>(sizes[B], sizes[ss::ceil_div(B, c<64>)], ss::TensorTraits<DLTensor>::extent(tensor, 0));
  const auto result = ss::bind(ss::attempt(typed), B = 8);
  are<ss::Shape>(typed, result.value, *result, *ss::Result<ss::Shape>().operator->());
  are<bool>(result.ok, static_cast<bool>(result), bound == *result);
  are<ss::Origin>(result.error);
  are<ss::Tuple<Two, int>>(ss::list(c<2>, 3));
  are<ss::Binding<Name, int>>(B = 8);
  are<ss::NamedSize<Name, int>>(ss::named<"B">(3));
  are<ss::Verdict>(ss::prove(ss::ge(B, c<0>), typed), ss::prove(ss::ge(B, c<1>), ss::assume(ss::gt(B, c<2>))));
  is_typed(ss::einsum<"ij">(typed)), is_typed(ss::rearrange<"a b -> b a">(typed));
  is_typed(ss::reduce<"a b -> a">(typed)), is_typed(ss::repeat<"a b -> a b 2">(typed));
}

inline void use_shape(const ss::Shape& s, const ss::OptionalShape& optional) {
  are<ss::Shape>(ss::Shape{1, 2}, s.dims(), ss::Shape::from_sizes({-1, 2}), ss::Shape::from_sizes(s.to_sizes()),
                 optional.shape);
  are<ss::Shape::value_type>(s[0], *s.begin(), *s.end(), ss::extent<0>(s), ss::numel(s), ss::strides(s)[0],
                             ss::shard_size(8, 2, 0), ss::shard_offset(8, 2, 0));
  are<std::size_t>(s.rank(), ss::rank(s), optional.is_present);
  are<ss::Vector<ss::Requirement>>(s.requirements(), ss::requirements(s));
  are<ss::BoundShape<int>>(ss::bind<int>(s, ss::Bindings{}));
  are<std::string>(ss::to_string(s));
}

inline void use_rules(const ss::Shape& s, const ss::Dim& d, const ss::Dims& l, const ss::Axes& axes) {
  are<ss::Shape>(ss::elementwise(s, s), ss::lerp(s, s, s), ss::expand(s, d, d), ss::matmul(s, s),
                 ss::matmul(s, s, true, true), ss::reshape(s, l), ss::flatten(s, 0, 1), ss::transpose(s, axes),
                 ss::squeeze(s, axes), ss::unsqueeze(s, axes), ss::reduce(s, axes, true),
                 ss::apply<ss::rules::lerp>(s, s, s));
  are<ss::Shape>(ss::concat(ss::list(s, s), 0), ss::stack(ss::Shapes{s}, 0), ss::split(s, l, 0)[0],
                 ss::split_evenly(s, 2, 0)[0], ss::tile(s, l), ss::repeat_interleave(s, d, 0), ss::pad(s, l, l),
                 ss::slice(s, 0, d, d, d), ss::range(d, d, d), ss::gather(s, s, 0), ss::top_k(s, d, 0),
                 ss::nonzero(ss::none, s));
  are<ss::Shape>(ss::conv(s, s, l, l, l, d), ss::conv_transpose(s, s, l, l, l, l, d), ss::pool(s, l, l, l, l, true),
                 ss::frame(s, d, d, 0), ss::overlap_add(s, d, 0), ss::stft(s, s, d, d, true),
                 ss::pyramid_hash(d, s, s, d, d, d, d, s, d, s, d)[2]);
  are<ss::Shape>(ss::einsum("i", s), ss::rearrange(s, "", ss::named("h", d)), ss::reduce(s, ""), ss::repeat(s, ""),
                 ss::diagonal(s, d, 0, 1), ss::diag_embed(s, d, 0, 1), ss::kron(s, s), ss::as_complex(s),
                 ss::as_real(s), ss::attention(s, s, s));
  are<ss::Shape>(ss::depth_to_space(s, d), ss::space_to_depth(s, d), ss::grid_sample(s, s), ss::roi_pool(s, s, d, d),
                 ss::fold(s, l, l, l, l, l), ss::gather_elements(s, s, 0), ss::gather_nd(s, s, 0),
                 ss::scatter_nd(s, s, s), ss::one_hot(s, d, 0), ss::shard(s, 0, d, d), ss::shard_evenly(s, 0, d));
}

inline void use_rules_in_a_rule(ss::Context& x, const ss::Shape& s, const ss::Dim& d, const ss::Dims& l,
                                const ss::Axes& axes) {
  namespace r = ss::rules;
  are<ss::Shape>(r::elementwise(x, {s}), r::lerp(x, s, s, s), r::expand(x, s, l), r::matmul(x, s, s, true, true),
                 r::reshape(x, s, l), r::flatten(x, s, 0, 1), r::transpose(x, s, axes), r::squeeze(x, s, axes),
                 r::unsqueeze(x, s, axes), r::reduce(x, s, axes, true));
  are<ss::Shape>(r::concat(x, {s}, 0), r::stack(x, {s}, 0), r::split(x, s, l, 0)[0], r::split_evenly(x, s, 2, 0)[0],
                 r::tile(x, s, l), r::repeat_interleave(x, s, d, 0), r::pad(x, s, l, l), r::slice(x, s, 0, d, d, d),
                 r::range(x, d, d, d), r::gather(x, s, s, 0), r::top_k(x, s, d, 0), r::nonzero(x, {}, s));
  are<ss::Shape>(r::conv(x, s, s, l, l, l, d), r::conv_transpose(x, s, s, l, l, l, l, d),
                 r::pool(x, s, l, l, l, l, true), r::frame(x, s, d, d, 0), r::overlap_add(x, s, d, 0),
                 r::stft(x, s, s, d, d, true), r::pyramid_hash(x, {}, s, s, d, d, d, d, {}, d, {}, d)[2]);
  are<ss::Shape>(r::einsum(x, "i", {s}), r::rearrange(x, s, "", l, l), r::reduce_by_pattern(x, s, "", l, l),
                 r::repeat(x, s, "", l, l), r::diagonal(x, s, d, 0, 1), r::diag_embed(x, s, d, 0, 1), r::kron(x, s, s),
                 r::as_complex(x, s), r::as_real(x, s), r::attention(x, s, s, s));
  are<ss::Shape>(r::depth_to_space(x, s, d), r::space_to_depth(x, s, d), r::grid_sample(x, s, s),
                 r::roi_pool(x, s, s, d, d), r::fold(x, s, l, l, l, l, l), r::gather_elements(x, s, s, 0),
                 r::gather_nd(x, s, s, 0), r::scatter_nd(x, s, s, s), r::one_hot(x, s, d, 0), r::shard(x, s, 0, d, d),
                 r::shard_evenly(x, s, 0, d));
}

SYMSHAPE_HOST_DEVICE inline int use_in_device_code() { return ss::extent<0>(ss::shape(c<2>)); }

}  // namespace shapes

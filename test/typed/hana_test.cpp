// The laws that Hana's manual states for each concept, over every combination of a few samples.
#include <boost/hana.hpp>

#include <symshape/parse.hpp>
#include <symshape/symshape.hpp>

#include "support/catch.hpp"

namespace symshape::test {
namespace {

namespace hana = boost::hana;

template <class Samples>
void check_ring_laws(const Samples& samples) {
  using Tag = hana::tag_of_t<decltype(hana::front(samples))>;
  static_assert(hana::Comparable<Tag>::value && hana::Ring<Tag>::value && hana::Group<Tag>::value);
  static_assert(!hana::Orderable<Tag>::value && !hana::EuclideanRing<Tag>::value);
  int broken = 0;
  const auto law = [&](const auto& a, const auto& b) { broken += hana::equal(a, b) ? 0 : 1; };
  hana::for_each(samples, [&](const auto& x) {
    law(hana::plus(hana::zero<Tag>(), x), x);
    law(hana::mult(x, hana::one<Tag>()), x);
    law(hana::plus(x, hana::negate(x)), hana::zero<Tag>());
    hana::for_each(samples, [&](const auto& y) {
      broken += static_cast<bool>(hana::equal(x, y)) == static_cast<bool>(hana::not_equal(y, x)) ? 1 : 0;
      law(hana::plus(x, y), hana::plus(y, x));
      hana::for_each(samples, [&](const auto& z) {
        law(hana::plus(hana::plus(x, y), z), hana::plus(x, hana::plus(y, z)));
        law(hana::mult(hana::mult(x, y), z), hana::mult(x, hana::mult(y, z)));
        law(hana::mult(x, hana::plus(y, z)), hana::plus(hana::mult(x, y), hana::mult(x, z)));
      });
    });
  });
  CHECK(broken == 0);
}

TEST_CASE("dimensions form a ring", "[typed]") {
  check_ring_laws(hana::make_tuple(c<3>, sym<"N"> - c<1>, sym<"M"> / c<2>));
  check_ring_laws(hana::make_tuple(Dim(-2), parse_dim("a*b + 1"), parse_dim("min(a, 4) % 3")));
  STATIC_REQUIRE(!decltype(hana::equal(sym<"N">, sym<"M">))::value);
  STATIC_REQUIRE(hana::llong_c<2> * sym<"N"> == sym<"N"> + sym<"N">);
  CHECK(Dim::symbol("N") / hana::int_c<2> == sym<"N"> / c<2>);
}

TEST_CASE("typed shapes are Foldable and Iterable", "[typed]") {
  const auto check_laws = [](const auto& xs) {
    static_assert(hana::Foldable<decltype(xs)>::value && hana::Iterable<decltype(xs)>::value);
    CHECK(hana::unpack(xs, [](const auto&... sizes) { return Shape{sizes...}; }) == xs);
    CHECK(Dim(hana::fold_left(xs, c<1>, [](const Dim& a, const Dim& b) { return a * b; })) == numel(xs));
    CHECK(hana::value(hana::length(xs)) == 3U);
    CHECK(Dim(hana::front(hana::drop_front(xs))) == hana::at_c<1>(xs));
    CHECK(Dim(hana::back(xs)) == extent<-1>(xs));
    CHECK(
        static_cast<bool>(hana::equal(hana::drop_front(hana::drop_front(xs)), hana::drop_front(xs, hana::size_c<2>))));
    CHECK((!hana::is_empty(xs) && hana::is_empty(hana::drop_front(xs, hana::size_c<5>))).value);
  };
  check_laws(shape(sym<"N">, c<4>, sym<"M"> + c<1>));
  check_laws(shape(2, c<4>, 5));
}

}  // namespace
}  // namespace symshape::test

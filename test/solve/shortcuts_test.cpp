// The steps that spare a search, against every binding in a box.
#include <array>
#include <random>
#include <vector>

#include <symshape/solve/minimise.hpp>

#include "support/catch.hpp"

namespace symshape::test {
namespace {

class ShortClaims {
 public:
  const Dim size = Dim::symbol("n");
  const Dim offset = Dim::signed_symbol("k");

  int between(int low, int high) { return low + static_cast<int>(random_() % static_cast<unsigned>(high - low + 1)); }
  Relation order() { return std::array{Relation::lt, Relation::le, Relation::gt, Relation::ge}[random_() % 4]; }

  Dim linear() { return between(-2, 2) * size + between(-1, 1) * offset + between(-4, 4); }
  Dim with_choices() {
    const Dim a = linear();
    const Dim b = linear();
    const Dim terms[] = {min(a, b), max(a, b), a % (size + between(0, 2)), size * max(a, 2) - size, max(a, min(b, 1))};
    return between(-2, 2) * terms[between(0, 4)] + (between(0, 1) == 0 ? a : between(-2, 2));
  }
  Dim strided() {
    Dim dim = between(0, 1) == 0 ? size : offset;
    for (int level = between(0, 2); level > 0; --level) dim = (between(-3, 3) * dim + between(-9, 9)) / between(1, 5);
    return between(-3, 3) * dim + between(-9, 9);
  }

 private:
  std::mt19937 random_{7};
};

/// Those of `-reach <= k <= reach` and `least <= n <= reach`.
std::vector<Bindings> box_of(int least, int reach) {
  std::vector<Bindings> all;
  for (int n = least; n <= reach; ++n) {
    for (int k = -reach; k <= reach; ++k) all.push_back({{"n", n}, {"k", k}});
  }
  return all;
}

TEST_CASE("a comparison that fails when taken apart holds at no binding", "[solve]") {
  ShortClaims make;
  Facts facts = assume(ge(make.size, 1));
  const std::vector<Bindings> box = box_of(1, 7);
  int beyond_a_glance = 0;
  for (int i = 0; i < 3000; ++i) {
    const Claim claim(make.order(), make.with_choices(), make.between(0, 1) == 0 ? make.with_choices() : 0);
    if (!detail::fails_when_taken_apart(detail::read_facts(facts), claim)) continue;
    beyond_a_glance += detail::glance(facts, claim) == unknown ? 1 : 0;
    INFO(to_string(claim));
    REQUIRE(std::none_of(box.begin(), box.end(), [&claim](const Bindings& at) { return evaluate(claim, at); }));
  }
  CHECK(beyond_a_glance > 30);
}

TEST_CASE("a bound of a strided size is restated as one of its symbol", "[solve]") {
  ShortClaims make;
  for (int i = 0; i < 500; ++i) {
    const Claim claim(make.order(), make.strided(), make.between(-9, 9));
    Facts none;
    const Claim restated = detail::Restater(none).restate(claim);
    INFO(to_string(claim) << " as " << to_string(restated));
    REQUIRE((restated.parts.empty() && detail::tree_size_of(restated.left) == 1));
    bool agrees = true;
    for (int value = -120; value <= 120; ++value) {
      const Bindings at{{"n", std::abs(value)}, {"k", value}};
      agrees = agrees && evaluate(claim, at) == evaluate(restated, at);
    }
    REQUIRE(agrees);
  }
}

}  // namespace
}  // namespace symshape::test

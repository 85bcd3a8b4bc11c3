#include <string>
#include <vector>

#include <symshape/solve/full_solver.hpp>
#include <symshape/solve/parse_claim.hpp>

#include "support/catch.hpp"

namespace symshape::test {
namespace {

template <class T>
concept Assumable = requires(T claim) {
  assume(claim);
};
static_assert(Assumable<Claim> && !Assumable<bool>);

template <class Action>
std::string solve_error(Action action) {
  try {
    action();
  } catch (const ShapeError& error) {
    return error.what();
  }
  return "no error";
}

Dim numbered_size(int number) { return Dim::symbol("s" + std::to_string(number)); }

TEST_CASE("facts can be assumed in a branch and dropped again", "[solve]") {
  // [scoped]
  const Dim height = Dim::symbol("H");
  Facts facts = assume(ge(height, 1));
  const std::size_t before = facts.mark();
  facts.add(divisible(height, 32));
  const Verdict inside = prove(ge(height, 32), facts);  // proved
  const Dim half = simplify((height + 1) / 2, facts);   // H//2
  facts.rollback(before);
  const Verdict outside = prove(ge(height, 32), facts);  // unknown
  // [/scoped]
  CHECK(inside == proved);
  CHECK(half == height / 2);
  CHECK(outside == unknown);
  CHECK(simplify((height + 1) / 2, facts) == (height + 1) / 2);
}

TEST_CASE("the cheap tests use bounds, congruences and stated facts", "[solve]") {
  const Dim a = Dim::symbol("a");
  const Dim b = Dim::symbol("b");
  const Dim c = Dim::symbol("c");
  struct Case {
    Claim fact;
    Claim claim;
    Verdict verdict;
  };
  const std::vector<Case> cases{
      {ge(a, 400), ge((a + 80) / 160 - 2, 1), proved},
      {ge(a, 399), ge((a + 80) / 160 - 2, 1), unknown},
      {ge(a / 4, 3), lt(a, 12), refuted},
      {ge(a, 1) && gt(b, 0), ge(a * b, 1), proved},
      {divisible(a, 32), divisible(a * b, 8), proved},
      {eq(a % 32, 0), divisible(a * b * c, b * 8), proved},
      {divisible(a, 4), divisible(a + 2, 8), refuted},
      {divisible(a, b), divisible(a * c, b), proved},
      {{}, eq(2 * a, 3), refuted},
      {{}, divisible(a * b * 768, a * b * 12), proved},
      {{}, divisible(a, 0), unknown},
      {{}, divisible(a + 1, 0), refuted},
      {eq(a, b), eq(b + 3, a + 3), proved},
      {ne(a, b), eq(b, a), refuted},
      {le(a + b, 8), lt(2 * a + 2 * b, 17), proved},
      {broadcastable(a, b), broadcastable(b, a), proved},
      {{}, broadcastable(broadcast(a, b), b), proved},
      {ge(a, 2), broadcastable(a, 0), refuted},
  };
  for (const Case& each : cases) {
    INFO(to_string(each.fact) << " => " << to_string(each.claim));
    Facts facts = assume(each.fact);
    CHECK(detail::glance(facts, each.claim) == each.verdict);
  }
}

TEST_CASE("a contradiction names only the facts that cause it", "[solve]") {
  const auto error = [](const std::vector<const char*>& texts) {
    Facts facts;
    for (const char* text : texts) facts.add(parse_claim(text));
    return solve_error([&] { prove(parse_claim("x >= 0"), facts); });
  };
  CHECK(error({"a < b", "x > 1", "b < c", "c > 2", "c < a"}) == "the facts contradict each other: a < b; b < c; c < a");
  CHECK(error({"N % 4 == 1", "M >= N", "N % 2 == 0"}) == "the facts contradict each other: N % 4 == 1; N % 2 == 0");
  CHECK(error({"a > 1", "2*N == 3"}) == "a fact can never hold: 2*N == 3");
  CHECK(error({"1 > 2"}) == "a fact can never hold: 1 > 2");
  CHECK(error({"a < b", "b < c"}) == "no error");
  Facts facts = assume(parse_claim("2*S == 10"));
  CHECK(!detail::full_solver.learn(facts, parse_claim("S > 5"), {}));
}

TEST_CASE("equalities are followed through thousands of symbols", "[solve]") {
  constexpr int count = 3000;
  for (const bool backward : {false, true}) {
    Facts facts;
    for (int i = 0; i < count; ++i) {
      const int link = backward ? count - 1 - i : i;
      facts.add(eq(numbered_size(link), numbered_size(link + 1)));
    }
    facts.add(ge(numbered_size(count / 2), 7));
    CHECK(prove(eq(numbered_size(0), numbered_size(count)) && ge(numbered_size(count), 7), facts) == proved);
    facts.add(eq(numbered_size(0), 3));
    CHECK(solve_error([&] { prove({}, facts); }).starts_with("the facts contradict each other: "));
  }
}

TEST_CASE("huge claims end in an answer", "[solve]") {
  const Dim sum = parse_dim("a + b + c + d");
  Dim power = 1;
  for (int i = 0; i < 30; ++i) power = power * sum;
  const Facts facts = assume(parse_claim("a == b + c + 1"));
  CHECK(prove(ge(power, sum), facts) != refuted);
  CHECK(prove(eq(power, 0), facts) != proved);
  CHECK(is_valid(simplify(power / sum % sum, facts)));
  Dim wide = 1;
  for (int i = 0; i < 20; ++i) wide = wide + numbered_size(i);
  CHECK(prove(le(wide * (wide + 1) * Dim::symbol("a"), 5 * Dim::symbol("a")), facts) == unknown);
  Dim nested = sum;
  for (int i = 0; i < 60; ++i) nested = symshape::min(nested + numbered_size(i), 1000 + i) / (numbered_size(i) + 1);
  CHECK(prove(le(nested, sum), facts) == unknown);
}

TEST_CASE("claims are read as Python reads them", "[solve]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1 <= a < b", "a >= 1 and a < b"},
      {"a == 1 or b == 1 and c == 1", "a == 1 or b == 1 and c == 1"},
      {"(a == 1 or b == 1) and (c + 1)*2 > 4", "(a == 1 or b == 1) and 2*c + 2 > 4"},
      {"not (a < 1 or not b < c < 3)", "a >= 1 and b < c and c < 3"},
      {"not not ((order > nothing))", "order > nothing"},
      {"a + 1", "expected a comparison: ==, !=, <, <=, > or >= at column 6"},
      {"a = 1", "write == to compare at column 3"},
      {"(a < 1", "expected ) at column 7"},
      {"a < 1 and", "expected a number, a name or ( at column 10"},
      {std::string(5000, '(') + "a < 1", "nested more than 400 levels deep at column 402"},
  };
  for (const auto& each : cases) {
    std::string text;
    const std::string error = solve_error([&] { text = to_string(parse_claim(each.first)); });
    CHECK((text.empty() ? error.substr(error.rfind("\": ") + 3) : text) == each.second);
  }
}

}  // namespace
}  // namespace symshape::test

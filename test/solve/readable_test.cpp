// The exact text of simplified sizes and requirements. That they keep their meaning is tested on random cases.
#include <array>
#include <sstream>
#include <string>
#include <vector>

#include <symshape/solve/parse_claim.hpp>
#include <symshape/solve/witness.hpp>

#include "support/catch.hpp"

namespace symshape::test {
namespace {

/// Claims between semicolons, where `a ~ b` says that two sizes broadcast. Each one's node is its position.
Facts numbered_facts(const std::string& list) {
  Facts facts;
  std::istringstream texts(list);
  for (std::string text; std::getline(texts, text, ';');) {
    const std::size_t tilde = text.find('~');
    const Origin origin{nullptr, -1, static_cast<std::int32_t>(facts.mark())};
    if (tilde == std::string::npos) facts.add(parse_claim(text), origin);
    if (tilde != std::string::npos)
      facts.add(broadcastable(parse_dim(text.substr(0, tilde)), parse_dim(text.substr(tilde + 1))), origin);
  }
  return facts;
}

std::string listed(const Vector<Fact>& facts) {
  std::string text;
  for (const Fact& fact : facts) text += (text.empty() ? "" : "; ") + to_string(fact.claim);
  return text;
}

TEST_CASE("sizes get shorter under facts", "[solve]") {
  const std::vector<std::array<const char*, 3>> cases{
      {"seq <= 512", "broadcast(seq, min(seq, 512))", "seq"},
      {"S <= T", "min(S, T) + max(S, T + 1, 0)", "S + T + 1"},
      {"H % 32 == 0", "2*((H + 31)//32)", "H//16"},
      {"H % 2 == 0", "(H + 1)//4", "H//4"},
      {"H % 16 == 0; W % 16 == 0", "768*(H//16)*(W//16)", "3*H*W"},
      {"H % 8 == 0", "32*(H//32)", "32*(H//32)"},
      {"D % 8 == 0", "(B*S*D)//(B*S*(D//8))", "8"},
      {"h >= 1; D % h == 0", "B*h*(D//h)", "B*D"},
      {"j < W", "(i*W + j)//W + (i*W + j) % W", "i + j"},
      {"", "H + (32 - H % 32) % 32", "32*((H + 31)//32)"},
      {"", "H//4 - H//8", "(H + 4)//8"},
      {"", "(S + 1)//2 + max(S, 1)//2", "S"},
      {"", "max(min(T, 2*T - 1), 0)", "T"},
      {"total == past + seq", "total - past", "seq"},
      {"2*S == 10", "B*S", "5*B"},
      {"N == u0; u1 == u0 + 1; 2*u2 == N", "u1 + u2", "N + N//2 + 1"},
      {"a*c == b*c", "a - b", "a - b"},
  };
  for (const auto& [facts, size, shorter] : cases) {
    CHECK(to_string(simplify(parse_dim(size), numbered_facts(facts))) == shorter);
  }
}

TEST_CASE("requirements are solved for the inputs", "[solve]") {
  const std::vector<std::array<const char*, 2>> cases{
      {"T >= 10; (T - 5)//5 >= 3; (T - 10)//10 >= 3; (T - 80)//160 >= 2", "T >= 400"},
      {"seq ~ min(seq, 512)", "seq <= 512"},
      {"past + seq ~ min(past + seq, 1024)", "past + seq <= 1024"},
      {"H//8 >= 2; H//8 == 2*(H//16); H//4 == 2*(H//8); H//2 == 2*(H//4); H == 2*(H//2)", "H >= 16; H % 16 == 0"},
      {"(H + 1)//2 == 2*((H + 3)//4); H == 2*((H + 1)//2)", "H % 4 == 0"},
      {"C ~ 6", "C == 1 or C == 6"},
      {"a + b < 1", "a + b == 0"},
      {"B*S >= 1; B != 0", "B >= 1; S >= 1"},
      {"a ~ b; min(a, 4) >= 2", "a >= 2; a == b or b == 1"},
      {"a == b; b == c; c == a", "a == b; a == c"},
      {"h >= 1; D//h >= 1", "h >= 1; D//h >= 1"},
      {"a ~ b; broadcast(a, b) >= 0", "a == b or a == 1 or b == 1"},
  };
  for (const auto& [requirements, minimal] : cases) {
    CHECK(listed(minimal_requirements(numbered_facts(requirements).list())) == minimal);
  }
  const Vector<Requirement> kept =
      minimal_requirements(numbered_facts("B > 0; T > 3; T//2 > 4; T > 5").list(), numbered_facts("B >= 2"));
  REQUIRE(listed(kept) == "T >= 10");
  CHECK(kept[0].origin.node == 2);
  const Dim heads = Dim::symbol("h");
  CHECK(listed(minimal_requirements(assume(divisible(Dim::symbol("D"), heads), gt(heads, 0)).list())) ==
        "h >= 1; D % h == 0");
}

TEST_CASE("the nearest values that work are found on each side", "[solve]") {
  struct Case {
    const char* requirements;
    std::int64_t given, below, above;  // -1 for none.
  };
  for (const Case& each : std::vector<Case>{{"H % 32 == 0; H >= 1", 100, 96, 128},
                                            {"H % 32 == 0; H >= 1", 5, -1, 32},
                                            {"H ~ min(H, 512)", 1'000'000'000, 512, -1},
                                            {"(H - 400000)//160 >= 0", 7, -1, 400'000},
                                            {"H*W == 196", 15, 14, -1},
                                            {"H == 3*free + 1", 9, 7, 10}}) {
    const detail::NearestValues nearest = detail::nearest_values(Dim::symbol("H"), {{"H", each.given}, {"W", 14}},
                                                                 numbered_facts(each.requirements).list());
    INFO(each.requirements);
    CHECK(nearest.below.value_or(-1) == each.below);
    CHECK(nearest.above.value_or(-1) == each.above);
  }
}

TEST_CASE("a refuted claim is traced to a few facts, and an unknown one to small values", "[solve]") {
  const Facts facts = numbered_facts("B >= 1; S == T; T >= 4; T <= 100; P + S <= 50");
  const Vector<Fact> conflict = detail::conflicting_facts(parse_claim("S < 4"), facts);
  REQUIRE(listed(conflict) == "S == T; T >= 4");
  CHECK(conflict[1].origin.node == 2);
  CHECK(detail::conflicting_facts(parse_claim("S < 5"), facts).empty());
  CHECK(to_string(find_counterexample(parse_claim("N//4096 == 0")).value_or(Bindings())) == "N = 4096");
  CHECK(!find_counterexample(parse_claim("S <= 50"), facts));
}

}  // namespace
}  // namespace symshape::test

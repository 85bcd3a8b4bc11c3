#include <random>
#include <string>
#include <vector>

#include <symshape/solve/parse_claim.hpp>
#include <symshape/solve/witness.hpp>

#include "solve/listed_claims.hpp"
#include "solve/random_case.hpp"
#include "support/catch.hpp"

namespace symshape::test {
namespace {

/// The letter that a sample of small bindings gives the claim.
char truth_by_brute_force(const ListedClaim& listed) {
  Names names;
  Formula facts(Op::eq, 0, 0);
  for (const std::string& fact : listed.facts) facts = {Op::both, facts, FormulaReader(fact, names).read()};
  const Formula claim = FormulaReader(listed.claim, names).read();
  std::mt19937_64 random(1);
  int seen[2] = {0, 0};
  Values values(names.size());
  for (int tries = 0; tries < 100'000 && seen[0] + seen[1] < (tries < 1000 ? 200 : 1); ++tries) {
    const std::uint64_t width = std::uint64_t{4} << (tries % (names.size() == 1 ? 8 : 4));
    for (std::int64_t& value : values) value = static_cast<std::int64_t>(random() % width);
    if (const auto truth = facts.at(values) == 1 ? claim.at(values) : std::nullopt) ++seen[*truth == 1 ? 1 : 0];
  }
  return seen[0] == 0 ? (seen[1] == 0 ? '?' : 'T') : seen[1] == 0 ? 'R' : 'F';
}

Facts facts_of(const ListedClaim& listed) {
  Facts facts;
  for (const std::string& fact : listed.facts) facts.add(parse_claim(fact));
  return facts;
}

TEST_CASE("the listed claims are proved, refuted or shown false", "[solve]") {
  const std::vector<ListedClaim> claims = listed_claims();
  REQUIRE(claims.size() > 250);
  std::string left_unknown;
  for (const ListedClaim& listed : claims) {
    INFO(listed.claim);
    CHECK(truth_by_brute_force(listed) == listed.truth);
    const Claim claim = parse_claim(listed.claim);
    const Verdict verdict = prove(claim, facts_of(listed));
    if (listed.truth == 'T' && verdict == unknown) {
      left_unknown += listed.claim;
    } else {
      CHECK(verdict == (listed.truth == 'T' ? proved : listed.truth == 'R' ? refuted : unknown));
    }
    if (listed.truth != 'F') continue;
    const Facts facts = facts_of(listed);
    const std::optional<Bindings> values = find_counterexample(claim, facts);
    REQUIRE(values.has_value());
    bool is_counterexample = !evaluate(claim, *values);
    for (const Fact& fact : facts.list()) is_counterexample = is_counterexample && evaluate(fact.claim, *values);
    CHECK(is_counterexample);
  }
  CHECK(left_unknown == " a//(2*b) + (a + b)//(2*b) == a//b");
}

TEST_CASE("no answer to a random case is wrong by brute force", "[solve]") {
  constexpr int cases = 2000;
  int decided = 0;
  int rewritten = 0;
  for (int seed = 0; seed < cases; ++seed) {
    const RandomCase given(static_cast<std::uint64_t>(seed), 48);
    const Answers answers(given);
    if (const char* const mistake = answers.mistake(given)) FAIL("wrong " << mistake << ": " << given.text());
    if (answers.contradictory) continue;
    decided += answers.verdict != unknown ? 1 : 0;
    rewritten += answers.simplified != answers.original ? 1 : 0;
  }
  CHECK(decided > cases / 4);
  CHECK(rewritten > cases / 20);
}

}  // namespace
}  // namespace symshape::test

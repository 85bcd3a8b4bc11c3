#include <cstdlib>
#include <random>

#include <symshape/expr/evaluate.hpp>
#include <symshape/expr/parse.hpp>
#include <symshape/expr/substitute.hpp>

#include "support/catch.hpp"
#include "support/random_expression.hpp"

namespace symshape::test {
namespace {

/// An empty string, or what is wrong with the normal form at this point.
std::string fault_at(const RawExpression& raw, const Dim& dim, const Point& point, bool may_overflow) {
  const std::optional<Wide> expected = raw.at(point);
  if (!expected) return "";
  const Bindings bindings{{"a", point[0]}, {"b", point[1]}, {"z", point[2]}};
  const detail::Evaluation actual = detail::try_evaluate(dim, bindings);
  if (may_overflow && actual.defect == detail::Defect::overflow) return "";
  const std::string where = " at " + to_string(bindings);
  if (actual.defect != detail::Defect::none) return detail::describe(actual.defect) + where;
  if (actual.value != *expected) return "wrong value" + where;
  if (!detail::bounds_of(dim).contains(actual.value)) return "outside its bounds" + where;
  const Dim replaced = substitute(substitute(dim, point_symbols()[0], point[0]),
                                  {{point_symbols()[1], point[1]}, {point_symbols()[2], point[2]}});
  return replaced == actual.value || (may_overflow && !is_valid(replaced)) ? "" : "wrong substitution" + where;
}

std::string first_normal_form_fault(std::uint64_t seed, int rounds, bool extreme) {
  std::mt19937_64 random(seed);
  for (int round = 0; round < rounds; ++round) {
    const RawExpression raw = random_expression(random, 1 + round % 5, extreme);
    const Dim dim = raw.normalised();
    std::string fault;
    for (int trial = 0; trial < 12 && fault.empty(); ++trial) {
      const auto size = [&] { return static_cast<std::int64_t>(trial < 4 ? random() % 2 : random() % 14); };
      Point point{size(), size(), size() - size()};
      if (extreme && trial >= 10) point.at(random() % 3) = INT64_MAX - size();
      fault = fault_at(raw, dim, point, extreme);
    }
    if (fault.empty() && is_valid(dim) && !extreme) {
      const Dim parsed = parse_dim(to_string(dim), {point_symbols()[2]});
      if (parsed != dim || hash_value(parsed) != hash_value(dim)) fault = "parsed back as " + to_string(parsed);
    }
    if (!fault.empty()) return raw.text() + " became " + to_string(dim) + ": " + fault;
  }
  return "none";
}

int normal_form_rounds() {
  const char* const rounds = std::getenv("SYMSHAPE_ROUNDS");
  return rounds != nullptr ? std::stoi(rounds) : 20'000;
}

TEST_CASE("normalising keeps the value, and printing then parsing keeps the expression", "[expr][property]") {
  CHECK(first_normal_form_fault(1, normal_form_rounds(), false) == "none");
}

TEST_CASE("near the 64-bit limits a value is right or an overflow", "[expr][property]") {
  CHECK(first_normal_form_fault(2, normal_form_rounds(), true) == "none");
}

}  // namespace
}  // namespace symshape::test

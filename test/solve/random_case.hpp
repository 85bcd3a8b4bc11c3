// Random facts and claims, and a check of every answer of the solve layer against brute force.
#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include <symshape/solve/full_solver.hpp>
#include <symshape/solve/minimise.hpp>

#include "solve/formula.hpp"

namespace symshape::test {

inline const Names random_names{"a", "b", "u0", "z"};

/// The parts share subexpressions, most facts hold at one hidden point, and most claims are tight or just false.
class RandomCase {
 public:
  std::vector<Formula> facts;
  Formula detour;  // A fact that is added, used and rolled back.
  Formula claim;
  Formula expression;
  std::vector<Values> points;

  RandomCase(std::uint64_t seed, std::size_t point_count)
      : random_(seed), extreme_(seed % 8 == 0), symbols_(1 + below(4)) {
    for (std::size_t i = 0; i < point_count; ++i)
      points.push_back(point(i < point_count / 2 ? 4 : i % 8 != 0 ? 14 : 200));
    const Values hidden = points[below(point_count)];
    for (std::size_t count = below(5); count > 0; --count) {
      facts.push_back(comparison());
      for (int tries = below(8) != 0 ? 12 : 0; tries > 0 && facts.back().at(hidden) != 1; --tries)
        facts.back() = comparison();
    }
    detour = comparison();
    expression = term(3);
    claim = below(2) == 0 ? comparison() : tight_claim();
  }

  [[nodiscard]] std::optional<Huge> facts_at(const Values& values) const {
    for (const Formula& fact : facts) {
      if (const std::optional<Huge> value = fact.at(values); value != 1) return value;
    }
    return 1;
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const Formula& fact : facts) text += fact.text(random_names) + "; ";
    return text + "=> " + claim.text(random_names) + "; simplifying " + expression.text(random_names);
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::int64_t huge() { return (INT64_MAX >> below(3)) - static_cast<std::int64_t>(below(3)); }

  Values point(std::size_t width) {
    Values values(random_names.size());
    for (std::int64_t& value : values)
      value = extreme_ && below(4) == 0 ? huge() : static_cast<std::int64_t>(below(width));
    if (below(2) == 0) values.back() = -values.back() - 1;
    return values;
  }

  Formula number() {
    constexpr std::array<std::int64_t, 16> small{0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 6, 8, 12, -1, -2};
    if (extreme_ && below(4) == 0) return below(2) == 0 ? huge() : -huge() - 1;
    return small[below(small.size())];
  }

  Formula term(int depth) {
    if (!pool_.empty() && below(4) == 0) return pool_[below(pool_.size())];
    if (depth == 0 || below(5) == 0) return Formula::symbol(below(symbols_));
    constexpr std::array<Op, 14> ops{Op::add,      Op::add,    Op::subtract, Op::subtract, Op::multiply,
                                     Op::multiply, Op::divide, Op::divide,   Op::divide,   Op::modulo,
                                     Op::modulo,   Op::min,    Op::max,      Op::broadcast};
    const Op op = ops[below(ops.size())];
    const Formula left = term(depth - 1);
    const bool scales = op >= Op::multiply && op <= Op::modulo;
    Formula whole(op, left, below(scales ? 3 : 10) < 2 ? number() : term(depth - 1));
    if (depth < 3 && pool_.size() < 6) pool_.push_back(whole);
    return whole;
  }

  Formula comparison() {
    if (below(8) == 0) return {below(3) == 0 ? Op::both : Op::either, comparison(), comparison()};
    const auto op = static_cast<Op>(static_cast<std::size_t>(Op::eq) + below(9) % 8);
    const Formula left = term(static_cast<int>(below(3)));
    return {op, left, below(2) == 0 ? number() : term(static_cast<int>(below(3)))};
  }

  /// Compares a term with the least or greatest value that it takes where the facts hold, or with the next.
  Formula tight_claim() {
    const Formula subject = below(2) == 0 ? term(3) : Formula(Op::subtract, expression, term(2));
    const int direction = below(2) == 0 ? 1 : -1;
    std::optional<Huge> least;
    for (const Values& values : points) {
      const std::optional<Huge> value = facts_at(values) == 1 ? subject.at(values) : std::nullopt;
      if (value && (!least || *value * direction < *least * direction)) least = value;
    }
    const Huge bound = least.value_or(0) + (below(3) == 0 ? direction : 0);
    const Op op = below(6) == 0 ? Op::eq : direction > 0 ? Op::ge : Op::le;
    return {op, subject, static_cast<std::int64_t>(std::clamp<Huge>(bound, INT64_MIN, INT64_MAX))};
  }

  std::mt19937_64 random_;
  bool extreme_;
  std::size_t symbols_;
  std::vector<Formula> pool_;
};

/// What the library says of a case.
struct Answers {
  bool contradictory = false;
  Verdict at_a_glance = unknown;
  Verdict verdict = unknown;
  Dim original;
  Dim simplified;
  detail::Interval bounds;
  Claim minimal;

  explicit Answers(const RandomCase& given) {
    static const Dims symbols = symbols_named(random_names);
    const Claim claim = given.claim.claim(symbols);
    original = given.expression.dim(symbols);
    Facts facts;
    for (const Formula& fact : given.facts) {
      if (&fact == &given.facts.back()) {
        const std::size_t mark = facts.mark();
        facts.add(given.detour.claim(symbols));
        detail::full_solver.decide(facts, claim);
        detail::full_solver.simplify(facts, original);
        facts.rollback(mark);
      }
      facts.add(fact.claim(symbols));
    }
    at_a_glance = detail::glance(facts, claim);
    verdict = detail::full_solver.decide(facts, claim);
    simplified = detail::full_solver.simplify(facts, original);
    bounds = detail::bounds_under(facts, original);
    contradictory = detail::is_contradictory(facts);
    for (const Requirement& requirement : minimal_requirements(facts.list()))
      minimal.parts.push_back(requirement.claim);
  }

  /// Names the first answer that is wrong at one of the case's points; null where none is.
  [[nodiscard]] const char* mistake(const RandomCase& given) const {
    for (const Values& values : given.points) {
      const auto find = [&values](const detail::Node& symbol) {
        return &values[static_cast<std::size_t>(std::find(random_names.begin(), random_names.end(), name_of(symbol)) -
                                                random_names.begin())];
      };
      const std::optional<Huge> holds = given.facts_at(values);
      if (holds && differs(detail::evaluate_with(minimal, find), *holds) && is_guarded(given, values))
        return "minimal requirements";
      if (holds != 1) continue;
      if (contradictory) return "contradiction";
      const std::optional<Huge> truth = given.claim.at(values);
      if (truth && at_a_glance == (*truth == 1 ? refuted : proved)) return "cheap tests";
      if (truth && verdict == (*truth == 1 ? refuted : proved)) return "verdict";
      const std::optional<Huge> value = given.expression.at(values);
      if (value && differs(detail::evaluate_with(simplified, find), *value)) return "simplified";
      if (value && !bounds.contains(detail::saturate(*value))) return "bounds";
    }
    return nullptr;
  }

 private:
  static bool differs(detail::Evaluation result, Huge expected) {
    return result.defect != detail::Defect::overflow &&
           (result.defect != detail::Defect::none || result.value != expected);
  }

  /// Requirements rely on earlier ones to be defined, which random facts do not do.
  static bool is_guarded(const RandomCase& given, const Values& values) {
    return std::all_of(given.facts.begin(), given.facts.end(),
                       [&](const Formula& fact) { return fact.at(values).has_value(); });
  }
};

}  // namespace symshape::test

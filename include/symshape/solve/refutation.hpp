// The steps that show that no binding meets some claims.
#pragma once

#include <symshape/solve/probe.hpp>
#include <symshape/solve/search.hpp>
#include <symshape/solve/sweep.hpp>
#include <symshape/solve/take_apart.hpp>

namespace symshape::detail {

/// Without the operands of min and max that their bounds rule out.
constexpr Dim without_idle_choices(const Derived* derived, const Dim& dim) {
  Dim chosen;
  return replace(dim, derived != nullptr ? derived->known.symbol_mask : 0, [&](const Node* node) -> const Dim* {
    if ((node->kind != Kind::min && node->kind != Kind::max) || node->operands.size() != 2) return nullptr;
    const Verdict rises =
        compare_ranges(Relation::le, interval_of(derived, node->operands[0]), interval_of(derived, node->operands[1]));
    const Verdict falls =
        compare_ranges(Relation::ge, interval_of(derived, node->operands[0]), interval_of(derived, node->operands[1]));
    if (rises != proved && falls != proved) return nullptr;
    return &(chosen =
                 without_idle_choices(derived, node->operands[(rises == proved) == (node->kind == Kind::min) ? 0 : 1]));
  });
}

/// `a//d < b` as `a < b*d`, and the like, where d is an expression that is not negative. It follows from the claim.
constexpr Claim without_division(const Derived* derived, const Claim& claim) {
  if (claim.relation < Relation::lt || claim.relation > Relation::ge) return claim;
  const bool is_upper = claim.relation <= Relation::le;
  const bool is_strict = claim.relation == Relation::lt || claim.relation == Relation::gt;
  const Dim slack = scaled(claim.left - claim.right, is_upper ? -1 : 1) - (is_strict ? 1 : 0);
  for (const Dim& term : Terms(slack)) {
    if (node_of(term) == nullptr || node_of(term)->kind != Kind::floor_div || magnitude(scale_of(term)) != 1) continue;
    const Dim& top = node_of(term)->operands[0];
    const Dim& divisor = node_of(term)->operands[1];
    if (node_of(divisor) == nullptr || interval_of(derived, divisor).low < 0) continue;
    const Dim rest = (slack - term) * divisor;
    if (scale_of(term) == 1) return ge(divisor, 1) && ge(top + rest, 0);
    return ge(divisor, 1) && gt(rest + divisor, top);
  }
  return claim;
}

/// Shows that no binding meets a goal and some facts. The steps go from the cheapest to the dearest, and several of
/// them only look for a binding, which spares the rest.
class Refutation {
 public:
  constexpr Refutation(Facts& facts, const Claim& goal, const Vector<std::size_t>& relevant)
      : derived_(read_facts(facts)), goal_(goal), variable_(only_variable(goal)), walk_(derived_) {
    facts_.reserve(relevant.size());
    for (const std::size_t fact : relevant) facts_.push_back(&facts.list()[fact].claim);
  }

  /// The search alone, which is all that the compiler can afford.
  constexpr bool run(Budget& budget) { return search(goal_, budget) == Outcome::impossible; }

  /// The goal is that the probe's claim has this truth value, which it does not have at the probe's first values.
  constexpr bool run(Probe& probe, bool truth, Budget& budget) {
    constexpr i64 short_sweep = 800;
    constexpr i64 short_search = 4000;
    constexpr i64 long_sweep = 60'000;
    constexpr i64 short_walk = 12'000;
    Outcome outcome = try_values(short_sweep, budget);
    if (outcome == Outcome::undecided &&
        (probe.finds_with_all_alike(truth) || probe.finds_with_one_apart(truth, has_several_symbols())))
      return false;
    if (outcome == Outcome::undecided)
      outcome = budget.lend(short_search, [this](Budget& share) { return search(goal_, share); });
    if (outcome == Outcome::undecided) outcome = try_values(long_sweep, budget);
    if (outcome != Outcome::undecided) return outcome == Outcome::impossible;
    // A walk only spares the search after it, which must have more to spend than the one that failed.
    if (budget.left < short_walk + short_search) return false;
    walk_.add(goal_);
    for (const Claim* fact : facts_) walk_.add(*fact);
    if (budget.lend(short_walk, [this](Budget& share) { return walk_.run(share); })) return false;
    const Claim cleared = without_division(derived_, goal_);
    const auto search_cleared = [&](Budget& share) { return search(cleared, share); };
    if (!(cleared == goal_) && budget.lend(budget.left / 3, search_cleared) == Outcome::impossible) return true;
    return search(goal_, budget) == Outcome::impossible;
  }

 private:
  [[nodiscard]] constexpr bool has_several_symbols() const {
    if (variable_ == nullptr || variable_->kind != Kind::symbol) return true;
    for (const Claim* fact : facts_) {
      if (symbol_mask_of(*fact) != variable_->symbol_mask) return true;
    }
    return false;
  }

  constexpr Outcome try_values(i64 limit, Budget& budget) const {
    if (variable_ == nullptr) return Outcome::undecided;
    Vector<const Claim*> own;
    for (const Claim* fact : facts_) {
      if (same_node(only_variable(*fact), variable_)) own.push_back(fact);
    }
    const Outcome outcome = sweep(goal_, own, interval_of(derived_, share(variable_)), limit, budget);
    // A product does not take every value in its range.
    const bool is_binding = own.size() == facts_.size() && variable_->kind == Kind::symbol;
    return outcome == Outcome::possible && !is_binding ? Outcome::undecided : outcome;
  }

  constexpr Outcome search(const Claim& goal, Budget& budget) {
    Search search(derived_, budget);
    search.add(map_operands(goal, [this](const Dim& dim) { return without_idle_choices(derived_, dim); }));
    for (const Claim* fact : facts_) search.postpone(*fact);
    const Outcome outcome = search.run();
    for (std::size_t i = 0; outcome == Outcome::undecided && i < search.values.size() && i < search.variables.size();
         ++i) {
      if (!is(search.variables[i], Kind::symbol)) continue;
      kept_.push_back(search.variables[i]);
      walk_.start_at(*node_of(search.variables[i]), search.values[i]);
    }
    return outcome;
  }

  const Derived* derived_;
  const Claim& goal_;
  Node* variable_;
  Vector<const Claim*> facts_;
  Dims kept_;  // The symbols that the walk points to.
  Walk walk_;
};

/// Asks which truth values a claim can have where the relevant facts hold. All three must outlive it.
class Inquiry {
 public:
  constexpr Inquiry(Facts& facts, const Claim& claim, const Vector<std::size_t>& relevant)
      : facts_(facts), claim_(claim), relevant_(relevant), probe_(facts, claim, relevant) {}

  /// Whether it is proved that the claim never has this one.
  constexpr bool rules_out(bool truth, Budget& budget) {
    if (!__builtin_is_constant_evaluated() && probe_.finds_at_first(truth)) return false;
    if (truth) return refutes(claim_, truth, budget);
    return refutes(!claim_, truth, budget);
  }

 private:
  [[gnu::noinline]] constexpr bool refutes(const Claim& goal, bool truth, Budget& budget) {
    if (!__builtin_is_constant_evaluated() && fails_when_taken_apart(read_facts(facts_), goal)) return true;
    Refutation refutation(facts_, goal, relevant_);
    return __builtin_is_constant_evaluated() ? refutation.run(budget) : refutation.run(probe_, truth, budget);
  }

  Facts& facts_;
  const Claim& claim_;
  const Vector<std::size_t>& relevant_;
  Probe probe_;
};

/// Whether it is proved that no binding meets the goal and the relevant facts.
constexpr bool is_impossible(Facts& facts, const Claim& goal, const Vector<std::size_t>& relevant, Budget& budget) {
  return Inquiry(facts, goal, relevant).rules_out(true, budget);
}

}  // namespace symshape::detail

// Evidence for people: a counterexample, the nearest sizes that would work, the facts behind a contradiction.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <symshape/solve/minimise.hpp>

namespace symshape {
namespace detail {

inline Evaluation truth_at(const Claim& claim, const Bindings& values) {
  return evaluate_with(claim, [&values](const Node& symbol) { return value_of(symbol, values); });
}

/// Looks for values at which the facts hold and the claim is false. Evaluation has the last word on each candidate.
class CounterexampleFinder {
 public:
  CounterexampleFinder(const Claim& claim, const Facts& facts) : claim_(claim), negation_(!claim), facts_(facts) {
    const auto collect = [this](const Dim& operand) {
      collect_symbols(operand, symbols_);
      cost_ += tree_size_of(operand);
    };
    for_each_operand(claim, collect);
    for (const Fact& fact : facts.list()) for_each_operand(fact.claim, collect);
  }

  std::optional<Bindings> find() {
    if (!by_search() && !by_walk()) return std::nullopt;
    shrink();
    return values_;
  }

 private:
  bool is_counterexample() {
    budget_.spend(cost_);
    const Evaluation result = truth_at(claim_, values_);
    if (result.defect != Defect::none || result.value != 0) return false;
    return std::all_of(facts_.list().begin(), facts_.list().end(),
                       [this](const Fact& fact) { return truth_at(fact.claim, values_).value == 1; });
  }

  template <class Finder>
  bool take_values(Finder& finder) {
    for (const Dim& symbol : symbols_) values_.set(symbol_name(symbol), finder.value_of_symbol(node_of(symbol)));
    return is_counterexample();
  }

  bool by_search() {
    Budget budget;
    Search search(read_facts(facts_), budget);
    search.add(negation_);
    for (const Fact& fact : facts_.list()) search.postpone(fact.claim);
    return search.run() == Outcome::possible && take_values(search);
  }

  bool by_walk() {
    Budget budget;
    Walk walk(read_facts(facts_));
    walk.add(negation_);
    for (const Fact& fact : facts_.list()) walk.add(fact.claim);
    return walk.run(budget) && take_values(walk);
  }

  void shrink() {
    for (const Dim& symbol : symbols_) {
      const i64 found = *values_.find(symbol_name(symbol));
      for (i64 value = 0; value < found; ++value) {
        if (value == 64 || budget_.left <= 0) value = found;
        values_.set(symbol_name(symbol), value);
        if (value == found || is_counterexample()) break;
        values_.set(symbol_name(symbol), found);
      }
    }
  }

  const Claim& claim_;
  Claim negation_;
  Facts facts_;
  Dims symbols_;
  Bindings values_;
  u64 cost_ = 16;
  Budget budget_;
};

/// The claim with the given values for all symbols but `except`.
inline Claim with_values(const Claim& claim, const Bindings& values, const Node* except) {
  Dim found;
  const auto find = [&](const Node* node) -> const Dim* {
    const bool is_other = node->kind == Kind::symbol && !same_node(node, except);
    const i64* const value = is_other ? value_of(*node, values) : nullptr;
    return value != nullptr ? &(found = *value) : nullptr;
  };
  return map_operands(claim, [&find](const Dim& dim) { return replace(dim, ~u64{0}, find); });
}

}  // namespace detail

/// Small values at which the facts hold and the claim is false, where a bounded search finds some.
inline std::optional<Bindings> find_counterexample(const Claim& claim, const Facts& facts = {}) {
  return detail::CounterexampleFinder(claim, facts).find();
}

namespace detail {

struct NearestValues {
  std::optional<std::int64_t> below;
  std::optional<std::int64_t> above;
};

/// The closest values on each side of the one that `values` gives the symbol, at which the requirements that mention
/// it can hold. The other symbols in `values` keep theirs. A side is empty where a bounded search finds nothing.
inline NearestValues nearest_values(const Dim& symbol, const Bindings& values,
                                    const Vector<Requirement>& requirements) {
  const std::int64_t* const given = values.find(symbol_name(symbol));
  if (given == nullptr) return {};
  Vector<Requirement> own;
  for (const Requirement& requirement : requirements) {
    bool is_own = false;
    for_each_operand(requirement.claim, [&](const Dim& dim) { is_own = is_own || mentions(dim, node_of(symbol)); });
    if (is_own) own.push_back({with_values(requirement.claim, values, node_of(symbol)), {}});
  }
  Facts facts;
  for (const Requirement& requirement : minimal_requirements(own)) facts.add(requirement.claim);
  const Interval range = bounds_under(facts, symbol);
  const Congruence step = congruence_of(read_facts(facts), symbol);

  Bindings trial = values;
  Budget budget{16 * run_time_work};
  const auto can_hold = [&](std::int64_t value) {
    trial.set(symbol_name(symbol), value);
    bool has_free_symbols = false;
    for (const Fact& fact : facts.list()) {
      budget.spend(64 + size_of(fact.claim));
      const Evaluation result = truth_at(fact.claim, trial);
      has_free_symbols = has_free_symbols || result.defect == Defect::unbound;
      if (result.value != 1 && result.defect != Defect::unbound) return false;
    }
    return !has_free_symbols || !proves(facts, ne(symbol, value), budget);
  };
  const auto scan = [&](int direction) -> std::optional<std::int64_t> {
    budget.left = 16 * run_time_work;
    for (std::int64_t value = *given; budget.spend(64) && !add_overflows(value, direction, value);) {
      const Interval side = direction > 0 ? Interval{value, i64_max} : Interval{i64_min, value};
      const Interval rest = align(intersection(range, side), step);
      if (rest.is_empty()) break;
      value = direction > 0 ? rest.low : rest.high;
      if (can_hold(value)) return value;
    }
    return std::nullopt;
  };
  return {scan(-1), scan(1)};
}

/// A few of the facts, in their order, that together refute the claim. Empty where it is false by itself, and where
/// no contradiction is seen.
inline Vector<Fact> conflicting_facts(const Claim& claim, const Facts& facts) {
  Facts all = assume(claim);
  for (const Fact& fact : facts.list()) all.add(fact.claim);
  if (!is_contradictory(all)) return {};
  return narrow_conflict(facts.list(), claim);
}

}  // namespace detail
}  // namespace symshape

// Evidence for people: a counterexample, the nearest sizes that would work, the facts behind a contradiction.
#pragma once

#include <cstdint>
#include <optional>

#include <symshape/solve/prove.hpp>

namespace symshape {

/// Small values at which the facts hold and the claim is false, where the search finds some.
inline std::optional<Bindings> find_counterexample(const Claim& claim, const Facts& facts = {}) {
  Claim wanted = !claim;
  for (const Fact& fact : facts.list()) wanted = wanted && fact.claim;
  Dims symbols;
  detail::for_each_operand(wanted, [&](const Dim& dim) { detail::collect_symbols(dim, symbols); });
  for (std::int64_t value = 0; value < 64; ++value) {
    Bindings values;
    for (const Dim& symbol : symbols) values.set(symbol_name(symbol), value);
    const auto find = [&](const detail::Node& symbol) { return detail::value_of(symbol, values); };
    if (detail::evaluate_with(wanted, find).value == 1) return values;
  }
  return std::nullopt;
}

struct NearestValues {
  std::optional<std::int64_t> below;
  std::optional<std::int64_t> above;
};

/// The closest values on each side of the one that `values` gives the symbol, at which the requirements can hold.
/// The other symbols in `values` keep theirs.
inline NearestValues nearest_values(const Dim& symbol, const Bindings& values,
                                    const Vector<Requirement>& requirements) {
  const auto scan = [&](std::int64_t step) -> std::optional<std::int64_t> {
    Bindings trial = values;
    const auto find = [&](const detail::Node& node) { return detail::value_of(node, trial); };
    for (std::int64_t value = values[symbol], tries = 0; tries < 4096; ++tries) {
      if (detail::add_overflows(value, step, value) || value < 0) break;
      trial.set(symbol_name(symbol), value);
      bool holds = true;
      for (const Requirement& requirement : requirements) {
        const detail::Evaluation result = detail::evaluate_with(requirement.claim, find);
        holds = holds && (result.value == 1 || result.defect == detail::Defect::unbound);
      }
      if (holds) return value;
    }
    return std::nullopt;
  };
  return {scan(-1), scan(1)};
}

/// A few of the facts, in their order, that together refute the claim. Empty where it is false by itself.
inline Vector<Fact> conflicting_facts(const Claim& claim, const Facts& facts) {
  Vector<Fact> kept = facts.list();
  for (std::size_t i = kept.size(); i-- > 0;) {
    Facts others;
    for (std::size_t j = 0; j < kept.size(); ++j) {
      if (j != i) others.add(kept[j].claim);
    }
    if (detail::decide(others, claim) == refuted) kept.erase_at(i);
  }
  return kept;
}

}  // namespace symshape

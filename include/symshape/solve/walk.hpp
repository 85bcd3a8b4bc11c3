// A random walk over bindings. One that meets the claims ends a search for a proof that none does.
#pragma once

#include <symshape/solve/equalities.hpp>

namespace symshape::detail {

/// The values that the table of bounds allows a symbol.
struct Domain {
  Interval range;
  Congruence step;

  constexpr Domain() = default;
  constexpr Domain(const Derived* derived, const Node& symbol) : range(symbol.bounds) {
    if (derived == nullptr || (derived->known.symbol_mask & symbol.symbol_mask) == 0) return;
    if (const Table::Entry* const entry = derived->known.find(&symbol)) {
      range = intersection(range, entry->bounds);
      step = entry->congruence;
    }
  }

  [[nodiscard]] constexpr i64 nearest(i64 value) const {
    if (step.modulus != 1) value = align({value, i64_max}, step).low;
    return value < range.low ? range.low : value > range.high ? range.high : value;
  }
};

/// Changes one symbol of a broken claim at a time, and takes the change back if more claims break. It is seeded.
class Walk {
 public:
  constexpr explicit Walk(const Derived* derived) : derived_(derived) {}

  /// The claim must outlive the walk.
  constexpr void add(const Claim& claim) {
    if (claim.relation != Relation::all) return claims_.push_back(&claim);
    for (const Claim& part : claim.parts) add(part);
  }

  constexpr void start_at(const Node& symbol, i64 value) {
    const std::size_t index = index_of(symbol);
    symbols_[index].value = symbols_[index].domain.nearest(value);
  }

  /// Whether a binding is reached at which all claims are true.
  constexpr bool run(Budget& budget) {
    const Claim* broken = nullptr;
    for (std::size_t count = count_broken(broken, budget); budget.left > 0;) {
      if (count == 0) return true;
      const Node* chosen = nullptr;
      u64 seen = 0;
      for_each_operand(*broken, [&](const Dim& operand) {
        for_each_symbol(operand, [&](const Node* symbol) { chosen = below(++seen) == 0 ? symbol : chosen; });
      });
      if (chosen == nullptr) break;
      const std::size_t index = index_of(*chosen);
      const i64 before = symbols_[index].value;
      symbols_[index].value = symbols_[index].domain.nearest(proposal(symbols_[index]));
      const Claim* next = nullptr;
      const std::size_t next_count = count_broken(next, budget);
      if (next_count <= count || below(16) == 0) {
        count = next_count;
        broken = next;
      } else {
        symbols_[index].value = before;
      }
    }
    return false;
  }

  constexpr i64 value_of_symbol(const Node* symbol) { return *(*this)(*symbol); }
  /// The same for an evaluation. Valid until the next call.
  constexpr const i64* operator()(const Node& symbol) {
    const std::size_t index = index_of(symbol);
    return &symbols_[index].value;
  }

  static constexpr bool keeps_to_64_bits = true;

 private:
  struct Symbol {
    const Node* node = nullptr;
    Domain domain;
    i64 value = 0;
  };

  constexpr u64 below(u64 limit) { return ((random_ = mix(random_, 1)) >> 8U) % limit; }

  constexpr std::size_t index_of(const Node& node) {
    unpaid_work_ += 4 + symbols_.size() / 4;
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      if (symbols_[i].node->hash == node.hash && same_node(symbols_[i].node, &node)) return i;
    }
    const Domain domain(derived_, node);
    symbols_.push_back({&node, domain, domain.nearest(0)});
    return symbols_.size() - 1;
  }

  /// A small value, a neighbour, another symbol's value, or one of any size.
  constexpr i64 proposal(const Symbol& symbol) {
    const i128 start = symbol.domain.nearest(0);
    const i64 sign = symbol.domain.range.low < 0 && below(2) == 0 ? -1 : 1;
    switch (below(4)) {
      case 0: return saturate(start + i128{below(4)} * symbol.domain.step.modulus * sign);
      case 1: return saturate(symbol.value + (i128{below(2)} * 2 - 1) * symbol.domain.step.modulus);
      case 2: return symbols_[below(symbols_.size())].value;
      default: return saturate(start + i128{below(u64{8} << below(11))} * sign);
    }
  }

  /// Counts the claims that are not true, and sets `chosen` to a random one of them.
  constexpr std::size_t count_broken(const Claim*& chosen, Budget& budget) {
    std::size_t count = 0;
    for (const Claim* claim : claims_) {
      if (evaluate_with(*claim, *this).value != 1 && below(++count) == 0) chosen = claim;
      const bool can_go_on = budget.spend(4 + unpaid_work_);
      unpaid_work_ = 0;
      if (!can_go_on) break;
    }
    return count;
  }

  const Derived* derived_;
  u64 unpaid_work_ = 0;
  Vector<const Claim*> claims_;
  Vector<Symbol> symbols_;
  u64 random_ = 0;
};

}  // namespace symshape::detail

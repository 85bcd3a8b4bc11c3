// A few likely bindings. One that meets the claims shows at once that a search for a proof would fail.
#pragma once

#include <symshape/solve/walk.hpp>

namespace symshape::detail {

/// Tries all symbols near one value, and then one of the claim's apart from the rest.
class Probe {
 public:
  /// The claim and the positions of the facts that a binding must meet have to outlive the probe.
  constexpr Probe(Facts& facts, const Claim& claim, const Vector<std::size_t>& relevant)
      : derived_(read_facts(facts)), facts_(facts.list()), claim_(claim), relevant_(relevant) {}

  /// Whether the claim is seen to have this truth value at one of the first three values, where most questions end.
  constexpr bool finds_at_first(bool truth) {
    constexpr i64 values[first_count] = {0, huge, middling};
    for (std::size_t i = 0; i < first_count; ++i) {
      move_to(values[i], nullptr, 0);
      if (i == first_tried_) first_truths_[first_tried_++] = truth_here();
      if (first_truths_[i] == (truth ? proved : refuted) && meets_facts()) return true;
    }
    return false;
  }

  constexpr bool finds_with_all_alike(bool truth) {
    for (const i64 usual : {i64{1}, i64{32}, 8 * middling, i64{128}}) {
      if (has(truth, usual, nullptr, 0)) return true;
    }
    return false;
  }

  constexpr bool finds_with_one_apart(bool truth, bool has_several_symbols) {
    constexpr std::size_t most = 4;
    constexpr i64 pairs[][2] = {{middling, 0}, {middling, 1},  {0, middling},         {1, middling}, {1, 0},
                                {0, 1},        {middling, -1}, {middling, -middling}, {0, -1},       {0, -middling}};
    const Node* symbols[most] = {};
    std::size_t count = 0;
    for_each_operand(claim_, [&](const Dim& operand) {
      for_each_symbol(operand, [&](const Node* symbol) {
        std::size_t i = 0;
        while (i < count && symbols[i]->hash != symbol->hash) ++i;
        if (i == count && count < most) symbols[count++] = symbol;
      });
    });
    for (const auto& [usual, own] : pairs) {
      for (std::size_t i = 0; i < count; ++i) {
        if ((own >= 0 ? has_several_symbols : symbols[i]->is_signed) && has(truth, usual, symbols[i], own)) return true;
      }
    }
    return false;
  }

  /// The symbol's value at the present binding.
  [[gnu::always_inline]] constexpr const i64* operator()(const Node& symbol) {
    Seen& seen = seen_[(symbol.hash >> 8U) % seen_count];
    if (seen.symbol != &symbol || seen.binding != binding_) place(seen, symbol);
    return &seen.value;
  }

  static constexpr bool keeps_to_64_bits = true;

 private:
  // Multiples of the usual strides.
  static constexpr i64 middling = 1920;
  static constexpr i64 huge = i64{15} << 28U;
  static constexpr std::size_t first_count = 3;
  static constexpr std::size_t seen_count = 8;

  struct Seen {
    const Node* symbol = nullptr;
    std::size_t binding = 0;
    i64 value = 0;
    Domain domain;
  };

  [[gnu::noinline]] constexpr void place(Seen& seen, const Node& symbol) {
    if (seen.symbol != &symbol) seen.domain = Domain(derived_, symbol);
    seen.symbol = &symbol;
    seen.binding = binding_;
    seen.value = seen.domain.nearest(apart_ != nullptr && symbol.hash == apart_->hash ? own_ : usual_);
  }

  constexpr void move_to(i64 usual, const Node* apart, i64 own) {
    usual_ = usual;
    apart_ = apart;
    own_ = own;
    ++binding_;
  }

  constexpr Verdict truth_here() {
    const Evaluation result = evaluate_with(claim_, *this);
    return result.defect != Defect::none ? unknown : result.value == 1 ? proved : refuted;
  }

  constexpr bool meets_facts() {
    // The fact that one binding breaks is likely to be broken by the next.
    for (std::size_t i = 0, count = relevant_.size(); i < count; ++i) {
      const std::size_t turn = i == 0 ? broken_ : i == broken_ ? 0 : i;
      if (evaluate_with(facts_[relevant_[turn]].claim, *this).value == 1) continue;
      broken_ = turn;
      return false;
    }
    return true;
  }

  constexpr bool has(bool truth, i64 usual, const Node* apart, i64 own) {
    move_to(usual, apart, own);
    return truth_here() == (truth ? proved : refuted) && meets_facts();
  }

  Seen seen_[seen_count];  // Spares looking up the same symbols again.
  const Derived* derived_;
  const Vector<Fact>& facts_;
  const Claim& claim_;
  const Vector<std::size_t>& relevant_;
  std::size_t binding_ = 0;
  i64 usual_ = 0;
  const Node* apart_ = nullptr;
  i64 own_ = 0;
  std::size_t broken_ = 0;
  std::size_t first_tried_ = 0;
  Verdict first_truths_[first_count] = {};
};

}  // namespace symshape::detail

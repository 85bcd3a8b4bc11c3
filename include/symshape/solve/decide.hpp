// The full prover: the cheap tests, then the solved equalities, then a search among the facts that matter.
#pragma once

#include <symshape/solve/refutation.hpp>

namespace symshape::detail {

/// How many facts a query uses at most, besides the bounds and equalities that all facts give.
constexpr std::size_t max_relevant_facts(const Budget& budget) {
  return __builtin_is_constant_evaluated() || budget.left > run_time_work / 2 ? 64 : 24;
}

inline constexpr std::size_t few_facts = 24;

/// `relevant_facts` among a few, by their masks alone. Symbols that share a bit may bring in some more.
constexpr Vector<std::size_t> facts_linked_by_masks(Facts& facts, u64 wanted) {
  const Vector<Fact>& list = facts.list();
  Vector<u64>& masks = derived_of(facts).masks;
  masks.reserve(few_facts);
  while (masks.size() < list.size()) masks.push_back(symbol_mask_of(list[masks.size()].claim));
  Vector<std::size_t> found;
  for (u64 reached = 0; wanted != reached;) {
    const u64 before = reached;
    reached = wanted;
    for (std::size_t i = list.size(); i-- > 0;) {
      if ((masks[i] & reached) == 0 || (masks[i] & before) != 0) continue;
      if (found.empty()) found.reserve(list.size());
      found.push_back(i);
      wanted |= masks[i];
    }
  }
  return found;
}

/// The positions of the facts that share symbols with the claim, directly or through others. The nearest come first.
constexpr Vector<std::size_t> relevant_facts(Facts& facts, const Claim& claim, Budget& budget) {
  const Vector<Fact>& list = facts.list();
  if (list.empty()) return {};
  if (!__builtin_is_constant_evaluated() && list.size() <= few_facts)
    return facts_linked_by_masks(facts, symbol_mask_of(claim));
  Vector<std::size_t> found;
  const std::size_t most = max_relevant_facts(budget);
  Table& mentions = derived_of(facts).mentions;
  while (mentions.facts_read < list.size()) {
    for_each_operand(list[mentions.facts_read++].claim, [&mentions](const Dim& operand) {
      for_each_symbol(operand, [&mentions](Node* symbol) {
        const Table::Entry* const last = mentions.find(symbol);
        if (last == nullptr || last->fact + 1 != mentions.facts_read) mentions.update(share(symbol));
      });
    });
  }
  // The symbols take turns, newest facts first, so that one with thousands of facts leaves room for the others.
  Vector<const Table::Entry*> seen;
  Vector<const Table::Entry*> turns;
  if (!__builtin_is_constant_evaluated()) found.reserve(16);
  const auto visit = [&](const Dim& operand) {
    if (!budget.spend(u64{4} * tree_size_of(operand))) return;
    for_each_symbol(operand, [&](Node* symbol) {
      const Table::Entry* const entry = mentions.find(symbol);
      if (entry == nullptr || seen.size() == most || seen.contains(entry)) return;
      seen.push_back(entry);
      turns.push_back(entry);
    });
  };
  for_each_operand(claim, visit);
  for (std::size_t turn = 0; turn < turns.size() && found.size() < most; ++turn) {
    const Table::Entry* entry = turns[turn];
    for (int taken = 0; entry != nullptr && taken < 8 && budget.spend(4 + found.size()); ++taken) {
      if (found.size() < most && !found.contains(entry->fact)) {
        found.push_back(entry->fact);
        for_each_operand(list[entry->fact].claim, visit);
      }
      entry = mentions.older(*entry);
    }
    if (entry != nullptr && budget.left > 0) turns.push_back(entry);
  }
  return found;
}

/// Whether the structure of a comparison shows it, as in `min(a, b) <= a`.
constexpr bool is_true_by_form(const Claim& claim) {
  if (claim.relation != Relation::le && claim.relation != Relation::ge) return false;
  const Dim& low = claim.relation == Relation::le ? claim.left : claim.right;
  const Dim& high = claim.relation == Relation::le ? claim.right : claim.left;
  return (is(low, Kind::min) && node_of(low)->operands.contains(high)) ||
         (is(high, Kind::max) && node_of(high)->operands.contains(low));
}

/// Whether one alternative is evident wherever those that compare a symbol with a number are false, as in
/// `batch*rows >= 1 or batch == 0`.
constexpr bool is_true_by_cases(Facts& facts, const Claim& claim) {
  if (claim.relation != Relation::any) return false;
  Derived& derived = derived_of(facts);
  read_facts(facts);
  const std::size_t count = derived.known.facts_read++;
  for (const Claim& part : claim.parts) {
    if (part.relation < Relation::divisible && is(part.left, Kind::symbol) && node_of(part.right) == nullptr)
      record(derived, !part);
  }
  const bool is_true = Glance{&facts, &derived}.at(claim) == proved;
  derived.known.rollback(count);
  return is_true;
}

/// The cheap tests before and after applying the solved equalities. Where they fail, `resolved` is what is left.
constexpr Verdict glance_resolved(Facts& facts, const Claim& claim, Claim& resolved) {
  Derived* const derived = facts.list().empty() ? nullptr : &solve_facts(facts);
  const Verdict evident = glance(facts, claim);
  if (evident != unknown) return evident;
  if (is_true_by_form(claim) || is_true_by_cases(facts, claim)) return proved;
  if (derived == nullptr || derived->replacements.symbol_mask == 0) {
    resolved = claim;
    return unknown;
  }
  resolved = resolve(*derived, claim);
  return resolved == claim ? unknown : glance(facts, resolved);
}

/// Whether the claim has a broadcast of so many sizes that their cases could not be gone through.
constexpr bool is_beyond_search(const Claim& claim) {
  constexpr std::size_t most_operands = 6;
  bool is_beyond = false;
  for_each_operand(claim, [&is_beyond](const Dim& operand) {
    is_beyond = is_beyond || (is(operand, Kind::broadcast) && node_of(operand)->operands.size() > most_operands);
  });
  return is_beyond;
}

/// Whether the claim is proved. Makes no attempt to refute, and uses a quarter of the budget at most.
constexpr bool proves(Facts& facts, const Claim& claim, Budget& budget) {
  Claim resolved;
  if (const Verdict evident = glance_resolved(facts, claim, resolved); evident != unknown) return evident == proved;
  return budget.left > 0 && !is_beyond_search(resolved) && budget.lend(budget.left / 4, [&](Budget& share) {
    const Vector<std::size_t> relevant = relevant_facts(facts, resolved, share);
    return Inquiry(facts, resolved, relevant).rules_out(false, share);
  });
}

/// Never throws. Where the facts contradict each other, any verdict may come. Only the wanted ones are searched for.
constexpr Verdict decide(Facts& facts, const Claim& claim, Budget budget = {}, bool wants_proof = true,
                         bool wants_refutation = true) {
  Claim resolved;
  if (const Verdict evident = glance_resolved(facts, claim, resolved); evident != unknown) return evident;
  if (is_beyond_search(resolved)) return unknown;
  const Vector<std::size_t> relevant = relevant_facts(facts, resolved, budget);
  Inquiry inquiry(facts, resolved, relevant);
  const auto cannot_be_false = [&](Budget& share) { return inquiry.rules_out(false, share); };
  if (wants_proof && budget.lend(budget.left / 4 * 3, cannot_be_false)) return proved;
  return wants_refutation && inquiry.rules_out(true, budget) ? refuted : unknown;
}

/// Whether the facts are seen to contradict each other. Those that passed before are not searched from again.
constexpr bool is_contradictory(Facts& facts) {
  const Vector<Fact>& list = facts.list();
  if (list.empty()) return false;
  Derived& derived = solve_facts(facts);
  const std::size_t first = derived.facts_checked;
  Vector<bool> searched(list.size() - first);
  Budget budget;
  // In the compiler, all searches share half a budget, so that the query that follows fits as well.
  if (__builtin_is_constant_evaluated()) budget.left /= 2;
  for (std::size_t i = first; i < list.size(); ++i) {
    const Claim& fact = list[i].claim;
    if (glance(facts, resolve(derived, fact)) == refuted) return true;
    if (searched[i - first]) continue;
    if (!__builtin_is_constant_evaluated()) budget.left = run_time_work / 8;
    Vector<std::size_t> relevant = relevant_facts(facts, fact, budget);
    if (!relevant.contains(i)) relevant.push_back(i);
    if (is_impossible(facts, {}, relevant, budget)) return true;
    for (const std::size_t other : relevant) {
      if (other >= first) searched[other - first] = true;
    }
  }
  derived.facts_checked = list.size();
  return false;
}

}  // namespace symshape::detail

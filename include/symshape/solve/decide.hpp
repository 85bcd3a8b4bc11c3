// The full prover: the cheap tests, then the solved equalities, then a search among the facts that matter.
#pragma once

#include <symshape/solve/glance.hpp>
#include <symshape/solve/search.hpp>
#include <symshape/solve/walk.hpp>

namespace symshape::detail {

/// A query uses this many facts at most, besides the bounds and equalities that all facts give.
inline constexpr std::size_t max_relevant_facts = 64;

/// The positions of the facts that share symbols with the claim, directly or through others. The nearest come first.
constexpr Vector<std::size_t> relevant_facts(Facts& facts, const Claim& claim, Budget& budget) {
  Vector<std::size_t> found;
  const Vector<Fact>& list = facts.list();
  if (list.empty()) return found;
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
  const auto visit = [&](const Dim& operand) {
    if (!budget.spend(u64{4} * tree_size_of(operand))) return;
    for_each_symbol(operand, [&](Node* symbol) {
      const Table::Entry* const entry = mentions.find(symbol);
      if (entry == nullptr || seen.size() == max_relevant_facts || seen.contains(entry)) return;
      seen.push_back(entry);
      turns.push_back(entry);
    });
  };
  for_each_operand(claim, visit);
  for (std::size_t turn = 0; turn < turns.size() && found.size() < max_relevant_facts; ++turn) {
    const Table::Entry* entry = turns[turn];
    for (int taken = 0; entry != nullptr && taken < 8 && budget.spend(4 + found.size()); ++taken) {
      if (found.size() < max_relevant_facts && !found.contains(entry->fact)) {
        found.push_back(entry->fact);
        for_each_operand(list[entry->fact].claim, visit);
      }
      entry = mentions.older(*entry);
    }
    if (entry != nullptr && budget.left > 0) turns.push_back(entry);
  }
  return found;
}

/// Whether it is proved that no binding meets the goal and the relevant facts. A few usual values and a short
/// search come first. If they decide nothing, a random walk looks for a binding, which would spare the long search.
constexpr bool is_impossible(Facts& facts, const Claim& goal, const Vector<std::size_t>& relevant, Budget& budget) {
  constexpr i64 short_search = 6000;
  constexpr i64 short_walk = 16000;
  Walk walk(read_facts(facts));
  const auto search_with = [&](Budget& share) {
    Search search(read_facts(facts), share);
    search.add(goal);
    for (const std::size_t fact : relevant) search.postpone(facts.list()[fact].claim);
    const Outcome outcome = search.run();
    for (std::size_t i = 0; outcome == Outcome::undecided && i < search.values.size() && i < search.variables.size();
         ++i) {
      if (is(search.variables[i], Kind::symbol)) walk.start_at(*node_of(search.variables[i]), search.values[i]);
    }
    return outcome;
  };
  if (!__builtin_is_constant_evaluated()) {
    walk.add(goal);
    for (const std::size_t fact : relevant) walk.add(facts.list()[fact].claim);
    if (walk.holds_at_a_usual_point()) return false;
    const Outcome early = budget.lend(short_search, search_with);
    if (early != Outcome::undecided) return early == Outcome::impossible;
    if (budget.lend(short_walk, [&walk](Budget& share) { return walk.run(share); })) return false;
  }
  return search_with(budget) == Outcome::impossible;
}

/// The cheap tests before and after applying the solved equalities. Where they fail, `resolved` is what is left.
constexpr Verdict glance_resolved(Facts& facts, const Claim& claim, Claim& resolved) {
  Derived* const derived = facts.list().empty() ? nullptr : &solve_facts(facts);
  const Verdict evident = glance(facts, claim);
  if (evident != unknown) return evident;
  if (derived == nullptr || derived->replacements.symbol_mask == 0) {
    resolved = claim;
    return unknown;
  }
  resolved = resolve(*derived, claim);
  return resolved == claim ? unknown : glance(facts, resolved);
}

/// Whether the claim is proved. Makes no attempt to refute, and uses a quarter of the budget at most.
constexpr bool proves(Facts& facts, const Claim& claim, Budget& budget) {
  Claim resolved;
  if (const Verdict evident = glance_resolved(facts, claim, resolved); evident != unknown) return evident == proved;
  return budget.left > 0 && budget.lend(budget.left / 4, [&](Budget& share) {
    return is_impossible(facts, !resolved, relevant_facts(facts, resolved, share), share);
  });
}

/// Never throws. Where the facts contradict each other, any verdict may come.
constexpr Verdict decide(Facts& facts, const Claim& claim) {
  Claim resolved;
  if (const Verdict evident = glance_resolved(facts, claim, resolved); evident != unknown) return evident;
  Budget budget;
  const Vector<std::size_t> relevant = relevant_facts(facts, resolved, budget);
  const auto cannot_be_false = [&](Budget& share) { return is_impossible(facts, !resolved, relevant, share); };
  if (budget.lend(budget.left / 4 * 3, cannot_be_false)) return proved;
  return is_impossible(facts, resolved, relevant, budget) ? refuted : unknown;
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

// Requirements reduced to a short list that means the same.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <symshape/solve/restate.hpp>
#include <symshape/solve/simplify.hpp>

namespace symshape {
namespace detail {

/// Whether the claim bounds a symbol or gives its remainder, which leaves nothing to solve.
inline bool is_solved(const Claim& claim) {
  if (is_compound(claim) || claim.relation == Relation::ne || node_of(claim.right) != nullptr) return false;
  if (claim.relation == Relation::eq && is(claim.left, Kind::mod)) return tree_size_of(claim.left) == 3;
  return is(claim.left, Kind::symbol);
}

/// Guesses, from a few values, the bounds and the stride that the requirements on one symbol come to.
/// Each guess has the origin of a requirement that rules out a value next to it.
inline std::vector<Requirement> guess_solution(const Dim& symbol, Interval range,
                                               const std::vector<Requirement>& group) {
  constexpr i64 reach = 4096;
  constexpr i64 far = i64{1} << 40U;
  if (range.low < -far || range.low > far) return {};
  const auto broken_at = [&group](i64 value) -> const Requirement* {
    for (const Requirement& requirement : group) {
      if (evaluate_at(requirement.claim, value).value != 1) return &requirement;
    }
    return nullptr;
  };
  const auto next_from = [&](i64 start) {
    const i64 last = std::min(range.high, start + reach);
    while (start <= last && broken_at(start) != nullptr) ++start;
    return start <= last ? start : i64_max;
  };
  const auto origin_at = [&](i64 value) {
    const Requirement* const broken = broken_at(value);
    return (broken != nullptr ? broken : &group.back())->origin;
  };
  const i64 first = next_from(range.low);
  if (first == i64_max) return {};
  const i64 second = next_from(first + 1);
  if (second == i64_max) return {{eq(symbol, first), origin_at(first + 1)}};
  const i64 stride = second - first;
  std::vector<Requirement> guesses{{ge(symbol, first), origin_at(first - stride)}};
  if (stride > 1) guesses.push_back({eq(symbol % stride, floor_remainder(first, stride)), origin_at(first + 1)});
  i64 bad = far;
  if (broken_at(first + bad * stride) == nullptr) return guesses;
  for (i64 good = 1; good + 1 < bad;) {
    const i64 middle = std::min(2 * good, (good + bad) / 2);
    (broken_at(first + middle * stride) == nullptr ? good : bad) = middle;
  }
  if (bad == 2 && stride > 1) return {{eq(symbol, first) || eq(symbol, second), origin_at(first + 1)}};
  guesses.push_back({le(symbol, first + (bad - 1) * stride), origin_at(first + bad * stride)});
  return guesses;
}

/// Brings together the requirements that share symbols, directly or through others or the links, and returns where
/// each group ends. Only those of one group can imply each other.
inline std::vector<std::size_t> group_by_symbols(std::vector<Requirement>& requirements, const Vector<Fact>& links) {
  const std::size_t count = requirements.size();
  std::vector<std::size_t> parents(count + links.size());
  const auto root_of = [&parents](std::size_t i) {
    for (; parents[i] != i; i = parents[i]) parents[i] = parents[parents[i]];
    return i;
  };
  std::unordered_map<u64, std::size_t> first_users;
  for (std::size_t i = 0; i < parents.size(); ++i) {
    parents[i] = i;
    for_each_operand(i < count ? requirements[i].claim : links[i - count].claim, [&](const Dim& operand) {
      for_each_symbol(operand, [&](const Node* symbol) {
        const std::size_t a = root_of(i);
        const std::size_t b = root_of(first_users.try_emplace(symbol->hash, i).first->second);
        parents[std::max(a, b)] = std::min(a, b);
      });
    });
  }
  std::vector<std::vector<Requirement>> groups(count);
  for (std::size_t i = 0; i < count; ++i) groups[root_of(i)].push_back(std::move(requirements[i]));
  requirements.clear();
  std::vector<std::size_t> ends;
  for (std::vector<Requirement>& group : groups) {
    for (Requirement& requirement : group) requirements.push_back(std::move(requirement));
    if (!group.empty()) ends.push_back(requirements.size());
  }
  return ends;
}

/// Every step keeps the conjunction the same. A requirement with a division or a broadcast that may be undefined
/// relies on those before it, so it is never used to drop one.
class Minimiser {
 public:
  explicit Minimiser(const Facts& given) : facts_(given), base_(facts_.mark()) {}

  Vector<Requirement> run(const Vector<Requirement>& requirements) {
    for (const Requirement& requirement : requirements) {
      if (is_total(requirement.claim)) {
        admit(Restater(facts_).restate(requirement.claim, false), requirement.origin);
      } else {
        partial_.push_back(requirement);
      }
    }
    admit_evident_bounds(requirements);
    admit_those_that_become_total();
    admit_solutions();
    facts_.rollback(base_);
    const auto is_larger = [](const Requirement& a, const Requirement& b) { return weight(a.claim) > weight(b.claim); };
    std::stable_sort(total_.begin(), total_.end(), is_larger);
    std::size_t first_of_group = 0;
    for (const std::size_t end : group_by_symbols(total_, facts_.list()))
      reduce(std::exchange(first_of_group, end), end);
    std::stable_sort(kept_.begin(), kept_.end(),
                     [](const Requirement& a, const Requirement& b) { return weight(a.claim) < weight(b.claim); });
    for (Requirement& requirement : kept_) {
      Claim& claim = requirement.claim;
      // Once the divisor is known not to be 0, the remainder says it without a case for 0.
      if (claim.relation == Relation::divisible && glance(facts_, ne(claim.right, 0)) == proved) {
        const Dim remainder = claim.left % claim.right;
        if (!is_invalid(remainder)) claim = eq(remainder, 0);
      }
      facts_.add(claim);
    }
    for (const Requirement& requirement : partial_) {
      const std::size_t first = kept_.size();
      keep_unless_implied(requirement);
      for (std::size_t i = first; i < kept_.size(); ++i) facts_.add(kept_[i].claim);
    }
    return std::move(kept_);
  }

 private:
  static std::size_t weight(const Claim& claim) { return is_solved(claim) ? 0 : size_of(claim); }

  void admit(const Claim& claim, Origin origin) {
    if (claim.relation == Relation::all) {
      for (const Claim& part : claim.parts) admit(part, origin);
      return;
    }
    total_.push_back({claim, origin});
    facts_.add(claim);
  }

  Claim simplified(const Claim& claim) {
    return Restater(facts_).restate(map_operands(claim, [this](const Dim& dim) { return simplify(facts_, dim); }));
  }

  /// A long requirement with a division may come to no more than bounds of its symbols, and is then dropped for them.
  void admit_evident_bounds(const Vector<Requirement>& requirements) {
    constexpr std::size_t long_claim = 24;
    Dims symbols;
    for (const Requirement& requirement : partial_) {
      if (size_of(requirement.claim) < long_claim) continue;
      for_each_operand(requirement.claim, [&symbols](const Dim& operand) { collect_symbols(operand, symbols); });
    }
    if (symbols.empty()) return;
    Facts all;
    for (std::size_t i = 0; i < base_; ++i) all.add(facts_.list()[i].claim);
    for (const Requirement& requirement : requirements) all.add(requirement.claim);
    for (const Dim& symbol : symbols) {
      const Table::Entry* const entry = solve_facts(all).known.find(node_of(symbol));
      if (entry != nullptr && entry->fact >= base_ && entry->bounds.high < bounds_under(facts_, symbol).high)
        admit(le(symbol, entry->bounds.high), requirements[entry->fact - base_].origin);
    }
  }

  void admit_those_that_become_total() {
    std::vector<Requirement> still_partial;
    for (const Requirement& requirement : partial_) {
      const Claim claim = simplified(requirement.claim);
      if (is_total(claim)) {
        admit(claim, requirement.origin);
      } else {
        still_partial.push_back(requirement);
      }
    }
    partial_ = std::move(still_partial);
  }

  /// Adds the guesses that the requirements imply. Where they say it all, they will be all that is kept.
  void admit_solutions() {
    if (std::all_of(total_.begin(), total_.end(), [](const Requirement& each) { return is_solved(each.claim); }))
      return;
    std::map<std::string_view, std::vector<Requirement>> groups;
    for (const Requirement& requirement : total_) {
      if (const Node* const symbol = only_symbol(requirement.claim)) groups[name_of(*symbol)].push_back(requirement);
    }
    for (const auto& [name, group] : groups) {
      if (std::all_of(group.begin(), group.end(), [](const Requirement& each) { return is_solved(each.claim); }))
        continue;
      const Dim symbol = share(only_symbol(group.front().claim));
      for (const Requirement& guess : guess_solution(symbol, bounds_under(facts_, symbol), group)) {
        if (Budget budget; proves(facts_, guess.claim, budget)) total_.push_back(guess);
      }
    }
  }

  /// Drops each requirement of the range that the others imply. Working by halves adds each fact only log n times.
  void reduce(std::size_t first, std::size_t last) {
    if (last - first == 1) keep_unless_implied(total_[first]);
    if (last - first <= 1) return;
    const std::size_t middle = (first + last) / 2;
    const std::size_t mark = facts_.mark();
    const std::size_t kept_before = kept_.size();
    for (std::size_t i = last; i-- > middle;) facts_.add(total_[i].claim);
    reduce(first, middle);
    facts_.rollback(mark);
    for (std::size_t i = kept_before; i < kept_.size(); ++i) facts_.add(kept_[i].claim);
    reduce(middle, last);
    facts_.rollback(mark);
  }

  void keep_unless_implied(const Requirement& requirement) {
    if (Budget budget; proves(facts_, requirement.claim, budget)) return;
    if (is_solved(requirement.claim)) return kept_.push_back(requirement);
    const Claim claim = simplified(requirement.claim);
    if (size_of(claim) > size_of(requirement.claim) || is_total(claim) != is_total(requirement.claim)) {
      return kept_.push_back(requirement);
    }
    if (claim.relation != Relation::all) return kept_.push_back({claim, requirement.origin});
    for (const Claim& part : claim.parts) kept_.push_back({part, requirement.origin});
  }

  Facts facts_;
  std::size_t base_;
  std::vector<Requirement> total_;
  std::vector<Requirement> partial_;
  Vector<Requirement> kept_;
};

}  // namespace detail

/// A shorter list that holds exactly where all of the requirements do, among the bindings that meet `given`. None that
/// is left follows from the others, as far as the prover sees. As with the requirements, each may rely on those before
/// it to be defined.
inline Vector<Requirement> minimal_requirements(const Vector<Requirement>& requirements, const Facts& given = {}) {
  return detail::Minimiser(given).run(requirements);
}

}  // namespace symshape

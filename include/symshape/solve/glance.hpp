// The cheap tests: identity, intervals, congruences and fact look-up. Every typed rule call runs them in the compiler.
#pragma once

#include <symshape/solve/record.hpp>

namespace symshape::detail {

constexpr Verdict opposite(Verdict verdict) {
  return verdict == unknown ? unknown : verdict == proved ? refuted : proved;
}

/// What a comparison comes to, where its operands lie in the two ranges.
constexpr Verdict compare_ranges(Relation relation, Interval a, Interval b) {
  const bool has_ceiling = a.high != i64_max && b.low != i64_min;
  const bool has_floor = a.low != i64_min && b.high != i64_max;
  const bool below = !has_floor || a.low < b.high;
  const bool above = !has_ceiling || a.high > b.low;
  const bool level = a.low <= b.high && b.low <= a.high;
  const bool if_below = relation == Relation::ne || relation == Relation::lt || relation == Relation::le;
  const bool if_above = relation == Relation::ne || relation == Relation::gt || relation == Relation::ge;
  const bool if_level = relation == Relation::eq || relation == Relation::le || relation == Relation::ge;
  if (!(below && if_below) && !(level && if_level) && !(above && if_above)) return refuted;
  return (!below || if_below) && (!level || if_level) && (!above || if_above) ? proved : unknown;
}

/// The cheap tests. Both pointers are null where there are no facts; otherwise `derived` is what `read_facts` gave.
struct Glance {
  const Facts* facts = nullptr;
  const Derived* derived = nullptr;

  [[nodiscard]] constexpr Verdict at(const Claim& claim) const {
    const Relation relation = claim.relation;
    if (relation <= Relation::any) return at_compound(claim);
    const Dim& a = claim.left;
    const Dim& b = claim.right;
    if (node_of(a) == nullptr && node_of(b) == nullptr)
      return relates(relation, scale_of(a), scale_of(b)) ? proved : refuted;
    if (is_invalid(a) || is_invalid(b)) return unknown;
    if (a == b) return relates(relation, 0, 0) ? proved : refuted;
    if (relation < Relation::divisible) return compare(relation, a, b);
    if (is_stated(claim)) return proved;
    return relation == Relation::divisible ? divides(b, a) : broadcasts(a, b);
  }

  [[nodiscard]] constexpr bool is_stated(const Claim& claim) const {
    if (derived == nullptr) return false;
    const Table::Entry* const entry = derived->known.find(nullptr, static_cast<i64>(hash_of(claim)));
    return entry != nullptr && states(facts->list()[entry->fact].claim, claim);
  }

  [[nodiscard]] constexpr Verdict at_compound(const Claim& claim) const {
    const Verdict decisive = claim.relation == Relation::all ? refuted : proved;
    Verdict result = opposite(decisive);
    for (const Claim& part : claim.parts) {
      const Verdict verdict = at(part);
      if (verdict == decisive) return verdict;
      if (verdict == unknown) result = unknown;
    }
    return result == unknown && decisive == proved && is_stated(claim) ? proved : result;
  }

  [[nodiscard]] constexpr Verdict compare(Relation relation, const Dim& a, const Dim& b) const {
    Verdict verdict = compare_ranges(relation, interval_of(derived, a), interval_of(derived, b));
    if (verdict != unknown) return verdict;
    const bool is_order = relation != Relation::eq && relation != Relation::ne;
    const bool has_constant = node_of(a) == nullptr || node_of(b) == nullptr;
    if (is_order && has_constant) return unknown;
    // The difference says more only where terms cancel or a fact is about it.
    const u64 left = node_of(a) != nullptr ? node_of(a)->symbol_mask : 0;
    const u64 right = node_of(b) != nullptr ? node_of(b)->symbol_mask : 0;
    const bool has_facts = derived != nullptr && ((left | right) & ~derived->sum_mask) == 0;
    if ((left & right) != 0 || has_facts) {
      const Dim gap = a - b;
      if (is_invalid(gap)) return unknown;
      verdict = compare_ranges(relation, interval_of(derived, gap), {0, 0});
      if (verdict != unknown || is_order || node_of(gap) == nullptr) return verdict;
      if (is_nonzero(gap)) return relation == Relation::ne ? proved : refuted;
      return unknown;
    }
    if (is_order) return unknown;
    const Congruence x = congruence_of(derived, a);
    if (x.modulus == 1) return unknown;
    const Congruence y = congruence_of(derived, b);
    if (admits(residue_class(gcd(x.modulus, y.modulus), static_cast<i128>(x.residue) - y.residue), 0)) return unknown;
    return relation == Relation::ne ? proved : refuted;
  }

  [[nodiscard]] constexpr bool is_nonzero(const Dim& dim) const {
    if (!admits(congruence_of(derived, dim), 0)) return true;
    if (derived == nullptr) return false;
    const Affine affine = affine_of(dim);
    const Interval root = range_of_form(affine, {0, 0});
    return root.is_point() && is_excluded(*derived, affine.form, root.low);
  }

  [[nodiscard]] constexpr Verdict broadcasts(const Dim& a, const Dim& b) const {
    if (is_integer(a, 1) || is_integer(b, 1)) return proved;
    const Dim one = 1;
    const Verdict verdicts[] = {compare(Relation::eq, a, b), compare(Relation::eq, a, one),
                                compare(Relation::eq, b, one)};
    if (verdicts[0] == proved || verdicts[1] == proved || verdicts[2] == proved) return proved;
    if (verdicts[0] == refuted && verdicts[1] == refuted && verdicts[2] == refuted) return refuted;
    return absorbed_by(a, b) || absorbed_by(b, a) ? proved : unknown;
  }

  /// Whether `whole` is a broadcast of `part` with other sizes.
  [[nodiscard]] static constexpr bool absorbed_by(const Dim& whole, const Dim& part) {
    if (!is(whole, Kind::broadcast)) return false;
    if (!is(part, Kind::broadcast)) return node_of(whole)->operands.contains(part);
    return has_all_operands(*node_of(whole), *node_of(part));
  }

  [[nodiscard]] constexpr Verdict divides(const Dim& divisor, const Dim& dim) const {
    if (scale_of(dim) == 0) return proved;
    const Interval size = interval_of(derived, divisor);
    if (size.is_point()) {
      if (size.low == 0) return compare(Relation::eq, dim, 0);
      const Congruence step = congruence_of(derived, dim);
      const i64 common = gcd(step.modulus, size.low);
      if (step.residue % common != 0) return refuted;
      if (step.modulus % size.low == 0) return proved;
    }
    if (node_of(divisor) != nullptr && divides_by_parts(divisor, dim)) return proved;
    const Interval range = interval_of(derived, dim);
    if (range.low == 0 && range.high == 0) return proved;
    if (range.low > 0 && range.high < size.low) return refuted;
    if (derived == nullptr || size.contains(0)) return unknown;
    const Dim remainder = dim % divisor;
    return is_invalid(remainder) ? unknown : compare_ranges(Relation::eq, interval_of(derived, remainder), {0, 0});
  }

  /// By polynomial division, by cancelling what both have, or by a factor that is known to be a multiple.
  [[nodiscard]] constexpr bool divides_by_parts(const Dim& divisor, const Dim& dim) const {
    Dim top;
    if (divide_exactly(dim, divisor, top)) return true;
    const Dim common = common_factor(content_of(dim), content_of(divisor));
    Dim bottom;
    if (!is_integer(common, 1) && divide_exactly(dim, common, top) && divide_exactly(divisor, common, bottom)) {
      if (at(divisible(top, bottom)) == proved) return true;
    }
    if (derived == nullptr || node_of(dim) == nullptr || node_of(dim)->kind == Kind::add) return false;
    for (std::size_t i = 0; i < degree_of(node_of(dim)); ++i) {
      if (is_stated(divisible(share(factor_of(node_of(dim), i)), divisor))) return true;
    }
    return false;
  }
};

constexpr Verdict glance(const Claim& claim) { return Glance{}.at(claim); }

constexpr Verdict glance(Facts& facts, const Claim& claim) { return Glance{&facts, read_facts(facts)}.at(claim); }

/// Bounds that hold wherever the facts do and the expression is defined.
constexpr Interval bounds_under(Facts& facts, const Dim& dim) { return interval_of(read_facts(facts), dim); }

}  // namespace symshape::detail

// Reading facts into the table of bounds, congruences and stated claims.
#pragma once

#include <symshape/solve/estimate.hpp>

namespace symshape::detail {

constexpr bool is_symmetric(Relation relation) {
  return relation == Relation::eq || relation == Relation::ne || relation == Relation::broadcastable;
}

/// The same for both orders of a symmetric relation's operands.
constexpr u64 hash_of(const Claim& claim) {
  u64 hash = hash_of(claim.left) * (is_symmetric(claim.relation) ? 1 : 3) + hash_of(claim.right);
  for (const Claim& part : claim.parts) hash = mix(hash, hash_of(part));
  return mix(hash, static_cast<u64>(claim.relation));
}

/// Whether `fact` is the claim, or has it among its conjuncts.
constexpr bool states(const Claim& fact, const Claim& claim) {
  if (fact.relation == Relation::all) {
    for (const Claim& part : fact.parts) {
      if (states(part, claim)) return true;
    }
    return false;
  }
  return fact == claim || (fact.relation == claim.relation && is_symmetric(fact.relation) && fact.left == claim.right &&
                           fact.right == claim.left);
}

/// Whether a fact says that the form, in the sense of `Affine`, differs from the value.
constexpr bool is_excluded(const Derived& derived, const Dim& form, i64 value) {
  const Dim key = add_scaled(form, value, -1);
  const Table::Entry* const entry = derived.known.find(node_of(key));
  return entry != nullptr && entry->nonzero;
}

constexpr void record_range(Derived& derived, const Dim& dim, Interval range);
constexpr void record_congruence(Derived& derived, const Dim& dim, i64 modulus, i64 residue);

/// Passes the bounds of a node on to its operands.
constexpr void record_operands(Derived& derived, const Node& node, Interval range) {
  if (const i64 divisor = constant_divisor(&node, Kind::floor_div)) {
    return record_range(derived, node.operands[0], interval_sum(interval_scaled(range, divisor), {0, divisor - 1}));
  }
  if (node.kind == Kind::mod && range.is_point() && constant_divisor(&node, Kind::mod) != 0) {
    return record_congruence(derived, node.operands[0], scale_of(node.operands[1]), range.low);
  }
  for (const Dim& operand : node.operands) {
    if (node.kind == Kind::min) record_range(derived, operand, {range.low, i64_max});
    if (node.kind == Kind::max) record_range(derived, operand, {i64_min, range.high});
    if (node.kind == Kind::mul && range.low > 0 && bounds_of(operand).low >= 0) {
      record_range(derived, operand, {1, range.high});
    }
  }
}

/// A contradiction is left for the prover to find: the table keeps what it had.
constexpr void record_form(Derived& derived, const Dim& form, Interval range, Congruence step) {
  Interval before = node_of(form)->bounds;
  Congruence step_before;
  if (const Table::Entry* const old = derived.known.find(node_of(form))) {
    before = intersection(before, old->bounds);
    step_before = old->congruence;
  }
  step = congruence_intersection(step_before, step);
  range = align(intersection(before, range), step);
  if (range.is_empty()) return;
  if (range.low == before.low && range.high == before.high && step.modulus == step_before.modulus) return;
  Table::Entry& entry = derived.known.update(form);
  entry.bounds = range;
  entry.congruence = range.is_point() ? Congruence{0, range.low} : step;
  if (node_of(form)->kind == Kind::add) {
    derived.sum_mask |= node_of(form)->symbol_mask;
  } else if (node_of(form)->kind != Kind::symbol) {
    record_operands(derived, *node_of(form), range);
  }
}

/// The values of the form for which the whole lies in the range.
constexpr Interval range_of_form(const Affine& affine, Interval range) {
  if (affine.scale == 1 && affine.offset == 0) return range;
  const bool flip = affine.scale < 0;
  Interval result;
  if (flip ? range.high != i64_max : range.low != i64_min) {
    const i128 end = flip ? range.high : range.low;
    result.low = saturate(-wide_quotient(affine.offset - end, affine.scale));
  }
  if (flip ? range.low != i64_min : range.high != i64_max) {
    const i128 end = flip ? range.low : range.high;
    result.high = saturate(wide_quotient(end - affine.offset, affine.scale));
  }
  return result;
}

constexpr void record_range(Derived& derived, const Dim& dim, Interval range) {
  if (node_of(dim) == nullptr || node_of(dim)->kind == Kind::invalid) return;
  const Affine affine = affine_of(dim);
  record_form(derived, affine.form, range_of_form(affine, range), {});
}

constexpr void record_congruence(Derived& derived, const Dim& dim, i64 modulus, i64 residue) {
  if (node_of(dim) == nullptr || node_of(dim)->kind == Kind::invalid) return;
  const Affine affine = affine_of(dim);
  const i128 target = static_cast<i128>(residue) - affine.offset;
  record_form(derived, affine.form, {}, solve_congruence(affine.scale, target, modulus));
}

constexpr void record_nonzero(Derived& derived, const Dim& dim) {
  if (node_of(dim) == nullptr || node_of(dim)->kind == Kind::invalid) return;
  const Affine affine = affine_of(dim);
  const Interval root = range_of_form(affine, {0, 0});
  if (!root.is_point()) return;
  const Interval range = interval_of(&derived, affine.form);
  if (range.low == root.low) return record_form(derived, affine.form, {root.low + 1, i64_max}, {});
  if (range.high == root.low) return record_form(derived, affine.form, {i64_min, root.low - 1}, {});
  const Dim key = add_scaled(affine.form, root.low, -1);
  if (is_invalid(key)) return;
  derived.known.update(key).nonzero = true;
  derived.sum_mask |= node_of(key)->symbol_mask;
}

/// Where a sum is 0, what is left without a term is a multiple of that term's coefficient.
constexpr void record_multiples(Derived& derived, const Dim& sum) {
  for (const Dim& term : Terms(sum)) {
    if (node_of(term) == nullptr || magnitude(scale_of(term)) == 1 || scale_of(term) == i64_min) continue;
    record_congruence(derived, sum - term, scale_of(term) < 0 ? -scale_of(term) : scale_of(term), 0);
  }
}

/// Where `left - right` lies if a comparison other than `ne` holds.
constexpr Interval allowed_gap(Relation relation) {
  switch (relation) {
    case Relation::lt: return {i64_min, -1};
    case Relation::le: return {i64_min, 0};
    case Relation::gt: return {1, i64_max};
    case Relation::ge: return {0, i64_max};
    default: return {0, 0};
  }
}

constexpr void record(Derived& derived, const Claim& claim) {
  const Dim& a = claim.left;
  const Dim& b = claim.right;
  const Relation relation = claim.relation;
  if (is_invalid(a) || is_invalid(b)) return;
  if (relation == Relation::all) {
    for (const Claim& part : claim.parts) record(derived, part);
  } else if (relation == Relation::ne) {
    record_nonzero(derived, a - b);
  } else if (relation == Relation::divisible && node_of(b) == nullptr && scale_of(b) > 0) {
    record_congruence(derived, a, scale_of(b), 0);
  } else if (relation == Relation::any || relation >= Relation::divisible) {
    derived.known.update(static_cast<i64>(hash_of(claim)));
    if (relation != Relation::divisible) return;
    const Dim remainder = a % b;
    if (is(remainder, Kind::mod) && node_of(remainder)->operands[1] == b) record_form(derived, remainder, {0, 0}, {});
  } else if (node_of(b) == nullptr && scale_of(b) != i64_min && scale_of(b) != i64_max) {
    record_range(derived, a, interval_sum(allowed_gap(relation), {scale_of(b), scale_of(b)}));
  } else if (node_of(a) == nullptr && relation != Relation::eq && scale_of(a) != i64_min && scale_of(a) != i64_max) {
    record_range(derived, b, interval_sum(interval_scaled(allowed_gap(relation), -1), {scale_of(a), scale_of(a)}));
  } else {
    const Dim gap = a - b;
    record_range(derived, gap, allowed_gap(relation));
    if (relation == Relation::eq && Terms(gap).count <= 4) record_multiples(derived, gap);
  }
}

/// Brings the table up to date with the facts, and returns it; null where there are no facts.
constexpr const Derived* read_facts(Facts& facts) {
  const Vector<Fact>& list = facts.list();
  if (list.empty()) return nullptr;
  Derived& derived = derived_of(facts);
  while (derived.known.facts_read < list.size()) record(derived, list[derived.known.facts_read++].claim);
  return &derived;
}

}  // namespace symshape::detail

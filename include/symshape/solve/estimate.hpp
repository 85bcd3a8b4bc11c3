// The interval and the congruence of an expression, refined by what is known of its parts.
#pragma once

#include <symshape/solve/facts.hpp>

namespace symshape::detail {

/// `scale * form + offset`, where the form has no constant, coprime coefficients and a positive first one.
struct Affine {
  Dim form;
  i64 scale = 1;
  i64 offset = 0;
};

/// Of a valid Dim that is no constant.
constexpr Affine affine_of(const Dim& dim) {
  if (node_of(dim)->kind != Kind::add) return {share(node_of(dim)), scale_of(dim), 0};
  const Dims& terms = node_of(dim)->operands;
  const i64 offset = constant_term(dim);
  const std::size_t count = terms.size() - (offset != 0 ? 1 : 0);
  if (count == 1) return {share(node_of(terms[0])), scale_of(terms[0]), offset};
  i64 scale = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (scale_of(terms[i]) == i64_min) return {dim, 1, 0};
    scale = gcd(scale, scale_of(terms[i]));
  }
  if (scale_of(terms[0]) < 0) scale = -scale;
  if (scale == 1 && offset == 0) return {dim, 1, 0};
  Dims reduced(count);
  for (std::size_t i = 0; i < count; ++i) reduced[i] = share(node_of(terms[i]), scale_of(terms[i]) / scale);
  return {make_node(Kind::add, static_cast<Dims&&>(reduced)), scale, offset};
}

/// What is known of a node, which is `scale * entry->key + offset`.
struct Sighting {
  const Table::Entry* entry = nullptr;
  i64 scale = 1;
  i64 offset = 0;
};

constexpr Sighting look_up(const Derived& derived, Node* node) {
  if (node->kind != Kind::add) return {derived.known.find(node)};
  if ((node->symbol_mask & ~derived.sum_mask) != 0) return {};
  const Affine affine = affine_of(share(node));
  return {derived.known.find(node_of(affine.form)), affine.scale, affine.offset};
}

/// `derived` is null where there are no facts.
constexpr Congruence congruence_of(const Derived* derived, const Dim& dim) {
  if (node_of(dim) == nullptr) return {0, scale_of(dim)};
  const Kind kind = node_of(dim)->kind;
  const Dims& operands = node_of(dim)->operands;
  Congruence result;
  if (kind == Kind::floor_div || kind == Kind::mod) {
    if (const i64 divisor = constant_divisor(node_of(dim), kind)) {
      const Congruence top = congruence_of(derived, operands[0]);
      if (top.modulus % divisor != 0) {
        if (kind == Kind::mod) result = residue_class(gcd(top.modulus, divisor), top.residue);
      } else if (kind == Kind::mod) {
        result = {0, floor_remainder(top.residue, divisor)};
      } else {
        result = {top.modulus / divisor, floor_quotient(top.residue, divisor)};
      }
    }
  } else if (kind != Kind::symbol && kind != Kind::invalid) {
    result = congruence_of(derived, operands[0]);
    for (std::size_t i = 1; i < operands.size() && (result.modulus != 1 || kind == Kind::mul); ++i) {
      const Congruence next = congruence_of(derived, operands[i]);
      result = kind == Kind::add   ? congruence_sum(result, next)
               : kind == Kind::mul ? congruence_product(result, next)
                                   : congruence_hull(result, next);
    }
  }
  if (derived != nullptr && (node_of(dim)->symbol_mask & ~derived->known.symbol_mask) == 0) {
    if (const Sighting seen = look_up(*derived, node_of(dim)); seen.entry != nullptr) {
      const Congruence known = congruence_product(seen.entry->congruence, {0, seen.scale});
      result = congruence_intersection(result, congruence_sum(known, {0, seen.offset}));
    }
  }
  if (scale_of(dim) == 1) return result;
  return result.modulus == 1 ? residue_class(scale_of(dim), 0) : congruence_product(result, {0, scale_of(dim)});
}

constexpr Interval interval_of(const Derived* derived, const Dim& dim);

[[gnu::noinline]] constexpr Interval refined_interval(const Derived* derived, const Dim& dim) {
  const Node& node = *node_of(dim);
  Interval range = node.bounds;
  if (node.kind != Kind::symbol) {
    range = interval_of(derived, node.operands[0]);
    for (std::size_t i = 1; i < node.operands.size(); ++i) {
      range = combined_bounds(node.kind, range, interval_of(derived, node.operands[i]));
    }
    if (constant_divisor(&node, Kind::mod) != 0) range = align(range, congruence_of(derived, share(node_of(dim))));
    range = intersection(range, node.bounds);
  }
  if (const Sighting seen = look_up(*derived, node_of(dim)); seen.entry != nullptr) {
    Interval known = seen.entry->bounds;
    if (node.kind == Kind::add) known = interval_sum(interval_scaled(known, seen.scale), {seen.offset, seen.offset});
    range = intersection(range, known);
  }
  if (range.low > range.high) return bounds_of(dim);
  return scale_of(dim) == 1 ? range : interval_scaled(range, scale_of(dim));
}

/// Never empty. `derived` is null where there are no facts.
constexpr Interval interval_of(const Derived* derived, const Dim& dim) {
  if (node_of(dim) == nullptr || derived == nullptr || (node_of(dim)->symbol_mask & derived->known.symbol_mask) == 0) {
    return bounds_of(dim);
  }
  return refined_interval(derived, dim);
}

}  // namespace symshape::detail

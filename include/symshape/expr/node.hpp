// Building nodes from operands that are already in normal form, and the order that sorts them.
#pragma once

#include <symshape/expr/dim.hpp>

namespace symshape {

/// An expression with more nodes or more levels than these is invalid. That also bounds every recursion over a tree.
inline constexpr std::uint32_t max_expression_nodes = 100'000;
inline constexpr std::uint32_t max_expression_depth = 200;

namespace detail {

constexpr Interval combined_bounds(Kind kind, Interval a, Interval b) {
  switch (kind) {
    case Kind::add: return interval_sum(a, b);
    case Kind::mul: return interval_product(a, b);
    case Kind::floor_div: return interval_quotient(a, b);
    case Kind::mod: return interval_remainder(a, b);
    case Kind::min: return interval_min(a, b);
    case Kind::max: return interval_max(a, b);
    default: return interval_broadcast(a, b);
  }
}

/// Does not normalise. The operands are valid and at least two.
constexpr Dim make_node(Kind kind, Dims&& operands) {
  Node* const node = new Node;
  Dim result = adopt(node);
  node->kind = kind;
  u64 hash = static_cast<u64>(kind);
  u64 tree_size = 1;
  const std::size_t count = operands.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Dim& operand = operands[i];
    hash = mix(hash * 31 + static_cast<u64>(operand.scale), operand.node != nullptr ? operand.node->hash : 1);
    node->bounds = i == 0 ? bounds_of(operand) : combined_bounds(kind, node->bounds, bounds_of(operand));
    tree_size += operand.node != nullptr ? operand.node->tree_size : 1;
    if (operand.node == nullptr) continue;
    node->symbol_mask |= operand.node->symbol_mask;
    if (operand.node->depth >= node->depth) node->depth = operand.node->depth + 1;
  }
  if (tree_size > max_expression_nodes || node->depth > max_expression_depth) return invalid(Defect::too_large);
  node->hash = hash;
  node->tree_size = static_cast<std::uint32_t>(tree_size);
  node->operands = static_cast<Dims&&>(operands);
  return result;
}

constexpr Dim make_node(Kind kind, const Dim& a, const Dim& b) {
  Dims operands(2);
  operands[0] = a;
  operands[1] = b;
  return make_node(kind, static_cast<Dims&&>(operands));
}

/// A view of a Dim as the terms of a sum. It points into the Dim. Zero has no terms.
struct Terms {
  const Dim* first;
  std::size_t count;

  constexpr explicit Terms(const Dim& dim) : first(&dim), count(dim.scale != 0 ? 1 : 0) {
    if (dim.node != nullptr && dim.node->kind == Kind::add) {
      first = dim.node->operands.begin();
      count = dim.node->operands.size();
    }
  }
  explicit Terms(Dim&&) = delete;
  [[nodiscard]] constexpr const Dim* begin() const { return first; }
  [[nodiscard]] constexpr const Dim* end() const { return first + count; }
};

/// The number of factors in a term's node; a constant has none.
constexpr std::size_t degree_of(const Node* monomial) {
  return monomial == nullptr ? 0 : monomial->kind == Kind::mul ? monomial->operands.size() : 1;
}

constexpr Node* factor_of(Node* monomial, std::size_t index) {
  return monomial->kind == Kind::mul ? monomial->operands[index].node : monomial;
}

constexpr i64 constant_term(const Dim& dim) {
  const Dim& last = dim.node != nullptr && dim.node->kind == Kind::add ? dim.node->operands.back() : dim;
  return last.node == nullptr ? last.scale : 0;
}

constexpr int compare(const Dim& a, const Dim& b);

constexpr int compare_factors(const Node* a, const Node* b) {
  if (a == b) return 0;
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  if (a->kind == Kind::symbol) return compare_names(*a, *b);
  const std::size_t count = a->operands.size();
  if (count != b->operands.size()) return count > b->operands.size() ? -1 : 1;
  for (std::size_t i = 0; i < count; ++i) {
    if (const int order = compare(a->operands[i], b->operands[i])) return order;
  }
  return 0;
}

/// Graded lexicographic order, highest degree first. Multiplying by a term keeps it, which long division needs.
constexpr int compare_monomials(Node* a, Node* b) {
  if (a == b) return 0;
  if (a == nullptr || b == nullptr) return a == nullptr ? 1 : -1;
  if (a->kind != Kind::mul && b->kind != Kind::mul) return compare_factors(a, b);
  const std::size_t degree = degree_of(a);
  if (degree != degree_of(b)) return degree > degree_of(b) ? -1 : 1;
  for (std::size_t i = 0; i < degree; ++i) {
    if (const int order = compare_factors(a->operands[i].node, b->operands[i].node)) return order;
  }
  return 0;
}

/// A total order on valid Dims, by names and structure. Constants come last.
constexpr int compare(const Dim& a, const Dim& b) {
  if (a.node == b.node) return a.scale == b.scale ? 0 : a.scale < b.scale ? -1 : 1;
  if (a.node == nullptr || b.node == nullptr) return a.node == nullptr ? 1 : -1;
  const Terms x(a);
  const Terms y(b);
  for (std::size_t i = 0; i < x.count && i < y.count; ++i) {
    if (const int order = compare_monomials(x.first[i].node, y.first[i].node)) return order;
    if (x.first[i].scale != y.first[i].scale) return x.first[i].scale < y.first[i].scale ? -1 : 1;
  }
  return x.count == y.count ? 0 : x.count < y.count ? -1 : 1;
}

}  // namespace detail
}  // namespace symshape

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
  Node* const node = new Node;  // For a constexpr size, write c<3> * H, not 3 * H.
  Dim result = adopt(node);
  node->kind = kind;
  u64 hash = static_cast<u64>(kind);
  u64 tree_size = 1;
  const std::size_t count = operands.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Dim& operand = operands[i];
    const Node* const child = node_of(operand);
    hash = mix(hash * 31 + static_cast<u64>(scale_of(operand)), child != nullptr ? child->hash : 1);
    node->bounds = i == 0 ? bounds_of(operand) : combined_bounds(kind, node->bounds, bounds_of(operand));
    tree_size += child != nullptr ? child->tree_size : 1;
    if (child == nullptr) continue;
    node->symbol_mask |= child->symbol_mask;
    if (child->depth >= node->depth) node->depth = child->depth + 1;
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

  constexpr explicit Terms(const Dim& dim) : first(&dim), count(scale_of(dim) != 0 ? 1 : 0) {
    if (node_of(dim) != nullptr && node_of(dim)->kind == Kind::add) {
      first = node_of(dim)->operands.begin();
      count = node_of(dim)->operands.size();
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
  return monomial->kind == Kind::mul ? node_of(monomial->operands[index]) : monomial;
}

constexpr i64 constant_term(const Dim& dim) {
  const Dim& last = node_of(dim) != nullptr && node_of(dim)->kind == Kind::add ? node_of(dim)->operands.back() : dim;
  return node_of(last) == nullptr ? scale_of(last) : 0;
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
    if (const int order = compare_factors(node_of(a->operands[i]), node_of(b->operands[i]))) return order;
  }
  return 0;
}

/// A total order on valid Dims, by names and structure. Constants come last.
constexpr int compare(const Dim& a, const Dim& b) {
  if (node_of(a) == node_of(b)) return scale_of(a) == scale_of(b) ? 0 : scale_of(a) < scale_of(b) ? -1 : 1;
  if (node_of(a) == nullptr || node_of(b) == nullptr) return node_of(a) == nullptr ? 1 : -1;
  const Terms x(a);
  const Terms y(b);
  for (std::size_t i = 0; i < x.count && i < y.count; ++i) {
    if (const int order = compare_monomials(node_of(x.first[i]), node_of(y.first[i]))) return order;
    if (scale_of(x.first[i]) != scale_of(y.first[i])) return scale_of(x.first[i]) < scale_of(y.first[i]) ? -1 : 1;
  }
  return x.count == y.count ? 0 : x.count < y.count ? -1 : 1;
}

}  // namespace detail
}  // namespace symshape

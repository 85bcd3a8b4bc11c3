// What an expression is made of. Node types convert to Dim, so these serve every DimExpr.
#pragma once

#include <symshape/expr/error.hpp>
#include <symshape/expr/node.hpp>

namespace symshape {
namespace detail {

constexpr const char* describe(Defect defect) {
  switch (defect) {
    case Defect::overflow: return "a size overflows 64 bits";
    case Defect::zero_divisor: return "division by zero";
    case Defect::bad_broadcast: return "sizes do not broadcast";
    case Defect::too_large: return "an expression passes the limit of 100000 nodes or 200 levels";
    case Defect::bad_name: return "a symbol's name is not an identifier";
    case Defect::unbound: return "a symbol has no value";
    default: return "no defect";
  }
}

/// Calls `visit(Node*)` for every occurrence of a symbol.
template <class Visit>
constexpr void for_each_symbol(const Dim& dim, Visit&& visit) {
  if (node_of(dim) == nullptr) return;
  if (node_of(dim)->kind == Kind::symbol) visit(node_of(dim));
  for (const Dim& operand : node_of(dim)->operands) for_each_symbol(operand, visit);
}

/// Whether `part` is the Dim's node or occurs inside it.
constexpr bool mentions(const Dim& dim, const Node* part) {
  if (node_of(dim) == nullptr || (node_of(dim)->symbol_mask & part->symbol_mask) != part->symbol_mask) return false;
  if (same_node(node_of(dim), part)) return true;
  for (const Dim& operand : node_of(dim)->operands) {
    if (mentions(operand, part)) return true;
  }
  return false;
}

/// Adds the Dim's symbols to a list that is sorted by name.
constexpr void collect_symbols(const Dim& dim, Dims& symbols) {
  for_each_symbol(dim, [&symbols](Node* symbol) {
    std::size_t low = 0;
    for (std::size_t high = symbols.size(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      const int order = compare_names(*node_of(symbols[middle]), *symbol);
      if (order == 0) return;
      if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    symbols.insert_at(low, share(symbol));
  });
}

}  // namespace detail

/// The operation at the expression's root. A multiple such as `2*B` is a `mul`.
constexpr Kind kind(const Dim& dim) {
  if (detail::node_of(dim) == nullptr) return Kind::integer;
  return detail::scale_of(dim) == 1 ? detail::node_of(dim)->kind : Kind::mul;
}

/// Whether the expression is a plain number, with no symbols.
constexpr bool is_constant(const Dim& dim) { return detail::node_of(dim) == nullptr; }

/// False after an overflow, a zero divisor, an impossible broadcast, a bad name or a passed limit.
constexpr bool is_valid(const Dim& dim) { return !detail::is_invalid(dim); }

/// The number that a constant expression is. Throws for any other expression.
constexpr std::int64_t constant_value(const Dim& dim) {
  if (detail::node_of(dim) != nullptr) {
    detail::raise(is_valid(dim) ? "the expression is not a constant" : detail::describe(detail::node_of(dim)->defect));
  }
  return detail::scale_of(dim);
}

/// A symbol's name, which lives as long as the symbol; empty for anything else.
constexpr std::string_view symbol_name(const Dim& dim) {
  return detail::is(dim, Kind::symbol) ? detail::name_of(*detail::node_of(dim)) : std::string_view();
}

/// The operands of the root operation, if any. A product lists its coefficient first, and a sum its constant last.
constexpr Dims operands(const Dim& dim) {
  if (detail::node_of(dim) == nullptr) return {};
  if (detail::scale_of(dim) == 1) return detail::node_of(dim)->operands;
  Dims factors(1 + detail::degree_of(detail::node_of(dim)));
  factors[0] = detail::scale_of(dim);
  for (std::size_t i = 1; i < factors.size(); ++i)
    factors[i] = detail::share(detail::factor_of(detail::node_of(dim), i - 1));
  return factors;
}

/// The symbols in the expression, each once, sorted by name.
constexpr Dims free_symbols(const Dim& dim) {
  Dims symbols;
  detail::collect_symbols(dim, symbols);
  return symbols;
}

/// A hash that is equal for equal normal forms, in every run and in the compiler.
constexpr std::uint64_t hash_value(const Dim& dim) { return detail::hash_of(dim); }

}  // namespace symshape

// Replacing parts of an expression.
#pragma once

#include <symshape/expr/arithmetic.hpp>

namespace symshape {
namespace detail {

/// Replaces each outermost node for which `find(Node*)` gives a `const Dim*`, and normalises what changed.
/// Subtrees with no symbol in `symbol_mask` are skipped.
template <class Find>
constexpr Dim replace(const Dim& dim, u64 symbol_mask, Find&& find) {
  if (node_of(dim) == nullptr || (node_of(dim)->symbol_mask & symbol_mask) == 0) return dim;
  if (const Dim* replacement = find(node_of(dim))) return scaled(*replacement, scale_of(dim));
  const Dims& before = node_of(dim)->operands;
  Dims after;
  for (std::size_t i = 0; i < before.size(); ++i) {
    Dim operand = replace(before[i], symbol_mask, find);
    if (node_of(operand) == node_of(before[i]) && scale_of(operand) == scale_of(before[i])) continue;
    if (after.empty()) after = before;
    after[i] = static_cast<Dim&&>(operand);
  }
  if (after.empty()) return dim;
  return scaled(rebuild(node_of(dim)->kind, after), scale_of(dim));
}

}  // namespace detail

/// One step of `substitute`: `value` takes the place of `symbol`.
struct Replacement {
  Dim symbol;  // A bare symbol; anything else replaces nothing.
  Dim value;   // Any expression.
};

/// Replaces the symbols all at once. A size must be replaced by something that is not negative.
constexpr Dim substitute(const Dim& dim, const Vector<Replacement>& replacements) {
  return detail::replace(dim, ~std::uint64_t{0}, [&replacements](const detail::Node* node) -> const Dim* {
    if (node->kind != Kind::symbol) return nullptr;
    for (const Replacement& replacement : replacements) {
      if (detail::scale_of(replacement.symbol) == 1 && detail::same_node(detail::node_of(replacement.symbol), node))
        return &replacement.value;
    }
    return nullptr;
  });
}

/// The same for one symbol.
constexpr Dim substitute(const Dim& dim, const Dim& symbol, const Dim& value) {
  return substitute(dim, Vector<Replacement>(1, Replacement{symbol, value}));
}

}  // namespace symshape

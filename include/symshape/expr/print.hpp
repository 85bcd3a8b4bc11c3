// Expressions as Python text, written as a person would. Parsing the text gives the same expression.
#pragma once

#include <string>

#include <symshape/expr/polynomial.hpp>
#include <symshape/expr/query.hpp>

namespace symshape {
namespace detail {

inline void print(std::string& out, const Dim& dim);

inline void print_grouped(std::string& out, const Dim& dim) {
  const Kind shown = kind(dim);
  const bool needs_group = shown == Kind::add || shown == Kind::mul || shown == Kind::floor_div || shown == Kind::mod ||
                           (shown == Kind::integer && scale_of(dim) < 0);
  if (needs_group) out += '(';
  print(out, dim);
  if (needs_group) out += ')';
}

inline void print_atom(std::string& out, const Node& node) {
  if (node.kind == Kind::symbol) {
    out += name_of(node);
  } else if (node.kind == Kind::invalid) {
    out.append("<invalid: ").append(describe(node.defect)) += '>';
  } else if (node.kind == Kind::floor_div || node.kind == Kind::mod) {
    print_grouped(out, node.operands[0]);
    out += node.kind == Kind::mod ? " % " : "//";
    print_grouped(out, node.operands[1]);
  } else {
    const char* separator = node.kind == Kind::min ? "min(" : node.kind == Kind::max ? "max(" : "broadcast(";
    for (const Dim& operand : node.operands) {
      out += separator;
      print(out, operand);
      separator = ", ";
    }
    out += ')';
  }
}

inline void print_term(std::string& out, Node* node, i64 scale) {
  if (node == nullptr) {
    out += std::to_string(scale);
    return;
  }
  if (scale == 1 && node->kind != Kind::mul) return print_atom(out, *node);
  // In front of an unexpanded sum, a coefficient would be read back into it.
  const bool scale_last = has_sum_factor(node);
  if (scale != 1 && !scale_last) out += scale == -1 ? "-" : std::to_string(scale) + '*';
  for (std::size_t i = 0; i < degree_of(node); ++i) {
    if (i != 0) out += '*';
    print_grouped(out, share(factor_of(node, i)));
  }
  if (scale != 1 && scale_last) (out += '*') += std::to_string(scale);
}

/// Shows `(T + 80)//160 - 2`, the normal form, as `(T - 240)//160`.
inline bool print_shifted_quotient(std::string& out, const Dims& terms) {
  if (terms.size() != 2 || !is(terms[0], Kind::floor_div) || node_of(terms[1]) != nullptr) return false;
  const Dim& numerator = node_of(terms[0])->operands[0];
  const Dim& divisor = node_of(terms[0])->operands[1];
  if (node_of(divisor) != nullptr || scale_of(divisor) < 0 || constant_term(numerator) == 0) return false;
  const i128 constant = static_cast<i128>(scale_of(terms[1])) * scale_of(divisor) + constant_term(numerator);
  if (!fits_i64(constant)) return false;
  Dims shifted = node_of(numerator)->operands;
  shifted.back() = static_cast<i64>(constant);
  print_grouped(out, make_node(Kind::add, static_cast<Dims&&>(shifted)));
  (out += "//") += std::to_string(scale_of(divisor));
  return true;
}

inline void print(std::string& out, const Dim& dim) {
  if (!is(dim, Kind::add)) return print_term(out, node_of(dim), scale_of(dim));
  const Dims& terms = node_of(dim)->operands;
  if (print_shifted_quotient(out, terms)) return;
  // Start with a positive term where there is one: `T - S`, `5 - N`.
  const Dim* lead = terms.begin();
  while (lead != terms.end() && scale_of(*lead) < 0) ++lead;
  if (lead == terms.end()) lead = terms.begin();
  print_term(out, node_of(*lead), scale_of(*lead));
  for (const Dim& term : terms) {
    if (&term == lead) continue;
    const bool subtract = scale_of(term) < 0 && scale_of(term) != i64_min;
    out += subtract ? " - " : " + ";
    print_term(out, node_of(term), subtract ? -scale_of(term) : scale_of(term));
  }
}

}  // namespace detail

/// The expression as Python text, which `parse_dim` reads back.
inline std::string to_string(const Dim& dim) {
  std::string text;
  detail::print(text, dim);
  return text;
}

}  // namespace symshape

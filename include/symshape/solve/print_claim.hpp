// Claims and verdicts as text. A claim is written in Python.
#pragma once

#include <string>

#include <symshape/expr/print.hpp>
#include <symshape/solve/claim.hpp>

namespace symshape {
namespace detail {

inline void print(std::string& out, const Claim& claim, bool inside_all);

inline void print_compound(std::string& out, const Claim& claim, bool inside_all) {
  const bool all = claim.relation == Relation::all;
  if (claim.parts.empty()) out += all ? "0 == 0" : "0 != 0";
  const bool needs_group = inside_all && !all && !claim.parts.empty();
  if (needs_group) out += '(';
  for (const Claim& part : claim.parts) {
    if (&part != claim.parts.begin()) out += all ? " and " : " or ";
    print(out, part, all);
  }
  if (needs_group) out += ')';
}

inline void print(std::string& out, const Claim& claim, bool inside_all) {
  const Dim& a = claim.left;
  const Dim& b = claim.right;
  if (is_compound(claim)) return print_compound(out, claim, inside_all);
  if (claim.relation == Relation::broadcastable) {
    Claim cases = eq(a, b);
    if (bounds_of(a).contains(1)) cases = cases || eq(a, 1);
    if (bounds_of(b).contains(1)) cases = cases || eq(b, 1);
    return print(out, cases, inside_all);
  }
  if (claim.relation == Relation::divisible) {
    if (is_integer(b, 0)) return print(out, eq(a, 0), inside_all);
    const Claim even = eq(make_node(Kind::mod, a, b), 0);
    // Python cannot take a remainder by 0.
    return print(out, bounds_of(b).contains(0) ? eq(a, 0) || (ne(b, 0) && even) : even, inside_all);
  }
  // A constant reads better on the right.
  const bool swap = node_of(a) == nullptr && node_of(b) != nullptr;
  constexpr const char* signs[] = {" == ", " != ", " < ", " <= ", " > ", " >= "};
  const int sign = static_cast<int>(claim.relation) - static_cast<int>(Relation::eq);
  print(out, swap ? b : a);
  out += signs[!swap || sign < 2 ? sign : sign < 4 ? sign + 2 : sign - 2];
  print(out, swap ? a : b);
}

}  // namespace detail

/// The claim as Python text, which `parse_claim` reads.
inline std::string to_string(const Claim& claim) {
  std::string text;
  detail::print(text, claim, false);
  return text;
}

/// `proved`, `refuted` or `unknown`.
inline std::string to_string(Verdict verdict) {
  return verdict == proved ? "proved" : verdict == refuted ? "refuted" : "unknown";
}

}  // namespace symshape

// Claims from Python text: comparisons, chains of them, `and`, `or`, `not` and parentheses.
#pragma once

#include <string_view>

#include <symshape/expr/parse.hpp>
#include <symshape/solve/claim.hpp>

namespace symshape {
namespace detail {

class ClaimParser : public ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  /// `not` is passed down as `negated`, so that no claim is copied once for each level around it.
  constexpr Claim disjunction(bool negated) {
    Claim result(negated ? Relation::all : Relation::any, {});
    do {
      append(result, conjunction(negated));
    } while (error == nullptr && accept("or"));
    return unwrapped(result);
  }

 private:
  static constexpr void append(Claim& whole, Claim&& part) {
    if (part.relation != whole.relation) return whole.parts.push_back(static_cast<Claim&&>(part));
    for (Claim& inner : part.parts) whole.parts.push_back(static_cast<Claim&&>(inner));
  }

  static constexpr Claim unwrapped(Claim& claim) {
    return static_cast<Claim&&>(claim.parts.size() == 1 ? claim.parts[0] : claim);
  }

  constexpr Claim conjunction(bool negated) {
    Claim result(negated ? Relation::any : Relation::all, {});
    do {
      append(result, negation(negated));
    } while (error == nullptr && accept("and"));
    return unwrapped(result);
  }

  constexpr Claim negation(bool negated) {
    while (accept("not")) negated = !negated;
    if (peek() != '(' || !group_has_comparison()) return chain(negated);
    accept("(");
    Claim inner;
    if (descend()) inner = disjunction(negated);
    --nesting;
    if (!accept(")")) fail("expected )");
    return inner;
  }

  /// Tells `(a < b) and ...` from `(a + b) < c`: an expression has no comparison sign in it.
  [[nodiscard]] constexpr bool group_has_comparison() const {
    std::size_t open = 0;
    for (const char letter : text.substr(position)) {
      if (letter == '<' || letter == '>' || letter == '=') return true;
      if (letter == '(') ++open;
      if (letter == ')' && --open == 0) break;
    }
    return false;
  }

  constexpr bool accept_comparison(Relation& relation) {
    constexpr std::string_view signs[] = {"==", "!=", "<=", "<", ">=", ">"};
    constexpr Relation relations[] = {Relation::eq, Relation::ne, Relation::le,
                                      Relation::lt, Relation::ge, Relation::gt};
    for (std::size_t i = 0; i < 6; ++i) {
      relation = relations[i];
      if (accept(signs[i])) return true;
    }
    if (peek() == '=') fail("write == to compare");
    return false;
  }

  constexpr Claim chain(bool negated) {
    Claim result(negated ? Relation::any : Relation::all, {});
    Dim left = expression();
    for (Relation relation = Relation::eq; error == nullptr && accept_comparison(relation);) {
      Claim link(relation, left, expression());
      left = link.right;
      if (negated) link = !link;
      result.parts.push_back(static_cast<Claim&&>(link));
    }
    if (result.parts.empty()) fail("expected a comparison: ==, !=, <, <=, > or >=");
    return unwrapped(result);
  }
};

}  // namespace detail

/// Reads Python text such as `T >= 400 and T % 160 == 0`. Names are sizes, except those of the symbols in `known`.
/// Throws with the column of the first mistake.
constexpr Claim parse_claim(std::string_view text, const Dims& known = {}) {
  detail::ClaimParser parser(text, known);
  Claim result = parser.disjunction(false);
  parser.finish();
  return result;
}

}  // namespace symshape

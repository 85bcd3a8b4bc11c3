// Expressions and claims as plain trees, with a parser and an evaluator that share no code with the library.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <symshape/solve/claim.hpp>

namespace symshape::test {

__extension__ using Huge = __int128;
using Values = std::vector<std::int64_t>;
/// A formula numbers its symbols by their position here. `z` is signed, and the others are sizes.
using Names = std::vector<std::string>;

enum class Op {
  number,
  symbol,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  min,
  max,
  broadcast,
  eq,
  ne,
  lt,
  le,
  gt,
  ge,
  divisible,
  broadcastable,
  both,
  either
};

inline const std::vector<std::string> op_signs{
    "",   "",   "+", "-",  "*", "//", "%",         "min",           "max", "broadcast",
    "==", "!=", "<", "<=", ">", ">=", "divisible", "broadcastable", "and", "or"};

struct Formula {
  Op op = Op::number;
  std::int64_t number = 0;
  std::vector<Formula> operands;

  Formula(std::int64_t value = 0) : number(value) {}
  Formula(Op op, Formula left, Formula right) : op(op), operands{std::move(left), std::move(right)} {}
  static Formula symbol(std::size_t index) {
    Formula formula(static_cast<std::int64_t>(index));
    formula.op = Op::symbol;
    return formula;
  }

  /// A claim gives 1 or 0. Empty where the value is undefined, or too large to compute.
  [[nodiscard]] std::optional<Huge> at(const Values& values) const {
    if (op == Op::number) return number;
    if (op == Op::symbol) return values[static_cast<std::size_t>(number)];
    const std::optional<Huge> left = operands[0].at(values);
    if (!left || (op == Op::both && *left == 0) || (op == Op::either && *left == 1)) return left;
    const std::optional<Huge> right = operands[1].at(values);
    if (!right || op >= Op::both) return right;
    return apply(*left, *right);
  }

  [[nodiscard]] Dim dim(const Dims& symbols) const {
    if (op == Op::number) return number;
    if (op == Op::symbol) return symbols[static_cast<std::size_t>(number)];
    const Dim left = operands[0].dim(symbols);
    const Dim right = operands[1].dim(symbols);
    if (op == Op::subtract) return left - right;
    constexpr Kind kinds[] = {Kind::add, Kind::add, Kind::mul, Kind::floor_div,
                              Kind::mod, Kind::min, Kind::max, Kind::broadcast};
    return detail::combine(kinds[static_cast<int>(op) - static_cast<int>(Op::add)], left, right);
  }

  [[nodiscard]] Claim claim(const Dims& symbols) const {
    if (op == Op::both) return operands[0].claim(symbols) && operands[1].claim(symbols);
    if (op == Op::either) return operands[0].claim(symbols) || operands[1].claim(symbols);
    const int relation = static_cast<int>(op) - static_cast<int>(Op::eq) + static_cast<int>(Relation::eq);
    return {static_cast<Relation>(relation), operands[0].dim(symbols), operands[1].dim(symbols)};
  }

  [[nodiscard]] std::string text(const Names& names) const {
    if (op == Op::number) return std::to_string(number);
    if (op == Op::symbol) return names[static_cast<std::size_t>(number)];
    const std::string& sign = op_signs[static_cast<std::size_t>(op)];
    if (sign.size() < 3 || op == Op::both)
      return '(' + operands[0].text(names) + ' ' + sign + ' ' + operands[1].text(names) + ')';
    return sign + '(' + operands[0].text(names) + ", " + operands[1].text(names) + ')';
  }

 private:
  [[nodiscard]] std::optional<Huge> apply(Huge x, Huge y) const {
    Huge result = 0;
    const bool divides = op == Op::divide || op == Op::modulo || op == Op::divisible;
    const Huge remainder = divides && y != 0 ? (x % y + y) % y : x;
    if (y == 0 && (op == Op::divide || op == Op::modulo)) return std::nullopt;
    switch (op) {
      case Op::add: result = x + y; break;
      case Op::subtract: result = x - y; break;
      case Op::multiply:
        if (__builtin_mul_overflow(x, y, &result)) return std::nullopt;
        break;
      case Op::divide: return (x - remainder) / y;
      case Op::modulo: return remainder;
      case Op::min: return std::min(x, y);
      case Op::max: return std::max(x, y);
      case Op::broadcast:
        if (x != y && x != 1 && y != 1) return std::nullopt;
        return x == 1 ? y : x;
      case Op::eq: return x == y;
      case Op::ne: return x != y;
      case Op::lt: return x < y;
      case Op::le: return x <= y;
      case Op::gt: return x > y;
      case Op::ge: return x >= y;
      case Op::divisible: return remainder == 0;
      default: return x == y || x == 1 || y == 1;
    }
    constexpr Huge limit = Huge{1} << 120U;
    if (result > limit || result < -limit) return std::nullopt;
    return result;
  }
};

inline Dims symbols_named(const Names& names) {
  Dims symbols;
  for (const std::string& name : names) symbols.push_back(name == "z" ? Dim::signed_symbol(name) : Dim::symbol(name));
  return symbols;
}

/// Reads well-formed Python, and adds new symbols to `names`.
class FormulaReader {
 public:
  FormulaReader(std::string text, Names& names) : text_(std::move(text)), names_(names) {}

  Formula read() {
    Formula formula = conjunction();
    while (take("or ")) formula = {Op::either, formula, conjunction()};
    return formula;
  }

 private:
  bool take(const std::string& token) {
    while (text_[at_] == ' ') ++at_;
    if (text_.compare(at_, token.size(), token) != 0) return false;
    at_ += token.size();
    return true;
  }

  bool take_one_of(std::initializer_list<Op> ops, Op& op) {
    return std::any_of(ops.begin(), ops.end(),
                       [&](Op each) { return take(op_signs[static_cast<std::size_t>(op = each)]); });
  }

  static Formula negated(const Formula& claim) {
    const Formula& left = claim.operands[0];
    const Formula& right = claim.operands[1];
    if (claim.op >= Op::both) return {claim.op == Op::both ? Op::either : Op::both, negated(left), negated(right)};
    constexpr Op opposites[] = {Op::ne, Op::eq, Op::ge, Op::gt, Op::le, Op::lt};
    return {opposites[static_cast<int>(claim.op) - static_cast<int>(Op::eq)], left, right};
  }

  Formula conjunction() {
    Formula formula = comparison();
    while (take("and ")) formula = {Op::both, formula, comparison()};
    return formula;
  }

  Formula comparison() {
    if (take("not ")) return negated(comparison());
    Formula left = sum();
    Formula chain = left;
    for (Op op = Op::eq; take_one_of({Op::eq, Op::ne, Op::le, Op::lt, Op::ge, Op::gt}, op);) {
      const Formula link(op, left, sum());
      chain = chain.op < Op::eq ? link : Formula(Op::both, chain, link);
      left = link.operands[1];
    }
    return chain;
  }

  Formula sum() {
    Formula formula = product();
    for (Op op = Op::add; take_one_of({Op::add, Op::subtract}, op);) formula = {op, formula, product()};
    return formula;
  }

  Formula product() {
    Formula formula = factor();
    for (Op op = Op::add; take_one_of({Op::multiply, Op::divide, Op::modulo}, op);) formula = {op, formula, factor()};
    return formula;
  }

  Formula factor() {
    if (take("-9223372036854775808")) return INT64_MIN;
    if (take("-")) return {Op::subtract, 0, factor()};
    Op op = Op::number;
    if (take("(") || (take_one_of({Op::min, Op::max, Op::broadcast}, op) && take("("))) {
      Formula formula = read();
      while (take(",")) formula = {op, formula, read()};
      take(")");
      return formula;
    }
    const std::size_t start = at_;
    while (std::isalnum(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    const std::string word = text_.substr(start, at_ - start);
    if (word.empty()) throw std::invalid_argument("cannot read " + text_);
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) return std::stoll(word);
    if (std::find(names_.begin(), names_.end(), word) == names_.end()) names_.push_back(word);
    return Formula::symbol(static_cast<std::size_t>(std::find(names_.begin(), names_.end(), word) - names_.begin()));
  }

  std::string text_;
  std::size_t at_ = 0;
  Names& names_;
};

}  // namespace symshape::test

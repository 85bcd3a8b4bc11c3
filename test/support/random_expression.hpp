// Random expressions as plain trees with their own evaluator, which shares no code with the library's.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <symshape/expr/arithmetic.hpp>

namespace symshape::test {

__extension__ using Wide = __int128;
using Point = std::array<std::int64_t, 3>;

/// The last symbol is signed.
inline const std::array<Dim, 3>& point_symbols() {
  static const std::array<Dim, 3> symbols{Dim::symbol("a"), Dim::symbol("b"), Dim::signed_symbol("z")};
  return symbols;
}

struct RawExpression {
  char op = '#';  // '#' a number, '$' a symbol, '+', '-', '*', '/', '%', '<' min, '>' max, 'b' broadcast
  std::int64_t number = 0;
  std::vector<RawExpression> operands;

  /// Empty where the value is undefined, or too large to compute.
  [[nodiscard]] std::optional<Wide> at(const Point& point) const {
    if (op == '#') return number;
    if (op == '$') return point.at(static_cast<std::size_t>(number));
    const std::optional<Wide> left = operands[0].at(point);
    const std::optional<Wide> right = operands[1].at(point);
    if (!left || !right) return std::nullopt;
    const Wide x = *left;
    const Wide y = *right;
    constexpr Wide limit = Wide{1} << 63U;
    if (x > limit || x < -limit || y > limit || y < -limit) return std::nullopt;
    if (op == '/' || op == '%') {
      if (y == 0) return std::nullopt;
      const Wide remainder = ((x % y) + y) % y;
      return op == '%' ? remainder : (x - remainder) / y;
    }
    if (op == 'b' && x != y && x != 1 && y != 1) return std::nullopt;
    switch (op) {
      case '+': return x + y;
      case '-': return x - y;
      case '*': return x * y;
      case '<': return x < y ? x : y;
      case '>': return x > y ? x : y;
      default: return x == 1 ? y : x;
    }
  }

  [[nodiscard]] Dim normalised() const {
    if (op == '#') return number;
    if (op == '$') return point_symbols().at(static_cast<std::size_t>(number));
    const Dim x = operands[0].normalised();
    const Dim y = operands[1].normalised();
    switch (op) {
      case '+': return x + y;
      case '-': return x - y;
      case '*': return x * y;
      case '/': return x / y;
      case '%': return x % y;
      case '<': return symshape::min(x, y);
      case '>': return symshape::max(x, y);
      default: return symshape::broadcast(x, y);
    }
  }

  [[nodiscard]] std::string text() const {
    if (op == '#') return std::to_string(number);
    if (op == '$') return std::string(1, "abz"[number]);
    return "(" + operands[0].text() + ' ' + op + ' ' + operands[1].text() + ')';
  }
};

/// With `extreme`, some constants are near the 64-bit limits.
inline RawExpression random_expression(std::mt19937_64& random, int depth, bool extreme = false) {
  constexpr std::array<std::int64_t, 14> small{0, 1, 1, 2, 2, 3, 4, 4, 6, 8, 12, -1, -2, -3};
  constexpr std::array<std::int64_t, 5> large{INT64_MAX, INT64_MIN, INT64_MAX - 1, INT64_MAX / 2 + 1, -INT64_MAX};
  const auto number = [&] {
    const bool is_large = extreme && random() % 4 == 0;
    return RawExpression{'#', is_large ? large.at(random() % large.size()) : small.at(random() % small.size()), {}};
  };
  if (depth == 0 || random() % 6 == 0) {
    return random() % 3 == 0 ? number() : RawExpression{'$', static_cast<std::int64_t>(random() % 5 / 2), {}};
  }
  const char op = "+++--***///%%<>b"[random() % 16];
  RawExpression left = random_expression(random, depth - 1, extreme);
  const bool by_constant = (op == '/' || op == '%' || op == '*') && random() % 3 != 0;
  return {op, 0, {std::move(left), by_constant ? number() : random_expression(random, depth - 1, extreme)}};
}

}  // namespace symshape::test

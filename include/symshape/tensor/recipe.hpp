// How a float follows from sizes, where no closed form does: the operations themselves, to be run once the sizes
// are known.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <symshape/expr/print.hpp>
#include <symshape/shape/dtype.hpp>

namespace symshape::detail {

/// One step in postfix order. Its result is rounded to its type, toward zero for an integer type.
struct RecipeStep {
  std::string_view name;  // One of `recipe_operations`.
  DType dtype = DType::unknown;
  Dim numerator = {};  // Of a "number".
  Dim denominator = 1;

  friend bool operator==(const RecipeStep&, const RecipeStep&) = default;
};
using Recipe = std::vector<RecipeStep>;

inline constexpr std::size_t max_recipe_steps = 128;

struct RecipeOperation {
  std::string_view name;
  std::size_t operands;
  std::string_view sign = {};  // Where it is printed between its operands.
};

inline constexpr RecipeOperation recipe_operations[] = {
    {"number", 0},        {"cast", 1},        {"negate", 1}, {"abs", 1}, {"floor", 1},      {"ceil", 1},
    {"round", 1},         {"sqrt", 1},        {"log", 1},    {"exp", 1}, {"add", 2, " + "}, {"subtract", 2, " - "},
    {"multiply", 2, "*"}, {"divide", 2, "/"}, {"pow", 2},    {"min", 2}, {"max", 2}};

/// Null for any other name.
inline const RecipeOperation* recipe_operation(std::string_view name) {
  for (const RecipeOperation& operation : recipe_operations) {
    if (operation.name == name) return &operation;
  }
  return nullptr;
}

/// An integer that the sizes decide through floats.
struct ComputedSize {
  Dim symbol;
  Recipe recipe;
};

/// Such as `int64(sqrt(N))`.
inline std::string recipe_text(const Recipe& recipe) {
  std::vector<std::string> stack;
  const auto bare = [](const std::string& text) { return text[0] == '(' ? text.substr(1, text.size() - 2) : text; };
  for (const RecipeStep& step : recipe) {
    const RecipeOperation& operation = *recipe_operation(step.name);
    if (operation.operands == 0) {
      const bool is_plain = step.denominator == 1 && (is_constant(step.numerator) || is(step.numerator, Kind::symbol));
      std::string text;
      step.denominator == 1 ? void(text = to_string(step.numerator)) : print_grouped(text, step.numerator);
      if (step.denominator != 1) text.append("/") += to_string(step.denominator);
      stack.push_back(is_plain ? text : '(' + text + ')');
      continue;
    }
    std::string second;
    if (operation.operands == 2) {
      second = std::move(stack.back());
      stack.pop_back();
    }
    std::string& text = stack.back();
    if (!operation.sign.empty()) {
      text.insert(0, "(").append(operation.sign).append(second) += ')';
      continue;
    }
    text = bare(text).insert(0, "(").insert(
        0, step.name == "cast" ? std::string(to_string(step.dtype)) : std::string(step.name));
    text.append(second.empty() ? "" : ", " + bare(second)) += ')';
  }
  return stack.back();
}

}  // namespace symshape::detail

// The one parser for einsum equations (`ij,jk->ik`) and einops patterns (`b (h d) ... -> b h d ...`).
#pragma once

#include <string_view>

#include <symshape/shape/steps.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault pattern_text_is_unexpected{"pattern", "unexpected text (column and text)"};
inline constexpr Fault pattern_ends_too_early{"pattern", "it ends too early (column and what is missing)"};
inline constexpr Fault pattern_axis_is_repeated{"pattern", "an axis is repeated (column and axis)"};
}  // namespace fault

namespace detail {

inline constexpr std::string_view ellipsis = "...";

struct PatternAxis {
  std::string_view text;  // A name, a number or the ellipsis.
  std::size_t column = 0;
  std::size_t group = 0;  // Axes in one pair of parentheses share it.
  bool is_grouped = false;
};

/// One operand's axes, in order. `()` is written as the axis `1`.
struct PatternTerm {
  Vector<PatternAxis> axes;
  std::size_t groups = 0;

  /// The position of the first axis with this text, or the number of axes.
  [[nodiscard]] constexpr std::size_t find(std::string_view text) const {
    std::size_t index = 0;
    while (index < axes.size() && axes[index].text != text) ++index;
    return index;
  }
  [[nodiscard]] constexpr bool has(std::string_view text) const { return find(text) < axes.size(); }
};

/// Shows the column and the text, which a build error spells as a `Sym`.
constexpr bool fail_at(Context& context, const Fault& fault, std::size_t column, std::string_view text) {
  return context.fail(fault, column, copied_symbol(text, false));
}

constexpr bool fail_at(Context& context, const Fault& fault, const PatternAxis& axis) {
  return fail_at(context, fault, axis.column, axis.text);
}

class PatternParser {
 public:
  /// An equation has one-letter axes and several inputs. A pattern has words, numbers and parentheses.
  constexpr PatternParser(Context& context, std::string_view text, bool is_equation)
      : context_(context), text_(text), is_equation_(is_equation) {
    do {
      inputs.push_back(term());
    } while (is_equation && accept(","));
    has_output = accept("->");
    if (has_output) output = term();
    if (position_ < text.size()) unexpected(1);
    if (!has_output && !is_equation) fail_at(context, fault::pattern_ends_too_early, position_ + 1, "->");
  }

  Vector<PatternTerm> inputs;
  PatternTerm output;
  bool has_output = false;

 private:
  constexpr bool accept(std::string_view token) {
    while (position_ < text_.size() && text_[position_] > 0 && text_[position_] <= ' ') ++position_;
    if (text_.substr(position_, token.size()) != token) return false;
    position_ += token.size();
    return true;
  }

  constexpr void unexpected(std::size_t size) {
    fail_at(context_, fault::pattern_text_is_unexpected, position_ + 1, text_.substr(position_, size));
  }

  [[nodiscard]] constexpr std::size_t word_size() const {
    std::size_t end = position_;
    if (is_equation_) {
      const int letter = end < text_.size() ? text_[end] | ('a' - 'A') : 0;
      return letter >= 'a' && letter <= 'z' ? 1 : 0;
    }
    while (end < text_.size() && is_name_letter(text_[end])) ++end;
    return end - position_;
  }

  /// A number is all digits, and short enough to fit.
  [[nodiscard]] static constexpr bool is_malformed(std::string_view word) {
    bool is_number = word.size() <= 18;
    for (const char letter : word) is_number = is_number && is_digit(letter);
    return is_digit(word[0]) && !is_number;
  }

  constexpr bool axis(PatternTerm& term, bool is_grouped) {
    const bool is_ellipsis = accept(ellipsis);
    if (is_ellipsis) position_ -= ellipsis.size();
    const std::size_t size = is_ellipsis ? ellipsis.size() : word_size();
    if (size == 0) return false;
    const PatternAxis found{text_.substr(position_, size), position_ + 1, term.groups, is_grouped};
    if (is_malformed(found.text)) unexpected(size);
    if ((is_ellipsis || !is_equation_) && !is_digit(found.text[0]) && term.has(found.text)) {
      fail_at(context_, fault::pattern_axis_is_repeated, found);
    }
    term.axes.push_back(found);
    position_ += size;
    return !context_.failed();
  }

  constexpr PatternTerm term() {
    PatternTerm result;
    for (; !context_.failed(); ++result.groups) {
      if (axis(result, false)) continue;
      if (is_equation_ || !accept("(")) break;
      const std::size_t before = result.axes.size();
      while (axis(result, true)) {
      }
      if (result.axes.size() == before) result.axes.push_back({"1", position_, result.groups, true});
      if (accept(")")) continue;
      if (position_ < text_.size()) unexpected(1);
      fail_at(context_, fault::pattern_ends_too_early, position_ + 1, ")");
    }
    return result;
  }

  Context& context_;
  std::string_view text_;
  bool is_equation_;
  std::size_t position_ = 0;
};

/// How many axes the ellipsis stands for. Fails where the rank does not fit the term.
constexpr std::size_t ellipsis_rank(Context& context, const PatternTerm& term, const Shape& shape, const Fault& fault) {
  if (!term.has(ellipsis)) {
    need_rank(context, shape, term.groups, fault);
    return 0;
  }
  return need_rank_at_least(context, shape, term.groups - 1, fault) ? shape.rank() + 1 - term.groups : 0;
}

}  // namespace detail
}  // namespace symshape

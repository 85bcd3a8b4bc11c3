// What is known of one element of a small tensor.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include <symshape/solve/print_claim.hpp>
#include <symshape/tensor/recipe.hpp>
#include <symshape/tensor/shared.hpp>

namespace symshape {

/// What is known of one element of a small tensor: an integer expression, a claim (in a boolean tensor), a ratio (in a
/// floating one), or by default nothing.
/// Anything built from an invalid Dim is unknown.
class Element {
 public:
  Element() = default;
  /// An integer, or a boolean that is true where the claim holds.
  Element(Dim integer) : value_(std::move(integer)), form_(is_valid(value_) ? Form::integer : Form::opaque) {}
  Element(const Claim& claim) : form_(Form::claim) {
    if (detail::is_compound(claim) && claim.parts.empty()) {
      value_ = claim.relation == Relation::all ? 1 : 0;
      return;
    }
    rest_ = detail::Shared::make<Claim>(claim);
    detail::for_each_operand(claim, [this](const Dim& operand) {
      if (!is_valid(operand)) form_ = Form::opaque;
    });
  }

  /// The constant true or false.
  static Element boolean(bool value) { return {value ? 1 : 0, Form::claim}; }

  /// Exactly `numerator / denominator`. The denominator is positive.
  static Element rational(Dim numerator, const Dim& denominator = 1) {
    if (!is_valid(numerator) || !is_valid(denominator)) return {};
    Element element(std::move(numerator), Form::rational);
    if (denominator != 1) element.rest_ = detail::Shared::make<Claim>(Relation::gt, denominator, 0);
    return element;
  }

  /// The number's exact value, in lowest terms; unknown where that does not fit in 62 bits.
  static Element real(double value) {
    constexpr int widest = 62;
    constexpr auto limit = static_cast<double>(std::int64_t{1} << widest);
    if (!(std::fabs(value) < limit)) return {};
    if (value == 0) return rational(0);
    // The value is `bits / 2^(53 - exponent)`. One that is not normal is far too small, and is left at the next test.
    const auto stored = std::bit_cast<std::uint64_t>(value);
    const int exponent = static_cast<int>(stored >> 52U & 0x7FFU) - 1022;
    const auto digits = static_cast<std::int64_t>((stored & ((std::uint64_t{1} << 52U) - 1)) | std::uint64_t{1} << 52U);
    const std::int64_t bits = value < 0 ? -digits : digits;
    const int shift = 53 - exponent - std::countr_zero(static_cast<std::uint64_t>(bits));
    if (shift <= 0) return rational(static_cast<std::int64_t>(value));
    if (shift > widest) return {};
    // Every small weight comes through here, so the denominators are made once.
    static const auto powers = [] {
      std::array<detail::Shared, widest + 1> made;
      for (std::size_t i = 0; i < made.size(); ++i) made[i] = detail::Shared::lasting(gt(std::int64_t{1} << i, 0));
      return made;
    }();
    Element element(bits >> (53 - exponent - shift), Form::rational);
    element.rest_ = powers[static_cast<std::size_t>(shift)];
    return element;
  }

  /// Which form it has. An unknown element has none of the other three.
  [[nodiscard]] bool is_known() const { return form_ != Form::opaque; }
  [[nodiscard]] bool is_integer() const { return form_ == Form::integer; }
  [[nodiscard]] bool is_claim() const { return form_ == Form::claim; }
  [[nodiscard]] bool is_rational() const { return form_ == Form::rational; }

  /// The value, where `is_integer()`.
  [[nodiscard]] const Dim& integer() const { return value_; }
  /// The two parts of a rational, or of an integer, whose denominator is 1.
  [[nodiscard]] const Dim& numerator() const { return value_; }
  [[nodiscard]] Dim denominator() const { return is_rational() && !rest_.empty() ? rest().left : Dim(1); }
  /// The claim under which a known element is true; for a number, that it is not 0.
  [[nodiscard]] Claim claim() const {
    if (!is_claim()) return ne(value_, 0);
    return !rest_.empty() ? rest() : Claim(value_ == 1 ? Relation::all : Relation::any, {});
  }

  /// Whether both are written alike. Two of which nothing is known are.
  friend bool operator==(const Element& a, const Element& b) {
    if (a.form_ != b.form_ || a.has_recipe_ != b.has_recipe_) return false;
    if (a.has_recipe_ && *recipe_of(a) != *recipe_of(b)) return false;
    if (!a.is_known()) return true;
    return a.value_ == b.value_ &&
           (a.rest_ == b.rest_ || (!a.rest_.empty() && !b.rest_.empty() && a.rest() == b.rest()));
  }

 private:
  enum class Form : std::uint8_t { opaque, integer, claim, rational };

  struct WithRecipe : Claim {
    detail::Recipe recipe;
  };

  /// How a float that is unknown, or known only by a ratio near it, is computed; otherwise null.
  friend const detail::Recipe* recipe_of(const Element& element) {
    return element.has_recipe_ ? &element.rest_.as<WithRecipe>().recipe : nullptr;
  }
  friend Element with_recipe(Element element, detail::Recipe recipe) {
    element.rest_ =
        detail::Shared::make<WithRecipe>(WithRecipe{{Relation::gt, element.denominator(), 0}, std::move(recipe)});
    element.has_recipe_ = true;
    return element;
  }
  /// Marks a ratio whose float is the one nearest to it.
  friend Element rounded_once(Element element) {
    element.is_rounded_once_ = !element.rest_.empty();
    return element;
  }
  friend bool is_rounded_once(const Element& element) { return element.is_rounded_once_; }

  Element(Dim value, Form form) : value_(std::move(value)), form_(form) {}

  [[nodiscard]] const Claim& rest() const { return has_recipe_ ? rest_.as<WithRecipe>() : rest_.as<Claim>(); }

  Dim value_;            // The integer, the numerator, or 0 or 1 for a constant claim.
  detail::Shared rest_;  // Any other claim, or `denominator > 0`.
  Form form_ = Form::opaque;
  bool is_rounded_once_ = false;
  bool has_recipe_ = false;
};

using Elements = Vector<Element>;  // A tensor's elements, in row-major order.

/// The element as Python text, or `?` if it is unknown.
inline std::string to_string(const Element& element) {
  if (!element.is_known()) return "?";
  if (element.is_claim()) {
    if (element == Element::boolean(true)) return "True";
    return element == Element::boolean(false) ? "False" : to_string(element.claim());
  }
  if (element.denominator() == 1) return to_string(element.numerator());
  std::string text;
  detail::print_grouped(text, element.numerator());
  detail::print_grouped(text += '/', element.denominator());
  return text;
}

}  // namespace symshape

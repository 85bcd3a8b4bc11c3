// The value of an expression for given values of its symbols.
#pragma once

#include <initializer_list>
#include <string>

#include <symshape/expr/print.hpp>

namespace symshape {
namespace detail {

/// Keeps the first failure, and gives a value with which the evaluation can go on.
constexpr i64 failed(Defect& defect, Defect cause) {
  if (defect == Defect::none) defect = cause;
  return 1;
}

[[gnu::noinline]] constexpr i128 long_product(i128 a, i128 b, Defect& defect) {
  if (a == 0 || b == 0) return 0;
  return fits_i64(a) && fits_i64(b) && fits_i64(a * b / 4) ? a * b : failed(defect, Defect::overflow);
}

[[gnu::always_inline]] constexpr i128 checked_product(i128 a, i128 b, Defect& defect) {
  i64 product = 0;
  const bool is_short = static_cast<i64>(a) == a && static_cast<i64>(b) == b &&
                        !mul_overflows(static_cast<i64>(a), static_cast<i64>(b), product);
  return is_short ? product : long_product(a, b, defect);
}

[[gnu::always_inline]] constexpr i128 checked_sum(i128 a, i128 b, Defect& /*defect*/) { return a + b; }
[[gnu::always_inline]] constexpr i128 checked_quotient(i128 a, i128 b, Defect& /*defect*/) {
  return wide_quotient(a, b);
}
[[gnu::always_inline]] constexpr i128 remainder_of(i128 a, i128 b) { return a - wide_quotient(a, b) * b; }

// The same in 64 bits.
[[gnu::always_inline]] constexpr i64 checked_product(i64 a, i64 b, Defect& defect) {
  i64 product = 0;
  return mul_overflows(a, b, product) ? failed(defect, Defect::overflow) : product;
}
[[gnu::always_inline]] constexpr i64 checked_sum(i64 a, i64 b, Defect& defect) {
  i64 sum = 0;
  return add_overflows(a, b, sum) ? failed(defect, Defect::overflow) : sum;
}
[[gnu::always_inline]] constexpr i64 checked_quotient(i64 a, i64 b, Defect& defect) {
  return b == -1 ? checked_product(a, b, defect) : floor_quotient(a, b);
}
[[gnu::always_inline]] constexpr i64 remainder_of(i64 a, i64 b) { return floor_remainder(a, b); }

template <class Number, class Find>
constexpr Number evaluate_operation(const Node& node, Find& find, Defect& defect);

/// `find(const Node&)` gives a symbol's value as a `const i64*`, or null, and that of any node that it `stands_for`.
/// Most operands are numbers or symbols, and take no call.
template <class Number, class Find>
[[gnu::always_inline]] constexpr Number evaluate_term(const Dim& dim, Find& find, Defect& defect) {
  if (node_of(dim) == nullptr) return scale_of(dim);
  const Node& node = *node_of(dim);
  bool is_given = node.kind == Kind::symbol;
  if constexpr (requires { find.stands_for(node); }) {
    is_given = is_given || (node.kind != Kind::invalid && find.stands_for(node));
  }
  const i64* const given = is_given ? find(node) : nullptr;
  const Number value = given != nullptr ? *given : evaluate_operation<Number>(node, find, defect);
  return scale_of(dim) == 1 ? value : checked_product(value, Number{scale_of(dim)}, defect);
}

template <class Number, class Find>
constexpr Number evaluate_operation(const Node& node, Find& find, Defect& defect) {
  const Kind kind = node.kind;
  if (kind == Kind::invalid || kind == Kind::symbol)
    return failed(defect, kind == Kind::invalid ? node.defect : Defect::unbound);
  const Dim* part = node.operands.begin();
  const Dim* const end = part + node.operands.size();
  auto value = evaluate_term<Number>(*part, find, defect);
  while (++part != end) {
    const auto operand = evaluate_term<Number>(*part, find, defect);
    if (kind == Kind::add) {
      value = checked_sum(value, operand, defect);
    } else if (kind == Kind::mul) {
      value = checked_product(value, operand, defect);
    } else if (kind == Kind::floor_div || kind == Kind::mod) {
      value = operand == 0        ? failed(defect, Defect::zero_divisor)
              : kind == Kind::mod ? remainder_of(value, operand)
                                  : checked_quotient(value, operand, defect);
    } else if (kind == Kind::broadcast) {
      value = value == 1 ? operand : operand == 1 || operand == value ? value : failed(defect, Defect::bad_broadcast);
    } else if ((operand < value) == (kind == Kind::min)) {
      value = operand;
    }
  }
  return value;
}

struct Evaluation {
  i64 value = 0;
  Defect defect = Defect::none;
};

/// Sums are kept in 128 bits, so that the constant that the normal form moves into a numerator cannot overflow. A
/// `find` that `keeps_to_64_bits` is faster, and gets an overflow there.
template <class Find>
constexpr Evaluation evaluate_with(const Dim& dim, Find&& find) {
  Defect defect = Defect::none;
  if constexpr (requires { find.keeps_to_64_bits; }) {
    const i64 value = evaluate_term<i64>(dim, find, defect);
    return {defect == Defect::none ? value : 0, defect};
  } else {
    const i128 value = evaluate_term<i128>(dim, find, defect);
    if (defect == Defect::none && !fits_i64(value)) defect = Defect::overflow;
    return {defect == Defect::none ? static_cast<i64>(value) : 0, defect};
  }
}

}  // namespace detail

/// Values for symbols, by name.
class Bindings {
 public:
  /// One stored value.
  struct Entry {
    Dim symbol;              // Has the name.
    std::int64_t value = 0;  // What the name stands for.
  };
  /// A name and its value, as the constructor takes them.
  struct Named {
    std::string_view name;   // A symbol's name.
    std::int64_t value = 0;  // What it stands for.
  };

  constexpr Bindings() = default;
  /// From pairs: `Bindings{{"B", 8}, {"T", 16000}}`. Of two values for one name, the last counts.
  constexpr Bindings(std::initializer_list<Named> values) {
    for (const Named& named : values) set(named.name, named.value);
  }

  /// Adds a value, or replaces the one that the name has.
  constexpr void set(std::string_view name, std::int64_t value) {
    const std::size_t index = position(name);
    if (!holds(index, name)) entries_.insert_at(index, {detail::copied_symbol(name, false), 0});
    entries_[index].value = value;
  }

  /// Points to the name's value, or is null where it has none.
  [[nodiscard]] constexpr const std::int64_t* find(std::string_view name) const {
    const std::size_t index = position(name);
    return holds(index, name) ? &entries_[index].value : nullptr;
  }

  /// All the values, sorted by name.
  [[nodiscard]] constexpr const Vector<Entry>& entries() const { return entries_; }

  /// The same as `evaluate(dim, *this)`.
  constexpr std::int64_t operator[](const Dim& dim) const;

 private:
  [[nodiscard]] constexpr bool holds(std::size_t index, std::string_view name) const {
    return index < entries_.size() && symbol_name(entries_[index].symbol) == name;
  }

  [[nodiscard]] constexpr std::size_t position(std::string_view name) const {
    std::size_t low = 0;
    for (std::size_t high = entries_.size(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (symbol_name(entries_[middle].symbol) < name) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  Vector<Entry> entries_;
};

/// The values as text: `B = 8, T = 16000`.
SYMSHAPE_COLD inline std::string to_string(const Bindings& bindings) {
  std::string text;
  for (const Bindings::Entry& entry : bindings.entries()) {
    detail::add_text(text,
                     {text.empty() ? "" : ", ", symbol_name(entry.symbol), " = ", detail::digits_of(entry.value)});
  }
  return text;
}

namespace detail {

/// A size that is bound to a negative value counts as unbound.
constexpr const i64* value_of(const Node& symbol, const Bindings& bindings) {
  const i64* const value = bindings.find(name_of(symbol));
  return value != nullptr && (*value >= 0 || symbol.is_signed) ? value : nullptr;
}

struct ValueFinder {
  const Bindings& bindings;
  constexpr const i64* operator()(const Node& symbol) const { return value_of(symbol, bindings); }
};

constexpr Evaluation try_evaluate(const Dim& dim, const Bindings& bindings) {
  const ValueFinder find{bindings};
  return evaluate_with(dim, find);
}

/// Of the symbols without a value, the first by name; null where there is none.
SYMSHAPE_COLD inline const Node* first_unbound(const Dim& dim, const Bindings& bindings) {
  const Node* const node = node_of(dim);
  if (node == nullptr) return nullptr;
  const Node* first = node->kind == Kind::symbol && value_of(*node, bindings) == nullptr ? node : nullptr;
  for (const Dim& operand : node->operands) {
    const Node* const other = first_unbound(operand, bindings);
    if (other != nullptr && (first == nullptr || compare_names(*other, *first) < 0)) first = other;
  }
  return first;
}

[[noreturn]] SYMSHAPE_COLD inline void raise_evaluation(const Dim& dim, const Bindings& bindings, Defect defect) {
  if (!is_valid(dim)) raise(describe(defect));
  std::string text;
  print(add_text(text, {"cannot evaluate "}), dim);
  const Node* const lacking = defect == Defect::unbound ? first_unbound(dim, bindings) : nullptr;
  if (lacking == nullptr) {
    add_text(text, {": ", describe(defect)});
  } else {
    const bool is_missing = bindings.find(name_of(*lacking)) == nullptr;
    add_text(text, {": ", name_of(*lacking), is_missing ? " has no value" : " is a size and cannot be negative"});
  }
  if (!bindings.entries().empty()) add_text(text, {" (with ", to_string(bindings), ")"});
  raise(text);
}

}  // namespace detail

/// The expression's value where its symbols have these values.
/// Throws for an unbound symbol, a negative size, overflow, a zero divisor or sizes that do not broadcast.
constexpr std::int64_t evaluate(const Dim& dim, const Bindings& bindings) {
  const detail::Evaluation result = detail::try_evaluate(dim, bindings);
  if (result.defect != detail::Defect::none) detail::raise_evaluation(dim, bindings, result.defect);
  return result.value;
}

constexpr std::int64_t Bindings::operator[](const Dim& dim) const { return evaluate(dim, *this); }

}  // namespace symshape

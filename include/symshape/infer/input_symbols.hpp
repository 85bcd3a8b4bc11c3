// The symbols that stand for the sizes of a graph's inputs.
#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <symshape/expr/parse.hpp>
#include <symshape/expr/substitute.hpp>
#include <symshape/ir/traverse.hpp>

namespace symshape {

/// A symbol that stands for a size of one of the graph's inputs.
struct InputSymbol {
  Dim symbol;            // Its name is always an identifier.
  std::string spelling;  // As the file has it; empty for a size without a name.
  ValueIndex input;      // Where it first occurs.
  std::size_t axis;      // The axis there; `max_rank` for a sequence's length.
};

namespace detail {

/// Python's keywords and the three functions, which a reader of the printed sizes would not take for names.
inline bool is_reserved_word(std::string_view name) {
  static constexpr std::string_view reserved[] = {
      "False",  "None",     "True",   "and",    "as",   "assert", "async",  "await",   "break",    "broadcast",
      "class",  "continue", "def",    "del",    "elif", "else",   "except", "finally", "for",      "from",
      "global", "if",       "import", "in",     "is",   "lambda", "max",    "min",     "nonlocal", "not",
      "or",     "pass",     "raise",  "return", "try",  "while",  "with",   "yield"};
  return std::binary_search(std::begin(reserved), std::end(reserved), name, [](std::string_view a, std::string_view b) {
    return !a.empty() && !b.empty() && a[0] != b[0] ? a[0] < b[0] : a < b;
  });
}

constexpr bool is_ascii_name_letter(char letter) {
  return is_name_letter(letter) && static_cast<unsigned char>(letter) < 0x80;
}

inline bool is_plain_name(std::string_view name) {
  return is_identifier(name) && std::all_of(name.begin(), name.end(), is_ascii_name_letter) && !is_reserved_word(name);
}

/// What exporters write where they have no name. Two sizes that have it need not be equal.
inline bool is_placeholder(std::string_view name) { return name == "None" || name == "-1" || name == "?"; }

/// `u0`, `u1` and so on, which inference gives to the sizes that it makes.
inline bool is_made_name(std::string_view name) {
  return name.size() > 1 && name[0] == 'u' && std::all_of(name.begin() + 1, name.end(), is_digit);
}

/// `batch size` gives `batch_size`.
inline std::string plain_name(std::string_view name) {
  if (is_plain_name(name)) return std::string(name);
  std::string plain;
  for (const char letter : name) {
    if (is_ascii_name_letter(letter)) {
      plain += letter;
    } else if (!plain.empty() && plain.back() != '_') {
      plain += '_';
    }
  }
  while (!plain.empty() && plain.back() == '_') plain.pop_back();
  if (plain.empty() || is_digit(plain[0])) plain.insert(0, "d");
  return is_reserved_word(plain) ? plain + '_' : plain;
}

/// For a size that has no name: `x_dim0`, or `x_length` for a sequence's length, whose axis is `max_rank`.
inline std::string name_by_place(std::string_view input, std::size_t axis) {
  return plain_name(std::string(input) + (axis == max_rank ? "_length" : "_dim" + std::to_string(axis)));
}

/// The tensor with `change(const Dim&, axis)` for each size, and for a sequence's length, whose axis is `max_rank`.
template <class Change>
Tensor map_sizes(const Tensor& tensor, Change&& change) {
  Tensor result;
  if (tensor.has_items()) {
    std::vector<Tensor> items;
    for (const Tensor& item : tensor.items()) items.push_back(map_sizes(item, change));
    result = Tensor::sequence(tensor.dtype(), std::move(items));
  } else if (tensor.is_sequence()) {
    result = Tensor::sequence(map_sizes(tensor.item(), change), change(tensor.length(), max_rank));
  } else if (const Either* const either = tensor.either()) {
    result = Tensor::one_of({map_operands(either->condition, [&change](const Dim& dim) { return change(dim, 0); }),
                             map_sizes(either->first, change), map_sizes(either->second, change)});
  } else {
    const Dims& before = tensor.shape().dims();
    Dims dims;
    for (std::size_t axis = 0; axis < before.size(); ++axis) {
      Dim size = change(before[axis], axis);
      if (node_of(size) == node_of(before[axis]) && scale_of(size) == scale_of(before[axis])) continue;
      if (dims.empty()) dims = before;
      dims[axis] = std::move(size);
    }
    if (dims.empty()) return tensor;
    result = tensor.reshaped(std::move(dims));
  }
  result.set_is_data(tensor.is_data());
  return result.with_presence(tensor.presence());
}

/// Each name in the file is one symbol, and two names are never the same one. A name that is no plain identifier
/// gets an alias, and each size without a name a symbol of its own.
class InputSymbols {
 public:
  /// A name such as `32*h` or `past + seq`.
  struct Formula {
    InputSymbol alias;
    Dim size;
    bool is_read = false;  // The input has the size in place of the alias, which is then not in `list`.
  };

  InputSymbols() = default;
  InputSymbols(InputSymbols&&) = default;
  InputSymbols& operator=(InputSymbols&&) = default;

  /// Replaces the declared types of the graph's inputs with ones over these symbols.
  InputSymbols(const Graph& graph, std::span<Tensor> types) {
    // Names that can stay as they are go first, so that no alias takes one.
    for (const bool plain_only : {true, false}) {
      for (std::size_t i = 0; i < types.size(); ++i) {
        const ValueIndex input = graph.block().inputs[i];
        types[i] = map_sizes(types[i], [&](const Dim& dim, std::size_t axis) {
          if (is_constant(dim)) return dim;
          const bool is_blank = is_placeholder(symbol_name(dim));
          if (is_valid(dim) && !is_blank) {
            for_each_symbol(dim, [&](Node* symbol) { declare(share(symbol), input, axis, plain_only); });
            return plain_only ? dim : translate(dim);
          }
          // The items of a sequence need not agree.
          if (plain_only) return dim;
          if (types[i].is_sequence() && axis != max_rank) return unnamed_size();
          Dim symbol = add({unused_symbol(name_by_place(graph.name(input), axis)), "", input, axis});
          if (is_blank) placeholders_.emplace_back(symbol_name(dim), symbol);
          return symbol;
        });
      }
    }
    for (std::size_t i = 0; i < types.size(); ++i) declare_scalar(graph, graph.block().inputs[i], types[i]);
    for (const InputSymbol& symbol : symbols_) note_formula(symbol);
  }

  [[nodiscard]] const std::vector<Formula>& formulas() const { return formulas_; }

  /// Puts the formulas that `is_chosen` picks into the inputs' types.
  template <class Choice>
  void read_formulas(std::span<Tensor> types, Choice is_chosen) {
    Vector<Replacement> read;
    for (Formula& formula : formulas_) {
      formula.is_read = is_chosen(formula);
      if (formula.is_read) read.push_back({formula.alias.symbol, formula.size});
    }
    if (read.empty()) return;
    for (Tensor& type : types)
      type = map_sizes(type, [&read](const Dim& dim, std::size_t) { return substitute(dim, read); });
    by_symbol_.clear();
    by_spelling_.clear();
    for (const InputSymbol& old : std::exchange(symbols_, {})) {
      for (const Dim& symbol : free_symbols(substitute(old.symbol, read))) {
        if (by_symbol_.contains(symbol_name(symbol))) continue;
        add(symbol == old.symbol ? old : InputSymbol{symbol, to_string(symbol), old.input, old.axis});
      }
    }
  }

  /// The symbols for the values of inputs that hold one integer or flag. They are no sizes, and are not in `list`.
  [[nodiscard]] const std::deque<InputSymbol>& scalars() const { return scalars_; }
  /// One of those by its input's name or by the alias; null for any other name, and for that of a size.
  [[nodiscard]] const InputSymbol* find_scalar(std::string_view name) const {
    return find(name) == nullptr ? look_up(by_scalar_name_, name) : nullptr;
  }

  [[nodiscard]] const std::deque<InputSymbol>& list() const { return symbols_; }

  /// By the file's spelling or by the alias; null for any other name.
  [[nodiscard]] const InputSymbol* find(std::string_view name) const {
    const InputSymbol* const found = look_up(by_spelling_, name);
    return found != nullptr ? found : look_up(by_symbol_, name);
  }

  /// A size or a scalar. Throws for any other name.
  const InputSymbol& operator[](std::string_view name) const {
    if (const InputSymbol* const found = find(name)) return *found;
    if (const InputSymbol* const scalar = find_scalar(name)) return *scalar;
    constexpr std::size_t most_listed = 12;
    std::string known;
    for (std::size_t i = 0; i < symbols_.size() && i <= most_listed; ++i) {
      known.append(i == 0 ? "; there are " : ", ") += i < most_listed ? symbol_name(symbols_[i].symbol) : "...";
    }
    raise("no input size is named " + quoted(name) + (known.empty() ? "; all are fixed" : known));
  }

  /// The same for a binding, where a placeholder, or its alias, stands for every size that has it.
  [[nodiscard]] Dims all_named(std::string_view name) const {
    Dims found;
    for (const auto& [placeholder, symbol] : placeholders_) {
      if (find(name) == nullptr && find_scalar(name) == nullptr &&
          (name == placeholder || name == plain_name(placeholder)))
        found.push_back(symbol);
    }
    return found.empty() ? Dims{(*this)[name].symbol} : found;
  }

  /// A fact, with these symbols, stated of every size that a placeholder among them stands for.
  [[nodiscard]] Claim for_all_named(Claim fact, const Dims& names) const {
    for (const Dim& name : names) {
      if (find(symbol_name(name)) != nullptr || find_scalar(symbol_name(name)) != nullptr) continue;
      Claim each;
      for (const Dim& size : all_named(symbol_name(name)))
        each = std::move(each) && map_operands(fact, [&](const Dim& dim) { return substitute(dim, name, size); });
      fact = std::move(each);
    }
    return fact;
  }

  /// What the file has for the size: its name, a placeholder or nothing.
  [[nodiscard]] std::string written_name(const InputSymbol& size) const {
    for (const auto& [placeholder, symbol] : placeholders_) {
      if (symbol == size.symbol) return placeholder;
    }
    return size.spelling;
  }

  /// A size from a declared type over these symbols; `unnamed_size()` if it has a name that no input has.
  [[nodiscard]] Dim translate(const Dim& declared) const {
    Dim unnamed;
    return replace(declared, ~std::uint64_t{0}, [&](const Node* node) -> const Dim* {
      if (node->kind != Kind::symbol) return nullptr;
      const InputSymbol* const found = look_up(by_spelling_, name_of(*node));
      if (found != nullptr) return &found->symbol;
      for (const Formula& formula : formulas_) {
        if (formula.alias.spelling == name_of(*node)) return &formula.size;
      }
      return &(unnamed = unnamed_size());
    });
  }

  /// Whether the size is valid and has no other symbols than these.
  [[nodiscard]] bool covers(const Dim& dim) const {
    bool is_covered = is_valid(dim);
    for_each_symbol(dim, [&](const Node* symbol) { is_covered = is_covered && by_symbol_.contains(name_of(*symbol)); });
    return is_covered;
  }
  [[nodiscard]] bool covers(const Claim& claim) const {
    bool is_covered = true;
    for_each_operand(claim, [&](const Dim& operand) { is_covered = is_covered && covers(operand); });
    return is_covered;
  }

 private:
  using Index = std::unordered_map<std::string_view, const InputSymbol*>;

  static const InputSymbol* look_up(const Index& index, std::string_view name) {
    const auto found = index.find(name);
    return found != index.end() ? found->second : nullptr;
  }

  void declare(const Dim& symbol, ValueIndex input, std::size_t axis, bool plain_only) {
    const std::string_view name = symbol_name(symbol);
    if (by_spelling_.contains(name)) return;
    const bool is_plain = is_plain_name(name);
    if (is_plain || !plain_only) add({is_plain ? symbol : unused_symbol(name), std::string(name), input, axis});
  }

  void note_formula(const InputSymbol& alias) {
    const std::string_view text = alias.spelling;
    // Hugging Face's exporter gives this name to a mask that covers the past and any number of new tokens.
    if (text.empty() || text == symbol_name(alias.symbol) || text.ends_with("sequence_length + 1")) return;
    const Dims none;
    ExpressionParser parser(text, none, Grammar::printed);
    const Dim size = parser.expression();
    parser.peek();
    if (parser.error != nullptr || parser.position != text.size()) return;
    if (is_constant(size) || kind(size) == Kind::symbol || bounds_of(size).high <= 0) return;
    // `seq-len` is one word, unless its parts are sizes.
    const bool may_be_words =
        text.find('-') != std::string_view::npos && text.find_first_of(" *") == std::string_view::npos;
    for (const Dim& symbol : free_symbols(size)) {
      const std::string_view name = symbol_name(symbol);
      if (!is_plain_name(name)) return;
      if (by_spelling_.contains(name)) continue;
      if (may_be_words || is_made_name(name) || by_symbol_.contains(name) || by_scalar_name_.contains(name)) return;
    }
    formulas_.push_back({alias, size});
  }

  void declare_scalar(const Graph& graph, ValueIndex input, const Tensor& type) {
    const bool is_flag = type.dtype() == DType::boolean;
    if (!is_flag && type.dtype() != DType::int64 && type.dtype() != DType::int32) return;
    if (type.rank() > 1 || type.small_count() != 1U || type.has_elements() || type.presence() != Presence::required)
      return;
    const Dim size = unused_symbol(graph.name(input));
    const InputSymbol& added = scalars_.emplace_back(
        InputSymbol{is_flag ? size : Dim::signed_symbol(symbol_name(size)), std::string(graph.name(input)), input, 0});
    by_scalar_name_[added.spelling] = by_scalar_name_[symbol_name(added.symbol)] = &added;
  }

  Dim unused_symbol(std::string_view wish) {
    const std::string stem = plain_name(wish);
    std::string name = stem;
    while (by_symbol_.contains(name) || by_scalar_name_.contains(name))
      name = stem + '_' + std::to_string(++repeats_[stem] + 1);
    return Dim::symbol(name);
  }

  Dim add(InputSymbol symbol) {
    const InputSymbol& added = symbols_.emplace_back(std::move(symbol));
    by_symbol_[symbol_name(added.symbol)] = &added;
    if (!added.spelling.empty()) by_spelling_[added.spelling] = &added;
    return added.symbol;
  }

  std::deque<InputSymbol> symbols_;
  std::vector<std::pair<std::string, Dim>> placeholders_;
  std::deque<InputSymbol> scalars_;
  std::vector<Formula> formulas_;
  Index by_scalar_name_;
  Index by_spelling_;
  Index by_symbol_;
  std::unordered_map<std::string, std::size_t> repeats_;
};

}  // namespace detail
}  // namespace symshape

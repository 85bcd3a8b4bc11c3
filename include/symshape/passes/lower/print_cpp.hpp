// A kernel as a C++ function that needs the standard library alone.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <symshape/expr/query.hpp>
#include <symshape/ops/vocabulary/words.hpp>
#include <symshape/passes/lower/kernel.hpp>

namespace symshape {
namespace detail::lowering {

inline constexpr std::string_view cpp_prelude = R"(#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#ifndef SYMSHAPE_KERNEL_PRELUDE_1
#define SYMSHAPE_KERNEL_PRELUDE_1
namespace symshape_kernel {
using Size = std::int64_t;
inline Size floor_div(Size a, Size b) { return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }
inline Size floor_mod(Size a, Size b) { return a - floor_div(a, b) * b; }
inline Size broadcast(Size a, Size b) { return a == 1 ? b : a; }
inline bool broadcastable(Size a, Size b) { return a == b || a == 1 || b == 1; }
template <class T>
bool allocate(std::vector<T>& buffer, std::initializer_list<Size> sizes) {
  Size count = std::count(sizes.begin(), sizes.end(), 0) != 0 ? 0 : 1;
  for (const Size size : sizes) {
    if (size < 0 || (count != 0 && size > Size(buffer.max_size()) / count)) return false;
    count *= size;
  }
  buffer.resize(std::size_t(count));
  return true;
}
}  // namespace symshape_kernel
#endif
)";

/// Names in the code are made here, so a symbol that is a C++ keyword does no harm.
class CppPrinter {
 public:
  explicit CppPrinter(const Kernel& kernel) : kernel_(kernel) {
    for (const Kernel::Symbol& symbol : kernel.symbols)
      names_.emplace(symbol_name(symbol.symbol), 's' + std::to_string(names_.size()));
  }

  std::string function(std::string_view name) && {
    (text_ = cpp_prelude).append("\ninline bool ").append(name) += '(' + parameters() + ") {\n";
    line("using namespace symshape_kernel;");
    check_sizes();
    allocate_buffers();
    for (const Kernel::Case& one : kernel_.cases) {
      const bool is_certain = one.condition == Claim();
      if (!is_certain) open("if (" + claim(one.condition) + ')');
      for (const Kernel::Nest& nest : one.nests) print(nest);
      line("return true;");
      if (is_certain) return text_ + "}\n";
      close();
    }
    line("return false;");
    return text_ + "}\n";
  }

 private:
  static std::string type(DType dtype) {
    if (dtype == DType::float32 || dtype == DType::float64) return dtype == DType::float32 ? "float" : "double";
    if (dtype == DType::boolean) return "std::uint8_t";
    if (is_integer(dtype) && bits_of(dtype) >= 8) return "std::" + to_string(dtype) + "_t";
    raise("C++20 has no type for " + to_string(dtype));
  }

  /// What a number is beyond an integer type's range saturates.
  static std::string number(double value, DType dtype) {
    const std::string limits = "std::numeric_limits<" + type(dtype) + ">::";
    if (std::isnan(value)) return limits + "quiet_NaN()";
    if (is_floating(dtype) && std::isinf(value)) return (value < 0 ? "-" : "") + limits + "infinity()";
    const double top = std::ldexp(1, bits_of(dtype) - (is_signed_integer(dtype) ? 1 : 0));
    if (!is_floating(dtype) && value >= top) return limits + "max()";
    if (!is_floating(dtype) && value <= (is_signed_integer(dtype) ? -top : 0)) return limits + "lowest()";
    char digits[32];
    return type(dtype) + '(' +
           std::string(digits, std::to_chars(digits, std::end(digits), value, std::chars_format::scientific).ptr) + ')';
  }

  /// `A`, `B` and `C` in the formula stand for the operands.
  static std::string filled(std::string_view formula, const std::vector<std::string>& operands) {
    std::string text;
    for (const char letter : formula) {
      text +=
          letter >= 'A' && letter <= 'C' ? operands.at(static_cast<std::size_t>(letter - 'A')) : std::string(1, letter);
    }
    return text;
  }

  [[nodiscard]] std::string size(const Dim& dim, bool is_factor = false) const {
    if (is_constant(dim)) return dim == INT64_MIN ? "INT64_MIN" : std::to_string(constant_value(dim));
    if (kind(dim) == Kind::symbol) return names_.at(std::string(symbol_name(dim)));
    constexpr const char* functions[] = {"floor_div", "floor_mod", "std::min<Size>", "std::max<Size>", "broadcast"};
    const Kind operation = kind(dim);
    const Dims parts = operands(dim);
    std::string text = size(parts[0], operation == Kind::mul);
    for (std::size_t i = 1; i < parts.size(); ++i) {
      if (operation == Kind::add || operation == Kind::mul) {
        text.append(operation == Kind::add ? " + " : " * ") += size(parts[i], operation == Kind::mul);
      } else {
        text.insert(0, std::string(functions[static_cast<int>(operation) - static_cast<int>(Kind::floor_div)]) + '(');
        text.append(", ").append(size(parts[i])) += ')';
      }
    }
    return is_factor && operation == Kind::add ? '(' + text + ')' : text;
  }

  [[nodiscard]] std::string sizes(const Shape& shape) const {
    std::string text;
    for (const Dim& dim : shape) text.append(text.empty() ? "" : ", ") += size(dim);
    return '{' + text + '}';
  }

  [[nodiscard]] std::string claim(const Claim& claim) const {
    if (claim.relation == Relation::divisible)
      return "floor_mod(" + size(claim.left) + ", " + size(claim.right) + ") == 0";
    if (claim.relation == Relation::broadcastable)
      return "broadcastable(" + size(claim.left) + ", " + size(claim.right) + ')';
    constexpr const char* signs[] = {" && ", " || ", " == ", " != ", " < ", " <= ", " > ", " >= "};
    const char* const sign = signs[static_cast<int>(claim.relation)];
    if (!is_compound(claim)) return size(claim.left) + sign + size(claim.right);
    std::string text;
    for (const Claim& part : claim.parts) {
      text.append(text.empty() ? "" : sign) += is_compound(part) ? '(' + this->claim(part) + ')' : this->claim(part);
    }
    return !text.empty() ? text : claim.relation == Relation::all ? "true" : "false";
  }

  [[nodiscard]] std::string buffer(std::size_t index) const {
    if (index < kernel_.input_count) return "in" + std::to_string(index);
    index -= kernel_.input_count;
    return index < kernel_.output_count ? "out" + std::to_string(index)
                                        : "scratch" + std::to_string(index - kernel_.output_count);
  }

  [[nodiscard]] std::string parameters() const {
    std::string text;
    for (std::size_t i = 0; i < kernel_.input_count + kernel_.output_count; ++i) {
      const std::string element = type(kernel_.buffers[i].dtype);
      const std::string shape = "std::array<std::int64_t, " + std::to_string(kernel_.buffers[i].shape.rank()) + ">& ";
      const bool is_input = i < kernel_.input_count;
      text.append(i != 0 ? ",\n    " : "\n    ")
          .append(is_input ? "[[maybe_unused]] const " + element + "* " : "std::vector<" + element + ">& ");
      text.append(buffer(i)).append(is_input ? ", [[maybe_unused]] const " : ", ").append(shape).append(buffer(i)) +=
          "_shape";
    }
    for (const Kernel::Symbol& symbol : kernel_.symbols) {
      if (!symbol.input) text.append(",\n    [[maybe_unused]] std::int64_t ") += size(symbol.symbol);
    }
    return text;
  }

  void line(const std::string& code) { text_.append(2 * depth_, ' ').append(code) += '\n'; }
  void open(const std::string& head) {
    line(head.empty() ? "{" : head + " {");
    ++depth_;
  }
  void close() {
    --depth_;
    line("}");
  }
  void refuse_if(const std::string& condition) { line("if (" + condition + ") return false;"); }
  [[nodiscard]] std::string extent(std::size_t input, std::size_t axis) const {
    return buffer(input) + "_shape[" + std::to_string(axis) + ']';
  }

  void check_sizes() {
    for (const Kernel::Symbol& symbol : kernel_.symbols) {
      if (symbol.input)
        line("const Size " + size(symbol.symbol) + " = " + extent(*symbol.input, symbol.axis) + ";  // " +
             to_string(symbol.symbol));
      if (bounds_of(symbol.symbol).low >= 0) refuse_if(size(symbol.symbol) + " < 0");
    }
    for (std::size_t i = 0; i < kernel_.input_count; ++i) {
      const Shape& shape = kernel_.buffers[i].shape;
      for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
        const auto is_source = [&](const Kernel::Symbol& symbol) { return symbol.input == i && symbol.axis == axis; };
        if (std::none_of(kernel_.symbols.begin(), kernel_.symbols.end(), is_source))
          refuse_if(extent(i, axis) + " != " + size(shape[axis]));
      }
    }
    for (const Claim& guard : kernel_.guards) refuse_if("!(" + claim(guard) + ')');
  }

  void allocate_buffers() {
    for (std::size_t i = kernel_.input_count; i < kernel_.buffers.size(); ++i) {
      const Kernel::Buffer& one = kernel_.buffers[i];
      const bool is_output = i < kernel_.input_count + kernel_.output_count;
      line(is_output ? buffer(i) + "_shape = " + sizes(one.shape) + ';'
                     : "std::vector<" + type(one.dtype) + "> " + buffer(i) + ';');
      refuse_if("!allocate(" + buffer(i) + ", " + sizes(one.shape) + ')');
    }
  }

  void open_loops(const std::vector<Kernel::Loop>& loops) {
    for (const Kernel::Loop& loop : loops) {
      // Lowering names them `i0`, `i1` and so on, with underscores after a name that is taken.
      const std::string name(symbol_name(loop.variable));
      names_[name] = name;
      open(filled("for (Size A = 0; A < B; ++A)", {name, size(loop.extent)}));
    }
  }

  [[nodiscard]] std::string value(const Kernel::Statement& statement) const {
    if (statement.operation == "load") return buffer(statement.buffer) + '[' + size(statement.index) + ']';
    if (statement.operation == word::constant) return number(statement.number, statement.dtype);
    if (statement.operation == word::sizes) return size(statement.index);
    std::vector<std::string> operands;
    operands.reserve(statement.operands.size());
    for (const std::size_t operand : statement.operands) operands.push_back('v' + std::to_string(operand));
    const bool is_test = statement.operation == word::cast && statement.dtype == DType::boolean;
    return type(statement.dtype) + '(' + filled(is_test ? "A != 0" : word_of(statement.operation).formula, operands) +
           ')';
  }

  void print(const Kernel::Nest& nest) {
    const std::size_t outside = depth_;
    const DType dtype = kernel_.buffers[nest.buffer].dtype;
    const std::string result = 'v' + std::to_string(nest.result);
    const std::map<std::string, std::pair<double, Word>> folds{{word::reduce_sum, {0, word::add}},
                                                               {word::reduce_prod, {1, word::multiply}},
                                                               {word::reduce_max, {-HUGE_VAL, word::maximum}},
                                                               {word::reduce_min, {HUGE_VAL, word::minimum}}};
    const auto fold = folds.find(nest.reduction);
    if (nest.loops.empty()) open("");
    open_loops(nest.loops);
    const std::size_t inside = depth_;
    if (fold != folds.end()) line(type(dtype) + " total = " + number(fold->second.first, dtype) + ';');
    open_loops(nest.reduction_loops);
    for (std::size_t i = 0; i < nest.body.size(); ++i) {
      line("const " + type(nest.body[i].dtype) + " v" + std::to_string(i) + " = " + value(nest.body[i]) + ';');
    }
    if (fold != folds.end())
      line("total = " + type(dtype) + '(' + filled(fold->second.second.formula, {"total", result}) + ");");
    while (depth_ > inside) close();
    line(buffer(nest.buffer) + '[' + size(nest.index) + "] = " + (fold != folds.end() ? "total" : result) + ';');
    while (depth_ > outside) close();
  }

  const Kernel& kernel_;
  std::map<std::string, std::string> names_;
  std::string text_;
  std::size_t depth_ = 1;
};

}  // namespace detail::lowering

/// `bool name(in0, in0_shape, ..., out0, out0_shape, ..., symbols that no input has)`. The function sizes its outputs,
/// and returns false for sizes that do not fit. Throws for an element type that C++20 lacks.
inline std::string to_cpp(const Kernel& kernel, std::string_view name) {
  if (!detail::is_identifier(name)) detail::raise("a kernel's name must be an identifier");
  return detail::lowering::CppPrinter(kernel).function(name);
}

}  // namespace symshape

// The neutral vocabulary: what an op does, in words that no file format owns. docs/vocabulary.md lists them.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <symshape/expr/substitute.hpp>
#include <symshape/ops/call/attribute.hpp>
#include <symshape/ops/vocabulary/words.hpp>

namespace symshape {

/// What a node does, as passes see it and as graphs are built by hand.
struct Operation {
  /// One of `word::`, or a name of your own. Empty for an op that the vocabulary cannot describe.
  std::string name = {};
  /// An optional one that is left out is `ValueIndex::none`, or missing at the end.
  std::vector<ValueIndex> inputs = {};
  /// Negative ones count from the end.
  Axes axes = {};
  std::vector<double> numbers = {};  // Such as a norm's epsilon.
  bool keep_axes = false;            // Reduced axes stay, with size 1.
  bool transpose_a = false;          // The first factor has its last two axes swapped.
  bool transpose_b = false;          // The same for the second.
  /// The result's type and sizes. Only neutral nodes have these; for a format's node, ask the analysis.
  DType dtype = DType::unknown;
  Dims sizes = {};

  /// Whether that input is there and not left out.
  [[nodiscard]] bool has_input(std::size_t index) const {
    return index < inputs.size() && inputs[index] != ValueIndex::none;
  }
};

namespace detail::neutral {

inline constexpr std::string_view prefix = "symshape.";

/// Stands for a size of another tensor: in a node, that of an input slot; in a builder, that of a value.
inline Dim size_reference(std::size_t tensor, i64 axis) {
  return copied_symbol('#' + std::to_string(tensor) + '.' + std::to_string(axis), false);
}

/// Replaces each reference with `size(std::size_t tensor, i64 axis)`.
template <class Size>
Dim resolve_references(const Dim& dim, Size&& size) {
  Dim found;
  return replace(dim, ~u64{0}, [&](const Node* node) -> const Dim* {
    if (node->kind != Kind::symbol || !name_of(*node).starts_with('#')) return nullptr;
    const char* const end = node->name + node->name_size;
    std::size_t tensor = 0;
    i64 axis = 0;
    const char* const dot = std::from_chars(node->name + 1, end, tensor).ptr;
    if (dot != end) std::from_chars(dot + 1, end, axis);
    return &(found = size(tensor, axis));
  });
}

/// Everything but the inputs, from a neutral node.
inline Operation decode(std::string_view op, std::span<const Attribute> attributes) {
  Operation operation{std::string(op.substr(prefix.size()))};
  for (const auto& [name, value] : attributes) {
    if (const auto* flag = std::get_if<std::int64_t>(&value)) {
      if (name == "keep_axes") operation.keep_axes = *flag != 0;
      if (name == "transpose_a") operation.transpose_a = *flag != 0;
      if (name == "transpose_b") operation.transpose_b = *flag != 0;
    } else if (const auto* axes = std::get_if<Attribute::Integers>(&value); axes != nullptr && name == "axes") {
      for (const i64 axis : *axes) operation.axes.push_back(axis);
    } else if (const auto* numbers = std::get_if<Attribute::Reals>(&value); numbers != nullptr && name == "numbers") {
      operation.numbers.assign(numbers->begin(), numbers->end());
    } else if (const auto* text = std::get_if<std::string_view>(&value); text != nullptr && name == "dtype") {
      operation.dtype = parse_dtype(*text);
    } else if (const auto* sizes = std::get_if<Literal>(&value); sizes != nullptr && name == "sizes") {
      const Tensor list = sizes->decode();
      for (const Element& size : list.elements()) operation.sizes.push_back(size.integer());
    }
  }
  return operation;
}

/// Calls `use(Op, std::span<const Attribute>)`. Both are views that last as long as the call.
template <class Use>
auto with_encoding(const Operation& operation, Use&& use) {
  const std::string name = std::string(prefix) + operation.name;
  const std::string dtype = to_string(operation.dtype);
  const Tensor sizes = Tensor::vector(DType::int64, operation.sizes);
  std::vector<Attribute> list;
  if (!operation.axes.empty()) list.push_back({"axes", Attribute::Integers(operation.axes)});
  if (!operation.numbers.empty()) list.push_back({"numbers", Attribute::Reals(operation.numbers)});
  if (operation.keep_axes) list.push_back({"keep_axes", std::int64_t{1}});
  if (operation.transpose_a) list.push_back({"transpose_a", std::int64_t{1}});
  if (operation.transpose_b) list.push_back({"transpose_b", std::int64_t{1}});
  if (operation.dtype != DType::unknown) list.push_back({"dtype", std::string_view(dtype)});
  if (!operation.sizes.empty()) list.push_back({"sizes", Literal::of(sizes)});
  return use(Op{name}, std::span<const Attribute>(list));
}

}  // namespace detail::neutral
}  // namespace symshape

// A node's attributes. They are views: a graph, or the caller's own IR, keeps what they point to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include <symshape/ops/call/ids.hpp>
#include <symshape/ops/call/name_index.hpp>
#include <symshape/tensor/tensor.hpp>

namespace symshape {

/// A constant or a declared type, left in its stored form until it is needed.
struct Literal {
  const void* data = nullptr;                                       // The stored form, which is not owned.
  std::size_t size = 0;                                             // Its size, for the decoder.
  Tensor (*decoder)(const void* data, std::size_t size) = nullptr;  // Reads that form.

  /// Refers to the tensor, which must outlive the literal.
  static Literal of(const Tensor& tensor) { return {&tensor, 0, &copy_tensor}; }

  [[nodiscard]] bool empty() const { return decoder == nullptr; }  // Whether there is nothing to decode.
  /// The tensor; for an empty literal, one of which nothing is known.
  [[nodiscard]] Tensor decode() const { return empty() ? Tensor() : decoder(data, size); }

 private:
  static Tensor copy_tensor(const void* data, std::size_t /*size*/) { return *static_cast<const Tensor*>(data); }
};

/// In a function's body: the value of the caller's attribute with this name.
struct AttributeReference {
  std::string_view name;  // Of the caller's attribute.
};

/// A named setting of a node, such as an axis or a list of strides.
struct Attribute {
  /// The lists that an attribute can hold.
  using Integers = std::span<const std::int64_t>;
  using Reals = std::span<const double>;
  using Texts = std::span<const std::string_view>;
  /// What it can hold. A boolean is an integer. Symbolic numbers go in a Literal, as a tensor's elements.
  using Value = std::variant<std::int64_t, double, std::string_view, Integers, Reals, Texts, Literal, BlockIndex,
                             AttributeReference>;

  std::string_view name;  // Such as `axis`.
  Value value;            // Read it with `std::get_if`.
};

namespace detail {

/// Null where there is none of that name.
inline const Attribute* find_attribute(std::span<const Attribute> attributes, std::string_view name) {
  for (const Attribute& attribute : attributes) {
    if (is_same_name(attribute.name, name)) return &attribute;
  }
  return nullptr;
}

}  // namespace detail

/// An op's name, with its domain in front unless that is the format's own (`Conv`, `com.microsoft.Gelu`), and the
/// version of its op set. Without a version, the newest is meant.
struct Op {
  std::string_view name;             // What an `OpTable` looks up.
  std::int64_t version = INT32_MAX;  // Of the op set.

  friend bool operator==(const Op&, const Op&) = default;  // By name and version.
};

}  // namespace symshape

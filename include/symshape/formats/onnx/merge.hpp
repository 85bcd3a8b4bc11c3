// Protocol Buffers lets a message come in several parts, which count as one. Joining two files with `cat` makes such.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include <symshape/formats/onnx/wire.hpp>
#include <symshape/ir/graph.hpp>

namespace symshape::onnx::detail {

/// Thrown by a reader that meets a second part. The message is then read again from `merged`.
struct MessageInParts {};

/// Takes a field that holds one message. `part` has a null `data()` until then.
inline void take_only_part(Message& message, std::string_view& part) {
  if (part.data() != nullptr) throw MessageInParts();
  part = take_view(message);
}

/// A field that holds one message; with a null `data()` where there is none.
inline std::string_view only_part(std::string_view encoded, std::uint32_t field) {
  std::string_view found;
  for_each_field(encoded, field, [&found](std::string_view view) {
    if (found.data() != nullptr) throw MessageInParts();
    found = view;
  });
  return found;
}

// clang-format off
enum class Part : std::uint8_t {
  model, function, graph, node, attribute, sparse_tensor, tensor, value,
  type, tensor_type, shape, wrapper_type, map_type, other,
};
// clang-format on

/// A field that holds a message which we read.
struct Nesting {
  Part outer;
  std::uint32_t field;
  Part inner;
  bool is_list;
};

inline Nesting nesting_of(Part outer, std::uint32_t field) {
  static constexpr Nesting all[] = {{Part::model, model_field::graph, Part::graph, false},
                                    {Part::model, model_field::function, Part::function, true},
                                    {Part::function, function_field::node, Part::node, true},
                                    {Part::function, function_field::attribute, Part::attribute, true},
                                    {Part::graph, graph_field::node, Part::node, true},
                                    {Part::graph, graph_field::initializer, Part::tensor, true},
                                    {Part::graph, graph_field::sparse_initializer, Part::sparse_tensor, true},
                                    {Part::graph, graph_field::input, Part::value, true},
                                    {Part::graph, graph_field::output, Part::value, true},
                                    {Part::graph, graph_field::value_info, Part::value, true},
                                    {Part::value, value_field::type, Part::type, false},
                                    {Part::type, type_field::tensor, Part::tensor_type, false},
                                    {Part::type, type_field::sparse_tensor, Part::tensor_type, false},
                                    {Part::type, type_field::sequence, Part::wrapper_type, false},
                                    {Part::type, type_field::optional, Part::wrapper_type, false},
                                    {Part::type, type_field::map, Part::map_type, false},
                                    {Part::tensor_type, type_field::shape, Part::shape, false},
                                    {Part::wrapper_type, type_field::item, Part::type, false},
                                    {Part::map_type, type_field::map_value, Part::type, false},
                                    {Part::node, node_field::attribute, Part::attribute, true},
                                    {Part::attribute, attribute_field::graph, Part::graph, false},
                                    {Part::attribute, attribute_field::tensor, Part::tensor, false},
                                    {Part::attribute, attribute_field::sparse_tensor, Part::sparse_tensor, false},
                                    {Part::attribute, attribute_field::type, Part::type, false},
                                    {Part::sparse_tensor, sparse_field::values, Part::tensor, false},
                                    {Part::sparse_tensor, sparse_field::indices, Part::tensor, false}};
  for (const Nesting& nesting : all) {
    if (nesting.outer == outer && nesting.field == field) return nesting;
  }
  return {outer, field, Part::other, true};
}

/// The message with each one inside it in a single part.
inline std::string merged(std::string_view encoded, Part outer, std::size_t depth = 0) {
  if (depth > 4 * max_block_depth) raise("subgraphs nest past the limit of " + std::to_string(max_block_depth));
  std::string result;
  std::map<std::uint32_t, std::string> joined;
  for_each_raw_field(encoded, [&](std::uint32_t field, std::string_view whole, std::string_view body) {
    const Nesting nesting = nesting_of(outer, field);
    if (nesting.inner == Part::other) return void(result += whole);
    if (!nesting.is_list) return void(joined[field] += body);
    append_field(result, field, merged(body, nesting.inner, depth + 1));
  });
  for (const auto& [field, body] : joined)
    append_field(result, field, merged(body, nesting_of(outer, field).inner, depth + 1));
  return result;
}

}  // namespace symshape::onnx::detail

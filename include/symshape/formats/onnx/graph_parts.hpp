// A graph and a value's description, each taken apart into its fields in one pass.
#pragma once

#include <string_view>
#include <vector>

#include <symshape/formats/onnx/merge.hpp>

namespace symshape::onnx::detail {

struct GraphParts {
  std::vector<std::string_view> nodes, inputs, outputs, value_infos, initializers, sparse_initializers, metadata;
};

[[gnu::noinline, gnu::flatten]] inline GraphParts parts_of(std::string_view graph) {
  constexpr std::size_t usual_count = 64;
  GraphParts parts;
  for (Message message = message_of(graph); message.next();) {
    std::vector<std::string_view>* list = nullptr;
    switch (message.tag_and_type()) {
      case graph_field::node: list = &parts.nodes; break;
      case graph_field::input: list = &parts.inputs; break;
      case graph_field::output: list = &parts.outputs; break;
      case graph_field::value_info: list = &parts.value_infos; break;
      case graph_field::initializer: list = &parts.initializers; break;
      case graph_field::sparse_initializer: list = &parts.sparse_initializers; break;
      case graph_field::metadata: list = &parts.metadata; break;
      default: message.skip(); continue;
    }
    if (list->empty()) list->reserve(usual_count);
    list->push_back(take_view(message));
  }
  return parts;
}

struct ValueInfo {
  std::string_view name;
  std::string_view type;
};

[[gnu::noinline, gnu::flatten]] inline ValueInfo value_info_of(std::string_view encoded) {
  ValueInfo info;
  for (Message message = message_of(encoded); message.next();) {
    switch (message.tag_and_type()) {
      case value_field::name: info.name = take_view(message); break;
      case value_field::type: take_only_part(message, info.type); break;
      default: message.skip();
    }
  }
  return info;
}

}  // namespace symshape::onnx::detail

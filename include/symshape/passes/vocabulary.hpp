// A front end's table from its own ops to neutral operations.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <symshape/infer/analysis/queries.hpp>
#include <symshape/ir/graph.hpp>
#include <symshape/ops/vocabulary/operation.hpp>

namespace symshape {

/// A node as its describing function sees it. Nothing here throws: what is missing has a default.
class NodeView {
 public:
  NodeView(const Graph& graph, NodeIndex node, AnalysisRef analysis)
      : graph_(graph), node_(node), analysis_(analysis) {}

  [[nodiscard]] std::int64_t version() const { return graph_.op(node_).version; }

  /// `ValueIndex::none` for an input that is left out.
  [[nodiscard]] ValueIndex input(std::size_t slot) const {
    return slot < graph_.inputs(node_).size() ? graph_.inputs(node_)[slot] : ValueIndex::none;
  }
  [[nodiscard]] std::vector<ValueIndex> inputs() const {
    return {graph_.inputs(node_).begin(), graph_.inputs(node_).end()};
  }
  [[nodiscard]] std::size_t output_count() const { return graph_.outputs(node_).size(); }
  [[nodiscard]] Tensor tensor(std::size_t slot) const {
    return input(slot) != ValueIndex::none ? analysis_.tensor(input(slot)) : Tensor();
  }
  /// The elements of an input, if all are constant integers. One that is left out has none.
  [[nodiscard]] std::optional<Axes> constants(std::size_t slot) const {
    const Tensor list = tensor(slot);
    if (!list.has_elements() && input(slot) != ValueIndex::none && list.small_count() != 0U) return std::nullopt;
    Axes values;
    for (const Element& element : list.elements()) {
      if (!element.is_integer() || !is_constant(element.integer())) return std::nullopt;
      values.push_back(constant_value(element.integer()));
    }
    return values;
  }
  /// The axes of an input from `first`, which may be negative, to the last.
  [[nodiscard]] Axes axes_from(std::int64_t first, std::size_t slot = 0) const {
    const std::int64_t end = first < 0 ? 0 : detail::as_axis(tensor(slot).rank());
    Axes axes{first};
    while (axes.back() < end - 1 && axes.size() <= max_rank) axes.push_back(axes.back() + 1);
    return axes;
  }

  [[nodiscard]] std::int64_t int_attribute(std::string_view name, std::int64_t otherwise) const {
    return get(name, otherwise);
  }
  [[nodiscard]] double real_attribute(std::string_view name, double otherwise) const { return get(name, otherwise); }
  [[nodiscard]] std::string_view text_attribute(std::string_view name, std::string_view otherwise) const {
    return get(name, otherwise);
  }
  [[nodiscard]] Axes ints_attribute(std::string_view name) const {
    Axes values;
    for (const std::int64_t value : get(name, Attribute::Integers())) values.push_back(value);
    return values;
  }

 private:
  template <class T>
  [[nodiscard]] T get(std::string_view name, T otherwise) const {
    const Attribute* const attribute = detail::find_attribute(graph_.attributes(node_), name);
    const T* const value = attribute != nullptr ? std::get_if<T>(&attribute->value) : nullptr;
    return value != nullptr ? *value : otherwise;
  }

  const Graph& graph_;
  NodeIndex node_;
  AnalysisRef analysis_;
};

/// An empty one knows the neutral ops, which describe themselves.
class Vocabulary {
 public:
  /// Returns an Operation without a name for a node that it cannot describe.
  using Describe = std::function<Operation(const NodeView&)>;

  void add(std::string_view op, Describe describe) { entries_[std::string(op)] = std::move(describe); }
  /// For ops that take the operation's inputs in its order, and have no attribute that matters.
  void add_plain(std::initializer_list<std::string_view> ops, const std::string& name) {
    for (const std::string_view op : ops) {
      add(op, [name](const NodeView& node) { return Operation{name, node.inputs()}; });
    }
  }

  /// The result has no name if the op is not listed, or lacks an input or a number that its operation needs.
  [[nodiscard]] Operation describe(const Graph& graph, NodeIndex node, AnalysisRef analysis) const {
    const std::string_view op = graph.op(node).name;
    const NodeView view(graph, node, analysis);
    Operation operation;
    if (const auto found = entries_.find(op); found != entries_.end()) {
      operation = found->second(view);
    } else if (op.starts_with(detail::neutral::prefix)) {
      operation = detail::neutral::decode(op, graph.attributes(node));
      operation.inputs = view.inputs();
    }
    const detail::neutral::Word word = detail::neutral::word_of(operation.name);
    bool is_whole = operation.numbers.size() >= word.numbers && !graph.outputs(node).empty() &&
                    graph.outputs(node)[0] != ValueIndex::none;
    for (std::size_t i = 0; i < word.inputs; ++i) is_whole = is_whole && operation.has_input(i);
    return is_whole ? operation : Operation();
  }

 private:
  std::map<std::string, Describe, std::less<>> entries_;
};

}  // namespace symshape

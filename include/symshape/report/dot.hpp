// The graph in Graphviz's language, with shapes on its edges.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <symshape/infer/resolution.hpp>

namespace symshape {
namespace detail {

class DotWriter {
 public:
  explicit DotWriter(const Inference& inference)
      : inference_(inference), graph_(inference.graph()), resolutions_(resolutions(inference)) {
    for (const Clash& clash : inference.clashes()) clashes_.emplace(clash.node, clash.why);
  }

  std::string write() {
    nodes_ =
        "digraph shapes {\n  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11];\n"
        "  edge [fontname=Helvetica, fontsize=10];\n";
    write_block(BlockIndex::main);
    for (const ValueIndex output : graph_.block().outputs) {
      const std::string id = "out" + std::to_string(position_of(output));
      nodes_ += "  " + id + " [shape=ellipse, label=" + literal(graph_.name(output)) + "];\n";
      write_edge(output, id, false);
    }
    return nodes_ + edges_ + "}\n";
  }

 private:
  /// In a label, a backslash starts an escape and an ampersand an entity.
  static std::string literal(std::string_view text) {
    constexpr std::size_t longest = 400;
    std::size_t end = std::min(text.size(), longest);
    while (end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) ++end;
    std::string result = "\"";
    for (const char letter : text.substr(0, end)) {
      if (letter == '"' || letter == '\\') result += '\\';
      if (static_cast<unsigned char>(letter) < ' ') {
        result += letter == '\n' ? "\\n" : " ";
      } else {
        (result += letter) += letter == '&' ? "amp;" : "";
      }
    }
    return result + (end < text.size() ? "...\"" : "\"");
  }

  static std::string id_of(NodeIndex node) { return "n" + std::to_string(position_of(node)); }
  static std::string id_of(ValueIndex value) { return "v" + std::to_string(position_of(value)); }

  /// Whether the node only makes a weight or a constant. Those would be most of the picture.
  [[nodiscard]] bool is_hidden(NodeIndex node) const {
    if (!graph_.inputs(node).empty() || graph_.outputs(node).size() != 1 || clashes_.contains(node)) return false;
    const ValueIndex output = graph_.outputs(node)[0];
    return output != ValueIndex::none && resolutions_[position_of(output)] == Resolution::exact;
  }

  void write_edge(ValueIndex value, const std::string& target, bool clashes) {
    const NodeIndex producer = graph_.producer(value);
    if (!graph_.constant(value).empty() || (producer != NodeIndex::none && is_hidden(producer))) return;
    const Resolution resolution = resolutions_[position_of(value)];
    const char* const style = clashes ? ", color=red, fontcolor=red, penwidth=2"
                              : resolution == Resolution::lost
                                  ? ", color=darkorange, fontcolor=darkorange, style=dashed"
                              : resolution == Resolution::data_dependent ? ", color=blue, fontcolor=blue, style=dotted"
                                                                         : "";
    edges_ += "  " + (producer != NodeIndex::none ? id_of(producer) : id_of(value)) + " -> " + target +
              " [label=" + literal(' ' + to_string(inference_[value])) + style + "];\n";
  }

  void write_block(BlockIndex block) {
    for (const ValueIndex input : graph_.block(block).inputs) {
      nodes_ += "  " + id_of(input) + " [shape=ellipse, label=" + literal(graph_.name(input)) + "];\n";
    }
    for (const NodeIndex node : graph_.nodes(block)) {
      if (!is_hidden(node)) write_node(node);
    }
  }

  void write_node(NodeIndex node) {
    const auto clash = clashes_.find(node);
    const bool clashes = clash != clashes_.end();
    const std::string label = std::string(graph_.op(node).name) + (clashes ? '\n' + clash->second : "");
    nodes_ += "  " + id_of(node) + " [label=" + literal(label) + ", tooltip=" + literal(graph_.name(node)) +
              (clashes ? ", color=red, fontcolor=red];\n" : "];\n");
    for (const ValueIndex input : graph_.inputs(node)) {
      if (input != ValueIndex::none) write_edge(input, id_of(node), clashes);
    }
    for (const Attribute& attribute : graph_.attributes(node)) {
      const auto* block = std::get_if<BlockIndex>(&attribute.value);
      if (block == nullptr) continue;
      nodes_ +=
          "  subgraph cluster" + std::to_string(position_of(*block)) + " {\n  label=" + literal(attribute.name) + ";\n";
      write_block(*block);
      nodes_ += "  }\n";
      for (const ValueIndex output : graph_.block(*block).outputs) write_edge(output, id_of(node), false);
    }
  }

  const Inference& inference_;
  const Graph& graph_;
  std::vector<Resolution> resolutions_;
  std::unordered_map<NodeIndex, std::string> clashes_;
  std::string nodes_;
  std::string edges_;
};

}  // namespace detail

/// The graph in Graphviz's language, with each value's type on its edges.
/// Lost shapes are dashed orange, data-dependent ones dotted blue, and clashes red. Constants are left out.
inline std::string to_dot(const Inference& inference) { return detail::DotWriter(inference).write(); }

}  // namespace symshape

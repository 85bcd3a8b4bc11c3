// How a size arose, and why a node cannot run, in words.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <symshape/infer/inference.hpp>

namespace symshape {
namespace detail {

/// Follows sizes back through the graph, passing over the nodes that only hand them on.
class Tracer {
 public:
  /// A size of a value or, past its rank, one of its elements.
  struct Spot {
    ValueIndex value;
    std::size_t slot;

    friend auto operator<=>(const Spot&, const Spot&) = default;  // NOLINT(modernize-use-nullptr): the compiler's 0.
  };

  explicit Tracer(const Inference& inference) : inference_(inference), graph_(inference.graph()) {}

  /// One line for each step from the inputs to these spots.
  [[nodiscard]] std::string trace(std::vector<Spot> pending, const std::string& indent) const {
    constexpr std::size_t ends_shown = 12;
    std::set<Spot> seen;
    std::vector<Spot> steps;
    while (!pending.empty()) {
      const Spot spot = pending.back();
      pending.pop_back();
      if (!seen.insert(spot).second) continue;
      const NodeIndex node = graph_.producer(spot.value);
      const std::vector<Spot> from =
          node != NodeIndex::none ? sources(node, size_at(spot), spot.slot) : std::vector<Spot>();
      if (from.empty() || size_at(from[0]) != size_at(spot)) steps.push_back(spot);
      pending.insert(pending.end(), from.begin(), from.end());
    }
    std::sort(steps.begin(), steps.end());
    std::string text;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (i < ends_shown || i + ends_shown >= steps.size()) {
        text.append(indent).append(describe_step(steps[i])) += '\n';
      } else if (i == ends_shown) {
        text.append(indent).append("... ").append(std::to_string(steps.size() - 2 * ends_shown)) += " more steps\n";
      }
    }
    return text;
  }

  /// Where among the node's operands a size comes from: the one spot that has it, or else those that it is made of.
  [[nodiscard]] std::vector<Spot> sources(NodeIndex node, const Dim& size, std::size_t slot) const {
    std::optional<Spot> same;
    std::vector<Spot> related;
    const Dims symbols = free_symbols(size);
    const std::vector<ValueIndex> values = operands_of(node);
    for (const ValueIndex value : values) {
      const Tensor& tensor = inference_[value];
      for (Spot spot{value, 0}; spot.slot < tensor.rank() + tensor.elements().size(); ++spot.slot) {
        const Dim other = size_at(spot);
        if (other == size && (!same || (spot.slot == slot && same->slot != slot))) same = spot;
        const auto is_in_other = [&other](const Dim& symbol) { return mentions(other, node_of(symbol)); };
        if (std::any_of(symbols.begin(), symbols.end(), is_in_other)) related.push_back(spot);
      }
    }
    // Constants have no symbols to go by, so the same axis of the first operand stands in. It is the likelier source
    // even where another axis happens to be equal.
    if (symbols.empty() && !values.empty() && is_aligned(node, values[0], slot)) return {{values[0], slot}};
    return same ? std::vector{*same} : related;
  }

 private:
  [[nodiscard]] bool is_aligned(NodeIndex node, ValueIndex operand, std::size_t slot) const {
    const Tensor& tensor = inference_[operand];
    if (graph_.outputs(node).empty() || graph_.outputs(node)[0] == ValueIndex::none) return false;
    const Tensor& result = inference_[graph_.outputs(node)[0]];
    if (slot >= tensor.rank() || result.rank() != tensor.rank()) return false;
    // Where the sizes are only reordered, or taken from a weight, the equal one is the source.
    const Dim& size = result.shape()[slot];
    if (tensor.shape()[slot] == size) return true;
    const std::vector<ValueIndex> values = operands_of(node);
    return std::none_of(values.begin(), values.end(), [&](ValueIndex value) {
      const Dims& dims = inference_[value].shape().dims();
      return value == operand ? std::is_permutation(dims.begin(), dims.end(), result.shape().begin())
                              : dims.contains(size);
    });
  }

  [[nodiscard]] std::vector<ValueIndex> operands_of(NodeIndex node) const {
    std::vector<ValueIndex> values;
    for (const ValueIndex input : graph_.inputs(node)) {
      if (input != ValueIndex::none) values.push_back(input);
    }
    for (const Attribute& attribute : graph_.attributes(node)) {
      const auto* block = std::get_if<BlockIndex>(&attribute.value);
      if (block == nullptr) continue;
      values.insert(values.end(), graph_.block(*block).outputs.begin(), graph_.block(*block).outputs.end());
    }
    return values;
  }

  [[nodiscard]] Dim size_at(Spot spot) const {
    const Tensor& tensor = inference_[spot.value];
    if (spot.slot < tensor.rank()) return tensor.shape()[spot.slot];
    const Element& element = tensor.elements()[spot.slot - tensor.rank()];
    return element.is_known() && !element.is_claim() ? element.numerator() : unnamed_size();
  }

  [[nodiscard]] std::string describe_step(Spot spot) const {
    const Tensor& tensor = inference_[spot.value];
    const bool is_size = spot.slot < tensor.rank();
    const std::size_t index = is_size ? spot.slot : spot.slot - tensor.rank();
    std::string text = is_size ? to_string(tensor.shape()[index]) : to_string(tensor.elements()[index]);
    text += (is_size ? ": axis " : ": element ") + std::to_string(index) + " of ";
    const NodeIndex node = graph_.producer(spot.value);
    if (node == NodeIndex::none) {
      return text + (graph_.constant(spot.value).empty() ? "input " : "constant ") + quoted(graph_.name(spot.value));
    }
    text += describe(graph_, node) + operand_types(node);
    for (const Loss& loss : inference_.losses()) {
      if (loss.node == node && !inference_.symbols().covers(size_at(spot))) return text + "; " + loss.why;
    }
    return text;
  }

 public:
  /// `, from float32[B, 3], int64[2] = [B, -1]`.
  [[nodiscard]] std::string operand_types(NodeIndex node) const {
    constexpr std::size_t most_shown = 6;
    std::string text;
    std::size_t shown = 0;
    for (const ValueIndex input : graph_.inputs(node)) {
      if (input == ValueIndex::none) continue;
      if (++shown > most_shown) return text + ", ...";
      const Tensor& tensor = inference_[input];
      text += shown == 1 ? ", from " : ", ";
      const bool shows_elements = tensor.knows_every_element() && tensor.elements().size() <= most_shown &&
                                  tensor.rank() <= 1 && !is_floating(tensor.dtype());
      text += shows_elements ? '{' : '[';
      for (std::size_t i = 0; i < (shows_elements ? tensor.elements().size() : tensor.rank()); ++i) {
        (text += i != 0 ? ", " : "") += shows_elements ? to_string(tensor.elements()[i]) : to_string(tensor.shape()[i]);
      }
      text += shows_elements ? "}" : tensor.has_rank() ? "]" : "...]";
    }
    return text;
  }

 private:
  const Inference& inference_;
  const Graph& graph_;
};

/// `node "/conv" (Conv)`, or the user.
inline std::string source_of(const Graph& graph, const Origin& origin) {
  if (origin.node >= 0) return describe(graph, static_cast<NodeIndex>(origin.node));
  return origin.fault != nullptr ? "the inputs" : "the given facts";
}

/// Lists the constraints that the values break, and the nearest values that would work. `source(i)` names what
/// constraint i comes from.
template <class Source>
std::string explain_refusal(const Vector<Requirement>& constraints, const Bindings& values, Source source) {
  std::string text;
  Dims culprits;
  for (std::size_t i = 0; i < constraints.size(); ++i) {
    if (Context(shared_solver()).verdict(with_values(constraints[i].claim, values, nullptr)) != refuted) continue;
    text += "  " + source(i) + " needs " + to_string(constraints[i]) + '\n';
    for_each_operand(constraints[i].claim, [&](const Dim& dim) { collect_symbols(dim, culprits); });
  }
  for (const Dim& symbol : culprits) {
    const NearestValues nearest = nearest_values(symbol, values, constraints);
    std::string choices;
    for (const std::optional<std::int64_t>& choice : {nearest.below, nearest.above}) {
      if (choice) choices.append(choices.empty() ? "" : " or ") += to_string(symbol) + " = " + std::to_string(*choice);
    }
    if (!choices.empty()) text += "  nearest that would work: " + choices + '\n';
  }
  return text;
}

}  // namespace detail

/// Lines that show each step from the inputs to each of the value's sizes.
inline std::string explain(const Inference& inference, ValueIndex value) {
  const Graph& graph = inference.graph();
  const Tensor& tensor = inference[value];
  const detail::Tracer tracer(inference);
  std::string text = detail::quoted(graph.name(value)) + ": " + to_string(tensor) + '\n';
  Dims symbols;
  for (std::size_t axis = 0; axis < tensor.rank(); ++axis) {
    text += "  axis " + std::to_string(axis) + " is " + to_string(tensor.shape()[axis]) + '\n';
    text += tracer.trace({{value, axis}}, "    ");
    detail::collect_symbols(tensor.shape()[axis], symbols);
  }
  // Without a rank, the cause is the first value without one on the way back.
  for (ValueIndex lost = value; !detail::has_form(tensor) && lost != ValueIndex::none;) {
    const NodeIndex node = graph.producer(lost);
    if (node == NodeIndex::none) return text + "  input " + detail::quoted(graph.name(lost)) + " has no shape\n";
    const auto tell = [&](const auto& events) {
      const auto found =
          std::find_if(events.begin(), events.end(), [&](const auto& event) { return event.node == node; });
      if (found != events.end()) text += "  the rank is lost at " + describe(graph, node) + ": " + found->why + '\n';
      return found != events.end();
    };
    lost = ValueIndex::none;
    for (const ValueIndex input : graph.inputs(node)) {
      if (input != ValueIndex::none && !detail::has_form(inference[input])) lost = input;
    }
    if (lost == ValueIndex::none && !tell(inference.clashes())) tell(inference.losses());
  }
  for (const Requirement& requirement : inference.constraints()) {
    bool is_relevant = false;
    detail::for_each_operand(requirement.claim, [&](const Dim& operand) {
      for (const Dim& symbol : symbols) is_relevant = is_relevant || detail::mentions(operand, detail::node_of(symbol));
    });
    if (!is_relevant) continue;
    text +=
        "  given " + to_string(requirement) + ", which " + detail::source_of(graph, requirement.origin) + " needs\n";
  }
  return text;
}

/// Lines that show the node, the chain from the inputs to each of the two sizes, and the facts that are involved.
inline std::string explain(Inference& inference, const Clash& clash) {
  const Graph& graph = inference.graph();
  const detail::Tracer tracer(inference);
  std::string text = describe(graph, clash.node) + ": " + clash.why + '\n';
  if (clash.is_malformed) return text;
  const std::string operands = tracer.operand_types(clash.node);
  if (!operands.empty()) text += "  its operands are" + operands.substr(operands.find(' ', 2)) + '\n';
  const Claim& shown = detail::shown_part(clash.need.claim);
  for (const Dim& size : {shown.left, shown.right}) {
    const std::string chain = tracer.trace(tracer.sources(clash.node, size, SIZE_MAX), "    ");
    if (!chain.empty()) text.append("  ").append(to_string(size)).append(" comes from\n") += chain;
  }
  Facts earlier;
  for (const Fact& fact : inference.context().facts().list()) {
    if (fact.origin.node < static_cast<std::int32_t>(clash.node)) earlier.add(fact.claim, fact.origin);
  }
  for (const Fact& fact : detail::conflicting_facts(clash.need.claim, earlier)) {
    text += "  " + to_string(fact) + " is known from " + detail::source_of(graph, fact.origin) + '\n';
  }
  return text;
}

/// Lines that name each constraint of the unbound graph that the values break, and the nearest values that would work.
inline std::string explain(const Inference& unbound, const Bindings& values) {
  const Vector<Requirement> constraints = unbound.constraints();
  return detail::explain_refusal(
      constraints, values, [&](std::size_t i) { return detail::source_of(unbound.graph(), constraints[i].origin); });
}

}  // namespace symshape

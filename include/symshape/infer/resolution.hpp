// How much is known of each value, and where the file's own shapes disagree with that.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <symshape/infer/inference.hpp>

namespace symshape {

/// How much inference has found out about a value.
enum class Resolution : std::uint8_t {
  exact,           // The type, and every size over the input symbols alone.
  data_dependent,  // What is missing depends on tensor data.
  lost,            // Something is missing that might have been known.
};

namespace detail {

inline bool is_exact(const Tensor& tensor, const InputSymbols& symbols) {
  if (tensor.presence() == Presence::absent || tensor.is_map()) return true;
  const auto is_known = [&symbols](const Dim& dim) { return is_constant(dim) || symbols.covers(dim); };
  if (tensor.has_items()) {
    return std::all_of(tensor.items().begin(), tensor.items().end(),
                       [&symbols](const Tensor& item) { return is_exact(item, symbols); });
  }
  if (tensor.is_sequence()) return is_known(tensor.length()) && is_exact(tensor.item(), symbols);
  return tensor.dtype() != DType::unknown && tensor.has_rank() &&
         std::all_of(tensor.shape().begin(), tensor.shape().end(), is_known);
}

}  // namespace detail

/// The `Resolution` of each value of the graph, indexed by `position_of(value)`.
inline std::vector<Resolution> resolutions(const Inference& inference) {
  const Graph& graph = inference.graph();
  std::vector<bool> is_culprit(graph.node_count());
  const auto blame = [&](NodeIndex node) {
    for (; node != NodeIndex::none && graph.block_of(node) != BlockIndex::none;
         node = graph.block(graph.block_of(node)).owner) {
      is_culprit[position_of(node)] = true;
    }
  };
  for (const Clash& clash : inference.clashes()) blame(clash.node);
  for (const Loss& loss : inference.losses()) {
    if (!loss.depends_on_data) blame(loss.node);
  }
  std::vector<Resolution> result(graph.value_count(), Resolution::exact);
  std::vector<bool> is_tainted(graph.value_count());
  const auto judge = [&](ValueIndex value, bool follows_loss) {
    const Tensor& tensor = inference[value];
    const bool is_exact = detail::is_exact(tensor, inference.symbols());
    if (!is_exact) result[position_of(value)] = follows_loss ? Resolution::lost : Resolution::data_dependent;
    // A lost size lives on in the elements of a shape tensor.
    is_tainted[position_of(value)] = follows_loss && (!is_exact || tensor.has_elements());
  };
  for (const ValueIndex input : graph.block().inputs) judge(input, !detail::has_form(inference[input]));
  // Blocks are numbered outside in, so what a block captures is judged before it.
  for (std::uint32_t block = 0; block < graph.block_count(); ++block) {
    for (const NodeIndex node : graph.nodes(BlockIndex{block})) {
      bool follows_loss = is_culprit[position_of(node)];
      for_each_dependency(graph, node,
                          [&](ValueIndex input) { follows_loss = follows_loss || is_tainted[position_of(input)]; });
      for (const ValueIndex output : graph.outputs(node)) {
        if (output != ValueIndex::none) judge(output, follows_loss);
      }
    }
  }
  return result;
}

/// The computed values of the main block whose declared type is shown to be false for some input that the graph
/// accepts.
inline std::vector<ValueIndex> stale_declarations(Inference& inference) {
  constexpr std::size_t most_searches = 64;
  const Graph& graph = inference.graph();
  std::map<std::pair<std::uint64_t, std::uint64_t>, bool> answers;
  const auto may_differ = [&](const Dim& declared, const Dim& inferred) {
    if (declared == inferred || !is_valid(declared) || !inference.symbols().covers(inferred)) return false;
    const auto [answer, is_new] = answers.try_emplace({hash_value(declared), hash_value(inferred)}, false);
    if (is_new) {
      // Exporters name sizes as if no tensor were empty, and that is not worth a warning.
      Claim agree = eq(declared, inferred);
      for (const Dim& symbol : free_symbols(declared + inferred)) agree = agree || eq(symbol, 0);
      const Verdict known = inference.context().verdict(eq(declared, inferred));
      answer->second = known == refuted || (known == unknown && answers.size() <= most_searches &&
                                            find_counterexample(agree, inference.context().facts()));
    }
    return answer->second;
  };
  std::vector<ValueIndex> stale;
  for (std::uint32_t i = 0; i < graph.value_count(); ++i) {
    const ValueIndex value{i};
    if (graph.block_of(value) != BlockIndex::main || graph.producer(value) == NodeIndex::none) continue;
    if (graph.declared(value).empty()) continue;
    const Tensor declared = inference.declared(value);
    const Tensor& inferred = inference[value];
    bool differs = declared.dtype() != inferred.dtype() && declared.dtype() != DType::unknown &&
                   inferred.dtype() != DType::unknown;
    if (declared.has_rank() && inferred.has_rank()) {
      differs = differs || declared.rank() != inferred.rank();
      for (std::size_t axis = 0; !differs && axis < declared.rank(); ++axis) {
        differs = may_differ(declared.shape()[axis], inferred.shape()[axis]);
      }
    }
    if (differs) stale.push_back(value);
  }
  return stale;
}

}  // namespace symshape

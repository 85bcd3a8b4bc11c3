// Runs the rewrites in rounds, each of which starts from a new inference, and checks the result.
#pragma once

#include <symshape/passes/simplify/rewrites.hpp>
#include <symshape/passes/simplify/simplify.hpp>
#include <symshape/passes/simplify/sizes.hpp>

namespace symshape {
namespace detail::simplification {

class Simplifier {
 public:
  Simplifier(Graph& graph, const OpTable& table, const Dialect& dialect, const SimplifyOptions& options)
      : graph_(graph), table_(table), dialect_(dialect), options_(options), original_nodes_(graph.node_count()) {
    for (const std::string& name : options.disabled) {
      if (std::none_of(std::begin(entries), std::end(entries), [&](const Entry& entry) { return entry.name == name; }))
        raise("no rewrite is named " + detail::quoted(name));
    }
    for (const Entry& entry : entries) {
      if (entry.apply != nullptr && is_enabled(entry)) enabled_.push_back(&entry);
    }
  }

  SimplifyReport run() {
    constexpr int most_passes = 4;
    roots_ = roots_of(graph_, table_);
    for (const NodeIndex node : all_nodes()) {
      const Literal stated = dialect_.stated_constant(node);
      if (stated.empty()) continue;
      graph_.remove_node(node);
      graph_.set_constant(graph_.outputs(node)[0], stated);
    }
    count(&SimplifyReport::Count::before);
    prune(dead_code);  // A runtime need not run a dead node, so what it needs is no fact.
    // Other facts lead to other choices, so the last pass knows only what a later run on the result would.
    for (int pass = 0; pass < most_passes && run_pass(); ++pass) continue;
    for (const auto& [value, type] : narrowed_) graph_.set_declared(value, graph_.keep(type));
    count(&SimplifyReport::Count::after);
    std::sort(report_.counts.begin(), report_.counts.end(), [](const auto& a, const auto& b) { return a.op < b.op; });
    return std::move(report_);
  }

 private:
  /// Rounds until one changes nothing, whose inference then confirms the outputs. Returns whether any did.
  bool run_pass() {
    constexpr int most_rounds = 16;
    Knowledge knowledge(graph_, table_, options_.inference, options_.trust_assumptions);
    bool has_changed = false;
    for (int round = 0;; ++round) {
      roots_ = roots_of(graph_, table_);
      Inference inference = knowledge.infer(roots_);
      for (const Fact& assumed : inference.assumptions()) note(report_.assumptions, to_string(assumed));
      if (round == 0) remember_types(inference);
      if (round < most_rounds && rewrite(inference)) {
        has_changed = true;
      } else if (round != 0 || !knowledge.has_learned) {
        confirm_outputs(inference);
        return has_changed;
      }
    }
  }

  static void note(std::vector<std::string>& list, const std::string& text) {
    if (std::count(list.begin(), list.end(), text) == 0) list.push_back(text);
  }

  [[nodiscard]] bool is_enabled(const Entry& entry) const {
    return std::count(options_.disabled.begin(), options_.disabled.end(), entry.name) == 0;
  }

  [[nodiscard]] std::vector<NodeIndex> all_nodes() const {
    std::vector<NodeIndex> nodes;
    for (const Root& root : roots_) list_nodes(graph_, root.block, nodes);
    return nodes;
  }

  SYMSHAPE_COLD void count(std::size_t SimplifyReport::Count::*column) {
    std::vector<std::uint32_t> by_op(graph_.ops().size());
    for (const NodeIndex node : all_nodes()) {
      if (!graph_.inputs(node).empty() || dialect_.nature(node) != Nature::plain) ++by_op[graph_.op_number(node)];
    }
    std::vector<SimplifyReport::Count>& counts = report_.counts;
    for (std::size_t i = 0; i < by_op.size(); ++i) {
      if (by_op[i] == 0) continue;
      const std::string_view op = graph_.ops()[i].name;
      const auto found = std::find_if(counts.begin(), counts.end(), [op](const auto& one) { return one.op == op; });
      (found != counts.end() ? *found : counts.emplace_back(SimplifyReport::Count{std::string(op)})).*column +=
          by_op[i];
    }
  }

  void record(NodeIndex node, const Entry& entry) {
    if (position_of(node) < original_nodes_) report_.removals.push_back({node, {entry.name, entry.why}});
  }

  /// Removes the nodes and the constants that nothing reads.
  void prune(const Entry& cause) {
    if (!is_enabled(dead_code)) return;
    const Usage usage(graph_, dialect_, roots_);
    for (const NodeIndex node : usage.dead) {
      graph_.remove_node(node);
      const auto blamed = blames_.find(position_of(node));
      record(node, blamed != blames_.end() ? entries[blamed->second] : cause);
      // What only this node read goes for the same reason.
      if (blamed != blames_.end()) blame_sources(graph_.inputs(node), blamed->second);
    }
    blames_.clear();
    std::vector<bool> is_run(graph_.block_count());
    for (const Root& root : roots_) is_run[position_of(root.block)] = true;
    for (const NodeIndex node : all_nodes()) {
      for (const BlockIndex inner : inner_blocks(graph_, node)) is_run[position_of(inner)] = true;
    }
    for (std::uint32_t i = 0; i < usage.readers.size(); ++i) {
      if (usage.readers[i] == 0 && is_run[position_of(graph_.block_of(ValueIndex{i}))] &&
          !graph_.constant(ValueIndex{i}).empty())
        graph_.set_constant(ValueIndex{i}, {});
    }
  }

  void blame_sources(std::span<const ValueIndex> values, std::uint32_t entry) {
    for (const ValueIndex value : values) {
      if (value != ValueIndex::none && graph_.producer(value) != NodeIndex::none)
        blames_[position_of(graph_.producer(value))] = entry;
    }
  }

  /// One round. Returns whether it changed anything.
  bool rewrite(Inference& inference) {
    has_changed_ = false;
    Editor editor(graph_, dialect_, inference, Usage(graph_, dialect_, roots_, true).readers);
    editor.fold_limit = options_.fold_limit;
    editor.merges_constants = is_enabled(twin_constants);
    constants_.assign(graph_.block_count(), {});
    for (std::uint32_t i = 0; i < graph_.value_count(); ++i) {
      if (!graph_.constant(ValueIndex{i}).empty())
        constants_[position_of(graph_.block_of(ValueIndex{i}))].push_back(ValueIndex{i});
    }
    for (const Root& root : roots_) {
      editor.enter(root.block);
      sweep(editor, root.block);
    }
    prune(dead_code);
    // Plans are made on a graph at rest, so that nodes which are about to go do not count as a saving.
    if (has_changed_ || !is_enabled(shared_sizes) || !is_enabled(dead_code)) return has_changed_;
    const std::size_t before = Usage(graph_, dialect_, roots_).live;
    SizePlanner planner(editor);
    for (const Root& root : roots_) planner.plan_root(root.block);
    has_changed_ = planner.has_changes() && Usage(graph_, dialect_, roots_).live < before;
    if (!has_changed_) planner.undo();
    prune(shared_sizes);
    return has_changed_;
  }

  void sweep(Editor& editor, BlockIndex block) {
    editor.is_open[position_of(block)] = true;
    editor.note_outputs(block);
    for (const ValueIndex constant : constants_[position_of(block)])
      has_changed_ = editor.merge_constant(constant) || has_changed_;
    for (NodeIndex node = graph_.block(block).first; node != NodeIndex::none;) {
      const NodeIndex next = graph_.next(node);
      inputs_.clear();
      for (const ValueIndex input : graph_.inputs(node)) inputs_.push_back(editor.current(input));
      if (!std::equal(inputs_.begin(), inputs_.end(), graph_.inputs(node).begin())) graph_.set_inputs(node, inputs_);
      offer(editor, node);
      if (graph_.block_of(node) != BlockIndex::none) {
        for (const BlockIndex inner : inner_blocks(graph_, node)) sweep(editor, inner);
      }
      node = editor.resume != NodeIndex::none ? std::exchange(editor.resume, NodeIndex::none) : next;
    }
    for (std::size_t slot = 0; slot < graph_.block(block).outputs.size(); ++slot) {
      const ValueIndex now = editor.current(graph_.block(block).outputs[slot]);
      if (now != graph_.block(block).outputs[slot]) graph_.set_output(block, slot, now);
    }
    editor.is_open[position_of(block)] = false;
  }

  /// onnxruntime takes 0 beside -1 in a computed target, but loads no model that has them in a constant.
  void refuse_unloadable(const Editor& editor, const NodeForm& form) const {
    if (form.does != Does::reshape || form.zero != NodeForm::Zero::is_size || !form.list.numbers) return;
    if (is_computed(editor, form.list) || !form.list.numbers->contains(0) || !form.list.numbers->contains(-1)) return;
    raise(describe(graph_, form.node) + " would get a constant target with 0 beside -1, which ONNX forbids");
  }

  /// Offers the node to each rewrite, and then whatever takes its place.
  void offer(Editor& editor, NodeIndex node) {
    constexpr int most_changes = 8;
    for (int i = 0; i < most_changes && node != NodeIndex::none; ++i) {
      const NodeForm form = editor.form(node);
      refuse_unloadable(editor, form);
      const std::span<const ValueIndex> inputs = graph_.inputs(node);
      const auto applied = std::find_if(enabled_.begin(), enabled_.end(),
                                        [&](const Entry* entry) { return entry->apply(editor, form); });
      if (applied == enabled_.end()) return;
      has_changed_ = true;
      blame_sources(inputs, static_cast<std::uint32_t>(*applied - entries));
      for (const NodeIndex gone : editor.removed) record(gone, **applied);
      editor.removed.clear();
      if (graph_.block_of(node) == BlockIndex::none) node = std::exchange(editor.replacement, NodeIndex::none);
    }
  }

  /// The type to declare for an input or output, once the options have narrowed it.
  [[nodiscard]] std::optional<Tensor> narrowed(const Inference& inference, ValueIndex value) const {
    const InferenceOptions& given = options_.inference;
    const Tensor declared = graph_.declared(value).decode();
    const Tensor& now = inference[value];
    if ((given.inputs.empty() && given.bindings.entries().empty()) || (!declared.has_rank() && !now.has_rank()))
      return {};
    if (declared.presence() != Presence::required || declared.dtype() == DType::unknown) return {};
    if (!now.has_rank()) return given.inputs.empty() ? std::nullopt : std::optional(Tensor(declared.dtype()));
    const Tensor type = map_sizes(Tensor(declared.dtype(), now.shape()), [&](const Dim& size, std::size_t axis) {
      if (is_constant(size)) return size;
      if (given.inputs.empty() && declared.rank() == now.rank()) return declared.shape()[axis];
      const InputSymbol* const input = inference.symbols().find(symbol_name(size));
      if (input != nullptr) return input->spelling.empty() ? unnamed_size() : copied_symbol(input->spelling, false);
      return inference.symbols().covers(size) ? size : unnamed_size();
    });
    return type;
  }

  SYMSHAPE_COLD void remember_types(const Inference& inference) {
    narrowed_.clear();
    outputs_.clear();
    for (const ValueIndex input : graph_.block().inputs) {
      if (const std::optional<Tensor> type = narrowed(inference, input)) narrowed_.emplace_back(input, *type);
    }
    for (const ValueIndex output : graph_.block().outputs) outputs_.push_back(inference[output]);
  }

  SYMSHAPE_COLD void confirm_outputs(Inference& inference) {
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const ValueIndex output = graph_.block().outputs[i];
      const Tensor& old = outputs_[i];
      const Tensor& now = inference[output];
      bool is_changed =
          (old.dtype() != now.dtype() && old.dtype() != DType::unknown && now.dtype() != DType::unknown) ||
          (old.has_rank() && now.has_rank() && old.rank() != now.rank());
      bool is_confirmed = !old.has_rank() || now.has_rank();
      for (std::size_t axis = 0; !is_changed && now.has_rank() && axis < old.rank(); ++axis) {
        if (!inference.symbols().covers(old.shape()[axis])) continue;
        const Verdict known = inference.context().verdict(eq(old.shape()[axis], now.shape()[axis]));
        is_changed = known == refuted;
        is_confirmed = is_confirmed && known == proved;
      }
      if (is_changed)
        raise("the output " + detail::quoted(graph_.name(output)) + " would change from " + to_string(old) + " to " +
              to_string(now));
      if (!is_confirmed) note(report_.unconfirmed, std::string(graph_.name(output)));
      if (const std::optional<Tensor> type = narrowed(inference, output)) narrowed_.emplace_back(output, *type);
    }
  }

  Graph& graph_;
  const OpTable& table_;
  const Dialect& dialect_;
  const SimplifyOptions& options_;
  std::size_t original_nodes_;
  std::vector<const Entry*> enabled_;
  std::vector<Root> roots_;
  std::vector<std::vector<ValueIndex>> constants_;       // By block.
  Index blames_;                                         // For a node, the rewrite that took a reader from it.
  std::vector<std::pair<ValueIndex, Tensor>> narrowed_;  // Types to declare at the end.
  std::vector<Tensor> outputs_;                          // As the original had them.
  std::vector<ValueIndex> inputs_;
  bool has_changed_ = false;
  SimplifyReport report_;
};

}  // namespace detail::simplification

// NOLINTBEGIN(misc-definitions-in-headers): they are inline, except in the one unit that is the shared core.
SYMSHAPE_CORE std::vector<Rewrite> rewrites() {
  std::vector<Rewrite> all;
  for (const auto& entry : detail::simplification::entries) all.push_back({entry.name, entry.why});
  return all;
}

SYMSHAPE_CORE SimplifyReport simplify(Graph& graph, const OpTable& table, const Dialect& dialect,
                                      const SimplifyOptions& options) {
  return detail::simplification::Simplifier(graph, table, dialect, options).run();
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace symshape

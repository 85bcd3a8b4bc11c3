// The inference pass: runs each node's function in order, and keeps what is known of every value.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <symshape/infer/deferred.hpp>
#include <symshape/infer/input_symbols.hpp>
#include <symshape/ir/traverse.hpp>
#include <symshape/ops/call/run_op.hpp>
#include <symshape/solve/full_solver.hpp>
#include <symshape/solve/minimise.hpp>
#include <symshape/solve/witness.hpp>

namespace symshape {

/// What the caller knows about a graph's inputs, beyond what the graph declares.
struct InferenceOptions {
  /// A shape for the graph's input of this name.
  struct Input {
    std::string name;  // As the graph has it.
    Shape shape;       // Its symbols become input symbols.
  };

  /// Shapes to use in place of the declared ones.
  std::vector<Input> inputs = {};
  /// Values for some or all input symbols, by the symbol's name or by the file's spelling of it.
  /// These and the facts may also name a scalar input, and for `run` a size that it makes, such as `u0`.
  Bindings bindings = {};
  /// Facts about the input symbols.
  std::vector<Claim> facts = {};
  /// Takes the declared type of a value whose op is unknown.
  bool trust_declared = false;
  /// The input sizes whose names, such as `32*h`, are read as formulas; `sound_formulas` picks them. So is one whose
  /// own symbol `h` the other options use. Any other name is one symbol, as is one whose alias they use.
  std::vector<std::string> formulas = {};
};

/// What is known of every value of a graph, and what the graph needs of its inputs; `infer` makes one.
/// It changes nothing in the graph. The graph and the table must outlive it.
class Inference final : private detail::BlockRunner {
 public:
  /// Names the input sizes and applies the options; throws for one that does not fit the graph. Infers nothing yet.
  Inference(const Graph& graph, const OpTable& table, const InferenceOptions& options = {});
  Inference(Inference&&) = default;

  /// Infers every node of the main block, and those of its blocks.
  void run() {
    may_defer_ = true;
    run_block(BlockIndex::main);
    may_defer_ = false;
    deferred_.drop_elements(context(), tensors_);
    simplify_results();
    use_element_counts();
    if (has_late_options()) apply_late_options();
  }
  /// Adds a fact after `run`, and shortens the sizes by it. One that contradicts a node's need becomes a clash.
  void assume(const Claim& fact);
  /// Infers one node from what is known of its inputs, again if need be. It may have been added since the last call.
  void run_node(NodeIndex node) {
    if (has_late_options()) detail::raise("only a run of the whole graph can bind or assume a size such as u0");
    if (tensors_.size() != graph_->value_count() || functions_.size() != graph_->ops().size()) catch_up();
    infer_node(node);
  }

  [[nodiscard]] const Graph& graph() const { return *graph_; }  // The graph that is inferred.
  /// What is known of the value. One in a loop's body is described for every trip.
  [[nodiscard]] const Tensor& operator[](ValueIndex value) const { return tensors_[position_of(value)]; }
  /// The same by name. Throws if no value has the name.
  [[nodiscard]] const Tensor& operator[](std::string_view name) const {
    const ValueIndex value = graph_->find_value(name);
    if (value == ValueIndex::none) detail::raise("no value is named " + detail::quoted(name));
    return (*this)[value];
  }
  /// Replaces what is known of the value. Nodes that were already inferred are not run again.
  void set(ValueIndex value, Tensor tensor) {
    catch_up();
    tensors_[position_of(value)] = std::move(tensor);
  }

  /// The symbols that stand for the sizes of the graph's inputs.
  [[nodiscard]] const std::deque<InputSymbol>& input_symbols() const { return symbols_.list(); }
  /// The options' bindings, under the symbols' own names, even where the options used the file's spelling.
  [[nodiscard]] const Bindings& bindings() const { return bindings_; }
  /// The nodes that cannot run, and those that left a size unknown.
  [[nodiscard]] const std::vector<Clash>& clashes() const { return findings_.clashes; }
  [[nodiscard]] const std::vector<Loss>& losses() const { return findings_.losses; }
  /// Holds all that is known wherever the graph runs.
  Context& context() { return findings_.context; }
  /// The first node of each op that has no function.
  [[nodiscard]] const std::vector<NodeIndex>& unknown_ops() const { return unknown_ops_; }

  /// What the graph needs of its input symbols in order to run at all, reduced to a minimal list.
  [[nodiscard]] Vector<Requirement> constraints() const;
  /// The edge cases that were assumed not to occur, reduced in the same way. The shapes are right wherever these hold.
  [[nodiscard]] Vector<Fact> assumptions() const;
  /// The options' facts, over the input symbols and with the bindings applied.
  [[nodiscard]] const std::vector<Claim>& given_facts() const { return given_; }
  /// The value's declared type over the input symbols, with the bindings applied. Other names are `unnamed_size()`.
  [[nodiscard]] Tensor declared(ValueIndex value) const {
    return detail::map_sizes(graph_->declared(value).decode(),
                             [this](const Dim& dim, std::size_t) { return bound(symbols_.translate(dim)); });
  }
  /// The size with the bindings applied.
  [[nodiscard]] Dim bound(const Dim& dim) const;

  // For the library's own passes: the table of input symbols, and the state that the ops share.
  [[nodiscard]] const detail::InputSymbols& symbols() const { return symbols_; }
  [[nodiscard]] const detail::Findings& findings() const { return findings_; }
  detail::Findings& findings() { return findings_; }

 private:
  /// The buffers of one call of `infer_node`. They are kept between calls, one set for each level of nesting.
  struct Frame {
    NodeIndex node = NodeIndex::none;
    Vector<Tensor*> inputs;
    Vector<Tensor> outputs;
    std::vector<Attribute> attributes;
  };
  struct Resolved {
    OpFunction function;
    bool is_unknown = false;
    bool was_reported = false;
  };

  void set_inputs(const InferenceOptions& options);
  void read_formulas(const InferenceOptions& options, std::span<Tensor> types);
  [[nodiscard]] bool is_late(std::string_view name) const;
  [[nodiscard]] bool has_late_options() const { return !late_.bindings.entries().empty() || !late_.facts.empty(); }
  [[nodiscard]] Dim own_symbols(const Dim& dim) const;
  [[noreturn]] void refuse(const Claim& fact, const Claim& restated);
  void collect_made_symbols();
  void apply_late_options();
  void use_element_counts();
  void restate(const std::function<Dim(const Dim&)>& change);
  void set_scalar(const InputSymbol& scalar);
  void catch_up();
  void simplify_results();
  [[nodiscard]] Facts given_by_options() const;
  void infer_node(NodeIndex node);
  void pass_on_deferred(NodeIndex node, Vector<Fact>& claims, bool added_needs);
  void trace_unread(NodeIndex node, std::size_t earlier_losses);
  void infer_unknown(OpCall& call);
  void call_function(OpCall& call, const Function& function);
  std::span<const Attribute> resolve_references(std::span<const Attribute> attributes, Frame& frame) const;
  void run_block(BlockIndex block);
  std::vector<Tensor> run_block(BlockIndex block, std::span<const Tensor> inputs) override;
  [[nodiscard]] std::vector<Tensor> declared_inputs(BlockIndex block) const override;
  [[nodiscard]] bool is_weary() const override { return visits_ > 4 * graph_->node_count() + 20'000; }
  [[nodiscard]] bool is_stated(NodeIndex node, std::size_t slot) const override {
    const ValueIndex input = graph_->inputs(node)[slot];
    const NodeIndex producer = graph_->producer(input);
    return producer != NodeIndex::none ? graph_->inputs(producer).empty() : !graph_->constant(input).empty();
  }

  const Graph* graph_;
  const OpTable* table_;
  detail::Findings findings_{Context(detail::shared_solver())};
  detail::InputSymbols symbols_;
  Bindings bindings_;
  std::vector<Claim> given_;
  InferenceOptions late_;  // The bindings and facts that name a symbol which the run has yet to make.
  Dims made_;              // The symbols that those may name.
  std::vector<Tensor> tensors_;
  std::vector<Resolved> functions_;
  std::vector<NodeIndex> unknown_ops_;
  std::vector<std::unique_ptr<Frame>> frames_;
  std::unordered_map<std::string, Dim> declared_sizes_;  // Symbols for the other names in trusted types.
  std::span<const Attribute> arguments_;                 // Of the function that is being called.
  detail::DeferredAssumptions deferred_;
  std::unordered_map<ValueIndex, ValueIndex> unread_;  // For a value, the unread constant that it comes from.
  bool may_defer_ = false;
  std::size_t depth_ = 0;
  std::size_t visits_ = 0;
  bool trust_declared_;
};

/// Infers the whole graph.
inline Inference infer(const Graph& graph, const OpTable& table, const InferenceOptions& options = {}) {
  Inference inference(graph, table, options);
  inference.run();
  return inference;
}

}  // namespace symshape

#ifdef SYMSHAPE_DEFINES_CORE
#include <symshape/infer/inference_inputs.hpp>
#include <symshape/infer/inference_members.hpp>
#include <symshape/infer/inference_results.hpp>
#endif

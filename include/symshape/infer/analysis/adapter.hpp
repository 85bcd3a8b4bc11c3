// The inferred analysis of another compiler's IR, which is read in place.
#pragma once

#include <concepts>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include <symshape/infer/analysis/incremental.hpp>
#include <symshape/ops/call/run_op.hpp>
#include <symshape/solve/full_solver.hpp>

namespace symshape {

/// What another compiler's IR must offer for `AdaptedAnalysis` to read it in place.
/// `Node` and `Value` are handles that can be hashed, such as pointers. `type` is asked only of a value that has no
/// producer. What the attributes refer to must last until the next call.
template <class Adapter>
concept IrAdapter = std::regular<typename Adapter::Node> && std::regular<typename Adapter::Value> &&
    requires(Adapter& ir, const typename Adapter::Node& node, const typename Adapter::Value& value) {
  { ir.nodes() } -> std::convertible_to<std::vector<typename Adapter::Node>>;
  { ir.producer(value) } -> std::convertible_to<std::optional<typename Adapter::Node>>;
  { ir.type(value) } -> std::convertible_to<Tensor>;
  { ir.op(node) } -> std::convertible_to<Op>;
  { ir.inputs(node) } -> std::convertible_to<std::vector<typename Adapter::Value>>;
  { ir.outputs(node) } -> std::convertible_to<std::vector<typename Adapter::Value>>;
  { ir.attributes(node) } -> std::convertible_to<std::vector<Attribute>>;
};

namespace detail::analysis {

template <class Adapter>
class AdapterRunner {
 public:
  using Node = typename Adapter::Node;
  using Value = typename Adapter::Value;

  AdapterRunner(Adapter ir, OpTable table) : ir_(std::move(ir)), table_(std::move(table)) {
    // Fresh symbols must avoid every input's names, also of inputs that are only reached later.
    for (const Node& node : nodes()) {
      for (const Value& value : dependencies(node)) {
        if (!producer(value)) reserve_names(ir_.type(value));
      }
    }
  }

  std::vector<Node> nodes() { return ir_.nodes(); }
  std::optional<Node> producer(const Value& value) { return ir_.producer(value); }
  std::vector<Value> dependencies(const Node& node) { return ir_.inputs(node); }
  std::vector<Value> results(const Node& node) { return ir_.outputs(node); }
  Findings& findings() { return findings_; }
  void clear(const Value& value) { tensors_.erase(value); }

  Tensor& tensor(const Value& value) {
    const auto [entry, is_new] = tensors_.try_emplace(value);
    if (is_new && !producer(value)) {
      const Tensor type = ir_.type(value);
      reserve_names(type);
      entry->second = OpCall(findings_, {}).instantiate(type);
    }
    return entry->second;
  }

  void run(const Node& node) {
    std::vector<Tensor*> inputs;
    for (const Value& value : dependencies(node)) inputs.push_back(&tensor(value));
    const std::vector<Value> values = results(node);
    std::vector<Tensor> outputs(values.size());
    const std::vector<Attribute> attributes = ir_.attributes(node);
    OpCall call(findings_, {ir_.op(node), inputs, attributes, outputs});
    if (const OpFunction* const function = table_.find(call.op())) run_op(*function, call);
    for (std::size_t i = 0; i < values.size(); ++i) tensors_[values[i]] = std::move(outputs[i]);
  }

 private:
  void reserve_names(const Tensor& type) {
    for (const Dim& dim : type.shape()) {
      for (const Dim& symbol : free_symbols(dim)) findings_.context.reserve_name(symbol_name(symbol));
    }
  }

  Adapter ir_;
  OpTable table_;
  Findings findings_{Context(shared_solver())};
  std::unordered_map<Value, Tensor> tensors_;
};

}  // namespace detail::analysis

/// Infers shapes on demand over an `IrAdapter`. It answers as `GraphAnalysis` does, but must be told of edits.
template <IrAdapter Adapter>
class AdaptedAnalysis {
 public:
  /// The IR's own handles.
  using Node = typename Adapter::Node;
  using Value = typename Adapter::Value;

  /// Reads the IR through `ir`, and infers its ops with the functions in `table`. Infers nothing yet.
  AdaptedAnalysis(Adapter ir, OpTable table) : engine_(std::in_place, std::move(ir), std::move(table)) {}

  /// What is known of the value, and of a claim about sizes. Each infers as much of the IR as it needs.
  Tensor tensor(const Value& value) { return engine_.tensor(value); }
  Verdict verdict(const Claim& claim) { return engine_.verdict(claim); }
  /// What the whole IR needs of its sizes, and the nodes that cannot run.
  std::vector<Requirement> requirements() { return engine_.collect(&Engine::Record::requirements); }
  std::vector<Clash> clashes() { return engine_.collect(&Engine::Record::clashes); }
  /// How many times a node has been inferred.
  [[nodiscard]] std::size_t inferred_count() const { return engine_.inferred_count; }

  /// Call it after adding, changing or unlinking the node, and before freeing it.
  void node_changed(const Node& node) {
    for (const Value& value : engine_.runner.results(node)) {
      if (!engine_.runner.producer(value)) type_changed(value);
    }
    engine_.update({node});
  }
  /// Call it after changing the type of a value that has no producer.
  void type_changed(const Value& value) {
    engine_.update_users(value);
    engine_.runner.clear(value);
  }

 private:
  using Engine = detail::analysis::Incremental<detail::analysis::AdapterRunner<Adapter>>;

  Engine engine_;
};

}  // namespace symshape

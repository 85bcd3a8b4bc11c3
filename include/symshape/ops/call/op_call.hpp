// One node as an op's function sees it. It knows nothing of Graph, so any IR can be put behind it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <symshape/ops/call/attribute.hpp>
#include <symshape/ops/call/findings.hpp>

namespace symshape {

namespace fault {
inline constexpr Fault input_has_wrong_rank{"input", "the rank is wrong"};
inline constexpr Fault result_size_is_negative{"result", "a size is negative"};
}  // namespace fault

namespace detail {

/// The graph around a node. It infers the blocks of control-flow ops.
class BlockRunner {
 public:
  /// The block's outputs for these inputs, under the context's present facts.
  virtual std::vector<Tensor> run_block(BlockIndex block, std::span<const Tensor> inputs) = 0;
  /// The types that the block declares for its inputs, as `Graph::declared` has them.
  [[nodiscard]] virtual std::vector<Tensor> declared_inputs(BlockIndex block) const = 0;
  /// Whether so much work has been repeated that loops should no longer be unrolled.
  [[nodiscard]] virtual bool is_weary() const = 0;
  /// Whether an input that the node has is written in the graph, and not computed.
  [[nodiscard]] virtual bool is_stated(NodeIndex node, std::size_t slot) const = 0;

 protected:
  ~BlockRunner() = default;
};

/// Leaves an op's function early. The cause is already recorded.
struct OpStopped {};

}  // namespace detail

/// What an op's function reads a node from and gives its results to.
/// Accessors check what they return. Where they cannot go on they *stop* the op: its function is left, and the outputs
/// stay as they were set so far. So set element types first. Stopping throws, which is slow: where an unknown rank is
/// to be expected, ask `has_ranks()` first.
class OpCall {
 public:
  /// The views that a call is made of.
  struct Node {
    Op op;                                  // What the node computes.
    std::span<Tensor* const> inputs;        // Null for an optional input that is left out.
    std::span<const Attribute> attributes;  // The node's fixed settings.
    std::span<Tensor> outputs;              // Where the results go.
    NodeIndex index = NodeIndex::none;      // In its graph, if it is in one.
    detail::BlockRunner* blocks = nullptr;
    std::span<const std::size_t> slots = {};  // Not for users: each reordered input's place in the file.
  };

  /// For the library: inference makes the calls.
  OpCall(detail::Findings& findings, const Node& node) : findings_(findings), node_(node) {}

  /// The context to pass to a rule, and the state and the node behind it.
  [[nodiscard]] Context& context() const { return findings_.context; }
  [[nodiscard]] detail::Findings& findings() const { return findings_; }
  [[nodiscard]] const Node& node() const { return node_; }
  /// The op's name, and the version of its op set.
  [[nodiscard]] std::string_view op() const { return node_.op.name; }
  [[nodiscard]] std::int64_t version() const { return node_.op.version; }

  // Inputs. Asking for one that is missing rejects the node.

  /// Those that are left out count too, and `has_input` tells them apart.
  [[nodiscard]] std::size_t input_count() const { return node_.inputs.size(); }
  [[nodiscard]] bool has_input(std::size_t index) const {
    return index < input_count() && node_.inputs[index] != nullptr;
  }
  /// Whether every input that is there has a known rank.
  [[nodiscard]] bool has_ranks() const {
    for (const Tensor* input : node_.inputs) {
      if (input != nullptr && !input->has_rank()) return false;
    }
    return true;
  }
  /// All that is known of an input, and its element type.
  [[nodiscard]] const Tensor& input(std::size_t index) const {
    if (!has_input(index)) reject_input(index);
    return *node_.inputs[index];
  }
  [[nodiscard]] DType dtype(std::size_t index) const { return input(index).dtype(); }
  /// Stops where the rank is unknown.
  [[nodiscard]] const Shape& shape(std::size_t index) const {
    if (!input(index).has_rank()) stop();
    return input(index).shape();
  }
  /// Stops with a clash unless the rank is in this inclusive range.
  const Shape& shape(std::size_t index, std::size_t least_rank, std::size_t greatest_rank = max_rank) const {
    const Shape& found = shape(index);
    if (found.rank() < least_rank) fail(fault::input_has_wrong_rank, found.rank(), least_rank);
    if (found.rank() > greatest_rank) fail(fault::input_has_wrong_rank, found.rank(), greatest_rank);
    return found;
  }
  /// One size; a negative axis counts from the end.
  [[nodiscard]] const Dim& size(std::size_t index, std::int64_t axis) const {
    const auto depth = static_cast<std::size_t>(axis < 0 ? -(axis + 1) : axis);
    const Shape& found = shape(index, depth + 1);
    return found[axis < 0 ? found.rank() - 1 - depth : depth];
  }

  /// The elements of an integer input. Each unknown one gets a new symbol of either sign, which the value keeps, so
  /// that later ops share it, and a loss is recorded. Stops if even their number is unknown.
  Dims integers(std::size_t index);
  /// The same for an input that has one element.
  Dim integer(std::size_t index);
  /// The elements of an integer input, if all are constants. Records nothing.
  [[nodiscard]] std::optional<Axes> constants(std::size_t index) const;

  // Attributes. One of the wrong type rejects the node, and so does a missing one that has no default here.

  /// Whether the node has the attribute, and its value as an integer, a real or a text.
  [[nodiscard]] bool has(std::string_view name) const {
    return detail::find_attribute(node_.attributes, name) != nullptr;
  }
  [[nodiscard]] std::int64_t int_attribute(std::string_view name) const { return get<std::int64_t>(name); }
  [[nodiscard]] std::int64_t int_attribute(std::string_view name, std::int64_t otherwise) const {
    return get(name, &otherwise);
  }
  [[nodiscard]] double real_attribute(std::string_view name) const { return get<double>(name); }
  [[nodiscard]] double real_attribute(std::string_view name, double otherwise) const { return get(name, &otherwise); }
  [[nodiscard]] std::string_view text_attribute(std::string_view name) const { return get<std::string_view>(name); }
  [[nodiscard]] std::string_view text_attribute(std::string_view name, std::string_view otherwise) const {
    return get(name, &otherwise);
  }
  /// A list that is missing is empty.
  [[nodiscard]] Attribute::Integers ints_attribute(std::string_view name) const { return list<std::int64_t>(name); }
  [[nodiscard]] Attribute::Reals reals_attribute(std::string_view name) const { return list<double>(name); }
  [[nodiscard]] Attribute::Texts texts_attribute(std::string_view name) const { return list<std::string_view>(name); }
  /// A constant tensor, or a type.
  [[nodiscard]] Tensor tensor_attribute(std::string_view name) const { return get<Literal>(name).decode(); }
  /// A branch or a loop's body.
  [[nodiscard]] BlockIndex block_attribute(std::string_view name) const { return get<BlockIndex>(name); }

  // Outputs. Setting one that the node does not have does nothing. After a refuted need, setting one stops the op.

  /// How many outputs the node lists.
  [[nodiscard]] std::size_t output_count() const { return node_.outputs.size(); }
  /// Sets all that is known of an output.
  void set_output(std::size_t index, Tensor tensor) {
    check();
    if (index < output_count()) node_.outputs[index] = std::move(tensor);
  }
  /// Keeps the shape, and drops the elements.
  void set_dtype(std::size_t index, DType dtype) {
    if (index < output_count()) node_.outputs[index] = node_.outputs[index].like(dtype);
  }
  /// Keeps the element type.
  void set_shape(std::size_t index, Shape shape) {
    set_output(index, {index < output_count() ? node_.outputs[index].dtype() : DType::unknown, std::move(shape)});
  }

  // Needs, assumptions and losses.

  /// Stops if a rule has refuted a need. Call it before looking into a rule's result.
  void check() const {
    if (context().failed()) stop();
  }
  /// As the context's, but they stop the op instead of returning false.
  void need(const Claim& claim, const Fault& fault, std::int64_t axis = -1) const {
    if (!context().need(claim, fault, axis)) stop();
  }
  [[noreturn]] void fail(const Fault& fault, const Dim& left, const Dim& right, std::int64_t axis = -1) const {
    context().fail(fault, left, right, axis);
    stop();
  }
  /// The node is malformed, whatever its inputs' shapes.
  [[noreturn]] SYMSHAPE_COLD void reject(std::string why) const {
    findings_.clashes.push_back({node_.index, std::move(why), {}, true});
    stop();
  }
  /// Leaves the op's function, with the outputs as they are.
  [[noreturn]] SYMSHAPE_COLD static void stop() { throw detail::OpStopped(); }

  /// Takes the claim for granted and lists it, unless it is proved. `corner` is one of `assumption::`.
  /// False where the claim is refuted: the op must then give the exact answer, or none.
  /// Where nothing may be assumed, an open claim stops the op.
  bool assume(const Claim& claim, const Fault& corner);
  /// Not for users: the same for an op whose answer after false is right for an open claim too, and need not stop.
  bool try_assume(const Claim& claim, const Fault& corner) {
    if (findings_.may_assume) return assume(claim, corner);
    check();
    const Verdict known = context().verdict(claim);
    findings_.has_declined = findings_.has_declined || known == unknown;
    return known == proved;
  }

  /// Records that a size or rank stays unknown. Name the input whose unknown elements are the cause, if there is one:
  /// where they depend on data, nothing was lost that could have been known.
  void lose(std::string why, std::optional<std::size_t> input_at_fault = std::nullopt) const {
    const bool is_data = input_at_fault && has_input(*input_at_fault) && input(*input_at_fault).is_data();
    std::vector<Loss>& losses = findings_.losses;
    if (!losses.empty() && losses.back().node == node_.index && losses.back().why == why) return;
    losses.push_back({node_.index, std::move(why), is_data});
  }
  /// The same, with a new symbol for the size. A size that depends on data by nature is `context().fresh_size`.
  Dim lost_size(std::string why, std::optional<std::size_t> input_at_fault = std::nullopt) const {
    lose(std::move(why), input_at_fault);
    return context().fresh_size();
  }
  /// The tensor with a new symbol for each `unnamed_size()`: one item of a sequence, say.
  [[nodiscard]] Tensor instantiate(const Tensor& pattern) const;

 private:
  [[nodiscard]] SYMSHAPE_COLD std::string input_name(std::size_t index) const {
    return "input " + std::to_string(index < node_.slots.size() ? node_.slots[index] : index);
  }
  [[noreturn]] SYMSHAPE_COLD void reject_input(std::size_t index) const { reject(input_name(index) + " is missing"); }
  [[noreturn]] SYMSHAPE_COLD void reject_attribute(std::string_view name) const {
    reject("the attribute " + std::string(name) + (has(name) ? " has the wrong type" : " is missing"));
  }

  template <class T>
  T get(std::string_view name, const T* otherwise = nullptr) const {
    const Attribute* attribute = detail::find_attribute(node_.attributes, name);
    const T* value = attribute != nullptr ? std::get_if<T>(&attribute->value) : otherwise;
    if (value == nullptr) reject_attribute(name);
    return *value;
  }
  template <class T>
  std::span<const T> list(std::string_view name) const {
    const std::span<const T> none;
    return get(name, &none);
  }

  detail::Findings& findings_;
  Node node_;
};

namespace detail {

/// Adds the fact, unless it contradicts the others. That is no error, and gives false.
inline bool assume_if_possible(Context& context, const Claim& claim, Origin origin = {}) {
  const Context::Mark mark = context.mark();
  if (context.holds(claim) || context.assume(claim, origin)) return true;
  context.rollback(mark);
  return false;
}

/// A new symbol of either sign.
inline Dim fresh_integer(Context& context) { return copied_symbol(symbol_name(context.fresh_size()), true); }

}  // namespace detail

inline Dims OpCall::integers(std::size_t index) {
  const Tensor& tensor = input(index);
  const std::optional<std::size_t> count = tensor.small_count();
  if (!count) {
    if (tensor.has_rank()) {
      lose("the length of " + input_name(index) + " is no constant within the limit of " +
               std::to_string(max_tracked_elements) + " tracked elements",
           index);
    }
    stop();
  }
  Dims values(*count);
  bool is_complete = true;
  for (std::size_t i = 0; i < *count; ++i) {
    const bool is_known = tensor.has_elements() && tensor.elements()[i].is_integer();
    values[i] = is_known ? tensor.elements()[i].integer() : detail::fresh_integer(context());
    is_complete = is_complete && is_known;
  }
  if (is_complete) return values;
  lose("the elements of " + input_name(index) + " are not known", index);
  if (is_integer(tensor.dtype())) {
    const bool is_data = tensor.is_data();
    *node_.inputs[index] = Tensor::vector(tensor.dtype(), values).reshaped(tensor.shape());
    node_.inputs[index]->set_is_data(is_data);
  }
  return values;
}

inline Dim OpCall::integer(std::size_t index) {
  if (!input(index).small_count()) return (lose("an input is not known", index), detail::fresh_integer(context()));
  const Dims values = integers(index);
  if (values.size() != 1) reject(input_name(index) + " must have one element");
  return values[0];
}

inline std::optional<Axes> OpCall::constants(std::size_t index) const {
  const Tensor& tensor = input(index);
  if (!tensor.has_elements()) return tensor.small_count() == 0U ? std::optional(Axes()) : std::nullopt;
  Axes values(tensor.elements().size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Element& element = tensor.elements()[i];
    if (!element.is_integer() || !is_constant(element.integer())) return std::nullopt;
    values[i] = detail::scale_of(element.integer());
  }
  return values;
}

inline bool OpCall::assume(const Claim& claim, const Fault& corner) {
  check();
  const Verdict known = context().verdict(claim);
  if (known != unknown) return known == proved;
  if (!findings_.may_assume) {
    findings_.has_declined = true;
    lose("nothing may be assumed");
    stop();
  }
  const Origin origin{&corner, -1, static_cast<std::int32_t>(node_.index)};
  if (!detail::assume_if_possible(context(), claim, origin)) return false;
  findings_.assumptions.push_back({claim, origin});
  return true;
}

inline Tensor OpCall::instantiate(const Tensor& pattern) const {
  if (pattern.is_sequence() && !is_valid(pattern.length())) {
    return Tensor::sequence(pattern.item(), context().fresh_size()).with_presence(pattern.presence());
  }
  Dims dims = pattern.shape().dims();
  for (Dim& dim : dims) {
    if (!is_valid(dim)) dim = context().fresh_size();
  }
  return dims == pattern.shape().dims() ? pattern : pattern.reshaped(dims).with_presence(pattern.presence());
}

}  // namespace symshape

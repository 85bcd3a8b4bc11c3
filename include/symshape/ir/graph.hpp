// A dataflow graph in flat arrays, the same for every file format. It holds no inferred shapes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <symshape/ir/storage.hpp>
#include <symshape/ops/call/attribute.hpp>

namespace symshape {

/// Blocks inside blocks, and calls inside calls, are refused past this depth.
inline constexpr std::size_t max_block_depth = 100;

/// A list of nodes in an order in which they can run: the main graph, a branch, a loop's body or a function's.
/// Its nodes may use the values of the blocks around it.
struct Block {
  std::vector<ValueIndex> inputs;     // What it is given.
  std::vector<ValueIndex> outputs;    // What it returns.
  NodeIndex first = NodeIndex::none;  // The first node; `Graph::next` gives the others.
  NodeIndex last = NodeIndex::none;   // The last node. Both are `none` in an empty block.
  NodeIndex owner = NodeIndex::none;  // The node that has the block as an attribute.
};

/// An op that the graph itself defines.
struct Function {
  BlockIndex body = BlockIndex::none;   // The nodes that a call runs.
  std::span<const Attribute> defaults;  // For the attributes that a call leaves out.
};

/// A node to add. An optional input or output that is left out is `ValueIndex::none`.
struct NodeSpec {
  Op op;                                       // What it computes.
  std::span<const ValueIndex> inputs = {};     // The values that it reads.
  std::span<const ValueIndex> outputs = {};    // Values from `Graph::add_value`, which it will produce.
  std::span<const Attribute> attributes = {};  // Its fixed settings, and its blocks.
  std::string_view name = {};                  // For messages; may be empty.
};

/// Where a node goes: before another one, or else at the end of a block.
struct Place {
  BlockIndex block = BlockIndex::main;  // The block that gets the node.
  NodeIndex before = NodeIndex::none;   // A node of that block, or `none` for its end.
};

namespace detail {

/// Says that the names and attribute values handed to a graph outlive it, or are kept by `Graph::hold` or
/// `Graph::keep`, so that they need no copy.
inline constexpr struct Borrowed {
} borrowed;

/// Which graph it is, and how often it has changed. Declared types do not count, since a writer replaces them anyway.
using Revision = std::pair<std::uint64_t, std::size_t>;

}  // namespace detail

/// Nodes, the values between them, and the blocks that order them, each referred to by an index. It holds no inferred
/// shapes, and does not check the indices that it is given.
class Graph {
 public:
  Graph() : blocks_(1) {}  // Has only the main block, which is empty.
  Graph(Graph&&) = default;
  Graph& operator=(Graph&&) = default;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  /// A copy with the same indices and new unique ids, whose original ids are this graph's.
  [[nodiscard]] Graph clone() const;

  // Reading. Counts include what has been removed. Spans stay valid through edits.

  /// How many there are of each. Every index is below its count.
  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }
  [[nodiscard]] std::size_t value_count() const { return values_.size(); }
  [[nodiscard]] std::size_t block_count() const { return blocks_.size(); }
  /// A block's inputs, outputs and ends; by default the main block's.
  [[nodiscard]] const Block& block(BlockIndex index = BlockIndex::main) const { return blocks_[position_of(index)]; }
  /// The block's nodes in order, as a list that later edits leave alone.
  [[nodiscard]] std::vector<NodeIndex> nodes(BlockIndex index = BlockIndex::main) const;
  /// The node after this one in its block, or `NodeIndex::none`.
  [[nodiscard]] NodeIndex next(NodeIndex node) const { return at(node).next; }

  /// The distinct ops, and the position of a node's op among them.
  [[nodiscard]] const std::vector<Op>& ops() const { return ops_; }
  [[nodiscard]] std::size_t op_number(NodeIndex node) const { return at(node).op; }
  /// The op, name, inputs, outputs and attributes of a node, as its `NodeSpec` gave them or an edit left them.
  [[nodiscard]] const Op& op(NodeIndex node) const { return ops_[at(node).op]; }
  [[nodiscard]] std::string_view name(NodeIndex node) const { return at(node).name; }
  [[nodiscard]] std::span<const ValueIndex> inputs(NodeIndex node) const {
    return {at(node).operands, at(node).input_count};
  }
  [[nodiscard]] std::span<const ValueIndex> outputs(NodeIndex node) const {
    return {at(node).operands + at(node).input_count, at(node).output_count};
  }
  [[nodiscard]] std::span<const Attribute> attributes(NodeIndex node) const {
    return {at(node).attributes, at(node).attribute_count};
  }
  /// The block that holds the node; `BlockIndex::none` once the node is removed.
  [[nodiscard]] BlockIndex block_of(NodeIndex node) const { return at(node).block; }

  /// A value's name, which may be empty, and the block that it belongs to.
  [[nodiscard]] std::string_view name(ValueIndex value) const { return at(value).name; }
  [[nodiscard]] BlockIndex block_of(ValueIndex value) const { return at(value).block; }
  /// The node that computes the value; `NodeIndex::none` for an input and a constant.
  [[nodiscard]] NodeIndex producer(ValueIndex value) const { return at(value).producer; }
  /// The value's stored tensor. Empty unless the value is a constant or a weight.
  [[nodiscard]] Literal constant(ValueIndex value) const { return literals_[at(value).constant]; }
  /// The type that the file or the builder states, or empty. Its symbols are opaque names, which need not be
  /// identifiers, and sizes without a name are `unnamed_size()`.
  [[nodiscard]] Literal declared(ValueIndex value) const { return literals_[at(value).declared]; }
  /// The first value of that name, or `ValueIndex::none`. It searches all values.
  [[nodiscard]] ValueIndex find_value(std::string_view name) const;
  /// The function that the graph defines for the op of this name, or null.
  [[nodiscard]] const Function* find_function(std::string_view name) const {
    const auto found = functions_.find(name);
    return found != functions_.end() ? &found->second : nullptr;
  }

  // Ids. A node or value that was derived from no other is its own original.

  /// An id that no other node or value has, in any graph of the process.
  [[nodiscard]] UniqueId id(NodeIndex node) const { return UniqueId{serial_ << 33U | position_of(node) << 1U}; }
  [[nodiscard]] UniqueId id(ValueIndex value) const { return UniqueId{serial_ << 33U | position_of(value) << 1U | 1U}; }
  /// The id of the node or value that this one was derived from, through any clones and rewrites.
  template <GraphIndex Index>
  [[nodiscard]] UniqueId original_id(Index index) const {
    const auto found = originals_.find(id(index));
    return found != originals_.end() ? found->second : id(index);
  }
  /// Records what a new node or value was derived from.
  template <GraphIndex Index>
  void set_original_id(Index index, UniqueId original) {
    originals_[id(index)] = original;
  }
  /// For a node that computes a gradient, or was derived from one: the original id of its forward op.
  [[nodiscard]] std::optional<UniqueId> forward_id(NodeIndex gradient) const {
    const auto found = forwards_.find(original_id(gradient));
    return found != forwards_.end() ? std::optional(found->second) : std::nullopt;
  }
  /// Records which node's gradient a node computes.
  void set_forward(NodeIndex gradient, NodeIndex forward) { forwards_[original_id(gradient)] = original_id(forward); }

  // Building. Names and attributes are copied, unless they are `borrowed`.

  /// Makes room for this many nodes and values in all.
  void reserve(std::size_t nodes, std::size_t values) {
    nodes_.reserve(nodes);
    values_.reserve(values);
    literals_.reserve(values - std::min(nodes, values));
  }
  /// Adds a value that a node added later will produce.
  ValueIndex add_value(std::string_view name = {}, BlockIndex block = BlockIndex::main) {
    return add_value(detail::borrowed, keep(name), block);
  }
  ValueIndex add_value(detail::Borrowed /*unused*/, std::string_view name, BlockIndex block = BlockIndex::main) {
    values_.push_back({name, NodeIndex::none, block});
    return static_cast<ValueIndex>(values_.size() - 1);
  }
  /// Adds a value as the block's next input, with its declared type, or adds a constant.
  ValueIndex add_input(std::string_view name, const Tensor& type = {}, BlockIndex block = BlockIndex::main);
  ValueIndex add_constant(std::string_view name, const Tensor& tensor, BlockIndex block = BlockIndex::main);
  /// Appends a value that exists to its block's inputs, or to a block's outputs.
  void mark_input(ValueIndex value) { blocks_[position_of(block_of(value))].inputs.push_back(value); }
  void mark_output(ValueIndex value, BlockIndex block = BlockIndex::main) {
    blocks_[position_of(block)].outputs.push_back(value);
  }
  /// Sets what `constant` or `declared` gives. The literal's data is not copied, and must last as long as the graph.
  void set_constant(ValueIndex value, Literal literal) {
    at(value).constant = add_literal(literal);
    ++other_edits_;
  }
  void set_declared(ValueIndex value, Literal literal) { at(value).declared = add_literal(literal); }

  /// Adds a node. It becomes the producer of its outputs, so a replacement can take over those of a removed node.
  NodeIndex add_node(const NodeSpec& spec, Place place = {});
  NodeIndex add_node(detail::Borrowed /*unused*/, const NodeSpec& spec, Place place = {});
  /// Adds a node with one new output, and returns that.
  ValueIndex apply(const Op& op, const std::vector<ValueIndex>& inputs, const std::vector<Attribute>& attributes = {},
                   Place place = {});
  /// Adds an empty block, for a function's body or for a node to have as an attribute.
  BlockIndex add_block() {
    blocks_.emplace_back();
    return static_cast<BlockIndex>(blocks_.size() - 1);
  }
  /// Defines the op `name` by a body, with defaults for its attributes.
  void add_function(std::string_view name, BlockIndex body, std::span<const Attribute> defaults = {}) {
    functions_[keep(name)] = {body, keep(defaults)};
    ++other_edits_;
  }

  // Editing.

  /// The place just before the node.
  [[nodiscard]] Place place_before(NodeIndex node) const { return {block_of(node), node}; }
  /// Replaces the input of a node, or the output of a block, at position `slot`.
  void set_input(NodeIndex node, std::size_t slot, ValueIndex value);
  void set_output(BlockIndex block, std::size_t slot, ValueIndex value);
  /// Replaces all inputs of a node at once, with as many others.
  void set_inputs(NodeIndex node, std::span<const ValueIndex> values);
  /// Adds the attribute, or replaces the one of its name.
  void set_attribute(NodeIndex node, const Attribute& attribute);
  /// Changes only the name.
  void rename(ValueIndex value, std::string_view name) {
    at(value).name = keep(name);
    ++other_edits_;
  }
  /// Takes the node out of its block. Its outputs are left with no producer.
  void remove_node(NodeIndex node);
  void move_node(NodeIndex node, Place place);  // Does not check that the new order can run.
  /// Makes the value another block's, as when its producer has moved there.
  void move_value(ValueIndex value, BlockIndex block) {
    at(value).block = block;
    ++other_edits_;
  }
  /// The nodes that were changed or removed, oldest first. With the counts, it tells an analysis what is new.
  [[nodiscard]] const std::vector<NodeIndex>& edits() const { return edits_; }

  // Memory that lives as long as the graph and its clones.

  /// Keeps `owner` alive, such as a file that names and literals point into.
  void hold(std::shared_ptr<const void> owner) { storage_.hold(std::move(owner)); }
  /// Copies the argument into the graph's memory, and returns a view of the copy.
  std::string_view keep(std::string_view text) { return storage_.copy(text); }
  Attribute::Integers keep(Attribute::Integers items) { return storage_.copy(items); }
  Attribute::Reals keep(Attribute::Reals items) { return storage_.copy(items); }
  Attribute::Texts keep(Attribute::Texts items);
  Literal keep(const Tensor& tensor);
  std::span<const Attribute> keep(std::span<const Attribute> attributes);

 private:
  struct Node {
    std::string_view name;
    const ValueIndex* operands;  // The inputs, then the outputs.
    const Attribute* attributes;
    std::uint32_t input_count, output_count, attribute_count, op;
    BlockIndex block = BlockIndex::none;
    NodeIndex previous = NodeIndex::none;
    NodeIndex next = NodeIndex::none;
  };
  struct Value {
    std::string_view name;
    NodeIndex producer;
    BlockIndex block;
    std::uint32_t constant = 0;
    std::uint32_t declared = 0;
  };

  Graph(const Graph&) = default;

  friend detail::Revision revision_of(const Graph& graph) {
    std::size_t count = graph.nodes_.size() + graph.values_.size() + graph.edits_.size() + graph.other_edits_;
    for (const Block& block : graph.blocks_) count += 1 + block.inputs.size() + block.outputs.size();
    return {graph.serial_, count};
  }

  [[nodiscard]] const Node& at(NodeIndex node) const { return nodes_[position_of(node)]; }
  [[nodiscard]] const Value& at(ValueIndex value) const { return values_[position_of(value)]; }
  Node& at(NodeIndex node) { return nodes_[position_of(node)]; }
  Value& at(ValueIndex value) { return values_[position_of(value)]; }

  std::uint32_t add_literal(Literal literal) {
    literals_.push_back(literal);
    return static_cast<std::uint32_t>(literals_.size() - 1);
  }
  std::uint32_t intern(const Op& op);
  std::uint32_t intern_rare(const Op& op);  // A new op, or another version of one.
  void adopt_blocks(NodeIndex node);
  void link(NodeIndex node, Place place);
  void unlink(NodeIndex node);

  std::vector<Node> nodes_;
  std::vector<Value> values_;
  std::vector<Block> blocks_;
  std::vector<Literal> literals_{Literal()};
  std::vector<Op> ops_;
  std::vector<std::uint32_t> next_version_;  // Chains the ops of one name.
  detail::NameIndex op_names_{32};
  std::unordered_map<std::string_view, Function> functions_;
  std::unordered_map<UniqueId, UniqueId> originals_;
  std::unordered_map<UniqueId, UniqueId> forwards_;  // Between original ids.
  std::vector<NodeIndex> edits_;
  std::size_t other_edits_ = 0;  // Those that `edits_` and the counts do not show.
  detail::Storage storage_;
  std::uint64_t serial_ = detail::next_id();
};

}  // namespace symshape

#include <symshape/ir/graph_members.hpp>

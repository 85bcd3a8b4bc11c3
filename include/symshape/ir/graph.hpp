// A dataflow graph in flat arrays, the same for every file format. It holds no inferred shapes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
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
  std::vector<ValueIndex> inputs;
  std::vector<ValueIndex> outputs;
  NodeIndex first = NodeIndex::none;
  NodeIndex last = NodeIndex::none;
  NodeIndex owner = NodeIndex::none;  // The node that has the block as an attribute.
};

/// An op that the graph itself defines.
struct Function {
  BlockIndex body = BlockIndex::none;
  std::span<const Attribute> defaults;
};

/// A node to add. An optional input or output that is left out is `ValueIndex::none`.
struct NodeSpec {
  Op op;
  std::span<const ValueIndex> inputs = {};
  std::span<const ValueIndex> outputs = {};
  std::span<const Attribute> attributes = {};
  std::string_view name = {};
};

/// Where a node goes: before another one, or else at the end of a block.
struct Place {
  BlockIndex block = BlockIndex::main;
  NodeIndex before = NodeIndex::none;
};

namespace detail {

/// Says that the names and attribute values handed to a graph outlive it, or are kept by `Graph::hold` or
/// `Graph::keep`, so that they need no copy.
inline constexpr struct Borrowed { } borrowed; }  // namespace detail

class Graph {
 public:
  Graph() : blocks_(1) {}
  Graph(Graph&&) = default;
  Graph& operator=(Graph&&) = default;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  /// A copy with the same indices and new unique ids, whose original ids are this graph's.
  [[nodiscard]] Graph clone() const;

  // Reading. Counts include what has been removed. Spans stay valid through edits.

  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }
  [[nodiscard]] std::size_t value_count() const { return values_.size(); }
  [[nodiscard]] std::size_t block_count() const { return blocks_.size(); }
  [[nodiscard]] const Block& block(BlockIndex index = BlockIndex::main) const { return blocks_[position_of(index)]; }
  /// The block's nodes in order, as a list that later edits leave alone.
  [[nodiscard]] std::vector<NodeIndex> nodes(BlockIndex index = BlockIndex::main) const;
  [[nodiscard]] NodeIndex next(NodeIndex node) const { return at(node).next; }

  /// The distinct ops, and which of them a node has.
  [[nodiscard]] const std::vector<Op>& ops() const { return ops_; }
  [[nodiscard]] std::size_t op_number(NodeIndex node) const { return at(node).op; }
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
  /// `BlockIndex::none` once the node is removed.
  [[nodiscard]] BlockIndex block_of(NodeIndex node) const { return at(node).block; }

  [[nodiscard]] std::string_view name(ValueIndex value) const { return at(value).name; }
  [[nodiscard]] BlockIndex block_of(ValueIndex value) const { return at(value).block; }
  /// `NodeIndex::none` for an input and a constant.
  [[nodiscard]] NodeIndex producer(ValueIndex value) const { return at(value).producer; }
  /// Empty unless the value is a constant or a weight.
  [[nodiscard]] Literal constant(ValueIndex value) const { return literals_[at(value).constant]; }
  /// The type that the file or the builder states, or empty. Its symbols are opaque names, which need not be
  /// identifiers, and sizes without a name are `unnamed_size()`.
  [[nodiscard]] Literal declared(ValueIndex value) const { return literals_[at(value).declared]; }
  /// The first value of that name, or `ValueIndex::none`. It searches all values.
  [[nodiscard]] ValueIndex find_value(std::string_view name) const;
  /// Null unless the graph defines the op.
  [[nodiscard]] const Function* find_function(std::string_view name) const {
    const auto found = functions_.find(name);
    return found != functions_.end() ? &found->second : nullptr;
  }

  // Ids. A node or value that was derived from no other is its own original.

  [[nodiscard]] UniqueId id(NodeIndex node) const { return UniqueId{serial_ << 33U | position_of(node) << 1U}; }
  [[nodiscard]] UniqueId id(ValueIndex value) const { return UniqueId{serial_ << 33U | position_of(value) << 1U | 1U}; }
  template <GraphIndex Index>
  [[nodiscard]] UniqueId original_id(Index index) const {
    const auto found = originals_.find(id(index));
    return found != originals_.end() ? found->second : id(index);
  }
  template <GraphIndex Index>
  void set_original_id(Index index, UniqueId original) {
    originals_[id(index)] = original;
  }

  // Building. Names and attributes are copied, unless they are `borrowed`.

  void reserve(std::size_t nodes, std::size_t values) {
    nodes_.reserve(nodes);
    values_.reserve(values);
  }
  /// A value that a node added later will produce.
  ValueIndex add_value(std::string_view name = {}, BlockIndex block = BlockIndex::main) {
    return add_value(detail::borrowed, keep(name), block);
  }
  ValueIndex add_value(detail::Borrowed /*unused*/, std::string_view name, BlockIndex block = BlockIndex::main) {
    values_.push_back({name, NodeIndex::none, block});
    return static_cast<ValueIndex>(values_.size() - 1);
  }
  ValueIndex add_input(std::string_view name, const Tensor& type = {}, BlockIndex block = BlockIndex::main);
  ValueIndex add_constant(std::string_view name, const Tensor& tensor, BlockIndex block = BlockIndex::main);
  void mark_input(ValueIndex value) { blocks_[position_of(block_of(value))].inputs.push_back(value); }
  void mark_output(ValueIndex value, BlockIndex block = BlockIndex::main) {
    blocks_[position_of(block)].outputs.push_back(value);
  }
  /// The literals are borrowed.
  void set_constant(ValueIndex value, Literal literal) { at(value).constant = add_literal(literal); }
  void set_declared(ValueIndex value, Literal literal) { at(value).declared = add_literal(literal); }

  /// The node becomes the producer of its outputs, so a replacement can take over those of a removed node.
  NodeIndex add_node(const NodeSpec& spec, Place place = {});
  NodeIndex add_node(detail::Borrowed /*unused*/, const NodeSpec& spec, Place place = {});
  /// Adds a node with one new output, and returns that.
  ValueIndex apply(const Op& op, const std::vector<ValueIndex>& inputs, const std::vector<Attribute>& attributes = {},
                   Place place = {});
  BlockIndex add_block() {
    blocks_.emplace_back();
    return static_cast<BlockIndex>(blocks_.size() - 1);
  }
  void add_function(std::string_view name, BlockIndex body, std::span<const Attribute> defaults = {}) {
    functions_[keep(name)] = {body, keep(defaults)};
  }

  // Editing.

  [[nodiscard]] Place place_before(NodeIndex node) const { return {block_of(node), node}; }
  void set_input(NodeIndex node, std::size_t slot, ValueIndex value);
  void set_output(BlockIndex block, std::size_t slot, ValueIndex value);
  /// Adds the attribute, or replaces the one of its name.
  void set_attribute(NodeIndex node, const Attribute& attribute);
  void rename(ValueIndex value, std::string_view name) { at(value).name = keep(name); }
  /// Its outputs are left with no producer.
  void remove_node(NodeIndex node);
  void move_node(NodeIndex node, Place place);
  /// The nodes that were changed or removed, oldest first. With the counts, it tells an analysis what is new.
  [[nodiscard]] const std::vector<NodeIndex>& edits() const { return edits_; }

  // Memory that lives as long as the graph and its clones.

  void hold(std::shared_ptr<const void> owner) { storage_.hold(std::move(owner)); }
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

  [[nodiscard]] const Node& at(NodeIndex node) const { return nodes_[position_of(node)]; }
  [[nodiscard]] const Value& at(ValueIndex value) const { return values_[position_of(value)]; }
  Node& at(NodeIndex node) { return nodes_[position_of(node)]; }
  Value& at(ValueIndex value) { return values_[position_of(value)]; }

  std::uint32_t add_literal(Literal literal) {
    literals_.push_back(literal);
    return static_cast<std::uint32_t>(literals_.size() - 1);
  }
  std::uint32_t intern(const Op& op);
  void adopt_blocks(NodeIndex node);
  void link(NodeIndex node, Place place);
  void unlink(NodeIndex node);

  std::vector<Node> nodes_;
  std::vector<Value> values_;
  std::vector<Block> blocks_;
  std::vector<Literal> literals_{Literal()};
  std::vector<Op> ops_;
  std::vector<std::uint32_t> next_version_;  // Chains the ops of one name.
  detail::NameIndex op_names_;
  std::unordered_map<std::string_view, Function> functions_;
  std::unordered_map<UniqueId, UniqueId> originals_;
  std::vector<NodeIndex> edits_;
  std::vector<ValueIndex> scratch_;
  detail::Storage storage_;
  std::uint64_t serial_ = detail::next_id();
};

}  // namespace symshape

#include <symshape/ir/graph_members.hpp>

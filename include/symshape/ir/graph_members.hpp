// The longer member functions of Graph.
#pragma once

#include <symshape/ir/graph.hpp>

namespace symshape {

inline Graph Graph::clone() const {
  Graph copy(*this);
  copy.serial_ = detail::next_id();
  copy.originals_.clear();
  copy.edits_.clear();
  for (std::uint32_t i = 0; i < nodes_.size(); ++i) copy.set_original_id(NodeIndex{i}, original_id(NodeIndex{i}));
  for (std::uint32_t i = 0; i < values_.size(); ++i) copy.set_original_id(ValueIndex{i}, original_id(ValueIndex{i}));
  return copy;
}

inline std::vector<NodeIndex> Graph::nodes(BlockIndex index) const {
  std::vector<NodeIndex> list;
  for (NodeIndex node = block(index).first; node != NodeIndex::none; node = next(node)) list.push_back(node);
  return list;
}

inline ValueIndex Graph::find_value(std::string_view name) const {
  for (std::uint32_t i = 0; i < values_.size(); ++i) {
    if (values_[i].name == name) return ValueIndex{i};
  }
  return ValueIndex::none;
}

inline ValueIndex Graph::add_input(std::string_view name, const Tensor& type, BlockIndex block) {
  const ValueIndex value = add_value(name, block);
  set_declared(value, keep(type));
  mark_input(value);
  return value;
}

inline ValueIndex Graph::add_constant(std::string_view name, const Tensor& tensor, BlockIndex block) {
  const ValueIndex value = add_value(name, block);
  set_constant(value, keep(tensor));
  return value;
}

inline NodeIndex Graph::add_node(const NodeSpec& spec, Place place) {
  return add_node(detail::borrowed, {spec.op, spec.inputs, spec.outputs, keep(spec.attributes), keep(spec.name)},
                  place);
}

inline NodeIndex Graph::add_node(detail::Borrowed /*unused*/, const NodeSpec& spec, Place place) {
  const auto node = static_cast<NodeIndex>(nodes_.size());
  const auto count = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
  auto* const operands = storage_.allocate<ValueIndex>(spec.inputs.size() + spec.outputs.size());
  ValueIndex* slot = operands;
  for (const ValueIndex input : spec.inputs) *slot++ = input;
  for (const ValueIndex output : spec.outputs) {
    *slot++ = output;
    if (output != ValueIndex::none) at(output).producer = node;
  }
  const Attribute* const attributes = spec.attributes.empty() ? nullptr : storage_.copy(spec.attributes).data();
  nodes_.push_back({spec.name, operands, attributes, count(spec.inputs), count(spec.outputs), count(spec.attributes),
                    intern(spec.op)});
  if (attributes != nullptr && blocks_.size() > 1) adopt_blocks(node);
  link(node, place);
  return node;
}

inline ValueIndex Graph::apply(const Op& op, const std::vector<ValueIndex>& inputs,
                               const std::vector<Attribute>& attributes, Place place) {
  const ValueIndex output = add_value(std::string(op.name) + ':' + std::to_string(values_.size()), place.block);
  add_node({op, inputs, {&output, 1}, attributes}, place);
  return output;
}

// Clones share the stored lists, so an edit makes a new one.
inline void Graph::set_input(NodeIndex node, std::size_t slot, ValueIndex value) {
  Node& edited = at(node);
  const std::span<ValueIndex> operands =
      storage_.copy<ValueIndex>({edited.operands, std::size_t{edited.input_count} + edited.output_count});
  operands[slot] = value;
  edited.operands = operands.data();
  edits_.push_back(node);
}

inline void Graph::set_inputs(NodeIndex node, std::span<const ValueIndex> values) {
  Node& edited = at(node);
  const std::span<ValueIndex> operands =
      storage_.copy<ValueIndex>({edited.operands, std::size_t{edited.input_count} + edited.output_count});
  std::copy_n(values.begin(), edited.input_count, operands.begin());
  edited.operands = operands.data();
  edits_.push_back(node);
}

inline void Graph::set_output(BlockIndex block, std::size_t slot, ValueIndex value) {
  Block& edited = blocks_[position_of(block)];
  edited.outputs[slot] = value;
  ++other_edits_;
  if (edited.owner != NodeIndex::none) edits_.push_back(edited.owner);
}

inline void Graph::set_attribute(NodeIndex node, const Attribute& attribute) {
  std::vector<Attribute> list{keep({&attribute, 1})[0]};
  for (const Attribute& other : attributes(node)) {
    if (other.name != attribute.name) list.push_back(other);
  }
  at(node).attributes = storage_.copy<Attribute>(list).data();
  at(node).attribute_count = static_cast<std::uint32_t>(list.size());
  adopt_blocks(node);
  edits_.push_back(node);
}

inline void Graph::remove_node(NodeIndex node) {
  if (block_of(node) == BlockIndex::none) return;
  unlink(node);
  for (const ValueIndex output : outputs(node)) {
    if (output != ValueIndex::none && producer(output) == node) at(output).producer = NodeIndex::none;
  }
  edits_.push_back(node);
}

inline void Graph::move_node(NodeIndex node, Place place) {
  unlink(node);
  link(node, place);
  ++other_edits_;
}

inline Attribute::Texts Graph::keep(Attribute::Texts items) {
  const std::span<std::string_view> kept = storage_.copy(items);
  for (std::string_view& text : kept) text = keep(text);
  return kept;
}

inline Literal Graph::keep(const Tensor& tensor) {
  const auto kept = std::make_shared<const Tensor>(tensor);
  hold(kept);
  return Literal::of(*kept);
}

inline std::span<const Attribute> Graph::keep(std::span<const Attribute> attributes) {
  const std::span<Attribute> kept = storage_.copy(attributes);
  for (Attribute& attribute : kept) {
    attribute.name = keep(attribute.name);
    Attribute::Value& value = attribute.value;
    if (auto* text = std::get_if<std::string_view>(&value)) *text = keep(*text);
    if (auto* integers = std::get_if<Attribute::Integers>(&value)) *integers = keep(*integers);
    if (auto* reals = std::get_if<Attribute::Reals>(&value)) *reals = keep(*reals);
    if (auto* texts = std::get_if<Attribute::Texts>(&value)) *texts = keep(*texts);
    if (auto* literal = std::get_if<Literal>(&value)) *literal = keep(literal->decode());
    if (auto* reference = std::get_if<AttributeReference>(&value)) reference->name = keep(reference->name);
  }
  return kept;
}

inline std::uint32_t Graph::intern(const Op& op) {
  const std::uint32_t number = op_names_.find(op.name, [this](std::uint32_t known) { return ops_[known].name; });
  return number != detail::NameIndex::missing && ops_[number].version == op.version ? number : intern_rare(op);
}

[[gnu::noinline]] inline std::uint32_t Graph::intern_rare(const Op& op) {
  constexpr std::size_t usual_count = 32;
  ops_.reserve(usual_count);
  next_version_.reserve(usual_count);
  const auto fresh = static_cast<std::uint32_t>(ops_.size());
  std::uint32_t number = op_names_.insert(op.name, fresh, [this](std::uint32_t known) { return ops_[known].name; });
  while (number != fresh && ops_[number].version != op.version) {
    if (next_version_[number] == detail::NameIndex::missing) next_version_[number] = fresh;
    number = next_version_[number];
  }
  if (number == fresh) {
    ops_.push_back({keep(op.name), op.version});
    next_version_.push_back(detail::NameIndex::missing);
  }
  return number;
}

inline void Graph::adopt_blocks(NodeIndex node) {
  for (const Attribute& attribute : attributes(node)) {
    if (const auto* inner = std::get_if<BlockIndex>(&attribute.value)) blocks_[position_of(*inner)].owner = node;
  }
}

inline void Graph::link(NodeIndex node, Place place) {
  Block& list = blocks_[position_of(place.block)];
  NodeIndex& previous = place.before != NodeIndex::none ? at(place.before).previous : list.last;
  (previous != NodeIndex::none ? at(previous).next : list.first) = node;
  at(node).block = place.block;
  at(node).previous = previous;
  at(node).next = place.before;
  previous = node;
}

inline void Graph::unlink(NodeIndex node) {
  Node& gone = at(node);
  Block& list = blocks_[position_of(gone.block)];
  (gone.previous != NodeIndex::none ? at(gone.previous).next : list.first) = gone.next;
  (gone.next != NodeIndex::none ? at(gone.next).previous : list.last) = gone.previous;
  gone.block = BlockIndex::none;
}

}  // namespace symshape

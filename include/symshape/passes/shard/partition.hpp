// The partitioner: one rank's graph, on local parts and with its collectives.
#pragma once

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <symshape/ir/builder.hpp>
#include <symshape/passes/shard/complete.hpp>

namespace symshape {

/// What one rank runs.
struct RankGraph {
  /// A clone of the whole graph: a value keeps its index, and holds this rank's part.
  Graph graph;
  /// Local parts do not tell the whole sizes, so the graph has one more input. It is an empty tensor of shape
  /// `[0, symbols...]`, and only its sizes are read.
  ValueIndex sizes_input = ValueIndex::none;
  Dims symbols;
};

namespace detail::sharding {

class Partitioner {
 public:
  Partitioner(const Sharding& sharding, Dims coordinates)
      : sharding_(sharding), source_(*sharding.graph_), coordinates_(std::move(coordinates)) {}

  RankGraph run() && {
    add_sizes_input();
    for (std::uint32_t i = 0; i < source_.value_count(); ++i) localise_type(ValueIndex{i});
    for (const Sharding::Step& step : sharding_.steps_) rewrite(step);
    place_ = {};
    for (std::size_t slot = 0; slot < source_.block().outputs.size(); ++slot) {
      const ValueIndex output = source_.block().outputs[slot];
      original_ = source_.original_id(output);
      graph_.set_output(BlockIndex::main, slot, copy_of(output, without_partial(sharding_.placements(output))));
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] const Tensor& tensor(ValueIndex value) const { return sharding_.tensors_[position_of(value)]; }
  [[nodiscard]] Shape local_shape(ValueIndex value, const Placements& placements) const {
    return sharding_.local_shape(value, coordinates_, placements);
  }

  void add_sizes_input() {
    const std::vector<MeshAxis>& axes = sharding_.mesh().axes();
    if (coordinates_.size() != axes.size()) raise("there must be one coordinate for each mesh axis");
    Dims& symbols = result_.symbols = sharding_.input_symbols_;
    for (std::size_t m = 0; m < axes.size(); ++m) {
      if (glance(ge(coordinates_[m], 0) && lt(coordinates_[m], axes[m].size)) == refuted) {
        raise("the mesh axis " + axes[m].name + " has no coordinate " + to_string(coordinates_[m]));
      }
      collect_symbols(axes[m].size, symbols);
      collect_symbols(coordinates_[m], symbols);
    }
    if (symbols.size() >= max_rank) raise("a partitioned graph has at most 255 symbols in its inputs and mesh");
    Dims shape = symbols;
    shape.insert_at(0, 0);
    result_.sizes_input = graph_.add_input("symshape.sizes", Tensor(DType::boolean, shape));
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      readers_.push_back({symbols[i], size_of(result_.sizes_input, as_axis(i + 1))});
    }
  }

  /// The sizes as the rank reads them.
  [[nodiscard]] Dims readable(Dims sizes) const {
    for (Dim& size : sizes) size = substitute(size, readers_);
    return sizes;
  }

  void localise_type(ValueIndex value) {
    const Placements& placements = sharding_.placements(value);
    const bool is_constant = !source_.constant(value).empty();
    if (source_.block_of(value) != BlockIndex::main || !tensor(value).has_rank()) return;
    if (is_replicated(placements) && (is_constant || source_.producer(value) != NodeIndex::none)) return;
    const Literal local = graph_.keep(
        Tensor(tensor(value).dtype(), local_shape(value, placements)).with_presence(tensor(value).presence()));
    graph_.set_declared(value, local);
    if (is_constant) graph_.set_constant(value, local);
  }

  ValueIndex new_value(ValueIndex of, const std::string& step) {
    const ValueIndex value =
        graph_.add_value(std::string(source_.name(of)) + ':' + step + std::to_string(graph_.value_count()));
    graph_.set_original_id(value, source_.original_id(of));
    return value;
  }

  ValueIndex add(const Operation& operation, ValueIndex output) {
    graph_.set_original_id(add_operation(graph_, operation, {&output, 1}, place_), original_);
    return output;
  }

  /// Its numbers are the mesh axis and the reduction. Its axes are the one that it joins, then the one that it splits,
  /// and its sizes are theirs afterwards.
  [[nodiscard]] Operation operation_of(const Transfer& transfer, ValueIndex value, ValueIndex input) const {
    const Placement& from = transfer.before[transfer.mesh_axis];
    const Placement& to = transfer.after[transfer.mesh_axis];
    Operation operation{
        transfer.name(), {input}, {}, {static_cast<double>(transfer.mesh_axis), static_cast<double>(from.reduction)}};
    const Dims after = readable(local_shape(value, transfer.after).dims());
    for (const Placement& placement : {from, to}) {
      if (!placement.is_shard()) continue;
      operation.axes.push_back(as_axis(placement.axis));
      operation.sizes.push_back(after[placement.axis]);
    }
    return operation;
  }

  ValueIndex copy_of(ValueIndex value, const Placements& wanted) {
    if (sharding_.placements(value) == wanted) return value;
    std::vector<std::pair<Placements, ValueIndex>>& copies = copies_[value];
    const auto find = [&](const Placements& placements) {
      const auto found =
          std::find_if(copies.begin(), copies.end(), [&](const auto& copy) { return copy.first == placements; });
      return found != copies.end() ? found->second : value;
    };
    const auto has_copy = [&](const Placements& placements) { return find(placements) != value; };
    for (const Transfer& transfer : missing_transfers(sharding_.placements(value), wanted, has_copy)) {
      const Operation operation = operation_of(transfer, value, find(transfer.before));
      copies.emplace_back(transfer.after, add(operation, new_value(value, operation.name)));
    }
    return find(wanted);
  }

  /// Blocks run on whole tensors.
  void rewire_blocks(NodeIndex node) {
    const auto whole_of = [this](ValueIndex value) {
      return value != ValueIndex::none ? copy_of(value, sharding_.replicated_) : value;
    };
    for (const Attribute& attribute : source_.attributes(node)) {
      const auto* const block = std::get_if<BlockIndex>(&attribute.value);
      if (block == nullptr) continue;
      for (const NodeIndex inner : source_.nodes(*block)) {
        const std::span<const ValueIndex> inputs = source_.inputs(inner);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
          if (whole_of(inputs[i]) != inputs[i]) graph_.set_input(inner, i, whole_of(inputs[i]));
        }
        rewire_blocks(inner);
      }
      const std::vector<ValueIndex>& outputs = source_.block(*block).outputs;
      for (std::size_t i = 0; i < outputs.size(); ++i) graph_.set_output(*block, i, whole_of(outputs[i]));
    }
  }

  /// Adds what computes the step where its own node would use sizes that are no longer right. False if none is needed.
  bool restate(const Sharding::Step& step, const std::vector<ValueIndex>& inputs, ValueIndex output) {
    const auto is_split = [](const Placements& all) {
      return std::any_of(all.begin(), all.end(), [](const Placement& one) { return one.is_shard(); });
    };
    if (std::none_of(step.inputs.begin(), step.inputs.end(), is_split) && !is_split(step.outputs[0])) return false;
    const Operation& operation = step.operation;
    const Family family = word_of(operation.name).family;
    const ValueIndex result = source_.outputs(step.node)[0];
    if (family == Family::sizes) {
      Operation sizes{.name = word::sizes, .keep_axes = tensor(result).rank() != 0};
      for (const Element& size : tensor(result).elements()) sizes.sizes.push_back(substitute(size.integer(), readers_));
      add({.name = word::cast, .inputs = {add(sizes, new_value(result, "sizes"))}, .dtype = tensor(result).dtype()},
          output);
      return true;
    }
    const bool is_partial_mean = operation.name == word::mean &&
                                 std::count(step.outputs[0].begin(), step.outputs[0].end(), Placement::partial()) != 0;
    if (family != Family::reshape && family != Family::expand && !is_partial_mean) return false;
    const std::span<const ValueIndex> slots = source_.inputs(step.node);
    const ValueIndex x =
        inputs[static_cast<std::size_t>(std::find(slots.begin(), slots.end(), operation.inputs[0]) - slots.begin())];
    if (!is_partial_mean) {
      const Dims sizes = readable(local_shape(result, step.outputs[0]).dims());
      add({.name = family == Family::expand ? word::expand : word::reshape, .inputs = {x}, .sizes = sizes}, output);
      return true;
    }
    // Parts may differ in size, so a mean of means would be wrong.
    const Shape& shape = tensor(operation.inputs[0]).shape();
    const Dim count = operation.axes.empty() ? product_of(shape.dims()) : product_over(shape, operation.axes);
    const ValueIndex sum =
        add({word::reduce_sum, {x}, operation.axes, {}, operation.keep_axes}, new_value(result, "sum"));
    const ValueIndex size = add({.name = word::sizes, .sizes = readable({count})}, new_value(result, "sizes"));
    add({word::divide,
         {sum,
          add({.name = word::cast, .inputs = {size}, .dtype = tensor(result).dtype()}, new_value(result, "cast"))}},
        output);
    return true;
  }

  void rewrite(const Sharding::Step& step) {
    const NodeIndex node = step.node;
    place_ = graph_.place_before(node);
    original_ = source_.original_id(node);
    const std::span<const ValueIndex> old_inputs = source_.inputs(node);
    const std::span<const ValueIndex> old_outputs = source_.outputs(node);
    std::vector<ValueIndex> inputs(old_inputs.begin(), old_inputs.end());
    std::vector<ValueIndex> outputs(old_outputs.begin(), old_outputs.end());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] != ValueIndex::none) inputs[i] = copy_of(inputs[i], step.inputs[i]);
    }
    rewire_blocks(node);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i] != ValueIndex::none && step.outputs[i] != sharding_.placements(outputs[i])) {
        outputs[i] = new_value(outputs[i], "local");
      }
    }
    if (step.operation.name.empty() || !restate(step, inputs, outputs[0])) {
      if (std::equal(inputs.begin(), inputs.end(), old_inputs.begin()) &&
          std::equal(outputs.begin(), outputs.end(), old_outputs.begin()))
        return;
      const NodeSpec spec{source_.op(node), inputs, outputs, source_.attributes(node), source_.name(node)};
      graph_.set_original_id(graph_.add_node(borrowed, spec, place_), original_);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const ValueIndex value = old_outputs[i];
      if (outputs[i] == value) continue;
      for (const Transfer& transfer : transfers_between(step.outputs[i], sharding_.placements(value))) {
        const bool is_last = transfer.after == sharding_.placements(value);
        outputs[i] =
            add(operation_of(transfer, value, outputs[i]), is_last ? value : new_value(value, transfer.name()));
      }
    }
    graph_.remove_node(node);
  }

  const Sharding& sharding_;
  const Graph& source_;
  Dims coordinates_;
  RankGraph result_{source_.clone(), ValueIndex::none, {}};
  Graph& graph_ = result_.graph;
  Vector<Replacement> readers_;
  std::unordered_map<ValueIndex, std::vector<std::pair<Placements, ValueIndex>>> copies_;
  Place place_;
  UniqueId original_{};  // Of what is being rewritten.
};

}  // namespace detail::sharding

/// The graph of the rank at these coordinates; with `mesh.coordinates()`, one graph for all ranks.
/// A constant that is split keeps only its local type: `Sharding::local_offsets` says which part of the data to load.
inline RankGraph partition(const Sharding& sharding, Dims coordinates) {
  return detail::sharding::Partitioner(sharding, std::move(coordinates)).run();
}

}  // namespace symshape

// One rank's graph in a file format's own ops.
#pragma once

#include <vector>

#include <symshape/passes/decompose/spell.hpp>
#include <symshape/passes/shard/partition.hpp>
#include <symshape/passes/shard/weight_part.hpp>

namespace symshape::detail::sharding {

/// The ranks that differ from one only along a mesh axis, in order, and a number for that group. All ranks together
/// are group 0, and the others count from 1, mesh axis by mesh axis.
inline std::pair<Axes, i64> group_of(const Mesh& mesh, i64 rank, std::size_t m) {
  Axes sizes;
  for (const MeshAxis& axis : mesh.axes()) sizes.push_back(constant_value(axis.size));
  const i64 total = as_axis(count_of(sizes));
  const i64 stride = as_axis(count_of(sizes, m + 1));
  i64 number = 1 + rank / (stride * sizes[m]) * stride + rank % stride;
  for (std::size_t before = 0; before < m; ++before) number += total / sizes[before];
  Axes ranks;
  for (i64 i = 0; i < sizes[m]; ++i) ranks.push_back(rank + (i - rank / stride % sizes[m]) * stride);
  return {std::move(ranks), sizes[m] == total ? 0 : number};
}

struct SpelledRank {
  RankGraph local;  // Without `sizes_input` where the rank's own inputs tell all sizes.
  std::vector<WeightPart> weights;
};

class RankSpeller {
 public:
  RankSpeller(const Sharding& sharding, i64 rank, const Dialect& dialect)
      : layout_(layout_of(sharding)),
        source_(*layout_.graph),
        rank_(rank),
        coordinates_(sharding.mesh().coordinates(rank)),
        dialect_(dialect),
        partitioner_(sharding, coordinates_, true) {}

  SYMSHAPE_COLD SpelledRank run() && {
    drop_idle_sizes();
    decomposition::replace_neutral_nodes(graph_, [this](NodeIndex node, const Operation& operation) {
      place_ = graph_.place_before(node);
      const ValueIndex result = graph_.outputs(node)[0];
      word_of(operation.name).family == Family::transfer ? spell_transfer(operation, result) : spell(operation, result);
    });
    name_outputs();
    std::vector<WeightPart> weights = weight_parts();
    return {std::move(local_), std::move(weights)};
  }

  /// As an analysis, for the speller. Where a format has no literal 0 in a reshape, no size is taken to be 0.
  [[nodiscard]] Tensor tensor(ValueIndex value) const {
    return position_of(value) < types_.size() ? types_[position_of(value)] : Tensor();
  }
  static Verdict verdict(const Claim& claim) {
    return claim.relation == Relation::ge && claim.right == 1 && !is_constant(claim.left) ? proved : glance(claim);
  }

 private:
  /// Removes the arithmetic on whole sizes that only replaced nodes read.
  void drop_idle_sizes() {
    const auto count_uses = [](const Graph& graph) {
      std::vector<std::size_t> uses(graph.value_count());
      for (const NodeIndex node : graph.nodes())
        for_each_dependency(graph, node, [&uses](ValueIndex value) { ++uses[position_of(value)]; });
      for (const ValueIndex output : graph.block().outputs) ++uses[position_of(output)];
      return uses;
    };
    std::vector<std::size_t> uses = count_uses(graph_);
    std::vector<NodeIndex> nodes;
    list_nodes(graph_, BlockIndex::main, nodes);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      const std::span<const ValueIndex> outputs = graph_.outputs(*node);
      if (outputs.size() != 1 || outputs[0] == ValueIndex::none || uses[position_of(outputs[0])] != 0) continue;
      const bool is_new = graph_.op(*node).name.starts_with(neutral::prefix);
      const bool is_size =
          is_new ? graph_.op(*node).name.ends_with(word::sizes.name) || graph_.op(*node).name.ends_with(word::cast.name)
                 : tensor(outputs[0]).knows_every_element() && dialect_.nature(*node) <= Nature::pure;
      if (!is_size || !inner_blocks(graph_, *node).empty()) continue;
      for_each_dependency(graph_, *node, [&](ValueIndex value) {
        const bool is_idle = --uses[position_of(value)] == 0 && !graph_.constant(value).empty();
        if (is_idle && tensor(value).knows_every_element()) graph_.set_constant(value, {});
      });
      graph_.remove_node(*node);
    }
    if (uses[position_of(local_.sizes_input)] != 0) return graph_.mark_input(local_.sizes_input);
    local_.sizes_input = ValueIndex::none;
    local_.symbols.clear();
  }

  SYMSHAPE_COLD void spell(const Operation& operation, ValueIndex result) {
    decomposition::Speller(&graph_, dialect_, *this).spell(operation, {&result, 1}, place_);
    decomposition::declare(graph_, result, tensor(result));
  }
  ValueIndex new_value(const Tensor& type) {
    const ValueIndex value = graph_.add_value("value_" + std::to_string(graph_.value_count()), place_.block);
    types_.resize(graph_.value_count());
    types_.back() = type;
    return value;
  }
  /// The sizes refer to values.
  ValueIndex add(const Operation& operation, ValueIndex result) {
    spell(neutral::with_size_inputs(operation), result);
    return result;
  }

  /// Like x, but for a size along one axis.
  SYMSHAPE_COLD ValueIndex zeros_like(ValueIndex x, ValueIndex result, i64 axis = -1, const Dim& size = {}) {
    const DType dtype = tensor(x).dtype();
    Dims sizes;
    for (i64 i = 0; i < as_axis(tensor(x).rank()); ++i) sizes.push_back(i == axis ? size : size_of(x, i));
    const ValueIndex zero = add({.name = word::constant, .numbers = {0}, .dtype = dtype}, new_value({dtype, Shape()}));
    return add({.name = sizes.empty() ? word::identity : word::expand, .inputs = {zero}, .sizes = sizes}, result);
  }

  SYMSHAPE_COLD void take_part(ValueIndex x, i64 axis, std::size_t m, ValueIndex result) {
    const Dim size = size_of(x, axis);
    const Dim& parts = layout_.parts.count(m);
    const Dims bounds{shard_offset(size, parts, coordinates_[m]),
                      coordinates_[m] + 1 == parts ? size : shard_offset(size, parts, coordinates_[m] + 1)};
    add({.name = word::slice, .inputs = {x}, .axes = {axis}, .sizes = bounds}, result);
  }

  bool add_collective(const Exchange& exchange, ValueIndex result) {
    const std::optional<Draft> draft = dialect_.write_collective(exchange);
    if (draft) graph_.add_node({draft->op, draft->inputs, {&result, 1}, draft->attributes}, place_);
    if (draft) decomposition::declare(graph_, result, tensor(result));
    return draft.has_value();
  }

  SYMSHAPE_COLD void spell_transfer(const Operation& operation, ValueIndex result) {
    const auto m = static_cast<std::size_t>(operation.numbers[0]);
    ValueIndex x = operation.inputs[0];
    if (operation.name == word::take_part) return take_part(x, operation.axes[0], m, result);
    if (operation.name == word::keep_on_first)
      return void(coordinates_[m] == 0 ? add({word::identity, {x}}, result) : zeros_like(x, result));
    const auto [ranks, group] = group_of(layout_.parts.mesh, rank_, m);
    const auto reduction = static_cast<Reduction>(operation.numbers[1]);
    if (add_collective({&word_of(operation.name), x, operation.axes, reduction, ranks, group}, result)) return;

    // Every format has an all-reduce. Parts are joined as the sum of each in its place among zeros.
    const bool splits = operation.name == word::reduce_scatter || operation.name == word::all_to_all;
    if (operation.name == word::all_gather || operation.name == word::all_to_all) {
      const i64 axis = operation.axes[0];
      const auto at = static_cast<std::size_t>(axis);
      const Dim size = neutral::resolve_references(
          operation.sizes[0], [&](std::size_t slot, i64 own) { return size_of(operation.inputs[slot], own); });
      const Dim before = shard_offset(size, layout_.parts.count(m), coordinates_[m]);
      const Tensor part = tensor(x);
      const Tensor open(part.dtype(), with_size(part.shape(), at, unnamed_size()));
      const Dim after = size - before - size_of(x, axis);
      const std::vector pieces{zeros_like(x, new_value(open), axis, before), x,
                               zeros_like(x, new_value(open), axis, after)};
      x = add({word::concat, pieces, {axis}},
              new_value({part.dtype(), with_size(part.shape(), at, tensor(result).shape()[at])}));
    }
    const ValueIndex sum = splits ? new_value(tensor(x)) : result;
    if (!add_collective({&word::all_reduce, x, {}, reduction, ranks, group}, sum))
      raise("the file's format has no collectives");
    if (splits) take_part(sum, operation.axes.back(), m, result);
  }

  /// An output keeps its name where a collective's result has taken its place.
  void name_outputs() {
    for (std::size_t i = 0; i < graph_.block().outputs.size(); ++i) {
      const ValueIndex old = source_.block().outputs[i];
      const ValueIndex now = graph_.block().outputs[i];
      if (now == old || graph_.producer(old) == NodeIndex::none) continue;
      graph_.rename(old, std::string(source_.name(old)) + ":local");
      graph_.rename(now, source_.name(old));
    }
  }

  [[nodiscard]] SYMSHAPE_COLD std::vector<WeightPart> weight_parts() const {
    std::vector<WeightPart> parts;
    for (std::uint32_t i = 0; i < source_.value_count(); ++i) {
      const Placements& placements = layout_.placements(ValueIndex{i});
      if (source_.constant(ValueIndex{i}).empty() || !is_split(placements)) continue;
      WeightPart& part = parts.emplace_back(WeightPart{ValueIndex{i}});
      const Shape& whole = layout_.tensor(part.value).shape();
      for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
        part.shape.push_back(1);
        for (const auto& [size, m] : layout_.parts.sure_factors(whole[axis], placements, axis)) {
          part.sizes.push_back(constant_value(size));
          part.starts.push_back(m ? constant_value(shard_offset(size, layout_.parts.count(*m), coordinates_[*m])) : 0);
          part.counts.push_back(constant_value(m ? layout_.parts.part(*m, size, coordinates_) : size));
          part.shape.back() *= part.counts.back();
        }
      }
    }
    return parts;
  }

  const Layout& layout_;
  const Graph& source_;
  i64 rank_;
  Dims coordinates_;
  const Dialect& dialect_;
  Partitioner partitioner_;
  RankGraph local_ = partitioner_.run();
  Graph& graph_ = local_.graph;
  std::vector<Tensor>& types_ = partitioner_.types;
  Place place_;
};

}  // namespace symshape::detail::sharding

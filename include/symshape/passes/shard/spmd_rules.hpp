// SPMD rules: which axes of an op's operands may be split together.
//
// Axes get labels, as in einsum. An op runs on local parts if, for each axis of the mesh, the tensor axes with one
// label are split over it and all others are not. A label that no output has leaves a partial result.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include <symshape/passes/shard/mesh.hpp>
#include <symshape/passes/vocabulary.hpp>

namespace symshape::detail::sharding {

using Label = int;
/// Of an axis that must not be split.
inline constexpr Label whole = -1;

struct SpmdRule {
  struct Operand {
    std::vector<Label> labels;  // An operand without any stays whole.
    bool is_read_for_shape = false;
    bool is_added_once = false;  // To a partial result, so only one rank may add it.

    [[nodiscard]] std::optional<std::size_t> axis_of(Label label) const {
      const auto found = std::find(labels.begin(), labels.end(), label);
      if (label == whole || found == labels.end()) return std::nullopt;
      return static_cast<std::size_t>(found - labels.begin());
    }
  };

  std::vector<Operand> inputs;  // By the node's slots.
  std::vector<Operand> outputs;
  /// A label may be split only into a number of parts that divides each size that is listed for it.
  std::vector<std::pair<Label, Dim>> even_sizes;
  Reduction reduction = Reduction::sum;
  bool is_linear = false;  // Partial sums of all data inputs give a partial sum.
};

class Labeller {
 public:
  Labeller(const Graph& graph, NodeIndex node, const Operation& operation, AnalysisRef analysis)
      : operation_(operation), analysis_(analysis), node_inputs_(graph.inputs(node)) {
    for (const ValueIndex value : operation.inputs) in_.push_back(operand_of(value));
    for (const ValueIndex value : graph.outputs(node)) out_.push_back(operand_of(value));
  }

  SpmdRule rule() {
    rule_.inputs.resize(node_inputs_.size());
    rule_.outputs.resize(out_.size());
    const neutral::Family family = neutral::word_of(operation_.name).family;
    if (!has_ranks_ || !label(family)) return {rule_.inputs, rule_.outputs, {}};
    const bool takes_sizes =
        family == neutral::Family::reshape || family == neutral::Family::expand || family == neutral::Family::sizes;
    // A front end's operation lists some of the node's inputs, in any order.
    std::vector<bool> is_taken(node_inputs_.size());
    for (std::size_t i = 0; i < in_.size(); ++i) {
      std::size_t slot = i < node_inputs_.size() && node_inputs_[i] == operation_.inputs[i] && !is_taken[i] ? i : 0;
      while (slot < is_taken.size() && (is_taken[slot] || node_inputs_[slot] != operation_.inputs[i])) ++slot;
      if (slot == is_taken.size() || !operation_.has_input(i)) continue;
      is_taken[slot] = true;
      rule_.inputs[slot] = {unblocked(in_[i]), takes_sizes && (i > 0 || family == neutral::Family::sizes),
                            family == neutral::Family::addmm && i == 2};
    }
    for (std::size_t i = 0; i < out_.size(); ++i) rule_.outputs[i].labels = unblocked(out_[i]);
    return rule_;
  }

 private:
  struct Labelled {
    Shape shape;
    std::vector<Label> labels;

    [[nodiscard]] std::size_t rank() const { return shape.rank(); }
  };

  Labelled operand_of(ValueIndex value) {
    if (value == ValueIndex::none) return {};
    const Tensor tensor = analysis_.tensor(value);
    has_ranks_ = has_ranks_ && tensor.has_rank();
    return {tensor.shape(), std::vector<Label>(tensor.rank(), whole)};
  }

  [[nodiscard]] std::vector<Label> unblocked(const Labelled& operand) const {
    std::vector<Label> labels = operand.labels;
    for (const Label label : blocked_) std::replace(labels.begin(), labels.end(), label, whole);
    return labels;
  }

  [[nodiscard]] bool is_equal(const Dim& a, const Dim& b) const {
    return a == b || analysis_.verdict(eq(a, b)) == proved;
  }
  [[nodiscard]] std::size_t axis_in(const Labelled& operand, std::size_t index = 0) const {
    if (index >= operation_.axes.size()) raise("an axis is missing");
    return checked_axis(operation_.axes[index], operand.rank());
  }

  /// The operand's axis follows that of the result. If it may or may not be stretched, neither can be split.
  void follow(Labelled& operand, std::size_t axis, std::size_t result_axis) {
    const auto label = static_cast<Label>(result_axis);
    if (operand.shape[axis] == 1 && out_[0].shape[result_axis] != 1) return;
    if (is_equal(operand.shape[axis], out_[0].shape[result_axis])) {
      operand.labels[axis] = label;
    } else if (!is_equal(operand.shape[axis], 1)) {
      blocked_.push_back(label);
    }
  }

  /// Aligns the operand's first `count` axes so that they end at the result's axis `end`.
  void broadcast(Labelled& operand, std::size_t count, std::size_t end) {
    if (count > end) raise("an operand has more axes than the result");
    for (std::size_t axis = 0; axis < count; ++axis) follow(operand, axis, end - count + axis);
  }

  /// The result's axes are labelled by their positions. False where the operation must run on whole tensors.
  bool label(neutral::Family family) {
    using enum neutral::Family;
    if (family == other || family == transfer) return false;
    std::iota(out_[0].labels.begin(), out_[0].labels.end(), 0);
    const std::size_t rank = out_[0].rank();
    const std::string& name = operation_.name;
    rule_.is_linear = family == reshape || family == transpose || name == "add" || name == "subtract" ||
                      name == "negate" || name == "identity";
    switch (family) {
      case elementwise:
        for (Labelled& operand : in_) broadcast(operand, operand.rank(), rank);
        break;
      case expand: broadcast(in_[0], in_[0].rank(), rank); break;
      case reduce: label_reduction(); break;
      case matmul:
      case addmm: label_product(); break;
      case reshape: label_reshape(); break;
      case transpose:
        for (std::size_t i = 0; i < rank && rank == in_[0].rank(); ++i) {
          in_[0].labels[operation_.axes.empty() ? rank - 1 - i : axis_in(in_[0], i)] = static_cast<Label>(i);
        }
        break;
      case along_axes:
      case concat: label_along_axes(); break;
      case stack:
        blocked_.push_back(static_cast<Label>(axis_in(out_[0])));
        for (Labelled& operand : in_) label_around(operand, axis_in(out_[0]), 0, 1);
        break;
      case gather: label_gather(in_[0], in_[1], axis_in(in_[0])); break;
      case embedding: label_gather(in_[1], in_[0], 0); break;
      case channel_norm:
      case batched: label_batch_and_channels(); break;
      default: out_[0].labels.clear();
    }
    label_further_outputs();
    return true;
  }

  /// Labels all axes but `skipped` from `axis` on, where the result has `inserted` others.
  static void label_around(Labelled& operand, std::size_t axis, std::size_t skipped, std::size_t inserted) {
    for (std::size_t i = 0; i < operand.rank(); ++i) {
      if (i < axis || i >= axis + skipped)
        operand.labels[i] = static_cast<Label>(i < axis ? i : i - skipped + inserted);
    }
  }

  static void label_gather(Labelled& data, Labelled& indices, std::size_t axis) {
    label_around(data, axis, 1, indices.rank());
    std::iota(indices.labels.begin(), indices.labels.end(), static_cast<Label>(axis));
  }

  void label_reduction() {
    const std::string& name = operation_.name;
    if (name == "reduce_max") rule_.reduction = Reduction::max;
    if (name == "reduce_min") rule_.reduction = Reduction::min;
    if (name == "reduce_prod") rule_.reduction = Reduction::product;
    // A mean is a local sum over the whole count, which would round in integers.
    const bool may_be_partial = name != "mean" || is_floating(analysis_.tensor(operation_.inputs[0]).dtype());
    Labelled& x = in_[0];
    std::vector<bool> is_reduced(x.rank(), operation_.axes.empty());
    for (std::size_t i = 0; i < operation_.axes.size(); ++i) is_reduced[axis_in(x, i)] = true;
    Label next = 0;
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
      if (is_reduced[axis] && operation_.keep_axes) blocked_.push_back(next++);
      if (!is_reduced[axis] || may_be_partial)
        x.labels[axis] = is_reduced[axis] ? static_cast<Label>(x.rank() + axis) : next++;
    }
  }

  void label_product() {
    Labelled& a = in_[0];
    Labelled& b = in_[1];
    const std::size_t rank = out_[0].rank();
    const std::size_t matrix_axes = (a.rank() > 1 ? 1 : 0) + (b.rank() > 1 ? 1 : 0);
    if (a.rank() == 0 || b.rank() == 0 || rank < matrix_axes) raise("an operand has too few axes");
    const std::size_t batch = rank - matrix_axes;
    const auto inner = static_cast<Label>(rank);
    const auto label_matrix = [&](Labelled& operand, bool is_inner_last, std::size_t outer) {
      operand.labels.back() = inner;
      if (operand.rank() == 1) return;
      broadcast(operand, operand.rank() - 2, batch);
      operand.labels[operand.rank() - 2] = inner;
      operand.labels[operand.rank() - (is_inner_last ? 2 : 1)] = static_cast<Label>(outer);
    };
    label_matrix(a, !operation_.transpose_a, batch);
    label_matrix(b, operation_.transpose_b, rank - 1);
    if (operation_.has_input(2)) broadcast(in_[2], in_[2].rank(), rank);
  }

  /// Two axes correspond where the sizes before them have one product. A rank then holds the same range of elements
  /// on both sides if their sizes are equal, or if both split evenly.
  void label_reshape() {
    Labelled& x = in_[0];
    Labelled& y = out_[0];
    std::fill(y.labels.begin(), y.labels.end(), whole);
    std::size_t first_free = 0;
    for (std::size_t i = 0; i < x.rank(); ++i) {
      if (is_equal(x.shape[i], 1)) continue;
      const Dim before = product_of(x.shape.dims(), 0, i);
      for (std::size_t j = first_free; j < y.rank(); ++j) {
        if (!is_equal(before, product_of(y.shape.dims(), 0, j)) || is_equal(y.shape[j], 1)) continue;
        const Label label = x.labels[i] = y.labels[j] = static_cast<Label>(j);
        if (!is_equal(x.shape[i], y.shape[j]))
          rule_.even_sizes.insert(rule_.even_sizes.end(), {{label, x.shape[i]}, {label, y.shape[j]}});
        first_free = j + 1;
        break;
      }
    }
  }

  void label_along_axes() {
    const std::size_t rank = out_[0].rank();
    const bool halves = operation_.name == "swiglu";
    if (halves && !operation_.has_input(1)) blocked_.push_back(static_cast<Label>(rank) - 1);
    for (std::size_t axis = 0; !halves && operation_.axes.empty() && axis < rank; ++axis) {
      blocked_.push_back(static_cast<Label>(axis));
    }
    for (std::size_t i = 0; i < operation_.axes.size(); ++i)
      blocked_.push_back(static_cast<Label>(axis_in(out_[0], i)));
    // A neutral slice reads its bounds from its inputs' sizes.
    for (const Dim& size : operation_.sizes) {
      neutral::resolve_references(size, [&](std::size_t slot, i64 axis) {
        if (slot == 0) blocked_.push_back(static_cast<Label>(checked_axis(axis, rank)));
        return Dim(1);
      });
    }
    for (std::size_t i = 0; i < (operation_.name == "slice" ? 1 : in_.size()); ++i)
      broadcast(in_[i], in_[i].rank(), rank);
  }

  void label_batch_and_channels() {
    const std::string& name = operation_.name;
    const bool has_free_channels = name == "batch_norm" || name == "instance_norm";
    const std::size_t channel = has_free_channels ? axis_in(out_[0]) : 0;
    for (std::size_t axis = 1; axis < out_[0].rank(); ++axis) {
      if (axis != channel && name != "batch_norm") blocked_.push_back(static_cast<Label>(axis));
    }
    broadcast(in_[0], in_[0].rank(), out_[0].rank());
    for (std::size_t i = 1; has_free_channels && i < in_.size(); ++i) broadcast(in_[i], in_[i].rank(), channel + 1);
  }

  /// A label stays only if each further output has it at the same place.
  void label_further_outputs() {
    for (std::size_t i = 1; i < out_.size(); ++i) {
      for (std::size_t axis = 0; axis < out_[0].rank() && out_[i].rank() != 0; ++axis) {
        if (axis < out_[i].rank() && is_equal(out_[i].shape[axis], out_[0].shape[axis])) {
          out_[i].labels[axis] = static_cast<Label>(axis);
        } else {
          blocked_.push_back(static_cast<Label>(axis));
        }
      }
    }
  }

  const Operation& operation_;
  AnalysisRef analysis_;
  std::span<const ValueIndex> node_inputs_;
  std::vector<Labelled> in_;
  std::vector<Labelled> out_;
  std::vector<Label> blocked_;
  SpmdRule rule_;
  bool has_ranks_ = true;
};

/// Any op can run on whole tensors, so that is the rule for one whose description does not fit its operands.
inline SpmdRule spmd_rule(const Graph& graph, NodeIndex node, const Operation& operation, AnalysisRef analysis) {
  try {
    return Labeller(graph, node, operation, analysis).rule();
  } catch (const ShapeError&) {
    return Labeller(graph, node, Operation(), analysis).rule();
  }
}

}  // namespace symshape::detail::sharding

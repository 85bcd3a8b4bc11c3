// Turns neutral operations into a format's own nodes, so that a decomposed graph can be written.
#pragma once

#include <symshape/passes/decompose/decompose.hpp>
#include <symshape/passes/dialect.hpp>

namespace symshape::detail::decomposition {

/// Gives a new value the type that some formats must state: its rank, and the sizes that are constants.
inline void declare(Graph& graph, ValueIndex value, const Tensor& type) {
  const auto fixed = [](const Dim& size, std::size_t /*axis*/) { return is_constant(size) ? size : unnamed_size(); };
  if (graph.declared(value).empty() && type.has_rank())
    graph.set_declared(value, graph.keep(map_sizes(type.like(type.dtype()), fixed)));
}

/// Throws for an operation that the format cannot say exactly.
class Speller {
 public:
  /// Without a graph it only checks.
  Speller(Graph* graph, const Dialect& dialect, AnalysisRef analysis)
      : graph_(graph), dialect_(dialect), analysis_(analysis) {}

  /// The operation's sizes refer to its inputs.
  SYMSHAPE_COLD void spell(const Operation& operation, std::span<const ValueIndex> results, Place place = {}) {
    operation_ = &operation;
    place_ = place;
    shapes_.assign(operation.inputs.size(), ValueIndex::none);
    if (operation.name == word::constant) {
      if (!is_plain_type(operation.dtype) || operation.numbers.empty()) refuse();
      const double number = operation.numbers[0];
      if (!is_floating(operation.dtype) && !(std::fabs(number) < 0x1p63)) refuse();
      std::string data;
      append_bits(data, operation.dtype,
                  is_floating(operation.dtype) ? bits_of_real(operation.dtype, number)
                                               : static_cast<u64>(static_cast<i64>(number)));
      if (graph_ != nullptr)
        graph_->set_constant(results[0], keep_array(*graph_, Array::of(operation.dtype, {}, data)));
      return;
    }
    emit(form_of(operation), results);
  }

 private:
  [[noreturn]] void refuse() const {
    raise("the file's format and version have no exact " + detail::quoted(operation_->name));
  }

  [[nodiscard]] Shape shape(std::size_t slot) const {
    const Tensor tensor = operation_->has_input(slot) ? analysis_.tensor(operation_->inputs[slot]) : Tensor();
    if (!tensor.has_rank()) raise("the rank of an operand of " + detail::quoted(operation_->name) + " is unknown");
    return tensor.shape();
  }

  SYMSHAPE_COLD ValueIndex new_value() {
    return graph_ != nullptr ? graph_->add_value("value_" + std::to_string(graph_->value_count()), place_.block)
                             : ValueIndex::none;
  }
  SYMSHAPE_COLD ValueIndex constant(Array data) {
    const ValueIndex value = new_value();
    if (graph_ != nullptr) graph_->set_constant(value, keep_array(*graph_, std::move(data)));
    return value;
  }
  SYMSHAPE_COLD void emit(const NodeForm& form, std::span<const ValueIndex> results) {
    const std::optional<Draft> draft =
        dialect_.write(form, BlockIndex::main, [this](Array data) { return constant(std::move(data)); });
    if (!draft) refuse();
    if (graph_ != nullptr) graph_->add_node({draft->op, draft->inputs, results, draft->attributes}, place_);
  }
  SYMSHAPE_COLD ValueIndex add(const NodeForm& form, const Tensor& type = {DType::int64, Shape{1}}) {
    const ValueIndex value = new_value();
    if (graph_ != nullptr) declare(*graph_, value, type);
    emit(form, {&value, 1});
    return value;
  }

  /// All sizes of an input, which are read only once.
  SYMSHAPE_COLD ValueIndex sizes_of(std::size_t slot) {
    const Tensor type(DType::int64, Dims(1, shape(slot).rank()));
    if (shapes_[slot] == ValueIndex::none) shapes_[slot] = add({Does::sizes, {operation_->inputs[slot]}}, type);
    return shapes_[slot];
  }
  /// As a vector of one.
  SYMSHAPE_COLD ValueIndex size(const Dim& dim) {
    if (is_constant(dim)) return constant(Array::of(Axes{scale_of(dim)}));
    if (kind(dim) == Kind::symbol) {
      ValueIndex value = ValueIndex::none;
      if (!symbol_name(dim).starts_with('#')) refuse();
      neutral::resolve_references(dim, [&](std::size_t slot, i64 axis) {
        const Axes at{as_axis(checked_axis(axis, shape(slot).rank()))};
        value = add({Does::gather, {sizes_of(slot), constant(Array::of(at))}, {0}});
        return Dim(1);
      });
      return value;
    }
    const Dims parts = operands(dim);
    const Kind step = kind(dim);
    if (step == Kind::floor_div || step == Kind::mod || step == Kind::broadcast) return pair(step, parts);
    if (step != Kind::add && step != Kind::mul && step != Kind::min && step != Kind::max) refuse();
    const Word& word = step == Kind::add   ? word::add
                       : step == Kind::mul ? word::multiply
                       : step == Kind::min ? word::minimum
                                           : word::maximum;
    ValueIndex value = size(parts[0]);
    for (std::size_t i = 1; i < parts.size(); ++i)
      value = add(elementwise_form(word, {value, size(parts[i])}, DType::int64));
    return value;
  }
  /// A quotient, a remainder or a broadcast, from a division that rounds towards zero.
  SYMSHAPE_COLD ValueIndex pair(Kind step, const Dims& parts) {
    const auto apply = [this](const Word& word, ValueIndex a, ValueIndex b) {
      return add(elementwise_form(word, {a, b}, DType::int64));
    };
    ValueIndex a = size(parts[0]);
    for (std::size_t i = 1; step == Kind::broadcast && i < parts.size(); ++i) {
      const ValueIndex b = size(parts[i]);
      const ValueIndex greater = apply(word::maximum, a, b);
      a = apply(word::minimum, greater, apply(word::multiply, a, b));
    }
    if (step == Kind::broadcast) return a;
    if (bounds_of(parts[1]).low < 0) refuse();
    const ValueIndex b = size(parts[1]);
    ValueIndex quotient = apply(word::divide, a, b);
    const auto rest = [&] { return apply(word::subtract, a, apply(word::multiply, quotient, b)); };
    if (bounds_of(parts[0]).low < 0) {
      const ValueIndex excess = rest();
      const ValueIndex negative = apply(word::minimum, excess, size(0));
      quotient = apply(word::add, quotient, apply(word::maximum, negative, size(-1)));
    }
    return step == Kind::mod ? rest() : quotient;
  }
  SYMSHAPE_COLD Listing list(const Dims& sizes) {
    if (constants_of(sizes)) return {sizes};
    for (std::size_t slot = 0; slot < shapes_.size(); ++slot) {
      if (analysis_.tensor(operation_->inputs[slot]).has_rank() && sizes == references(slot))
        return {sizes, sizes_of(slot)};
    }
    NodeForm concat{Does::concat, {}, {0}};
    for (const Dim& one : sizes) concat.operands.push_back(size(one));
    return {sizes, sizes.size() == 1 ? concat.operand() : add(concat, {DType::int64, Dims(1, sizes.size())})};
  }
  [[nodiscard]] Dim resolved(const Dim& size) const {
    return neutral::resolve_references(
        size, [this](std::size_t slot, i64 axis) { return shape(slot)[checked_axis(axis, shape(slot).rank())]; });
  }
  /// An input's sizes, as constants or as references to it.
  [[nodiscard]] Dims references(std::size_t slot) const {
    Dims all = shape(slot).dims();
    for (std::size_t axis = 0; axis < all.size(); ++axis) {
      if (!is_constant(all[axis])) all[axis] = neutral::size_reference(slot, as_axis(axis));
    }
    return all;
  }
  /// The operation's sizes, with a constant for each that is one.
  [[nodiscard]] Dims sizes() const {
    Dims all = operation_->sizes;
    for (Dim& one : all) one = is_constant(resolved(one)) ? resolved(one) : one;
    return all;
  }

  [[nodiscard]] Tensor type(std::size_t slot, const Dims& sizes) const {
    Dims all = sizes;
    for (Dim& one : all) one = resolved(one);
    return {analysis_.tensor(operation_->inputs[slot]).dtype(), std::move(all)};
  }

  /// Where the format's op does not broadcast, the operands are stretched first.
  SYMSHAPE_COLD NodeForm where(NodeForm form) {
    form = {.does = Does::where, .operands = form.operands, .flag = true};
    if (dialect_.can_write(form, BlockIndex::main)) return form;
    form.flag = false;
    Dims target(std::max({shape(0).rank(), shape(1).rank(), shape(2).rank()}), 1);
    for (std::size_t slot = 0; slot < 3; ++slot) {
      const Dims own = references(slot);
      for (std::size_t axis = 0, at = target.size() - own.size(); axis < own.size(); ++axis, ++at) {
        const Dim& size = own[axis];
        if (size == 1 || resolved(size) == resolved(target[at])) continue;
        if (target[at] == 1 || is_constant(size)) {
          target[at] = size;
        } else if (!is_constant(target[at])) {
          target[at] = max(size, target[at]) * min(min(size, target[at]), 1);  // 0 against 1 is 0.
        }
      }
    }
    std::optional<Listing> listed;
    for (std::size_t slot = 0; slot < 3; ++slot) {
      if (type(slot, target).shape().dims() == shape(slot).dims()) continue;
      if (!listed) listed = list(target);
      form.operands[slot] = add({Does::expand, {form.operands[slot]}, {}, *listed}, type(slot, target));
    }
    return form;
  }

  /// Where the format's op takes only a vector of indices, they are flattened and the result is laid out again.
  SYMSHAPE_COLD NodeForm gather(NodeForm form) {
    form.flag = shape(1).rank() > 1;
    if (!form.flag || dialect_.can_write(form, BlockIndex::main)) return form;
    form.flag = false;
    const auto axis = static_cast<std::size_t>(form.axes[0]);
    const Dims count{product_of(references(1))};
    form.operands[1] = add({Does::reshape, {form.operands[1]}, {}, list(count)}, type(1, count));
    const ValueIndex flat = add(form, type(0, spliced(references(0), axis, axis + 1, count).dims()));
    return {Does::reshape, {flat}, {}, list(spliced(references(0), axis, axis + 1, references(1)).dims())};
  }

  SYMSHAPE_COLD NodeForm reshape(NodeForm form) {
    Dims target = sizes();
    form.does = Does::reshape;
    form.list.numbers = target;
    const bool is_literal = dialect_.can_write(form, BlockIndex::main) && !target.contains(-1);
    // Otherwise a size of 0 would copy the operand's.
    for (std::size_t i = 0; !is_literal && i < target.size(); ++i) {
      form.zero = NodeForm::Zero::copies;
      if (i < shape(0).rank() && resolved(target[i]) == shape(0)[i] && !is_constant(target[i])) {
        target[i] = 0;
      } else if (target[i] != -1 && analysis_.verdict(ge(resolved(target[i]), 1)) != proved) {
        raise("a reshape of the file's version cannot give a size that may be 0");
      }
    }
    form.list = list(target);
    return form;
  }

  SYMSHAPE_COLD NodeForm form_of(const Operation& operation) {
    const Word& word = word_of(operation.name);
    const std::vector<ValueIndex>& inputs = operation.inputs;
    const std::size_t count = word.family == Family::join ? inputs.size() : std::min(word.inputs, inputs.size());
    NodeForm form = elementwise_form(word, {inputs.begin(), inputs.begin() + as_axis(count)}, DType::unknown);
    if (word.family == Family::sizes) {
      const Listing all = list(sizes());
      form.operands = {all.constants() ? constant(Array::of(*all.constants())) : all.value};
      const bool is_scalar = !operation.keep_axes && operation.sizes.size() == 1;
      if (!is_scalar) return {Does::identity, form.operands};
      return {.does = Does::reshape, .operands = form.operands, .list = {Dims()}, .zero = NodeForm::Zero::copies};
    }
    if (count == 0) refuse();
    form.dtype = analysis_.tensor(form.operands.back()).dtype();
    const auto along = [&](Does does) {
      form.does = does;
      for (const i64 axis : operation.axes) form.axes.push_back(as_axis(checked_axis(axis, shape(0).rank())));
      for (std::size_t i = 0; operation.axes.empty() && i < shape(0).rank(); ++i)
        form.axes.push_back(as_axis(does == Does::transpose ? shape(0).rank() - 1 - i : i));
      return form;
    };
    if (operation.name == word::identity) return {Does::identity, form.operands};
    if (operation.name == word::cast) return {.does = Does::cast, .operands = form.operands, .dtype = operation.dtype};
    if (operation.name == word::where) return where(form);
    if (operation.name == word::sum_to) return {Does::sum_to, form.operands};
    if (operation.name == word::scatter_add) return {Does::scatter_add, form.operands};
    if (operation.name == word::range)
      return {.does = Does::range, .operands = form.operands, .dtype = DType::int64, .numbers = {0, 1}};
    if (operation.name == word::reshape) return reshape(form);
    if (operation.name == word::transpose) return along(Does::transpose);
    if (operation.name == word::concat) return along(Does::concat);
    if (operation.name == word::gather) return gather(along(Does::gather));
    if (operation.name == word::split) return along(Does::split);
    if (operation.name == word::rsqrt && !dialect_.can_write(form, BlockIndex::main))
      return elementwise_form(word::reciprocal,
                              {add(elementwise_form(word::sqrt, form.operands, form.dtype), {form.dtype, shape(0)})},
                              form.dtype);
    if (operation.name == word::slice && operation.sizes.size() == 2) {
      form.list = list({sizes()[0]});
      form.stops = list({sizes()[1]});
      form.steps = {1};
      return along(Does::slice);
    }
    if (operation.name == word::expand) {
      Dims target = sizes();
      if (target.contains(-1)) refuse();
      form.does = Does::expand;
      form.list = list(target);
    }
    if (word.family == Family::reduce) {
      form.flag = operation.keep_axes;
      if (shape(0).rank() == 0) return {Does::identity, form.operands};
      along(Does::reduce);
      for (std::size_t i = 0; operation.name == word::reduce_max && i < form.axes.size(); ++i) {
        const Dim size = shape(0)[static_cast<std::size_t>(form.axes[i])];
        form.may_be_empty = form.may_be_empty || analysis_.verdict(ge(size, 1)) != proved;
      }
    }
    if (operation.name == word::matmul) {
      form.does = Does::matmul;
      for (std::size_t i = 0; i < count; ++i) {
        if (!(i == 0 ? operation.transpose_a : operation.transpose_b) || shape(i).rank() < 2) continue;
        NodeForm swap{Does::transpose, {form.operands[i]}};
        for (std::size_t axis = 0; axis < shape(i).rank(); ++axis) swap.axes.push_back(as_axis(axis));
        std::swap(swap.axes.back(), swap.axes[swap.axes.size() - 2]);
        Dims swapped = shape(i).dims();
        std::swap(swapped.back(), swapped[swapped.size() - 2]);
        form.operands[i] = add(swap, {form.dtype, swapped});
      }
    }
    return form;
  }

  Graph* graph_;
  const Dialect& dialect_;
  AnalysisRef analysis_;
  const Operation* operation_ = nullptr;
  Place place_;
  std::vector<ValueIndex> shapes_;  // By slot.
};

struct Inferred {
  Inference& inference;

  [[nodiscard]] Tensor tensor(ValueIndex value) const { return inference[value]; }
  [[nodiscard]] Verdict verdict(const Claim& claim) const { return inference.context().verdict(claim); }
};

inline Inference infer_without_assumptions(const Graph& graph, const OpTable& table, const InferenceOptions& options) {
  Inference inference(graph, table, options);
  inference.findings().may_assume = false;
  for (const NodeIndex node : graph.nodes()) inference.run_node(node);
  return inference;
}

/// Decomposes the nodes whose replacements the format can say.
inline DecompositionReport decompose_for(const Dialect& dialect, Graph& graph, AnalysisRef analysis,
                                         const Vocabulary& vocabulary, const DecompositionRules& rules) {
  Decomposer decomposer(graph, analysis, rules);
  decomposer.vet = [&dialect](NodeIndex node, const Operation& operation, Rewriter& rewriter) {
    if (!dialect.can_replace(node)) raise("it changes a value in place in a way that cannot be written");
    Speller(nullptr, dialect, rewriter).spell(neutral::with_size_inputs(operation), {});
  };
  return decomposer.run(vocabulary);
}

inline bool has_neutral_nodes(const Graph& graph) {
  for (std::uint32_t i = 0; i < graph.node_count(); ++i) {
    if (graph.block_of(NodeIndex{i}) != BlockIndex::none && graph.op(NodeIndex{i}).name.starts_with(neutral::prefix))
      return true;
  }
  return false;
}

/// Calls `spell(NodeIndex, const Operation&)` for each neutral node, inside blocks too, and then removes that node.
template <class Spell>
void replace_neutral_nodes(Graph& graph, Spell spell) {
  std::vector<NodeIndex> nodes;
  list_nodes(graph, BlockIndex::main, nodes);
  for (const NodeIndex node : nodes) {
    if (!graph.op(node).name.starts_with(neutral::prefix)) continue;
    Operation operation = neutral::decode(graph.op(node).name, graph.attributes(node));
    operation.inputs.assign(graph.inputs(node).begin(), graph.inputs(node).end());
    spell(node, operation);
    graph.remove_node(node);
  }
}

/// Replaces every neutral node of the main block and of the blocks inside it.
inline void spell_out(Graph& graph, const OpTable& table, const Dialect& dialect,
                      const InferenceOptions& options = {}) {
  const OpTable all = with_neutral_ops(table);
  Inference inference = infer_without_assumptions(graph, all, options);
  Inferred analysis{inference};
  replace_neutral_nodes(graph, [&](NodeIndex node, const Operation& operation) {
    const auto first_node = static_cast<std::uint32_t>(graph.node_count());
    const auto first_value = static_cast<std::uint32_t>(graph.value_count());
    Speller(&graph, dialect, analysis).spell(operation, graph.outputs(node), graph.place_before(node));
    for (std::uint32_t i = first_node; i < graph.node_count(); ++i)
      graph.set_original_id(NodeIndex{i}, graph.original_id(node));
    for (std::uint32_t i = first_value; i < graph.value_count() && graph.outputs(node)[0] != ValueIndex::none; ++i)
      graph.set_original_id(ValueIndex{i}, graph.original_id(graph.outputs(node)[0]));
    for (const ValueIndex result : graph.outputs(node)) {
      if (result != ValueIndex::none) declare(graph, result, inference[result]);
    }
  });
}

}  // namespace symshape::detail::decomposition

// The composites in terms of primitives. One definition serves static and dynamic shapes.
#pragma once

#include <numbers>

#include <symshape/passes/decompose/rewriter.hpp>

namespace symshape {
namespace detail::decomposition {

// No expression here adds two nodes in unspecified order, so every compiler gives the same graph.

using Op = const Operation&;

inline RuleValue narrowed(Rewriter& r, Op op, RuleValue result) { return r.cast(result, r.dtype(op.inputs[0])); }

/// A rule that computes `formula(r, op, x)` in at least 32 bits.
template <class Formula>
DecompositionRule widening(Formula formula) {
  return [formula](Rewriter& r, Op op) { return narrowed(r, op, formula(r, op, r.wide_input(op, 0))); };
}

inline i64 first_axis(Op op) {
  if (op.axes.empty()) raise("an axis is missing");
  return op.axes[0];
}

inline RuleValue clamp(Rewriter& r, RuleValue x, double low, double high) {
  const RuleValue raised = r.apply(word::maximum, {x, r.constant(low, x)});
  return r.apply(word::minimum, {raised, r.constant(high, x)});
}

inline RuleValue by_sign(Rewriter& r, RuleValue x, RuleValue where_negative) {
  return r.apply(word::where, {r.apply(word::less, {x, r.constant(0, x)}), where_negative, x});
}

inline RuleValue clip(Rewriter& r, Op op) {
  RuleValue x = r.input(op, 0);
  if (op.numbers.size() == 2) return clamp(r, x, op.numbers[0], op.numbers[1]);
  if (op.has_input(1)) x = r.apply(word::maximum, {x, op.inputs[1]});
  return op.has_input(2) ? r.apply(word::minimum, {x, op.inputs[2]}) : x;
}

inline RuleValue swiglu(Rewriter& r, Op op, RuleValue x) {
  const Dim half = size_of(x, -1) / 2;
  const auto part = [&](const Dim& start, const Dim& stop) {
    return r.apply({.name = word::slice, .inputs = {x}, .axes = {-1}, .sizes = {start, stop}});
  };
  const RuleValue gate = r.apply(word::silu, {op.has_input(1) ? x : part(0, half)});
  return gate * (op.has_input(1) ? r.wide_input(op, 1) : part(half, 2 * half));
}

inline void add_activations(DecompositionRules& rules) {
  rules[word::lerp] = widening([](Rewriter& r, Op op, RuleValue x) {
    const RuleValue step = r.wide_input(op, 1) - x;
    return x + r.wide_input(op, 2) * step;
  });
  rules[word::relu] = [](Rewriter& r, Op op) {
    return r.apply(word::maximum, {op.inputs[0], r.constant(0, op.inputs[0])});
  };
  rules[word::relu6] = [](Rewriter& r, Op op) { return clamp(r, r.input(op, 0), 0, 6); };
  rules[word::clip] = clip;
  rules[word::leaky_relu] = widening([](Rewriter& r, Op op, RuleValue x) { return by_sign(r, x, x * op.numbers[0]); });
  rules[word::prelu] = [](Rewriter& r, Op op) { return by_sign(r, r.input(op, 0), r.input(op, 0) * r.input(op, 1)); };
  rules[word::elu] = widening(
      [](Rewriter& r, Op op, RuleValue x) { return by_sign(r, x, (r.apply(word::exp, {x}) - 1) * op.numbers[0]); });
  rules[word::hard_sigmoid] =
      widening([](Rewriter& r, Op op, RuleValue x) { return clamp(r, x * op.numbers[0] + op.numbers[1], 0, 1); });
  rules[word::hard_swish] = widening([](Rewriter& r, Op, RuleValue x) { return x * (clamp(r, x + 3, 0, 6) / 6); });
  rules[word::silu] = widening([](Rewriter& r, Op, RuleValue x) { return x * r.apply(word::sigmoid, {x}); });
  rules[word::swiglu] = widening(swiglu);
  rules[word::gelu] = widening(
      [](Rewriter& r, Op, RuleValue x) { return x * ((r.apply(word::erf, {x / std::numbers::sqrt2}) + 1) * 0.5); });
  rules[word::gelu_tanh] = widening([](Rewriter& r, Op, RuleValue x) {
    const RuleValue inner = (x + x * x * x * 0.044715) * (std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
    return x * ((r.apply(word::tanh, {inner}) + 1) * 0.5);
  });
  rules[word::softsign] = widening([](Rewriter& r, Op, RuleValue x) { return x / (r.apply(word::abs, {x}) + 1); });
  rules[word::square] = [](Rewriter& r, Op op) { return r.input(op, 0) * r.input(op, 0); };
  rules[word::reciprocal] = [](Rewriter& r, Op op) { return r.constant(1, op.inputs[0]) / r.input(op, 0); };
}

/// A scalar counts as having one axis, which leaves nothing to reduce.
inline RuleValue reduced(Rewriter& r, const std::string& name, RuleValue x, const Axes& axes, bool keep_axes = true) {
  return r.apply({name, {x}, r.rank(x) != 0 ? axes : Axes(), {}, keep_axes});
}

inline RuleValue mean(Rewriter& r, Op op, RuleValue x) {
  const Dims sizes = r.sizes(x);
  const Dim count = op.axes.empty() || sizes.empty() ? product_of(sizes) : product_over(sizes, op.axes);
  const RuleValue sum = reduced(r, word::reduce_sum, x, op.axes, op.keep_axes);
  return sum / r.cast(r.apply({.name = word::sizes, .sizes = {count}}), r.dtype(x));
}

inline RuleValue softmax(Rewriter& r, Op op, RuleValue x) {
  const RuleValue shifted = x - reduced(r, word::reduce_max, x, op.axes);
  const RuleValue powers = r.apply(word::exp, {shifted});
  const RuleValue total = reduced(r, word::reduce_sum, powers, op.axes);
  return op.name == word::softmax ? powers / total : shifted - r.apply(word::log, {total});
}

inline RuleValue normalised(Rewriter& r, Op op, RuleValue x, const Axes& axes) {
  if (op.name != word::rms_norm) x = x - reduced(r, word::mean, x, axes);
  return x * r.apply(word::rsqrt, {reduced(r, word::mean, x * x, axes) + op.numbers[0]});
}

/// Applies the scale and the bias, each laid out by `fit(RuleValue)`.
template <class Fit>
RuleValue scaled_and_shifted(Rewriter& r, Op op, RuleValue x, Fit fit) {
  if (op.has_input(1)) x = x * fit(r.cast(op.inputs[1], r.dtype(x)));
  return op.has_input(2) ? x + fit(r.cast(op.inputs[2], r.dtype(x))) : x;
}

inline RuleValue layer_norm(Rewriter& r, Op op, RuleValue x) {
  return scaled_and_shifted(r, op, normalised(r, op, x, op.axes), [&](RuleValue parameter) {
    // A parameter broadcasts, or is the normalised axes flattened.
    if (op.axes.size() < 2 || r.rank(parameter) != 1) return parameter;
    const Dim count = product_over(r.tensor(x).shape(), op.axes);
    if (r.verdict(eq(r.tensor(parameter).shape()[0], count)) != proved) return parameter;
    Dims sizes;
    for (const i64 axis : op.axes) sizes.push_back(size_of(x, axis));
    return r.reshape(parameter, sizes);
  });
}

inline RuleValue channel_norm(Rewriter& r, Op op, RuleValue x) {
  const Dims sizes = r.sizes(x);
  const std::size_t channel = checked_axis(first_axis(op), sizes.size());
  const auto per_channel = [&](RuleValue parameter) {
    return r.reshape(parameter, with_size(Dims(sizes.size() - channel, 1), 0, sizes[channel]).dims());
  };
  if (op.name == word::batch_norm) {
    const RuleValue centred = x - per_channel(r.cast(op.inputs[3], r.dtype(x)));
    const RuleValue factor = r.apply(word::rsqrt, {per_channel(r.cast(op.inputs[4], r.dtype(x))) + op.numbers[0]});
    return scaled_and_shifted(r, op, centred * factor, per_channel);
  }
  // An instance norm has a group for each channel.
  const bool is_grouped = op.name == word::group_norm;
  if (is_grouped && !(op.numbers[1] >= 1 && op.numbers[1] <= INT32_MAX)) raise("the number of groups is out of range");
  const Dim groups = is_grouped ? Dim(static_cast<i64>(op.numbers[1])) : sizes[channel];
  const Dims split = spliced(sizes, channel, channel + 1, {groups, is_grouped ? sizes[channel] / groups : 1}).dims();
  Axes within;
  for (std::size_t axis = 1; axis < split.size(); ++axis) {
    if (axis != channel) within.push_back(as_axis(axis));
  }
  return scaled_and_shifted(r, op, r.reshape(normalised(r, op, r.reshape(x, split), within), sizes), per_channel);
}

inline RuleValue product(Rewriter& r, Op op) {
  return r.apply({word::matmul, {op.inputs[0], op.inputs[1]}, {}, {}, false, op.transpose_a, op.transpose_b});
}

inline RuleValue addmm(Rewriter& r, Op op) {
  const RuleValue scaled = product(r, op) * op.numbers[0];
  return op.has_input(2) ? scaled + r.input(op, 2) * op.numbers[1] : scaled;
}

/// Squeeze, unsqueeze and flatten: the op's own definition, applied to references, gives the target.
inline RuleValue regroup(Rewriter& r, Op op) {
  Operation named = op;
  if (op.name == word::squeeze && op.axes.empty()) {
    const Shape shape = r.tensor(op.inputs[0]).shape();
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      if (r.verdict(eq(shape[axis], 1)) == proved) named.axes.push_back(as_axis(axis));
    }
    if (named.axes.empty()) return r.input(op, 0);
  }
  // A reshape would ask less: only that the element counts agree.
  for (const i64 axis : op.name == word::squeeze ? op.axes : Axes()) {
    const Shape shape = r.tensor(op.inputs[0]).shape();
    if (r.verdict(eq(shape[checked_axis(axis, shape.rank())], 1)) != proved)
      raise("the squeezed size is not known to be 1");
  }
  Tensor x(DType::unknown, r.sizes(op.inputs[0]));
  Tensor* const inputs[] = {&x};
  Tensor target;
  Findings findings;
  OpCall call(findings, {{}, inputs, {}, {&target, 1}});
  run_op([&named](OpCall& own) { neutral::infer_operation(own, named); }, call);
  if (!findings.clashes.empty()) raise(findings.clashes[0].why);
  return r.reshape(op.inputs[0], target.shape().dims());
}

inline RuleValue stack(Rewriter& r, Op op) {
  Operation joined{word::concat, {}, {first_axis(op)}};
  for (const ValueIndex input : op.inputs) joined.inputs.push_back(r.apply({word::unsqueeze, {input}, joined.axes}));
  return r.apply(joined);
}

inline RuleValue embedding(Rewriter& r, Op op) {
  const ValueIndex ids = op.inputs[0];
  const RuleValue rows = r.apply({word::gather, {op.inputs[1], ids}, {0}});
  if (op.numbers.empty()) return rows;
  const RuleValue is_padding = r.apply(word::equal, {ids, r.constant(op.numbers[0], ids)});
  return r.apply(word::where, {r.apply({word::unsqueeze, {is_padding}, {-1}}), r.constant(0, rows), rows});
}

}  // namespace detail::decomposition

/// Add rules of your own to the result, and erase those of the operations that should stay whole.
inline DecompositionRules standard_decompositions() {
  namespace own = detail::decomposition;
  DecompositionRules rules;
  own::add_activations(rules);
  rules[word::mean] = own::widening(own::mean);
  rules[word::softmax] = rules[word::log_softmax] = own::widening(own::softmax);
  rules[word::layer_norm] = rules[word::rms_norm] = own::widening(own::layer_norm);
  rules[word::batch_norm] = rules[word::instance_norm] = rules[word::group_norm] = own::widening(own::channel_norm);
  rules[word::bmm] = own::product;
  rules[word::addmm] = own::addmm;
  rules[word::flatten] = rules[word::flatten_2d] = rules[word::squeeze] = rules[word::unsqueeze] = own::regroup;
  rules[word::stack] = own::stack;
  rules[word::embedding] = own::embedding;
  return rules;
}

}  // namespace symshape

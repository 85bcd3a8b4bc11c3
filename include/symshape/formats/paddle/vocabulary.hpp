// Paddle's ops as neutral operations, for decomposition, sharding and lowering.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <symshape/passes/vocabulary.hpp>

namespace symshape::paddle {
namespace detail {

using Synonym = std::pair<std::string_view, std::string_view>;

inline void describe_elementwise_ops(Vocabulary& words) {
  for (const char* const op :
       {"abs", "add",      "cast",    "cos",      "divide",     "equal", "erf",   "exp",   "floor",   "lerp",
        "log", "maximum",  "minimum", "multiply", "reciprocal", "relu",  "relu6", "rsqrt", "sigmoid", "silu",
        "sin", "softsign", "sqrt",    "square",   "subtract",   "tanh",  "where", "clip"}) {
    words.add_plain({op}, op);
  }
  constexpr Synonym synonyms[] = {{"assign", "identity"}, {"fetch", "identity"},       {"elementwise_pow", "power"},
                                  {"less_than", "less"},  {"greater_than", "greater"}, {"hardswish", "hard_swish"},
                                  {"swish", "silu"}};
  for (const auto& [op, name] : synonyms) words.add_plain({op}, std::string(name));
  words.add_plain({"acos",
                   "acosh",
                   "add_n",
                   "asin",
                   "asinh",
                   "atan",
                   "atanh",
                   "bitwise_and",
                   "bitwise_not",
                   "bitwise_or",
                   "bitwise_xor",
                   "ceil",
                   "celu",
                   "cosh",
                   "expm1",
                   "floor_divide",
                   "fmax",
                   "fmin",
                   "greater_equal",
                   "hardshrink",
                   "hardtanh",
                   "isfinite",
                   "isinf",
                   "isnan",
                   "less_equal",
                   "log10",
                   "log1p",
                   "log2",
                   "logical_and",
                   "logical_not",
                   "logical_or",
                   "logical_xor",
                   "logsigmoid",
                   "masked_fill",
                   "mish",
                   "not_equal",
                   "pow",
                   "remainder",
                   "round",
                   "selu",
                   "sign",
                   "sinh",
                   "softplus",
                   "softshrink",
                   "tan",
                   "tanh_shrink",
                   "thresholded_relu",
                   "trunc"},
                  "elementwise");
  // The factor of `scale` and the rate of `dropout` are operands, but no data.
  words.add("scale", [](const NodeView& node) { return Operation{"elementwise", {node.input(0)}}; });
  words.add("dropout", [](const NodeView& node) -> Operation {
    if (node.int_attribute("is_test", 0) == 0) return {};
    return {node.text_attribute("mode", "") == "upscale_in_train" ? "identity" : "elementwise", {node.input(0)}};
  });
  words.add("gelu", [](const NodeView& node) {
    return Operation{node.int_attribute("approximate", 0) != 0 ? "gelu_tanh" : "gelu", node.inputs()};
  });
  words.add("leaky_relu", [](const NodeView& node) {
    return Operation{"leaky_relu", node.inputs(), {}, {node.real_attribute("negative_slope", 0.02)}};
  });
  words.add("elu", [](const NodeView& node) {
    return Operation{"elu", node.inputs(), {}, {node.real_attribute("alpha", 1)}};
  });
  words.add("hardsigmoid", [](const NodeView& node) {
    return Operation{
        "hard_sigmoid", node.inputs(), {}, {node.real_attribute("slope", 0.2), node.real_attribute("offset", 0.5)}};
  });
  words.add("swiglu", [](const NodeView& node) { return Operation{"swiglu", node.inputs(), {-1}}; });
}

inline std::int64_t channel_axis(const NodeView& node) {
  return node.text_attribute("data_format", "NCHW").ends_with('C') ? -1 : 1;
}

inline void describe_reductions_and_norms(Vocabulary& words) {
  constexpr Synonym reductions[] = {
      {"sum", "reduce_sum"}, {"max", "reduce_max"}, {"min", "reduce_min"}, {"prod", "reduce_prod"}, {"mean", "mean"}};
  for (const Synonym& entry : reductions) {
    words.add(entry.first, [name = std::string(entry.second)](const NodeView& node) -> Operation {
      std::optional<Axes> axes = node.input(1) != ValueIndex::none ? node.constants(1) : node.ints_attribute("axis");
      if (node.int_attribute("reduce_all", 0) != 0) axes = Axes();
      if (!axes || node.tensor(0).rank() == 0) return {};
      return {name, {node.input(0)}, *axes, {}, node.int_attribute("keepdim", 0) != 0};
    });
  }
  for (const char* const op : {"softmax", "log_softmax"}) {
    words.add(op, [op](const NodeView& node) -> Operation {
      if (node.tensor(0).rank() == 0) return {};
      return {op, node.inputs(), {node.int_attribute("axis", -1)}};
    });
  }
  const auto epsilon = [](const NodeView& node) { return node.real_attribute("epsilon", 1e-5); };
  words.add("layer_norm", [=](const NodeView& node) {
    return Operation{
        "layer_norm", node.inputs(), node.axes_from(node.int_attribute("begin_norm_axis", 1)), {epsilon(node)}};
  });
  words.add("rms_norm", [=](const NodeView& node) -> Operation {
    const auto count = static_cast<std::int64_t>(node.ints_attribute("normalized_shape").size());
    if (count == 0) return {};
    return {"rms_norm", node.inputs(), node.axes_from(-count), {epsilon(node)}};
  });
  words.add("batch_norm", [=](const NodeView& node) -> Operation {
    const bool tests = node.int_attribute("is_test", 0) != 0 && node.int_attribute("trainable_statistics", 0) == 0;
    if (!tests && node.int_attribute("use_global_stats", 0) == 0) return {};
    return {"batch_norm",
            {node.input(0), node.input(3), node.input(4), node.input(1), node.input(2)},
            {channel_axis(node)},
            {epsilon(node)}};
  });
  words.add("instance_norm", [=](const NodeView& node) {
    return Operation{"instance_norm", node.inputs(), {1}, {epsilon(node)}};
  });
  words.add("group_norm", [=](const NodeView& node) {
    return Operation{"group_norm",
                     node.inputs(),
                     {channel_axis(node)},
                     {epsilon(node), static_cast<double>(node.int_attribute("groups", 1))}};
  });
}

/// The op works on its first operand, along axes that the operand at `slot` gives.
inline Vocabulary::Describe along_operand(const char* name, std::size_t slot) {
  return [=](const NodeView& node) -> Operation {
    const std::optional<Axes> axes = node.constants(slot);
    if (!axes || axes->size() != 1) return {};
    return {name, {node.input(0)}, *axes};
  };
}

inline void describe_layout_ops(Vocabulary& words) {
  words.add_plain({"shape", "shape64", "numel"}, "sizes");
  words.add("reshape", [](const NodeView& node) { return Operation{"reshape", {node.input(0)}}; });
  words.add("expand", [](const NodeView& node) { return Operation{"expand", {node.input(0)}}; });
  words.add("flatten", [](const NodeView& node) {
    return Operation{
        "flatten", node.inputs(), {node.int_attribute("start_axis", 1), node.int_attribute("stop_axis", 1)}};
  });
  // Paddle's lists of axes are not NumPy's, and it leaves a named axis whose size is not 1.
  words.add("unsqueeze", [](const NodeView& node) -> Operation {
    const Operation single = along_operand("unsqueeze", 1)(node);
    return single.name.empty() ? Operation{"reshape", {node.input(0)}} : single;
  });
  words.add("squeeze", [](const NodeView& node) -> Operation {
    const Operation single = along_operand("squeeze", 1)(node);
    const Shape x = node.tensor(0).shape();
    const auto rank = static_cast<std::int64_t>(x.rank());
    const bool is_one = !single.name.empty() && single.axes[0] >= -rank && single.axes[0] < rank &&
                        x[static_cast<std::size_t>((single.axes[0] + rank) % rank)] == 1;
    return is_one ? single : Operation{"reshape", {node.input(0)}};
  });
  words.add("transpose", [](const NodeView& node) {
    return Operation{"transpose", node.inputs(), node.ints_attribute("perm")};
  });
  words.add("concat", [](const NodeView& node) -> Operation {
    std::vector<ValueIndex> parts = node.inputs();
    const std::optional<Axes> axis = node.constants(parts.size() - 1);
    if (parts.size() < 2 || !axis || axis->size() != 1 || node.tensor(0).is_sequence()) return {};
    parts.pop_back();
    return {"concat", parts, *axis};
  });
  words.add("stack", [](const NodeView& node) -> Operation {
    if (node.tensor(0).is_sequence()) return {};
    return {"stack", node.inputs(), {node.int_attribute("axis", 0)}};
  });
  for (const std::size_t slot : {1U, 2U}) {
    words.add(slot == 1 ? "split_with_num" : "split", [slot](const NodeView& node) {
      return node.int_attribute("gives_members", 0) != 0 ? along_operand("split", slot)(node) : Operation();
    });
  }
  for (const char* const op : {"slice", "strided_slice"}) {
    words.add(op, [](const NodeView& node) -> Operation {
      if (!node.ints_attribute("decrease_axis").empty()) return {};
      return {"slice", {node.input(0)}, node.ints_attribute("axes")};
    });
  }
  words.add("index_select", [](const NodeView& node) {
    return Operation{"gather", node.inputs(), {node.int_attribute("axis", 0)}};
  });
  words.add("gather", [](const NodeView& node) -> Operation {
    Operation gather = along_operand("gather", 2)(node);
    gather.inputs.push_back(node.input(1));
    return node.tensor(1).rank() <= 1 ? gather : Operation();
  });
  words.add("embedding", [](const NodeView& node) -> Operation {
    const std::int64_t padding = node.int_attribute("padding_idx", -1);
    if (padding < 0) return {"embedding", node.inputs()};
    return {"embedding", node.inputs(), {}, {static_cast<double>(padding)}};
  });
  words.add("topk", [](const NodeView& node) {
    return Operation{"along_axes", {node.input(0)}, {node.int_attribute("axis", -1)}};
  });
  for (const char* const op : {"tril", "triu"}) {
    words.add(op, [](const NodeView& node) { return Operation{"along_axes", node.inputs(), {-2, -1}}; });
  }
}

inline void describe_products(Vocabulary& words) {
  words.add_plain({"bmm"}, "bmm");
  words.add("matmul", [](const NodeView& node) {
    return Operation{.name = "matmul",
                     .inputs = node.inputs(),
                     .transpose_a = node.int_attribute("transpose_x", 0) != 0,
                     .transpose_b = node.int_attribute("transpose_y", 0) != 0};
  });
  words.add("addmm", [](const NodeView& node) {
    return Operation{"addmm",
                     {node.input(1), node.input(2), node.input(0)},
                     {},
                     {node.real_attribute("alpha", 1), node.real_attribute("beta", 1)}};
  });
  words.add("linear_v2", [](const NodeView& node) {
    return Operation{.name = "addmm",
                     .inputs = node.inputs(),
                     .numbers = {1, 1},
                     .transpose_b = node.int_attribute("transpose_weight", 0) != 0};
  });
  words.add_plain({"conv2d", "conv2d_transpose", "conv3d", "conv3d_transpose", "depthwise_conv2d",
                   "depthwise_conv2d_transpose", "pool2d", "pool3d", "pad3d", "pixel_shuffle", "pixel_unshuffle",
                   "bilinear_interp", "nearest_interp", "bicubic_interp"},
                  "batched");
}

}  // namespace detail

inline Vocabulary vocabulary() {
  Vocabulary words;
  detail::describe_elementwise_ops(words);
  detail::describe_reductions_and_norms(words);
  detail::describe_layout_ops(words);
  detail::describe_products(words);
  return words;
}

}  // namespace symshape::paddle

// ONNX's ops as neutral operations, for decomposition, sharding and lowering.
#pragma once

#include <limits>
#include <string>
#include <utility>

#include <symshape/passes/vocabulary.hpp>

namespace symshape::onnx {
namespace detail {

inline void describe_elementwise_ops(Vocabulary& words) {
  constexpr std::pair<std::string_view, std::string_view> plain[] = {{"Identity", "identity"},
                                                                     {"Cast", "cast"},
                                                                     {"Neg", "negate"},
                                                                     {"Abs", "abs"},
                                                                     {"Exp", "exp"},
                                                                     {"Log", "log"},
                                                                     {"Sqrt", "sqrt"},
                                                                     {"Tanh", "tanh"},
                                                                     {"Erf", "erf"},
                                                                     {"Sigmoid", "sigmoid"},
                                                                     {"Sin", "sin"},
                                                                     {"Cos", "cos"},
                                                                     {"Floor", "floor"},
                                                                     {"Relu", "relu"},
                                                                     {"HardSwish", "hard_swish"},
                                                                     {"Softsign", "softsign"},
                                                                     {"Reciprocal", "reciprocal"},
                                                                     {"Where", "where"},
                                                                     {"com.microsoft.Gelu", "gelu"}};
  for (const auto& [op, name] : plain) words.add_plain({op}, std::string(name));
  constexpr std::pair<std::string_view, std::string_view> binary[] = {
      {"Add", "add"},     {"Sub", "subtract"}, {"Mul", "multiply"},    {"Div", "divide"},     {"Pow", "power"},
      {"Max", "maximum"}, {"Min", "minimum"},  {"Sum", "add"},         {"Less", "less"},      {"Greater", "greater"},
      {"Equal", "equal"}, {"PRelu", "prelu"},  {"And", "elementwise"}, {"Or", "elementwise"}, {"Xor", "elementwise"}};
  for (const auto& entry : binary) {
    // Before op set 7, an attribute said where the second operand aligns.
    words.add(entry.first, [name = std::string(entry.second)](const NodeView& node) -> Operation {
      if (node.version() < 7) return {};
      return {node.inputs().size() == 2 ? name : "elementwise", node.inputs()};
    });
  }
  words.add_plain({"Not",
                   "LessOrEqual",
                   "GreaterOrEqual",
                   "Mod",
                   "Mean",
                   "Ceil",
                   "Round",
                   "Sign",
                   "IsNaN",
                   "IsInf",
                   "Tan",
                   "Asin",
                   "Acos",
                   "Atan",
                   "Sinh",
                   "Cosh",
                   "Asinh",
                   "Acosh",
                   "Atanh",
                   "Softplus",
                   "Mish",
                   "Selu",
                   "Celu",
                   "Shrink",
                   "ThresholdedRelu",
                   "BitShift",
                   "BitwiseAnd",
                   "BitwiseOr",
                   "BitwiseXor",
                   "BitwiseNot",
                   "com.microsoft.FastGelu",
                   "com.microsoft.BiasGelu",
                   "com.microsoft.QuickGelu"},
                  "elementwise");
  words.add("CastLike", [](const NodeView& node) { return Operation{"cast", {node.input(0)}}; });
  words.add("Gelu", [](const NodeView& node) {
    return Operation{node.text_attribute("approximate", "none") == "tanh" ? "gelu_tanh" : "gelu", node.inputs()};
  });
  words.add("Swish", [](const NodeView& node) {
    return Operation{node.real_attribute("alpha", 1) == 1 ? "silu" : "elementwise", node.inputs()};
  });
  words.add("LeakyRelu", [](const NodeView& node) {
    return Operation{"leaky_relu", node.inputs(), {}, {node.real_attribute("alpha", 0.01)}};
  });
  words.add("Elu", [](const NodeView& node) {
    return Operation{"elu", node.inputs(), {}, {node.real_attribute("alpha", 1)}};
  });
  words.add("HardSigmoid", [](const NodeView& node) {
    return Operation{
        "hard_sigmoid", node.inputs(), {}, {node.real_attribute("alpha", 0.2), node.real_attribute("beta", 0.5)}};
  });
  words.add("Clip", [](const NodeView& node) -> Operation {
    constexpr double largest = std::numeric_limits<float>::max();
    if (node.version() >= 11) return {"clip", node.inputs()};
    return {"clip", node.inputs(), {}, {node.real_attribute("min", -largest), node.real_attribute("max", largest)}};
  });
}

/// From the attribute of older op sets, or else from the second input.
inline std::optional<Axes> described_axes(const NodeView& node) {
  const Axes listed = node.ints_attribute("axes");
  return listed.empty() ? node.constants(1) : listed;
}

inline void describe_reductions_and_norms(Vocabulary& words) {
  constexpr std::pair<std::string_view, std::string_view> reductions[] = {{"ReduceSum", "reduce_sum"},
                                                                          {"ReduceMax", "reduce_max"},
                                                                          {"ReduceMin", "reduce_min"},
                                                                          {"ReduceProd", "reduce_prod"},
                                                                          {"ReduceMean", "mean"}};
  for (const auto& entry : reductions) {
    words.add(entry.first, [name = std::string(entry.second)](const NodeView& node) -> Operation {
      const std::optional<Axes> axes = described_axes(node);
      if (!axes) return {};
      if (axes->empty() && node.int_attribute("noop_with_empty_axes", 0) != 0) return {"identity", {node.input(0)}};
      return {name, {node.input(0)}, *axes, {}, node.int_attribute("keepdims", 1) != 0};
    });
  }
  words.add("GlobalAveragePool", [](const NodeView& node) -> Operation {
    if (node.tensor(0).rank() < 3) return {};
    return {"mean", node.inputs(), node.axes_from(2), {}, true};
  });
  for (const bool is_log : {false, true}) {
    words.add(is_log ? "LogSoftmax" : "Softmax", [is_log](const NodeView& node) {
      // Before op set 13, the axes from `axis` on counted as one.
      return Operation{
          is_log ? "log_softmax" : "softmax", node.inputs(),
          node.version() < 13 ? node.axes_from(node.int_attribute("axis", 1)) : Axes{node.int_attribute("axis", -1)}};
    });
  }
  const auto epsilon = [](const NodeView& node) { return node.real_attribute("epsilon", 1e-5); };
  for (const bool is_rms : {false, true}) {
    words.add(is_rms ? "RMSNormalization" : "LayerNormalization", [=](const NodeView& node) {
      return Operation{is_rms ? "rms_norm" : "layer_norm",
                       node.inputs(),
                       node.axes_from(node.int_attribute("axis", -1)),
                       {epsilon(node)}};
    });
  }
  words.add("BatchNormalization", [=](const NodeView& node) -> Operation {
    const bool trains = node.output_count() > 1 || node.int_attribute("training_mode", 0) != 0;
    if (trains || node.version() < 7 || node.int_attribute("spatial", 1) == 0) return {};
    return {"batch_norm", node.inputs(), {1}, {epsilon(node)}};
  });
  words.add("InstanceNormalization", [=](const NodeView& node) {
    return Operation{"instance_norm", node.inputs(), {1}, {epsilon(node)}};
  });
  words.add("GroupNormalization", [=](const NodeView& node) -> Operation {
    // Before op set 21, scale and bias had one entry for each group.
    if (node.version() < 21) return {"batched", node.inputs()};
    return {
        "group_norm", node.inputs(), {1}, {epsilon(node), static_cast<double>(node.int_attribute("num_groups", 1))}};
  });
}

inline void describe_layout_ops(Vocabulary& words) {
  words.add_plain({"Shape", "Size"}, "sizes");
  words.add("Reshape", [](const NodeView& node) { return Operation{"reshape", {node.input(0)}}; });
  words.add("Expand", [](const NodeView& node) { return Operation{"expand", {node.input(0)}}; });
  words.add("Flatten", [](const NodeView& node) {
    return Operation{"flatten_2d", node.inputs(), {node.int_attribute("axis", 1)}};
  });
  for (const bool removes : {false, true}) {
    words.add(removes ? "Squeeze" : "Unsqueeze", [removes](const NodeView& node) -> Operation {
      const std::optional<Axes> axes = described_axes(node);
      if (!axes || axes->empty()) return {"reshape", {node.input(0)}};
      return {removes ? "squeeze" : "unsqueeze", {node.input(0)}, *axes};
    });
  }
  words.add("Transpose", [](const NodeView& node) {
    return Operation{"transpose", node.inputs(), node.ints_attribute("perm")};
  });
  words.add("Concat", [](const NodeView& node) {
    return Operation{"concat", node.inputs(), {node.int_attribute("axis", 1)}};
  });
  words.add("Gather", [](const NodeView& node) {
    return Operation{"gather", node.inputs(), {node.int_attribute("axis", 0)}};
  });
  words.add("Split", [](const NodeView& node) {
    return Operation{"split", {node.input(0)}, {node.int_attribute("axis", 0)}};
  });
  words.add("Slice", [](const NodeView& node) -> Operation {
    const bool is_old = node.version() < 10;
    std::optional<Axes> axes = is_old ? node.ints_attribute("axes") : node.constants(3);
    const std::optional<std::size_t> count =
        is_old ? node.ints_attribute("starts").size() : node.tensor(1).small_count();
    if (!axes || !count) return {};
    while (axes->size() < *count) axes->push_back(static_cast<std::int64_t>(axes->size()));
    return {"slice", {node.input(0)}, *axes};
  });
  words.add("CumSum", [](const NodeView& node) -> Operation {
    const std::optional<Axes> axes = node.constants(1);
    if (!axes) return {};
    return {"along_axes", {node.input(0)}, *axes};
  });
  words.add("TopK", [](const NodeView& node) {
    return Operation{"along_axes", {node.input(0)}, {node.int_attribute("axis", -1)}};
  });
  words.add("Trilu", [](const NodeView& node) { return Operation{"along_axes", {node.input(0)}, {-2, -1}}; });
}

}  // namespace detail

inline Vocabulary vocabulary() {
  Vocabulary words;
  detail::describe_elementwise_ops(words);
  detail::describe_reductions_and_norms(words);
  detail::describe_layout_ops(words);
  words.add_plain({"MatMul"}, "matmul");
  words.add("Gemm", [](const NodeView& node) {
    return Operation{.name = "addmm",
                     .inputs = node.inputs(),
                     .numbers = {node.real_attribute("alpha", 1), node.real_attribute("beta", 1)},
                     .transpose_a = node.int_attribute("transA", 0) != 0,
                     .transpose_b = node.int_attribute("transB", 0) != 0};
  });
  words.add_plain(
      {"Conv", "ConvTranspose", "AveragePool", "LpPool", "GlobalMaxPool", "LRN", "DepthToSpace", "SpaceToDepth"},
      "batched");
  // The second output holds positions in the whole batch.
  words.add("MaxPool", [](const NodeView& node) {
    return Operation{node.output_count() == 1 ? "batched" : "", node.inputs()};
  });
  return words;
}

}  // namespace symshape::onnx

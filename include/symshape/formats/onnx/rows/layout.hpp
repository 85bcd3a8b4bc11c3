// ONNX's ops that make, move or pick elements, and those on sequences and blocks.
#pragma once

#include <symshape/formats/onnx/rows/common.hpp>

namespace symshape::onnx::detail {

inline void constant(Reader& n) {
  for (const std::string_view name : {"value", "sparse_value"}) {
    if (n.has(name)) return n.is(ops::Constant{n.node.tensor_attribute(name)});
  }
  if (n.has("value_int")) return n.gives(DType::int64).is(Listed{n.values("value_int"), Dims()});
  if (n.has("value_ints")) return n.gives(DType::int64).is(Listed{n.values("value_ints")});
  if (n.has("value_float")) return n.gives(DType::float32).is(Listed{n.values("value_float"), Dims()});
  if (n.has("value_floats")) return n.gives(DType::float32).is(Listed{n.values("value_floats")});
  if (!n.has("value_string") && !n.has("value_strings")) n.node.reject("it has no value");
  n.is(ops::Constant{
      {DType::string, n.has("value_string") ? Dims() : Dims{n.node.texts_attribute("value_strings").size()}}});
}

inline void constant_of_shape(Reader& n) {
  const Tensor value =
      n.has("value") ? n.node.tensor_attribute("value") : Tensor::scalar(DType::float32, Element::rational(0));
  n.gives(value.dtype()).is(Fill{n.values(0), value});
}

inline void split(Reader& n) {
  n.is(Split{n.integer("axis", 0), n.optional(1, "split"), optional_integer(n, "num_outputs"), n.has("num_outputs")});
}

inline void slice(Reader& n) {
  n.is(Slice{n.values(1, "starts"),
             n.values(2, "ends"),
             n.optional(3, "axes"),
             n.optional(4),
             {},
             Slice::Int32Limit::opens_stop,
             true});
}

inline bool overwrites(const Reader& n) { return n.text("reduction", "none") == "none"; }

// clang-format off
inline constexpr Row layout_rows[] = {
    {"Constant", constant},
    {"ConstantOfShape", constant_of_shape},
    {"Bernoulli RandomNormalLike RandomUniformLike",
     [](Reader& n) { n.gives(type_named(n, "dtype", n.node.dtype(0))).is(Fill()); }},
    {"RandomNormal RandomUniform",
     [](Reader& n) { n.gives(type_named(n, "dtype", DType::float32)).is(Fill{n.values("shape")}); }},
    {"EyeLike", [](Reader& n) { n.gives(type_named(n, "dtype", n.node.dtype(0))).is(EyeLike()); }},
    {"Multinomial",
     [](Reader& n) {
       n.fits("++").gives(type_named(n, "dtype", DType::int32)).is(Multinomial{Dims{n.integer("sample_size", 1)}});
     }},
    {"Range", range},
    {"Shape", [](Reader& n) { n.is(ops::Sizes{.first = n.integer("start", 0), .end = n.integer("end", i64_max)}); }},
    {"Size", [](Reader& n) { n.is(ops::Sizes{ops::Sizes::Of::elements}); }},
    {"Reshape",
     [](Reader& n) {
       if (!n.flag("allowzero")) return n.is(Reshape{n.values(1, "shape"), Reshape::Zero::copies});
       // onnxruntime refuses 0 beside -1 only where it sees them as it loads the model.
       const OpCall::Node& node = n.node.node();
       const bool is_stated = node.blocks != nullptr && n.node.has_input(1) && node.blocks->is_stated(node.index, 1);
       n.is(Reshape{.target = n.values(1, "shape"), .infers_beside_zero = !is_stated});
     }},
    {"Flatten", [](Reader& n) { n.is(FlattenToMatrix{n.integer("axis", 1)}); }},
    {"Squeeze", [](Reader& n) { n.is(Squeeze{n.optional(1, "axes")}); }},
    {"Unsqueeze", unsqueeze},
    {"Transpose", [](Reader& n) { n.is(Transpose{n.axes("perm")}); }},
    {"Concat", [](Reader& n) { n.is(Join{n.node.version() < 4 ? n.integer("axis", 1) : n.integer("axis")}); }},
    {"Split", split},
    {"Expand", [](Reader& n) { n.is(Expand{n.values(1), true}); }},
    {"Tile", [](Reader& n) { n.is(Tile{n.values(1), true}); }},
    {"Pad", pad},
    {"Slice", slice},
    {"Gather", [](Reader& n) { n.is(Gather{n.integer("axis", 0)}); }},
    {"GatherElements", [](Reader& n) { n.is(GatherElements{n.integer("axis", 0)}); }},
    {"GatherND", gather_nd},
    {"Scatter ScatterElements", [](Reader& n) { n.is(ScatterElements{n.integer("axis", 0), overwrites(n)}); }},
    {"ScatterND", [](Reader& n) { n.is(ScatterSlices{overwrites(n)}); }},
    {"OneHot", [](Reader& n) { n.gives(n.node.dtype(2)).is(OneHot{n.values(1), n.integer("axis", -1), false, 1}); }},
    {"TopK", [](Reader& n) { n.is(TopK{n.values(1, "k"), n.integer("axis", -1)}); }},
    {"NonZero", [](Reader& n) { n.is(NonZero{.gives_rows = false}); }},
    {"Compress", [](Reader& n) { n.is(Compress{optional_integer(n, "axis")}); }},
    {"Unique", [](Reader& n) { n.is(Unique{optional_integer(n, "axis")}); }},
};
// clang-format on

inline void split_to_sequence(Reader& n) {
  n.is(SplitToSequence{n.integer("axis", 0), n.optional(1), !n.flag("keepdims", true)});
}

inline void scan(Reader& n) {
  n.gives(DType::unknown)
      .is(Scan{n.node.block_attribute("body"), n.integer("num_scan_inputs"), n.axes("scan_input_axes"),
               n.axes("scan_output_axes"), n.node.version() < 9});
}

// clang-format off
inline constexpr Row sequence_rows[] = {
    {"ConcatFromSequence", [](Reader& n) { n.is(JoinSequence{n.integer("axis"), n.flag("new_axis")}); }},
    {"SequenceAt", [](Reader& n) { n.is(SequenceAt{{n.optional(1)}}); }},
    {"SequenceConstruct", plain<MakeSequence>},
    {"SequenceEmpty", [](Reader& n) { n.first(0).gives(type_named(n, "dtype", DType::float32)).is(MakeSequence()); }},
    {"SequenceErase", [](Reader& n) { n.is(SequenceErase{{n.optional(1)}}); }},
    {"SequenceInsert", [](Reader& n) { n.is(SequenceInsert{{n.optional(2)}}); }},
    {"SequenceLength", plain<SequenceLength>},
    {"SplitToSequence", split_to_sequence},
    {"Optional",
     [](Reader& n) {
       n.is(Optional{Presence::present, n.node.has_input(0) ? Tensor() : n.node.tensor_attribute("type")});
     }},
    {"OptionalGetElement", [](Reader& n) { n.is(Optional{Presence::required}); }},
    {"OptionalHasElement", plain<HasValue>},
    {"If",
     [](Reader& n) {
       n.gives(DType::unknown).is(If{n.node.block_attribute("then_branch"), n.node.block_attribute("else_branch")});
     }},
    {"Loop", [](Reader& n) { n.gives(DType::unknown).is(While{n.node.block_attribute("body"), true}); }},
    {"Scan", scan},
    {"SequenceMap", [](Reader& n) { n.gives(DType::unknown).is(SequenceMap{n.node.block_attribute("body")}); }},
};
// clang-format on

}  // namespace symshape::onnx::detail

// How ONNX spells the parameters that several ops have.
#pragma once

#include <symshape/formats/onnx/dtype.hpp>
#include <symshape/formats/rows.hpp>

namespace symshape::onnx::detail {

using namespace symshape::detail::ops;

inline DType type_named(const Reader& n, std::string_view name, DType otherwise) {
  const i64 code = n.integer(name, 0);
  return code != 0 ? dtype_of(code) : otherwise;
}

inline std::optional<i64> optional_integer(const Reader& n, std::string_view name) {
  return n.has(name) ? std::optional(n.integer(name)) : std::nullopt;
}

[[gnu::noinline]] inline Sliding sliding(const Reader& n) {
  const std::string_view padding = n.text("auto_pad");
  return {n.dims("strides"), padding == "VALID" ? Dims() : n.dims("pads"), n.dims("dilations"),
          padding.starts_with("SAME")};
}

inline Layout layout(const Reader& n) { return {n.flag("channels_last")}; }

inline void conv(Reader& n) { n.is(Conv{sliding(n), n.integer("group", 1), layout(n)}); }

inline void conv_transpose(Reader& n, Values computed_padding) {
  n.is(ConvTranspose{.sliding = sliding(n),
                     .output_padding = n.dims("output_padding"),
                     .groups = n.integer("group", 1),
                     .sizes = n.values("output_shape"),
                     .computed_padding = std::move(computed_padding)});
}

inline void pool(Reader& n, Layout planes) {
  if (n.node.ints_attribute("kernel_shape").empty()) n.node.reject("the attribute kernel_shape is missing");
  n.is(Pool{n.values("kernel_shape"), sliding(n), n.flag("ceil_mode") ? Pool::Rounding::up : Pool::Rounding::down,
            planes});
}

inline void gemm(Reader& n) {
  constexpr i64 first_version_of_any_rank = 29;
  n.is(MatMul{word::addmm, n.flag("transA"), n.flag("transB"), n.real("alpha", 1), n.real("beta", 1),
              n.node.version() < first_version_of_any_rank ? 2U : 0U, 2});
}

inline void recurrent(Reader& n, i64 weight_axis) {
  n.operands({0, 1, 2, 5, 6, 4})
      .is(Recurrent{optional_integer(n, "hidden_size"),
                    {},
                    weight_axis,
                    n.text("direction") == "bidirectional",
                    n.flag("layout")});
}

inline void reduce(Reader& n, const Word& word) {
  n.is(Reduce{word, n.optional(1, "axes"), n.flag("keepdims", true), n.flag("noop_with_empty_axes")});
}

inline void quantize(Reader& n) {
  n.gives(type_named(n, "output_dtype", n.node.has_input(2) ? n.node.dtype(2) : DType::uint8))
      .is(Quantise{n.integer("axis", 1)});
}
inline void dequantize(Reader& n) {
  n.gives(type_named(n, "output_dtype", n.node.dtype(1))).is(Quantise{n.integer("axis", 1)});
}
inline void quantized_conv(Reader& n) { conv(n.operands({0, 3}).gives(n.node.dtype(7)).only_shapes()); }

inline void pad(Reader& n) {
  using Source = Pad::Source;
  const std::string_view mode = n.text("mode", "constant");
  const Source source = mode == "edge"      ? Source::edge
                        : mode == "reflect" ? Source::mirror
                        : mode == "wrap"    ? Source::other_end
                                            : Source::value;
  n.is(Pad{n.optional(1, n.has("paddings") ? "paddings" : "pads"), n.optional(3, "axes"),
           mode == "constant" ? std::optional(n.optional(2)) : std::nullopt, source});
}
inline void range(Reader& n) {
  n.gives(n.node.dtype(0)).is(Range{n.values(0), n.values(1), n.node.has_input(2) ? n.values(2) : Dims{1}});
}
inline void unsqueeze(Reader& n) { n.is(Unsqueeze{n.optional(1, "axes")}); }
inline void gather_nd(Reader& n) { n.is(GatherSlices{n.integer("batch_dims", 0)}); }
inline void triangle(Reader& n) { n.first(1).is(AlongAxes{.axes = {-2, -1}, .checks_axes = false}); }

}  // namespace symshape::onnx::detail

// Operators on audio, text and packed codes.
#pragma once

#include <bit>

#include <symshape/formats/onnx/ops/common.hpp>
#include <symshape/rules/signal.hpp>

namespace symshape::onnx::detail {

inline void window_function_op(OpCall& call) {
  call.set_dtype(0, dtype_attribute(call, "output_datatype", DType::float32));
  const Dim size = call.integer(0);
  call.need(ge(size, 0), size_is_negative);
  call.set_shape(0, Dims(1, size));
}

inline void mel_weight_matrix_op(OpCall& call) {
  call.set_dtype(0, dtype_attribute(call, "output_datatype", DType::float32));
  const Dim bands = call.integer(0);
  const Dim length = call.integer(1);
  call.need(ge(bands, 0) && ge(length, 0), size_is_negative);
  call.set_shape(0, Dims{length / 2 + 1, bands});
}

inline void dft_op(OpCall& call) {
  inherit_dtype(call);
  Dims dims = call.shape(0, 2).dims();
  const std::optional<Axes> named =
      call.has_input(2) ? call.constants(2) : Axes{call.int_attribute("axis", call.version() < 20 ? 1 : -2)};
  const bool is_one_sided = flag(call, "onesided");
  const bool is_to_real = is_one_sided && flag(call, "inverse");
  if (named) {
    need_length(call, named->size(), 1);
    Dim& size = dims[axis_index(call, (*named)[0], dims.size())];
    if (is_to_real) size = 2 * (size - 1);
    if (call.has_input(1)) size = call.integer(1);
    call.need(ge(size, 0), size_is_negative);
    if (is_one_sided && !is_to_real) size = size / 2 + 1;
  } else if (is_one_sided || call.has_input(1)) {
    dims = lost_shape(call, dims.size(), 2).dims();
  }
  dims.back() = is_to_real ? 1 : 2;
  call.set_shape(0, std::move(dims));
}

inline void stft_op(OpCall& call) {
  inherit_dtype(call);
  // onnxruntime also takes a real signal without its last axis, which is what PyTorch exports.
  const Shape& x = call.shape(0, 2, 3);
  const Dim hop = call.integer(1);
  const Dim length = call.has_input(3) ? call.integer(3) : call.has_input(2) ? call.size(2, 0) : x[1];
  const Shape window = call.has_input(2) && call.input(2).has_rank() ? call.shape(2) : Dims(1, length);
  const Shape spectrum = rules::stft(call.context(), {x[0], x[1]}, window, length, hop, flag(call, "onesided", true));
  call.check();
  call.set_shape(0, Dims{spectrum[0], spectrum[2], spectrum[1], 2});
}

inline void string_normalizer_op(OpCall& call) {
  call.set_dtype(0, DType::string);
  const Shape& x = call.shape(0, 1, 2);
  if (call.texts_attribute("stopwords").empty() && call.context().holds(ge(x.dims().back(), 1))) {
    return call.set_shape(0, x);
  }
  // Where no word is left, the result is one empty string.
  call.set_shape(0, with_size(x, x.rank() - 1, call.context().fresh_size(0, max(x.dims().back(), 1))));
}

inline void string_split_op(OpCall& call) {
  call.set_dtype(0, DType::string);
  call.set_output(1, call.input(0).like(DType::int64));
  const Shape& x = call.shape(0);
  call.set_shape(0, spliced(x, x.rank(), x.rank(), {call.context().fresh_size()}));
}

inline void tf_idf_op(OpCall& call) {
  call.set_dtype(0, DType::float32);
  const Attribute::Integers columns = call.ints_attribute("ngram_indexes");
  if (columns.empty()) call.reject("the attribute ngram_indexes is missing");
  const Shape& x = call.shape(0, 0, 2);
  const Dim width = Dim(*std::max_element(columns.begin(), columns.end())) + 1;
  call.set_shape(0, x.rank() == 2 ? Dims{x[0], width} : Dims{width});
}

/// How many words of this type hold so many codes.
inline Dim packed_size(OpCall& call, const Dim& codes, DType word) {
  Dim group = 1;
  Dim bits = call.int_attribute("bits", 0);
  if (!call.has("bits")) {
    const i64 radix = call.int_attribute("radix");
    group = call.int_attribute("group_size");
    Dim combinations = 1;
    for (i64 i = 0; i < group.scale && radix >= 2 && is_valid(combinations); ++i) combinations = combinations * radix;
    if (radix < 2 || group.scale < 1 || !is_valid(combinations)) call.reject("radix and group_size are out of range");
    bits = std::bit_width(static_cast<u64>(combinations.scale - 1));
  }
  return ceil_div(ceil_div(codes, group) * bits, bits_of(word));
}

inline void pack_op(OpCall& call) {
  const DType word = dtype_attribute(call, "output_type", DType::uint8);
  call.set_dtype(0, word);
  const Shape& x = call.shape(0);
  const std::size_t axis = axis_index(call, call.int_attribute("axis", -1), x.rank());
  call.set_shape(0, with_size(x, axis, packed_size(call, x[axis], word)));
}

inline void unpack_op(OpCall& call) {
  call.set_dtype(0, DType::uint8);
  const Shape& x = call.shape(0);
  const std::size_t axis = axis_index(call, call.int_attribute("axis", -1), x.rank());
  const Dim codes = call.integer(1);
  call.need(ge(codes, 0), size_is_negative);
  if (is_integer(call.dtype(0))) call.need(eq(x[axis], packed_size(call, codes, call.dtype(0))), operand_does_not_fit);
  call.set_shape(0, with_size(x, axis, codes));
}

inline void dequantize_packed_op(OpCall& call) {
  call.set_output(0, {dtype_attribute(call, "output_dtype", DType::float32), list_attribute<Dims>(call, "shape")});
}

inline constexpr OpFamily signal_ops[] = {
    {"BlackmanWindow HammingWindow HannWindow", window_function_op},
    {"DFT", dft_op},
    {"DequantizePacked", dequantize_packed_op},
    {"MelWeightMatrix", mel_weight_matrix_op},
    {"Pack", pack_op},
    {"STFT", stft_op},
    {"StringNormalizer", string_normalizer_op},
    {"StringSplit", string_split_op},
    {"TfIdfVectorizer", tf_idf_op},
    {"Unpack", unpack_op},
};

}  // namespace symshape::onnx::detail

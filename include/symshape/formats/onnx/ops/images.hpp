// Operators that resize, crop or sample images.
#pragma once

#include <symshape/formats/onnx/ops/windows.hpp>

namespace symshape::onnx::detail {

/// All the axes are scaled alike, by the least or the greatest of the requested ratios.
inline void keep_aspect_ratio(OpCall& call, const Shape& x, const Vector<std::size_t>& axes, Dims& dims,
                              bool is_least) {
  std::optional<float> scale;
  bool is_concrete = true;
  for (const std::size_t axis : axes) {
    is_concrete = is_concrete && is_constant(dims[axis]) && is_constant(x[axis]) && x[axis] != 0;
    if (!is_concrete) break;
    const float ratio = static_cast<float>(dims[axis].scale) / static_cast<float>(x[axis].scale);
    if (!scale || (ratio < *scale) == is_least) scale = ratio;
  }
  for (const std::size_t axis : axes) {
    const Element size =
        is_concrete && scale ? Element::real(std::round(*scale * static_cast<float>(x[axis].scale))) : Element();
    dims[axis] = size.is_known() ? size.numerator() : call.lost_size("the size depends on how a ratio is rounded");
  }
}

inline void resize_op(OpCall& call) {
  inherit_dtype(call);
  const std::size_t scales_input = call.op() == "Resize" && call.version() >= 11 ? 2 : 1;
  const bool has_sizes = call.has_input(3) && call.input(3).small_count() != 0U;
  const std::size_t source = has_sizes ? 3 : scales_input;
  Elements listed;
  for (const double scale : call.reals_attribute("scales")) listed.push_back(Element::real(scale));
  const Tensor amounts = listed.empty() ? call.input(source) : Tensor::vector(DType::float32, listed);
  const std::optional<std::size_t> count = amounts.small_count();
  if (!count) return call.set_shape(0, lost_shape(call, call.shape(0).rank(), source));
  const Shape x = call.has("axes") ? call.shape(0) : shape_of_rank(call, 0, *count);
  const Vector<std::size_t> axes = named_or_all_axes(call, list_attribute<Axes>(call, "axes"), x.rank());
  need_length(call, *count, axes.size());
  const Dims sizes = has_sizes ? sizes_of(call, 3) : Dims();
  Dims dims = x.dims();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    dims[axes[i]] = has_sizes ? sizes[i] : scaled_size(call, x[axes[i]], tracked::element_at(amounts, i), source);
  }
  const std::string_view policy = call.text_attribute("keep_aspect_ratio_policy", "stretch");
  if (has_sizes && policy != "stretch") {
    // Under these policies, onnxruntime passes over an axis that is counted from the end.
    const auto named = list_attribute<Axes>(call, "axes");
    Vector<std::size_t> scaled_axes;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (named.empty() || named[i] >= 0) {
        scaled_axes.push_back(axes[i]);
      } else {
        dims[axes[i]] = x[axes[i]];
      }
    }
    keep_aspect_ratio(call, x, scaled_axes, dims, policy == "not_larger");
  }
  call.set_shape(0, std::move(dims));
}

inline void center_crop_pad_op(OpCall& call) {
  if (!inherit_dtype(call)) return;
  Dims dims = call.shape(0).dims();
  const Vector<std::size_t> axes = named_or_all_axes(call, list_attribute<Axes>(call, "axes"), dims.size());
  const Dims sizes = sizes_of(call, 1);
  need_length(call, sizes.size(), axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) dims[axes[i]] = sizes[i];
  call.set_shape(0, std::move(dims));
}

template <Shape (*Rule)(Context&, const Shape&, const Dim&)>
void block_op(OpCall& call) {
  inherit_dtype(call);
  call.set_shape(0, Rule(call.context(), shape_of_rank(call, 0, 4), call.int_attribute("blocksize")));
}

inline void grid_sample_op(OpCall& call) {
  inherit_dtype(call);
  call.set_shape(0, rules::grid_sample(call.context(), call.shape(0), call.shape(1)));
}

inline void affine_grid_op(OpCall& call) {
  inherit_dtype(call);
  const Dims image = sizes_of(call, 1);
  if (image.size() != 5) need_length(call, image.size(), 4);
  const std::size_t axes = image.size() - 2;
  need_shape(call, 0, {image[0], axes, axes + 1});
  call.set_shape(0, channels_last(with_size(image, 1, axes)));
}

inline void pool_regions(OpCall& call, const Dims& size) {
  inherit_dtype(call);
  need_length(call, size.size(), 2);
  const Shape x = shape_of_rank(call, 0, 4);
  call.set_shape(0, rules::roi_pool(call.context(), x, shape_of_rank(call, 1, 2), size[0], size[1]));
}

inline void roi_align_op(OpCall& call) {
  pool_regions(call, {call.int_attribute("output_height", 1), call.int_attribute("output_width", 1)});
  if (call.input(1).has_rank()) need_shape(call, 2, {call.size(1, 0)});
}

inline void max_roi_pool_op(OpCall& call) { pool_regions(call, list_attribute<Dims>(call, "pooled_shape")); }

inline void image_decoder_op(OpCall& call) {
  const Dim channels = call.text_attribute("pixel_format", "RGB") == "Grayscale" ? 1 : 3;
  call.set_output(0, {DType::uint8, Dims{call.context().fresh_size(), call.context().fresh_size(), channels}});
}

inline constexpr OpFamily image_ops[] = {
    {"AffineGrid", affine_grid_op},
    {"CenterCropPad", center_crop_pad_op},
    {"DepthToSpace", block_op<rules::depth_to_space>},
    {"GridSample", grid_sample_op},
    {"ImageDecoder", image_decoder_op},
    {"MaxRoiPool", max_roi_pool_op},
    {"Resize Upsample", resize_op},
    {"RoiAlign", roi_align_op},
    {"SpaceToDepth", block_op<rules::space_to_depth>},
};

}  // namespace symshape::onnx::detail

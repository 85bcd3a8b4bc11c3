// Convolution, pooling and resizing.
#pragma once

#include <symshape/formats/paddle/ops/common.hpp>
#include <symshape/rules/window.hpp>

namespace symshape::paddle::detail {

inline bool pads_to_same(const OpCall& call) { return call.text_attribute("padding_algorithm", "") == "SAME"; }

/// All the amounts before, then all those after. Paddle has one for each axis, or a pair for each.
inline Dims padding_of(OpCall& call, std::size_t axes) {
  const auto given = list_attribute<Dims>(call, "paddings");
  Dims padding(2 * axes);
  if (call.text_attribute("padding_algorithm", "") == "VALID") return padding;
  const std::size_t per_axis = given.size() == axes ? 1 : 2;
  need_length(call, given.size(), per_axis * axes);
  for (std::size_t i = 0; i < axes; ++i) {
    padding[i] = given[i * per_axis];
    padding[axes + i] = given[i * per_axis + per_axis - 1];
  }
  return padding;
}

inline Shape convolved(OpCall& call, const Shape& weight) {
  const Shape x = image_of(call);
  const auto strides = list_attribute<Dims>(call, "strides");
  const Dim groups = call.int_attribute("groups", 1);
  if (pads_to_same(call)) return same_conv(call.context(), x, weight, strides, groups);
  return rules::conv(call.context(), x, weight, strides, padding_of(call, x.rank() - 2),
                     list_attribute<Dims>(call, "dilations"), groups);
}

inline void conv_op(OpCall& call) { set_image(call, convolved(call, call.shape(1))); }
inline void deformable_conv_op(OpCall& call) { set_image(call, convolved(call, call.shape(2))); }

inline void conv_transpose_op(OpCall& call) {
  Context& context = call.context();
  const Shape x = image_of(call);
  const Shape& weight = call.shape(1, x.rank(), x.rank());
  const std::size_t axes = x.rank() - 2;
  const auto strides = list_attribute<Dims>(call, "strides");
  need_length(call, strides.size(), axes);
  Dims padding = padding_of(call, axes);
  // SAME pads as a forward convolution of this input would, and ignores the dilation.
  for (std::size_t i = 0; pads_to_same(call) && i < axes; ++i) {
    padding[i] = greater(context, weight[i + 2] - (x[i + 2] - 1) % strides[i] - 1, 0);
    padding[axes + i] = 0;
  }
  const Dims dilations = pads_to_same(call) ? Dims() : list_attribute<Dims>(call, "dilations");
  const Dims wanted = integers_from(call, "output_size", call.op().ends_with("bias") ? 3 : 2);
  const Dims extra = wanted.empty() ? list_attribute<Dims>(call, "output_padding") : Dims();
  Dims dims =
      rules::conv_transpose(context, x, weight, strides, padding, extra, dilations, call.int_attribute("groups", 1))
          .dims();
  call.check();
  if (!wanted.empty()) need_length(call, wanted.size(), axes);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    call.need(ge(wanted[i], dims[i + 2]) && lt(wanted[i], dims[i + 2] + strides[i]), operand_does_not_fit,
              as_axis(i + 2));
    dims[i + 2] = wanted[i];
  }
  set_image(call, dims);
}

/// The image with these spatial sizes.
inline void set_resized(OpCall& call, const Dims& sizes) {
  const Shape x = image_of(call);
  need_length(call, sizes.size(), x.rank() - 2);
  set_image(call, spliced(x, 2, x.rank(), sizes), call.output_count());
}

inline void pool_op(OpCall& call) {
  const Shape x = image_of(call);
  const std::size_t axes = x.rank() - 2;
  if (flag(call, "global_pooling")) return set_resized(call, Dims(axes, 1));
  const Dims kernel = integers_from(call, "kernel_size", 1);
  if (flag(call, "adaptive")) return set_resized(call, kernel);
  const auto strides = list_attribute<Dims>(call, "strides");
  need_length(call, strides.size(), axes);
  if (pads_to_same(call)) {
    return set_image(call, same_pool(call.context(), x, kernel, strides, {}, flag(call, "ceil_mode")), 2);
  }
  // Unlike other frameworks, ceil_mode keeps a last window that starts in the padding.
  Dims padding = padding_of(call, axes);
  for (std::size_t i = 0; flag(call, "ceil_mode") && i < axes; ++i)
    padding[axes + i] = padding[axes + i] + strides[i] - 1;
  set_image(call,
            rules::pool(call.context(), x, kernel, strides, padding, list_attribute<Dims>(call, "dilations"), false),
            2);
}

inline void fractional_pool_op(OpCall& call) { set_resized(call, list_attribute<Dims>(call, "output_size")); }

/// An output size of -1 is the least that pools to the input's size.
inline void unpool_op(OpCall& call) {
  const Shape x = image_of(call);
  Dims sizes = integers_from(call, "output_size", 2);
  const auto kernel = list_attribute<Dims>(call, "ksize");
  const auto strides = list_attribute<Dims>(call, "strides");
  const auto padding = list_attribute<Dims>(call, call.has("padding") ? "padding" : "paddings");
  for (const Dims* list : {&std::as_const(sizes), &kernel, &strides, &padding})
    need_length(call, list->size(), x.rank() - 2);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == -1) sizes[i] = (x[i + 2] - 1) * strides[i] - padding[i] * 2 + kernel[i];
  }
  set_resized(call, sizes);
}

/// Sizes come from the first of these that is there: a list, a tensor, scales as a tensor, scales as an attribute,
/// sizes as attributes.
inline void interpolate_op(OpCall& call) {
  const Shape x = image_of(call, 3, 5);
  const std::size_t axes = x.rank() - 2;
  if (call.has_input(2) && call.input(2).length() != 0) return set_resized(call, requested_sizes(call, 2));
  if (call.has_input(1)) return set_resized(call, requested_sizes(call, 1));
  Elements scales;
  for (const double scale : call.reals_attribute("scale")) scales.push_back(tracked::rounded_to(DType::float32, scale));
  if (call.has_input(3)) {
    scales.resize(call.input(3).small_count().value_or(1));
    for (std::size_t i = 0; i < scales.size(); ++i) scales[i] = tracked::element_at(call.input(3), i);
  }
  constexpr std::string_view size_names[] = {"out_d", "out_h", "out_w"};
  Dims sizes;
  for (std::size_t i = 0; i < axes; ++i) {
    sizes.push_back(scales.empty() ? Dim(call.int_attribute(size_names[3 - axes + i]))
                                   : scaled_size(call, x[i + 2], scales[i % scales.size()], 3));
  }
  set_resized(call, sizes);
}

/// The padding lists the amounts before, then those after.
inline void unfold_op(OpCall& call) {
  const auto kernel = list_attribute<Dims>(call, "kernel_sizes");
  const Shape blocks =
      rules::pool(call.context(), call.shape(0, 4, 4), kernel, list_attribute<Dims>(call, "strides"),
                  list_attribute<Dims>(call, "paddings"), list_attribute<Dims>(call, "dilations"), false);
  call.check();
  call.set_shape(0, Dims{blocks[0], blocks[1] * product_of(kernel), blocks[2] * blocks[3]});
}

inline void fold_op(OpCall& call) {
  const auto list = [&call](std::string_view name) { return list_attribute<Dims>(call, name); };
  call.set_shape(0, rules::fold(call.context(), call.shape(0), list("output_sizes"), list("kernel_sizes"),
                                list("strides"), list("paddings"), list("dilations")));
}

inline void pixel_shuffle_op(OpCall& call) {
  set_image(call, rules::depth_to_space(call.context(), image_of(call), call.int_attribute("upscale_factor")));
}

inline void pixel_unshuffle_op(OpCall& call) {
  set_image(call, rules::space_to_depth(call.context(), image_of(call), call.int_attribute("downscale_factor")));
}

inline void channel_shuffle_op(OpCall& call) {
  const Dim groups = call.int_attribute(call.has("group") ? "group" : "groups");
  call.need(divisible(image_of(call, 4, 4)[1], groups), operand_does_not_fit);
  like_op<0>(call);
}

inline void temporal_shift_op(OpCall& call) {
  call.need(divisible(call.size(0, 0), call.int_attribute("seg_num")), operand_does_not_fit, 0);
  like_op<0>(call);
}

inline void maxout_op(OpCall& call) {
  const Shape& x = call.shape(0);
  const std::size_t axis = axis_index(call, call.int_attribute("axis"), x.rank());
  call.need(divisible(x[axis], call.int_attribute("groups")), operand_does_not_fit, as_axis(axis));
  call.set_shape(0, with_size(x, axis, x[axis] / call.int_attribute("groups")));
}

inline void grid_sample_op(OpCall& call) {
  call.set_shape(0, rules::grid_sample(call.context(), call.shape(0), call.shape(1)));
}

/// The batch comes from the matrices, and the spatial sizes from the shape of an image.
inline void affine_grid_op(OpCall& call) {
  const Shape image = integers_from(call, "output_shape", 1);
  if (image.rank() != 5) need_length(call, image.rank(), 4);
  call.set_shape(0, with_tail(spliced(image, 0, 2, {call.size(0, 0)}), 0, {image.rank() - 2}));
}

inline constexpr OpFamily image_ops[] = {
    {"conv2d conv3d depthwise_conv2d depthwise_conv2d_bias", conv_op},
    {"deformable_conv", deformable_conv_op},
    {"conv2d_transpose conv2d_transpose_bias conv3d_transpose depthwise_conv2d_transpose", conv_transpose_op},
    {"lp_pool2d max_pool2d_with_index max_pool3d_with_index pool2d pool3d", pool_op},
    {"fractional_max_pool2d fractional_max_pool3d", fractional_pool_op},
    {"unpool unpool3d", unpool_op},
    {"bicubic_interp bilinear_interp interp_antialias linear_interp nearest_interp trilinear_interp", interpolate_op},
    {"unfold", unfold_op},
    {"fold", fold_op},
    {"pixel_shuffle", pixel_shuffle_op},
    {"pixel_unshuffle", pixel_unshuffle_op},
    {"channel_shuffle shuffle_channel", channel_shuffle_op},
    {"temporal_shift", temporal_shift_op},
    {"maxout", maxout_op},
    {"grid_sample", grid_sample_op},
    {"affine_grid", affine_grid_op},
};

}  // namespace symshape::paddle::detail

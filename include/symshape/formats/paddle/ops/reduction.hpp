// Reductions, scans, norms and losses.
#pragma once

#include <symshape/formats/paddle/ops/common.hpp>
#include <symshape/rules/axes.hpp>

namespace symshape::paddle::detail {

/// No axes means all of them. A scalar takes the axis 0 or -1 too.
inline Axes reduced_axes(OpCall& call) {
  const bool takes_all = flag(call, "reduce_all") || flag(call, "flatten") || flag(call, "asvector");
  return takes_all || call.shape(0).rank() == 0 ? Axes() : axes_from(call, "axis", 1);
}

inline Shape reduced_shape(OpCall& call, const Axes& axes) {
  const bool keeps_axes = flag(call, "keepdim") || flag(call, "keepdims") || flag(call, "keep_dim");
  return rules::reduce(call.context(), call.shape(0), axes, keeps_axes);
}

inline void reduce_op(OpCall& call) { set_all_shapes(call, reduced_shape(call, reduced_axes(call))); }

inline void run_reduction(OpCall& call, Binary operation) {
  const Axes axes = reduced_axes(call);
  const Tensor result(result_type(call), reduced_shape(call, axes));
  call.check();
  Calculator calculator{call.context()};
  const Tensor x = tracked::cast(calculator, call.input(0), result.dtype());
  set_computed(call, calculator, tracked::reduced(calculator, operation, x, axes, result));
}

template <Binary Operation>
void tracked_reduce_op(OpCall& call) {
  run_reduction(call, Operation);
}

/// An average has two middle elements, whose positions are the second result.
inline void median_op(OpCall& call) {
  const Shape shape = reduced_shape(call, reduced_axes(call));
  set_shapes(call, {shape, call.text_attribute("mode", "avg") == "avg" ? with_tail(shape, 0, {2}) : shape});
}

inline void with_index_op(OpCall& call) {
  set_all_shapes(call, reduced_shape(call, flag(call, "flatten") ? Axes() : axes_from(call, "dim", 1)));
}

inline void scalar_op(OpCall& call) { set_all_shapes(call, {}); }
inline void single_op(OpCall& call) { set_all_shapes(call, {1}); }
inline void check_numerics_op(OpCall& call) { set_all_shapes(call, {3}); }

inline void scan_op(OpCall& call) {
  if (!flag(call, "flatten")) return like_op<0>(call);
  call.set_shape(0, {element_count(call, 0)});
}

inline void cumsum_op(OpCall& call) {
  scan_op(call);
  if (call.input(0).rank() != 1 || call.dtype(0) != result_type(call)) return;
  Calculator calculator{call.context()};
  set_computed(
      call, calculator,
      tracked::accumulated(calculator, Binary::add, call.input(0), flag(call, "exclusive"), flag(call, "reverse")));
}

/// The input over its norm, and the norm.
inline void norm_op(OpCall& call) {
  set_shapes(call, {call.shape(0), rules::reduce(call.context(), call.shape(0), {call.int_attribute("axis")}, true)});
}

/// The channels of the input, which the parameters from input 1 on must have too.
inline Dim channels_of(OpCall& call, std::size_t parameters) {
  Dim channels = image_of(call, 2)[1];
  for (std::size_t i = 1; i <= parameters; ++i) need_shape(call, i, Dims{channels});
  return channels;
}

inline void batch_norm_op(OpCall& call) {
  copy_shape(call, 0, 0);
  set_all_shapes(call, Dims{channels_of(call, 4)}, 1, 5);
}

/// These take channels last, and have no attribute to say so.
inline void fused_batch_norm_op(OpCall& call) {
  copy_shape(call, 0, 0);
  set_all_shapes(call, Dims{call.size(0, -1)}, 1, 5);
}

inline void instance_norm_op(OpCall& call) {
  copy_shape(call, 0, 0);
  set_all_shapes(call, Dims{call.size(0, 0) * channels_of(call, 2)}, 1);
}

inline void group_norm_op(OpCall& call) {
  const Dim groups = call.int_attribute("groups");
  call.need(divisible(channels_of(call, 2), groups), operand_does_not_fit);
  copy_shape(call, 0, 0);
  set_all_shapes(call, Dims{call.size(0, 0), groups}, 1);
}

/// The statistics have the shape of the leading axes. The parameters are flat.
inline void layer_norm_op(OpCall& call) {
  const Shape& x = call.shape(0);
  const i64 normalised = std::ssize(call.ints_attribute("normalized_shape"));
  const std::size_t first = axis_index(call, call.int_attribute("begin_norm_axis", -normalised), x.rank());
  for (std::size_t i = 1; i < call.input_count(); ++i) {
    if (!call.has_input(i) || !call.input(i).has_rank()) continue;
    need_equal(call.context(), product_of(x.dims(), first, x.rank()), element_count(call, i), operand_does_not_fit);
  }
  copy_shape(call, 0, 0);
  set_all_shapes(call, spliced(x, first, x.rank(), {}), 1);
}

/// The normalised sum of the input and a residual, and that sum.
inline void residual_norm_op(OpCall& call) { set_all_shapes(call, call.shape(0), 0, 2); }

inline void kldiv_loss_op(OpCall& call) {
  call.set_shape(0, call.text_attribute("reduction") == "none" ? call.shape(0) : Shape());
}

inline void identity_loss_op(OpCall& call) {
  constexpr i64 no_reduction = 2;
  call.set_shape(0, call.int_attribute("reduction") == no_reduction ? call.shape(0) : Shape());
}

/// The probabilities, and the loss.
inline void cross_entropy_op(OpCall& call) {
  const Shape& x = call.shape(0);
  set_shapes(call, {x, rules::reduce(call.context(), x, {call.int_attribute("axis", -1)}, true)});
}

inline void nll_loss_op(OpCall& call) {
  const Shape each = spliced(call.shape(0, 2), 1, 2, {});
  need_shape(call, 1, each);
  set_shapes(call, {call.text_attribute("reduction") == "none" ? each : Shape(), Shape()});
}

inline void hsigmoid_loss_op(OpCall& call) { call.set_shape(0, Dims{call.size(0, 0), 1}); }

/// Padded logits are `[time, batch, classes]`. Others are cut into sequences by offsets that no shape shows.
inline void warpctc_op(OpCall& call) {
  call.set_shape(0, Dims{call.has_input(2) ? call.size(0, 1) : call.context().fresh_size(), 1});
}

inline void warprnnt_op(OpCall& call) { call.set_shape(0, Dims{call.size(0, 0)}); }

inline void auc_op(OpCall& call) { set_shapes(call, {Shape(), call.shape(2), call.shape(3)}); }

/// The labels, and the classes that were sampled: as many as asked for, or all those that occur.
inline void class_center_sample_op(OpCall& call) {
  const Dim least = call.int_attribute("num_samples");
  set_shapes(call,
             {call.shape(0), Dims{call.context().fresh_size(least, max(least, call.int_attribute("num_classes")))}});
}

inline constexpr OpFamily reduction_ops[] = {
    {"argmax argmin frobenius_norm kthvalue logsumexp mean mode p_norm", reduce_op},
    {"sum", tracked_reduce_op<Binary::add>},
    {"prod", tracked_reduce_op<Binary::multiply>},
    {"amax max", tracked_reduce_op<Binary::max>},
    {"amin min", tracked_reduce_op<Binary::min>},
    {"all", tracked_reduce_op<Binary::bit_and>},
    {"any", tracked_reduce_op<Binary::bit_or>},
    {"median nanmedian", median_op},
    {"max_with_index min_with_index", with_index_op},
    {"accuracy allclose dist equal_all l1_norm mean_all", scalar_op},
    {"chunk_eval squared_l2_norm", single_op},
    {"check_numerics", check_numerics_op},
    {"cummax cummin logcumsumexp", scan_op},
    {"cumsum", cumsum_op},
    {"norm", norm_op},
    {"batch_norm sync_batch_norm", batch_norm_op},
    {"fused_batch_norm_act fused_bn_add_activation", fused_batch_norm_op},
    {"instance_norm", instance_norm_op},
    {"group_norm", group_norm_op},
    {"layer_norm rms_norm", layer_norm_op},
    {"fused_bias_residual_layernorm fused_rms_norm_quant", residual_norm_op},
    {"spectral_norm", like_op<0>},
    {"kldiv_loss", kldiv_loss_op},
    {"identity_loss", identity_loss_op},
    {"cross_entropy_with_softmax margin_cross_entropy", cross_entropy_op},
    {"nll_loss", nll_loss_op},
    {"hsigmoid_loss", hsigmoid_loss_op},
    {"warpctc", warpctc_op},
    {"warprnnt", warprnnt_op},
    {"auc", auc_op},
    {"class_center_sample", class_center_sample_op},
};

}  // namespace symshape::paddle::detail

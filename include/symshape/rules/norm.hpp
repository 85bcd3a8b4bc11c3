// Rules for normalisation layers, gates and losses.
#pragma once

#include <symshape/rules/broadcast.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault norm_axis_out_of_range{"norm", "the axis is out of range"};
inline constexpr Fault norm_parameter_does_not_fit{"norm", "a scale, bias or statistic does not fit the input"};
inline constexpr Fault group_norm_channels_not_multiple{"group_norm", "the channels are no multiple of the groups"};
inline constexpr Fault gate_size_is_odd{"gate", "there is no last axis of even size"};
inline constexpr Fault loss_labels_do_not_fit{"loss", "the labels do not fit the scores"};
}  // namespace fault

namespace rules {

/// Layer norm or RMS norm over the axes from `first_axis` on. Each parameter has one element for each position in
/// them, in any shape. The result has the input's shape.
constexpr Shape layer_norm(Context& context, const Shape& x, const Shapes& parameters, std::int64_t first_axis) {
  std::size_t first = 0;
  if (!detail::resolve_axis(context, first_axis, x.rank(), fault::norm_axis_out_of_range, first)) return {};
  for (const Shape& parameter : parameters) {
    detail::need_equal(context, detail::product_of(x.dims(), first, x.rank()), detail::product_of(parameter.dims()),
                       fault::norm_parameter_does_not_fit);
  }
  return x.dims();
}

/// Batch, instance or group norm. Each parameter is `[channels]`, and the groups divide the channels.
constexpr Shape channel_norm(Context& context, const Shape& x, const Shapes& parameters, std::int64_t channel_axis,
                             const Dim& groups) {
  std::size_t axis = 0;
  if (!detail::resolve_axis(context, channel_axis, x.rank(), fault::norm_axis_out_of_range, axis)) return {};
  for (const Shape& parameter : parameters) {
    if (!detail::need_rank(context, parameter, 1, fault::norm_parameter_does_not_fit)) return {};
    detail::need_equal(context, parameter[0], x[axis], fault::norm_parameter_does_not_fit, 0);
  }
  detail::need_at_least(context, groups, 1, fault::group_norm_channels_not_multiple);
  if (groups != 1) context.need(divisible(x[axis], groups), fault::group_norm_channels_not_multiple);
  return x.dims();
}

/// GLU, SwiGLU and the like: the gate and its values lie side by side along the last axis, which is halved.
constexpr Shape gate(Context& context, const Shape& x) {
  if (!detail::need_rank_at_least(context, x, 1, fault::gate_size_is_odd)) return {};
  const std::size_t last = x.rank() - 1;
  context.need(divisible(x[last], 2), fault::gate_size_is_odd, detail::as_axis(last));
  return detail::with_size(x, last, x[last] / 2);
}

/// Scores `[batch, classes, ...]` and labels `[batch, ...]` give a loss for each label.
constexpr Shape class_loss(Context& context, const Shape& scores, const Shape& labels) {
  if (!detail::need_rank_at_least(context, scores, 2, fault::loss_labels_do_not_fit)) return {};
  Dims each = detail::spliced(scores, 1, 2, {}).dims();
  if (!detail::need_rank(context, labels, each.size(), fault::loss_labels_do_not_fit)) return {};
  for (std::size_t i = 0; i < each.size(); ++i) {
    detail::need_equal(context, labels[i], each[i], fault::loss_labels_do_not_fit, detail::as_axis(i));
  }
  return each;
}

}  // namespace rules
}  // namespace symshape

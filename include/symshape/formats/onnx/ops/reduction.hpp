// Operators that reduce or normalise along axes, and the losses.
#pragma once

#include <symshape/formats/onnx/ops/common.hpp>
#include <symshape/rules/axes.hpp>

namespace symshape::onnx::detail {

/// Sets the output's shape, keeping its type. Returns the axes where the input is reduced over known ones.
inline std::optional<Axes> reduce_shape(OpCall& call, std::optional<Axes> axes) {
  const Tensor& x = call.input(0);
  const bool keeps_axes = flag(call, "keepdims", true);
  const bool is_noop = axes && axes->empty() && flag(call, "noop_with_empty_axes");
  if (!x.has_rank()) {
    if (axes && axes->empty() && !is_noop && !keeps_axes) call.set_shape(0, {});
  } else if (is_noop) {
    call.set_shape(0, x.shape());
  } else if (axes) {
    call.set_shape(0, rules::reduce(call.context(), x.shape(), *axes, keeps_axes));
    return axes;
  } else if (const std::optional<std::size_t> count = call.input(1).small_count();
             keeps_axes || (count && *count <= x.rank())) {
    call.set_shape(0, lost_shape(call, x.rank() - (keeps_axes ? 0 : count.value_or(0)), 1));
  } else {
    call.lose("the axes are not known", 1);
  }
  return {};
}

inline void reduce_op(OpCall& call) {
  inherit_dtype(call);
  reduce_shape(call, axes_of(call, 1));
}

inline void run_tracked_reduce(OpCall& call, Binary operation) {
  inherit_dtype(call);
  const std::optional<Axes> axes = reduce_shape(call, axes_of(call, 1));
  if (!axes || !tracked::is_tracked(call.input(0)) || call.output_count() == 0) return;
  Calculator calculator{call.context()};
  set_computed(call, calculator, tracked::reduced(calculator, operation, call.input(0), *axes, call.node().outputs[0]));
}

template <Binary Operation>
void tracked_reduce_op(OpCall& call) {
  run_tracked_reduce(call, Operation);
}

inline void arg_reduce_op(OpCall& call) {
  call.set_dtype(0, DType::int64);
  reduce_shape(call, Axes{call.int_attribute("axis", 0)});
}

template <Binary Operation>
void accumulate_op(OpCall& call) {
  Calculator calculator{call.context()};
  set_computed(
      call, calculator,
      tracked::accumulated(calculator, Operation, call.input(0), flag(call, "exclusive"), flag(call, "reverse")));
}

/// The output is like the input, whose rank the axis must be within.
inline void along_axis_op(OpCall& call) {
  like_input_op(call);
  if (call.has("axis") && call.has_ranks()) axis_index(call, call.int_attribute("axis"), call.shape(0).rank());
}

/// Sets the outputs from `first` on to the statistics of a layer normalisation.
inline void set_layer_statistics(OpCall& call, std::size_t first, std::size_t last) {
  const DType dtype = dtype_attribute(call, "stash_type", DType::float32);
  for (std::size_t i = first; i <= last; ++i) call.set_dtype(i, dtype);
  if (first >= call.output_count() || !call.input(0).has_rank()) return;
  Dims dims = call.shape(0).dims();
  std::fill(dims.begin() + axis_index(call, call.int_attribute("axis", -1), dims.size()), dims.end(), 1);
  for (std::size_t i = first; i <= last; ++i) call.set_shape(i, dims);
}

/// onnxruntime also takes a scale or a bias of another shape, if it has as many elements as are normalised together.
inline void need_layer_parameter(OpCall& call, std::size_t input) {
  if (!call.has_input(input) || !call.has_ranks()) return;
  const Dims& dims = call.shape(0).dims();
  const std::size_t axis = axis_index(call, call.int_attribute("axis", -1), dims.size());
  if (axis + 1 == dims.size() && call.shape(input).rank() == 1) need_stretches(call, input, call.shape(0));
}

inline void layer_normalization_op(OpCall& call) {
  like_input_op(call);
  set_layer_statistics(call, 1, 2);
  need_layer_parameter(call, 1);
  need_layer_parameter(call, 2);
}

inline void rms_normalization_op(OpCall& call) {
  call.set_output(0, call.input(0).like(call.dtype(1)));
  set_layer_statistics(call, 1, 1);
  need_layer_parameter(call, 1);
}

inline void instance_normalization_op(OpCall& call) {
  like_input_op(call);
  if (call.input(0).rank() >= 2 && call.input(1).rank() == 1) need_shape(call, 1, {call.shape(0)[1]});
}

inline void batch_normalization_op(OpCall& call) {
  instance_normalization_op(call);
  for (std::size_t i = 1; i < call.output_count(); ++i) call.set_output(i, call.input(3).like(call.dtype(3)));
}

inline void loss_op(OpCall& call) {
  inherit_dtype(call);
  call.set_output(1, call.input(0).like(call.dtype(0)));
  const bool is_reduced = call.text_attribute("reduction", "mean") != "none";
  if (is_reduced) call.set_shape(0, {});
  const Shape labels = spliced(call.shape(0, 2), 1, 2, {});
  need_shape(call, 1, labels);
  if (!is_reduced) call.set_shape(0, labels);
}

inline constexpr OpFamily reduction_ops[] = {
    {"GroupNormalization LRN MeanVarianceNormalization", like_input_op},
    {"Hardmax LogCumSumExp LogSoftmax LpNormalization Softmax", along_axis_op},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMean ReduceSumSquare", reduce_op},
    {"ArgMax ArgMin", arg_reduce_op},
    {"BatchNormalization", batch_normalization_op},
    {"CumProd", accumulate_op<Binary::multiply>},
    {"CumSum", accumulate_op<Binary::add>},
    {"InstanceNormalization", instance_normalization_op},
    {"LayerNormalization", layer_normalization_op},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", loss_op},
    {"ReduceMax", tracked_reduce_op<Binary::max>},
    {"ReduceMin", tracked_reduce_op<Binary::min>},
    {"ReduceProd", tracked_reduce_op<Binary::multiply>},
    {"ReduceSum", tracked_reduce_op<Binary::add>},
    // onnxruntime keeps its older name for this in the default domain.
    {"RMSNormalization SimplifiedLayerNormalization", rms_normalization_op},
};

}  // namespace symshape::onnx::detail

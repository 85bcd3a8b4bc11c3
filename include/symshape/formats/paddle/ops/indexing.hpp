// Ops that pick or replace elements by position or by value.
#pragma once

#include <symshape/formats/paddle/ops/creation.hpp>
#include <symshape/rules/axes.hpp>
#include <symshape/rules/index.hpp>

namespace symshape::paddle::detail {

/// Paddle's Python layer writes an open end as the greatest or the least int32.
inline Dim slice_bound(OpCall& call, const Dim& bound, const Dim& size) {
  if (!is_constant(bound) || magnitude(bound.scale) < INT32_MAX) return bound;
  const bool is_open = magnitude(bound.scale) > INT32_MAX + u64{1}
                           ? magnitude(bound.scale) >= i64_max
                           : call.assume(le(size, INT32_MAX), assumption::cast_size_fits);
  return !is_open ? bound : bound.scale > 0 ? Dim(i64_max - 1) : Dim(i64_min);
}

inline void slice_op(OpCall& call) {
  Tensor result = call.input(0);
  const std::size_t rank = call.shape(0).rank();
  const auto axes = list_attribute<Axes>(call, "axes");
  const auto dropped = list_attribute<Axes>(call, "decrease_axis");
  const Dims starts = integers_from(call, "starts", 1);
  const Dims ends = integers_from(call, "ends", 2);
  const Dims steps = call.has_input(3) ? integers_of(call, 3) : Dims(axes.size(), 1);
  for (const Dims* list : {&starts, &ends, &steps}) need_length(call, list->size(), axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t axis = axis_index(call, axes[i], rank);
    const Dim size = result.shape()[axis];
    if (dropped.contains(axes[i])) {
      // An index, which has to be in range.
      const Tensor index = Tensor::vector(DType::int64, Dims{starts[i]});
      need_indices(call, index, size, axis);
      result =
          tracked::gathered(call.context(), result, index, axis, {result.dtype(), with_size(result.shape(), axis, 1)});
    } else {
      result = slice_axis(call, result, axis, slice_bound(call, starts[i], size), slice_bound(call, ends[i], size),
                          steps[i], false);
    }
  }
  call.set_output(0,
                  dropped.empty() ? result : result.reshaped(rules::squeeze(call.context(), result.shape(), dropped)));
}

inline void flip_op(OpCall& call) {
  Tensor result = call.input(0);
  if (!result.has_elements() || result.rank() == 0) return like_op<0>(call);
  for (const i64 axis : axes_from(call, "axis", 1)) {
    result = slice_axis(call, result, axis_index(call, axis, result.rank()), -1, i64_min, -1, false);
  }
  call.set_output(0, std::move(result));
}

/// `x[i] = value` is followed on a short vector, such as a shape that is being edited.
inline void set_value_op(OpCall& call) {
  const Tensor& x = call.input(0);
  const bool has_tensor = call.op() != "set_value";
  like_op<0>(call);
  if (x.rank() != 1 || !x.has_elements() || call.ints_attribute("decrease_axes").size() != 1) return;
  const Tensor value =
      has_tensor ? call.input(1) : Tensor::vector(x.dtype(), listed_numbers(call, "values", x.dtype()));
  if (value.dtype() != x.dtype() || value.small_count() != 1U) return;
  const Tensor& start = call.input(has_tensor ? 2 : 1);
  call.set_output(0, tracked::written_at(x, tracked::positions_along(x, start, 0), value));
}

inline void set_gathered(OpCall& call, const Tensor& x, const Tensor& indices, i64 axis) {
  if (!x.has_rank() || !indices.has_rank()) return;
  const Tensor result(x.dtype(), rules::gather(call.context(), x.shape(), indices.shape(), axis));
  call.check();
  const std::size_t index = axis_index(call, axis, x.rank());
  need_indices(call, indices, x.shape()[index], index);
  call.set_output(0, tracked::gathered(call.context(), x, indices, index, result));
}

/// Indices `[n, 1]` count as a vector.
inline void gather_op(OpCall& call) {
  Tensor indices = call.input(1);
  if (indices.rank() == 2 && indices.shape()[1] == 1) indices = indices.reshaped(Dims{indices.shape()[0]});
  if (indices.rank() == 2 && !call.context().holds(ne(indices.shape()[1], 1))) {
    return call.lose("the rank depends on whether the indices have one column");
  }
  set_gathered(call, call.input(0), indices, axis_from(call, "axis", 2));
}

inline void embedding_op(OpCall& call) {
  call.set_shape(0, rules::gather(call.context(), call.shape(1, 2, 2), call.shape(0), 0));
}

inline void gather_nd_op(OpCall& call) {
  const Tensor& x = call.input(0);
  if (!is_constant(call.size(1, -1))) return call.lose("the number of coordinates in an index is not a constant");
  const Tensor result(x.dtype(), rules::gather_nd(call.context(), call.shape(0), call.shape(1), 0));
  call.check();
  call.set_output(0, tracked::read_at(x, tracked::positions_by_coordinates(x, call.input(1)), result));
}

inline void take_along_axis_op(OpCall& call) {
  call.set_shape(0,
                 rules::gather_elements(call.context(), call.shape(0), call.shape(1), call.int_attribute("axis", 1)));
}

inline void multiplex_op(OpCall& call) {
  const Shapes choices = shapes_of(members_of(call, 0));
  if (choices.empty() || choices[0].rank() < 2) call.reject("it needs a list of matrices");
  call.set_shape(0, with_size(choices[0], 0, call.size(1, 0)));
}

inline void nonzero_op(OpCall& call) { call.set_shape(0, rules::nonzero(call.context(), {}, call.shape(0))); }

inline void masked_select_op(OpCall& call) {
  const Shape both = rules::elementwise(call.context(), {call.shape(0), call.shape(1)});
  call.check();
  call.set_shape(0, {call.context().fresh_size(0, product_of(both.dims()))});
}

/// Without an axis the input is flattened.
inline void unique_op(OpCall& call) {
  // The types that the program states for these results are not the kernel's.
  for (std::size_t i = 0; i < call.output_count(); ++i) {
    call.set_dtype(i, i == 0 ? call.dtype(0) : parse_dtype(call.text_attribute("dtype", "int64")));
  }
  const auto axes = list_attribute<Axes>(call, "axis");
  const Shape x = axes.empty() ? Shape{element_count(call, 0)} : call.shape(0);
  const std::size_t axis = axis_index(call, axes.empty() ? 0 : axes[0], x.rank());
  const Dim count = call.context().fresh_size(min(product_of(x.dims()), 1), x[axis]);
  std::size_t result = 0;
  call.set_shape(result++, with_size(x, axis, count));
  if (call.op() == "unique") set_shape_if(call, result++, "return_index", {count});
  set_shape_if(call, result++, "return_inverse", {x[axis]});
  set_shape_if(call, result, "return_counts", {count});
}

inline void bincount_op(OpCall& call) {
  const Dim count = call.context().fresh_size();
  call.context().assume(ge(count, count_operand(call, 2)));
  call.set_shape(0, {count});
}

inline void histogram_op(OpCall& call) { call.set_shape(0, Dims{call.int_attribute("bins")}); }

inline void topk_op(OpCall& call) {
  if (call.shape(0).rank() == 0) return like_op<0>(call);
  set_all_shapes(call, rules::top_k(call.context(), call.shape(0), count_operand(call, 1), call.int_attribute("axis")));
}

inline void multinomial_op(OpCall& call) {
  set_data(call, with_tail(call.shape(0, 1, 2), 1, {count_operand(call, 1)}));
}

inline void top_p_sampling_op(OpCall& call) {
  const Dim& rows = call.size(0, 0);
  set_all_shapes(call, Dims{rows, 1}, 0, 2);
  set_all_shapes(call, Dims{rows, call.int_attribute("k")}, 2);
}

inline void shuffle_batch_op(OpCall& call) {
  const Shape& x = call.shape(0, 1);
  set_shapes(call, {x, Dims{product_of(x.dims(), 0, x.rank() - 1)}, Shape{1}});
}

inline constexpr OpFamily indexing_ops[] = {
    {"slice strided_slice", slice_op},
    {"flip reverse", flip_op},
    {"set_value set_value_with_tensor", set_value_op},
    {"gather index_select", gather_op},
    {"embedding", embedding_op},
    {"gather_nd", gather_nd_op},
    {"index_sample take_along_axis", take_along_axis_op},
    {"gather_tree index_add index_put prune_gate_by_capacity put_along_axis scatter scatter_nd_add", like_op<0>},
    {"searchsorted", like_op<1>},
    {"random_routing", like_op<2>},
    {"multiplex", multiplex_op},
    {"nonzero", nonzero_op},
    {"masked_select", masked_select_op},
    {"unique unique_consecutive", unique_op},
    {"bincount", bincount_op},
    {"histogram", histogram_op},
    {"topk", topk_op},
    {"multinomial", multinomial_op},
    {"top_p_sampling", top_p_sampling_op},
    {"shuffle_batch", shuffle_batch_op},
};

}  // namespace symshape::paddle::detail

// Operators that pick or replace elements by position.
#pragma once

#include <symshape/formats/onnx/ops/common.hpp>
#include <symshape/rules/index.hpp>
#include <symshape/rules/indexing.hpp>

namespace symshape::onnx::detail {

inline void slice_op(OpCall& call) {
  if (!inherit_dtype(call)) return;
  const Tensor& x = call.input(0);
  std::optional<Axes> named = axes_of(call, 3);
  if (!named) return call.set_shape(0, lost_shape(call, x.rank(), 3));
  for (const std::size_t input : {1U, 2U, 4U}) {
    if (!call.has_input(input) || call.input(input).small_count()) continue;
    Dims dims = x.shape().dims();
    for (const std::size_t axis : named_or_all_axes(call, *named, x.rank())) dims[axis] = lost_shape(call, 1, input)[0];
    return call.set_shape(0, dims);
  }
  const bool has_attributes = call.has("starts");
  const Dims starts = has_attributes ? list_attribute<Dims>(call, "starts") : call.integers(1);
  const Dims stops = has_attributes ? list_attribute<Dims>(call, "ends") : call.integers(2);
  const Dims steps = call.has_input(4) ? call.integers(4) : Dims();
  need_length(call, stops.size(), starts.size());
  if (!steps.empty()) need_length(call, steps.size(), starts.size());
  if (!named->empty()) need_length(call, named->size(), starts.size());
  Tensor result = x;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t axis = axis_index(call, named->empty() ? as_axis(i) : (*named)[i], x.rank());
    result = slice_axis(call, result, axis, starts[i], stops[i], steps.empty() ? Dim(1) : steps[i], true);
  }
  call.set_output(0, std::move(result));
}

inline void gather_op(OpCall& call) {
  const Tensor& x = call.input(0);
  const Tensor& indices = call.input(1);
  // One size out of a shape is the most common node of all.
  if (x.rank() == 1 && indices.elements().size() == 1 && call.int_attribute("axis", 0) == 0) {
    const Element& index = indices.elements()[0];
    if (index.is_integer() && is_constant(index.integer()) &&
        static_cast<u64>(index.integer().scale) < x.elements().size()) {
      return call.set_output(
          0, indices.like(x.dtype()).with_elements(Elements(1, tracked::element_at(x, index.integer()))));
    }
  }
  if (!inherit_dtype(call) || !indices.has_rank()) return;
  const i64 axis = call.int_attribute("axis", 0);
  const Tensor result(x.dtype(), rules::gather(call.context(), x.shape(), indices.shape(), axis));
  call.check();
  const std::size_t index = axis_index(call, axis, x.rank());
  need_indices(call, indices, x.shape()[index], index);
  call.set_output(0, tracked::gathered(call.context(), x, indices, index, result));
}

inline void gather_elements_op(OpCall& call) {
  const Tensor& x = call.input(0);
  call.set_output(0, call.input(1).like(x.dtype()));
  if (!call.has_ranks()) return;
  const i64 axis = call.int_attribute("axis", 0);
  const Tensor result(x.dtype(), rules::gather_elements(call.context(), x.shape(), call.shape(1), axis));
  call.check();
  call.set_output(
      0, tracked::read_at(x, tracked::positions_along(x, call.input(1), axis_index(call, axis, x.rank())), result));
}

inline void gather_nd_op(OpCall& call) {
  const Tensor& x = call.input(0);
  if (!inherit_dtype(call)) return;
  if (!is_constant(call.size(1, -1))) return call.lose("the number of coordinates in an index is not a constant");
  const i64 batch_axes = call.int_attribute("batch_dims", 0);
  const Tensor result(x.dtype(), rules::gather_nd(call.context(), x.shape(), call.shape(1), batch_axes));
  call.check();
  call.set_output(
      0, batch_axes != 0 ? result : tracked::read_at(x, tracked::positions_by_coordinates(x, call.input(1)), result));
}

inline bool overwrites(const OpCall& call) { return call.text_attribute("reduction", "none") == "none"; }

inline void scatter_elements_op(OpCall& call) {
  like_input_op(call);
  if (!call.has_ranks()) return;
  const Tensor& x = call.input(0);
  const i64 axis = call.int_attribute("axis", 0);
  const Shape written = rules::gather_elements(call.context(), x.shape(), call.shape(1), axis);
  unify_shapes(call.context(), written, call.shape(2), fault::scatter_updates_have_wrong_shape);
  call.check();
  if (!overwrites(call)) return;
  call.set_output(0,
                  tracked::written_at(x, tracked::positions_along(x, call.input(1), axis_index(call, axis, x.rank())),
                                      call.input(2)));
}

inline void scatter_nd_op(OpCall& call) {
  like_input_op(call);
  if (!call.has_ranks() || !is_constant(call.size(1, -1))) return;
  const Tensor& x = call.input(0);
  rules::scatter_nd(call.context(), x.shape(), call.shape(1), call.shape(2));
  call.check();
  if (!overwrites(call)) return;
  call.set_output(0, tracked::written_at(x, tracked::positions_by_coordinates(x, call.input(1)), call.input(2)));
}

/// The only element of an input of any numeric type, truncated.
inline Dim whole_number(OpCall& call, std::size_t input) {
  if (is_integer(call.dtype(input))) return call.integer(input);
  Calculator calculator{call.context()};
  const Element value = tracked::cast(calculator, scalar_of(call, input), call.dtype(input), DType::int64);
  return value.is_integer() ? value.integer() : lost_shape(call, 1, input)[0];
}

inline void one_hot_op(OpCall& call) {
  if (!inherit_dtype(call, 2)) return;
  call.set_shape(0,
                 rules::one_hot(call.context(), call.shape(0), whole_number(call, 1), call.int_attribute("axis", -1)));
}

inline void top_k_op(OpCall& call) {
  inherit_dtype(call);
  call.set_dtype(1, DType::int64);
  const Dim k = call.has("k") ? Dim(call.int_attribute("k")) : call.integer(1);
  const Shape shape = rules::top_k(call.context(), call.shape(0), k, call.int_attribute("axis", -1));
  call.set_shape(0, shape);
  call.set_shape(1, shape);
}

/// How many elements of an input are not zero: exact where they are known, and else a symbol up to `most`.
inline Dim selected_count(OpCall& call, std::size_t input, const Dim& most) {
  Dim count = tracked::count_nonzero(call.context(), call.input(input));
  if (is_valid(count)) return count;
  count = is_valid(most) ? call.context().fresh_size(0, most) : call.context().fresh_size();
  call.node().inputs[input]->set_nonzero_count(count);
  return count;
}

inline void non_zero_op(OpCall& call) {
  call.set_dtype(0, DType::int64);
  if (!call.has_ranks()) return call.set_shape(0, {call.context().fresh_size(), call.context().fresh_size()});
  const Shape& shape = call.shape(0);
  const Dim total = product_of(shape.dims());
  // onnxruntime takes a scalar for a vector.
  const Tensor result(DType::int64, Dims{std::max<std::size_t>(shape.rank(), 1), selected_count(call, 0, total)});
  // Before there was a Range, exporters spelled it as the NonZero of a vector of ones.
  const bool is_range = shape.rank() == 1 && result.shape()[1] == total;
  call.set_output(0, is_range ? tracked::progressing(result, Dim(0), 1) : result);
}

inline void compress_op(OpCall& call) {
  if (!inherit_dtype(call)) return;
  const Shape x = call.has("axis") ? call.shape(0) : Dims(1, product_of(call.shape(0).dims()));
  const std::size_t axis = axis_index(call, call.int_attribute("axis", 0), x.rank());
  const Dim& length = call.shape(1, 1, 1)[0];
  // What the condition says past the end of the axis is ignored.
  const Dim most = lesser(call.context(), length, x[axis]);
  call.set_shape(
      0, with_size(x, axis, most == length ? selected_count(call, 1, most) : call.context().fresh_size(0, most)));
}

inline void unique_op(OpCall& call) {
  inherit_dtype(call);
  for (const std::size_t output : {1U, 2U, 3U}) call.set_dtype(output, DType::int64);
  const Shape x = call.has("axis") ? call.shape(0) : Dims(1, product_of(call.shape(0).dims()));
  const std::size_t axis = axis_index(call, call.int_attribute("axis", 0), x.rank());
  const Dim count = x[axis] == 0 ? x[axis] : call.context().fresh_size(min(x[axis], 1), x[axis]);
  call.set_shape(0, with_size(x, axis, count));
  call.set_shape(1, {count});
  call.set_shape(2, {x[axis]});
  call.set_shape(3, {count});
}

inline void non_max_suppression_op(OpCall& call) {
  call.set_dtype(0, DType::int64);
  if (!call.input(1).has_rank()) return call.set_shape(0, {call.context().fresh_size(), 3});
  const Shape& scores = call.shape(1, 3, 3);
  need_shape(call, 0, {scores[0], scores[2], 4});
  const Element limit = call.has_input(2) ? scalar_of(call, 2) : Element(Dim(0));
  // Exporters write the largest integer for no limit.
  const bool is_limited = limit.is_integer() && bounds_of(limit.integer()).low < INT32_MAX;
  const Dim per_class = is_limited ? min(scores[2], max(limit.integer(), 0)) : scores[2];
  const Dim most = scores[0] * scores[1] * per_class;
  call.set_shape(0, {most == 0 ? most : call.context().fresh_size(0, most), 3});
}

inline constexpr OpFamily indexing_ops[] = {
    {"ReverseSequence TensorScatter Trilu", like_input_op},
    {"Compress", compress_op},
    {"Gather", gather_op},
    {"GatherElements", gather_elements_op},
    {"GatherND", gather_nd_op},
    {"NonMaxSuppression", non_max_suppression_op},
    {"NonZero", non_zero_op},
    {"OneHot", one_hot_op},
    {"Scatter ScatterElements", scatter_elements_op},
    {"ScatterND", scatter_nd_op},
    {"Slice", slice_op},
    {"TopK", top_k_op},
    {"Unique", unique_op},
};

}  // namespace symshape::onnx::detail

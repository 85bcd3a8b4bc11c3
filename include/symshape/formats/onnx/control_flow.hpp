// ONNX's ops with subgraphs: If, Loop, Scan and SequenceMap.
#pragma once

#include <algorithm>
#include <vector>

#include <symshape/formats/onnx/dtype.hpp>
#include <symshape/infer/control/loop.hpp>
#include <symshape/ops/call/op_table.hpp>

namespace symshape::onnx::detail {

inline constexpr Fault scan_lengths_differ{"scan", "the scanned inputs differ in length"};
inline constexpr Fault scan_batches_differ{"scan", "the batch sizes differ"};
inline constexpr Fault scan_axis_out_of_range{"scan", "the axis is out of range"};

inline void if_op(OpCall& call) {
  infer_branch(call, call.input(0), call.block_attribute("then_branch"), call.block_attribute("else_branch"));
}

/// Runs a body whose results are `leading` values, then the state, then what it emits.
inline Loop::Trip run_body(OpCall& call, const std::vector<Tensor>& arguments, std::size_t leading, std::size_t state) {
  const std::vector<Tensor> results = blocks_of(call).run_block(call.block_attribute("body"), arguments);
  if (results.size() < leading + std::max(state, call.output_count())) call.reject("its body has too few outputs");
  const Tensor* const first = results.data() + leading;
  Loop::Trip trip;
  if (leading != 0) trip.goes_on = results[0];
  trip.state.assign(first, first + state);
  trip.emitted.assign(first + state, results.data() + results.size());
  return trip;
}

inline std::vector<Tensor> inputs_between(const OpCall& call, std::size_t first, std::size_t last) {
  std::vector<Tensor> inputs;
  for (std::size_t i = first; i < last; ++i) inputs.push_back(call.input(i));
  return inputs;
}

inline void need_body_inputs(const OpCall& call, std::size_t count) {
  if (blocks_of(call).declared_inputs(call.block_attribute("body")).size() != count) {
    call.reject("its body does not take " + std::to_string(count) + " inputs");
  }
}

inline Tensor with_axis(const Tensor& tensor, std::size_t axis, const Dim& size) {
  Dims dims = tensor.shape().dims();
  dims.insert_at(axis, size);
  Tensor result = tensor.has_rank() ? Tensor(tensor.dtype(), std::move(dims)) : Tensor(tensor.dtype());
  result.set_is_data(tensor.is_data());
  return result;
}

/// One slice along the axis, whose size must be `length`, or sets it.
inline Tensor without_axis(OpCall& call, const Tensor& tensor, i64 axis, std::optional<Dim>& length,
                           const Fault& fault) {
  Tensor result(tensor.dtype());
  if (tensor.has_rank()) {
    std::size_t index = 0;
    if (!resolve_axis(call.context(), axis, tensor.rank(), scan_axis_out_of_range, index)) OpCall::stop();
    length = length ? unify(call.context(), *length, tensor.shape()[index], fault, axis) : tensor.shape()[index];
    call.check();
    Dims dims = tensor.shape().dims();
    dims.erase_at(index);
    result = Tensor(tensor.dtype(), std::move(dims));
  }
  result.set_is_data(tensor.is_data());
  return result;
}

/// What all trips emit, stacked. They must agree in shape, so a size may be taken from the first.
inline Tensor stacked(OpCall& call, const LoopResult& result, std::size_t index, i64 axis, const Watermark& inner) {
  const Tensor& first = result.first_emitted[index];
  const Tensor& all = result.emitted[index];
  if (!first.has_rank()) return Tensor(first.dtype());
  std::size_t position = 0;
  if (!resolve_axis(call.context(), axis, first.rank() + 1, scan_axis_out_of_range, position)) OpCall::stop();
  Dims dims = first.shape().dims();
  for (Dim& dim : dims)
    dim = inner.is_later(dim) ? call.context().fresh_size() : defined_everywhere(call.context(), dim);
  Tensor tensor = with_axis({first.dtype(), std::move(dims)}, position, result.trips);
  Elements elements;
  for (const Tensor& item : all.items()) {
    for (const Element& element : item.elements()) elements.push_back(element);
  }
  if (position == 0 && !elements.empty()) tensor = tensor.with_elements(std::move(elements));
  tensor.set_is_data(first.is_data());
  return tensor;
}

inline void loop_op(OpCall& call) {
  if (call.input_count() < 2) call.reject("it has fewer than two inputs");
  need_body_inputs(call, call.input_count());
  Loop loop;
  loop.state = inputs_between(call, 2, call.input_count());
  if (call.has_input(0)) loop.most_trips = call.integer(0);
  if (loop.most_trips == Dim(i64_max)) loop.most_trips.reset();
  if (call.has_input(1)) loop.starts = call.input(1);
  // The body says whether it takes the trip number and the condition as scalars or as vectors of one.
  const std::vector<Tensor> declared = blocks_of(call).declared_inputs(call.block_attribute("body"));
  const auto single = [&declared](std::size_t index, DType dtype, const Element& element) {
    return Tensor(dtype, declared[index].rank() == 0 ? Shape() : Shape{1}, Elements(1, element));
  };
  loop.body = [&](const Dim& trip, const std::vector<Tensor>& state) {
    std::vector<Tensor> arguments{single(0, DType::int64, trip), single(1, DType::boolean, Element::boolean(true))};
    arguments.insert(arguments.end(), state.begin(), state.end());
    return run_body(call, arguments, 1, state.size());
  };
  const Watermark inner(call.context());
  const LoopResult result = infer_loop(call, loop);
  for (std::size_t i = 0; i < result.state.size(); ++i) call.set_output(i, result.state[i]);
  for (std::size_t i = 0; i < result.emitted.size(); ++i) {
    Tensor output = stacked(call, result, i, 0, inner);
    // After no trips onnxruntime has no sizes to go by, and gives 0 for each that is not a constant.
    const Dim ran = lesser(call.context(), result.trips, 1);
    if (ran != 1 && output.has_rank()) {
      Dims dims = output.shape().dims();
      for (std::size_t axis = 1; axis < dims.size(); ++axis)
        dims[axis] = dims[axis] * (is_constant(dims[axis]) ? 1 : ran);
      output = output.reshaped(std::move(dims));
    }
    call.set_output(result.state.size() + i, std::move(output));
  }
}

inline void scan_op(OpCall& call) {
  // In version 8 the first input holds sequence lengths, and every other value has a batch axis in front.
  const bool is_batched = call.version() < 9;
  std::vector<Tensor> inputs = inputs_between(call, is_batched ? 1 : 0, call.input_count());
  const i64 scanned = call.int_attribute("num_scan_inputs");
  if (scanned < 1 || scanned > std::ssize(inputs)) call.reject("num_scan_inputs does not fit its inputs");
  need_body_inputs(call, inputs.size());
  const auto axis_of = [&call](std::string_view name, std::size_t index) {
    const Attribute::Integers axes = call.ints_attribute(name);
    return index < axes.size() ? axes[index] : 0;
  };
  std::optional<Dim> batch;
  for (Tensor& input : inputs) input = is_batched ? without_axis(call, input, 0, batch, scan_batches_differ) : input;
  Loop loop;
  loop.may_unroll = false;
  const std::size_t state_count = inputs.size() - static_cast<std::size_t>(scanned);
  loop.state.assign(inputs.data(), inputs.data() + state_count);
  for (std::size_t i = state_count; i < inputs.size(); ++i) {
    const i64 axis = axis_of("scan_input_axes", i - state_count);
    inputs[i] = without_axis(call, inputs[i], axis, loop.most_trips, scan_lengths_differ);
  }
  if (!loop.most_trips) loop.most_trips = call.context().fresh_size();
  if (is_batched && !batch) batch = call.context().fresh_size();
  loop.body = [&](const Dim& /*trip*/, const std::vector<Tensor>& state) {
    std::copy(state.begin(), state.end(), inputs.begin());
    return run_body(call, inputs, 0, state_count);
  };
  const Watermark inner(call.context());
  const LoopResult result = infer_loop(call, loop);
  for (std::size_t i = 0; i < state_count + result.emitted.size(); ++i) {
    const std::size_t emitted = i - state_count;
    const Tensor output =
        i < state_count ? result.state[i] : stacked(call, result, emitted, axis_of("scan_output_axes", emitted), inner);
    call.set_output(i, is_batched ? with_axis(output, 0, *batch) : output);
  }
}

inline void sequence_map_op(OpCall& call) {
  const std::vector<Tensor> inputs = inputs_between(call, 0, std::max<std::size_t>(call.input_count(), 1));
  need_body_inputs(call, inputs.size());
  Loop loop;
  loop.most_trips = inputs[0].is_sequence() ? inputs[0].length() : call.context().fresh_size();
  loop.body = [&](const Dim& trip, const std::vector<Tensor>& /*state*/) {
    std::vector<Tensor> arguments = inputs;
    for (Tensor& argument : arguments) {
      if (!argument.is_sequence()) continue;
      const auto index = static_cast<std::size_t>(trip.scale);
      const bool is_listed = is_constant(trip) && index < argument.items().size();
      argument = Tensor(is_listed ? argument.items()[index] : call.instantiate(argument.item()));
    }
    return run_body(call, arguments, 0, 0);
  };
  const LoopResult result = infer_loop(call, loop);
  for (std::size_t i = 0; i < result.emitted.size(); ++i) call.set_output(i, result.emitted[i]);
}

inline void add_control_flow(OpTable& table) {
  table.add("If", if_op);
  table.add("Loop", loop_op);
  table.add("Scan", scan_op);
  table.add("SequenceMap", sequence_map_op);
}

}  // namespace symshape::onnx::detail

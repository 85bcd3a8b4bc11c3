// Following elements through the ops that only move them. Each function takes the result, whose shape a rule has
// given, and returns it with its elements where those are known.
#pragma once

#include <optional>

#include <symshape/shape/steps.hpp>
#include <symshape/tensor/ramp.hpp>

namespace symshape::detail::tracked {

/// Whether anything is known of the elements.
inline bool is_tracked(const Tensor& x) { return x.has_elements() || x.progression() != nullptr; }

/// The element at a row-major position that is in range.
inline Element element_at(const Tensor& x, const Dim& position) {
  if (const Progression* progression = x.progression()) {
    if (progression->step == 0) return progression->first;
    return progression->first.integer() + position * progression->step;
  }
  if (!is_constant(position) || static_cast<u64>(scale_of(position)) >= x.elements().size()) return {};
  return x.elements()[static_cast<std::size_t>(scale_of(position))];
}

/// The value that every element has; unknown if there is none.
inline Element uniform_element(const Tensor& x) {
  if (x.progression() != nullptr) return x.progression()->step == 0 ? x.progression()->first : Element();
  for (const Element& element : x.elements()) {
    if (element != x.elements()[0]) return {};
  }
  return x.elements().empty() ? Element() : x.elements()[0];
}

/// The least and the greatest element. Asks no prover, since most index tensors never reach an op that checks them.
inline std::optional<Extremes> extremes_of(const Tensor& x) {
  if (const Extremes* const known = x.extremes()) return *known;
  if (const Progression* const range = x.progression(); range != nullptr && range->first.is_integer()) {
    const Dim& first = range->first.integer();
    const Dim last = first + (product_of(x.shape().dims()) - 1) * range->step;
    if (bounds_of(range->step).low >= 0) return Extremes{first, last};
    if (bounds_of(range->step).high <= 0) return Extremes{last, first};
  }
  if (x.elements().empty()) return std::nullopt;
  Extremes found;
  for (const Element& element : x.elements()) {
    if (!element.is_integer()) return std::nullopt;
    const Dim& value = element.integer();
    if (&element == x.elements().data()) found.least = found.greatest = value;
    found.least = min(found.least, value);
    found.greatest = max(found.greatest, value);
  }
  return found;
}

/// Whether broadcasting pairs each element of one with each element of the other.
inline bool is_outer_pair(const Tensor& a, const Tensor& b) {
  for (std::size_t back = 1; back <= std::min(a.rank(), b.rank()); ++back) {
    if (a.shape()[a.rank() - back] != 1 && b.shape()[b.rank() - back] != 1) return false;
  }
  return true;
}

/// Results of arithmetic with more elements are not followed one by one: no shape is that long.
inline constexpr std::size_t max_computed_elements = 64;

/// Element i is `first + i*step`. A short result lists them.
inline Tensor progressing(const Tensor& result, const Element& first, const Dim& step) {
  if (!first.is_known() || !result.has_rank()) return result;
  const std::optional<std::size_t> count = result.small_count();
  if (!count || *count > max_computed_elements) return result.with_progression({first, step});
  Elements elements(*count, first);
  for (std::size_t i = 1; i < *count && step != 0; ++i) elements[i] = elements[i - 1].integer() + step;
  return result.with_elements(std::move(elements));
}

/// The product of the sizes in [first, last) of a small tensor.
inline std::size_t count_between(const Tensor& x, std::size_t first, std::size_t last) {
  std::size_t count = 1;
  for (std::size_t i = first; i < last; ++i) count *= static_cast<std::size_t>(scale_of(x.shape()[i]));
  return count;
}

/// The row-major strides of a small tensor.
inline Axes strides_of(const Tensor& x) {
  Axes strides(x.rank());
  for (std::size_t i = 0; i < x.rank(); ++i) strides[i] = static_cast<i64>(count_between(x, i + 1, x.rank()));
  return strides;
}

/// Calls `source(axis, index)` for each coordinate of each element of the result. The sum of what it returns is the
/// element's position in `x`; a position outside gives `outside`.
template <class Source>
Tensor rearranged(const Tensor& x, const Tensor& result, Source source, const Element& outside = {}) {
  const std::optional<std::size_t> count = result.small_count();
  if (!x.has_elements() || !count) return result;
  Elements elements(*count);
  for (std::size_t i = 0; i < *count; ++i) {
    i64 position = 0;
    i64 rest = static_cast<i64>(i);
    for (std::size_t axis = result.rank(); axis-- > 0; rest /= scale_of(result.shape()[axis])) {
      position += source(axis, rest % scale_of(result.shape()[axis]));
    }
    elements[i] = position >= 0 && position < std::ssize(x.elements()) ? element_at(x, position) : outside;
  }
  return result.with_elements(std::move(elements));
}

/// Broadcasts or tiles `x`; the shapes align at the right.
inline Tensor repeated(const Tensor& x, const Tensor& result) {
  if (x.has_rank() && result.has_rank() && x.shape() == result.shape()) return x;
  if ((!is_tracked(x) && x.extremes() == nullptr) || result.rank() < x.rank()) return result;
  if (const Element value = uniform_element(x); value.is_known()) return progressing(result, value, 0);
  if (x.elements().empty()) {
    if (product_of(x.shape().dims()) == product_of(result.shape().dims())) return x.reshaped(result.shape());
    const std::optional<Extremes> extremes = x.dtype() == DType::int64 ? extremes_of(x) : std::nullopt;
    if (!extremes) return result;
    return result.with_extremes(
        with_ramp({extremes->least, extremes->greatest}, stretched(ramp_of(x), result.shape())));
  }
  const Axes strides = strides_of(x);
  const std::size_t added = result.rank() - x.rank();
  return rearranged(x, result, [&](std::size_t axis, i64 index) {
    return axis < added ? 0 : index % scale_of(x.shape()[axis - added]) * strides[axis - added];
  });
}

/// The order is as `rules::transpose` takes it.
inline Tensor transposed(const Tensor& x, const Axes& order, const Tensor& result) {
  const auto is_long = [](const Dim& size) { return size != 1; };
  const bool keeps_order = std::count_if(x.shape().begin(), x.shape().end(), is_long) <= 1;
  if (x.extremes() != nullptr) return result.with_extremes({x.extremes()->least, x.extremes()->greatest});
  if (keeps_order && x.progression() != nullptr) return x.reshaped(result.shape());
  if (!x.has_elements()) return progressing(result, uniform_element(x), 0);
  const Axes strides = strides_of(x);
  const i64 rank = as_axis(x.rank());
  return rearranged(x, result, [&](std::size_t axis, i64 index) {
    return index *
           strides[static_cast<std::size_t>(order.empty() ? rank - 1 - as_axis(axis) : (order[axis] + rank) % rank)];
  });
}

/// Takes the positions `first`, `first + step` and so on along one axis.
inline Tensor sliced(const Tensor& x, std::size_t axis, const Dim& first, const Dim& step, const Tensor& result) {
  if (const Progression* progression = x.progression()) {
    if (progression->step != 0 && product_of(x.shape().dims()) != x.shape()[axis]) return result;
    if (progression->step != 0 && x.shape()[axis] == 0) return result;
    return progressing(result, element_at(x, first), progression->step * step);
  }
  if (!x.has_elements() || !is_constant(first) || !is_constant(step)) return result;
  const Axes strides = strides_of(x);
  return rearranged(x, result, [&](std::size_t at, i64 index) {
    return (at == axis ? scale_of(first) + index * scale_of(step) : index) * strides[at];
  });
}

/// Pads with a constant; a negative amount crops.
inline Tensor padded(const Tensor& x, const Dims& before, const Element& value, const Tensor& result) {
  if (!x.has_elements()) return result;
  constexpr i64 far_outside = i64{1} << 32;
  for (const Dim& amount : before) {
    if (!is_constant(amount) || magnitude(scale_of(amount)) > max_tracked_elements) return result;
  }
  const Axes strides = strides_of(x);
  const auto source = [&](std::size_t axis, i64 index) {
    index -= scale_of(before[axis]);
    return index < 0 || index >= scale_of(x.shape()[axis]) ? far_outside : index * strides[axis];
  };
  return rearranged(x, result, source, value);
}

/// An index that may count from the end, as a position; invalid where it is unknown.
inline Dim picked_position(Context& context, const Element& index, const Dim& size) {
  if (!index.is_integer()) return unnamed_size();
  const Dim& value = index.integer();
  if (is_constant(value)) return scale_of(value) < 0 ? value + size : value;
  return context.holds(ge(value, 0)) ? value : value % size;
}

/// Follows the elements through a gather along the axis. The indices must be in range.
inline Tensor gathered(Context& context, const Tensor& x, const Tensor& indices, std::size_t axis,
                       const Tensor& result) {
  if (!is_tracked(x)) return result;
  const std::optional<std::size_t> count = result.small_count();
  if (!count || !indices.has_elements()) return progressing(result, uniform_element(x), 0);
  const Dim inner = product_of(x.shape().dims(), axis + 1, x.rank());
  if (!is_constant(inner)) return result;
  const Dim& size = x.shape()[axis];
  const auto width = static_cast<std::size_t>(scale_of(inner));
  const std::span<const Element> picks = indices.elements();
  Elements elements(*count);
  for (std::size_t i = 0; i < *count; ++i) {
    const Dim position = picked_position(context, picks[i / width % picks.size()], size);
    elements[i] =
        element_at(x, x.rank() == 1 ? position : (size * (i / width / picks.size()) + position) * inner + i % width);
  }
  return result.with_elements(std::move(elements));
}

/// Follows the elements through a concatenation. The parts that are not tracked give unknown elements.
inline Tensor concatenated(std::span<const Tensor* const> parts, std::size_t axis, const Tensor& result) {
  bool knows_any = false;
  for (const Tensor* part : parts) knows_any = knows_any || is_tracked(*part);
  const std::optional<std::size_t> count = knows_any ? result.small_count() : std::nullopt;
  if (!count || *count == 0) return result;
  const std::size_t outer = count_between(result, 0, axis);
  const std::size_t inner = count_between(result, axis + 1, result.rank());
  Elements elements;
  elements.reserve(*count);
  for (std::size_t row = 0; row < outer; ++row) {
    for (const Tensor* part : parts) {
      const Dim& size = part->shape()[axis];
      if (!is_constant(size)) return result;
      const std::size_t width = static_cast<std::size_t>(scale_of(size)) * inner;
      for (std::size_t i = 0; i < width; ++i) elements.push_back(element_at(*part, row * width + i));
    }
  }
  return result.with_elements(std::move(elements));
}

/// The row-major positions in `x` that each row of coordinates addresses, in order; none unless all are known.
inline std::optional<Axes> positions_by_coordinates(const Tensor& x, const Tensor& coordinates) {
  if (!x.small_count() || !coordinates.has_elements() || coordinates.rank() == 0) return {};
  const auto depth = static_cast<std::size_t>(scale_of(coordinates.shape().dims().back()));
  if (depth == 0 || depth > x.rank()) return {};
  const Axes strides = strides_of(x);
  Axes positions;
  for (std::size_t row = 0; row < coordinates.elements().size(); row += depth) {
    i64 start = 0;
    for (std::size_t axis = 0; axis < depth; ++axis) {
      const Element& index = coordinates.elements()[row + axis];
      const i64 size = scale_of(x.shape()[axis]);
      if (!index.is_integer() || !is_constant(index.integer())) return {};
      if (scale_of(index.integer()) < -size || scale_of(index.integer()) >= size) return {};
      start += (scale_of(index.integer()) + size) % size * strides[axis];
    }
    for (i64 i = 0; i < strides[depth - 1]; ++i) positions.push_back(start + i);
    if (positions.size() > max_tracked_elements) return {};
  }
  return positions;
}

/// The same where each index replaces its own coordinate along one axis.
inline std::optional<Axes> positions_along(const Tensor& x, const Tensor& indices, std::size_t axis) {
  if (!x.small_count() || !indices.has_elements() || indices.rank() != x.rank()) return {};
  Elements coordinates(indices.elements().size() * x.rank());
  for (std::size_t i = 0; i < indices.elements().size(); ++i) {
    i64 rest = static_cast<i64>(i);
    for (std::size_t at = x.rank(); at-- > 0; rest /= scale_of(indices.shape()[at])) {
      coordinates[i * x.rank() + at] = at == axis ? indices.elements()[i] : Dim(rest % scale_of(indices.shape()[at]));
    }
  }
  return positions_by_coordinates(x, {DType::int64, Dims{indices.elements().size(), x.rank()}, std::move(coordinates)});
}

inline Tensor read_at(const Tensor& x, const std::optional<Axes>& positions, const Tensor& result) {
  if (!positions || !is_tracked(x)) return result;
  Elements elements;
  for (const i64 position : *positions) elements.push_back(element_at(x, position));
  return result.with_elements(std::move(elements));
}

/// `x` with the updates written over it. A position that is written twice is unknown.
inline Tensor written_at(const Tensor& x, const std::optional<Axes>& positions, const Tensor& updates) {
  const std::optional<std::size_t> count = x.small_count();
  if (!positions || !count || (!is_tracked(x) && !is_tracked(updates))) return x.like(x.dtype());
  Elements elements(*count);
  Vector<bool> is_written(*count);
  for (std::size_t i = 0; i < *count; ++i) elements[i] = element_at(x, i);
  for (std::size_t i = 0; i < positions->size(); ++i) {
    const auto position = static_cast<std::size_t>((*positions)[i]);
    elements[position] = is_written[position] ? Element() : element_at(updates, i);
    is_written[position] = true;
  }
  return x.with_elements(std::move(elements));
}

}  // namespace symshape::detail::tracked

// Steps that many rules share.
#pragma once

#include <symshape/shape/context.hpp>

namespace symshape::detail {

/// Turns an axis in [-rank, rank) into an index. A failure shows the axis and the rank.
constexpr bool resolve_axis(Context& context, i64 axis, std::size_t rank, const Fault& fault, std::size_t& index) {
  const auto count = static_cast<i64>(rank);
  if (axis < -count || axis >= count) return context.fail(fault, axis, count);
  index = static_cast<std::size_t>(axis < 0 ? axis + count : axis);
  return true;
}

/// Sets `chosen[i]` for each axis, and refuses one that is out of range or repeated.
constexpr bool choose_axes(Context& context, const Axes& axes, std::size_t rank, const Fault& fault,
                           Vector<bool>& chosen) {
  chosen = Vector<bool>(rank);
  for (const i64 axis : axes) {
    std::size_t index = 0;
    if (!resolve_axis(context, axis, rank, fault, index)) return false;
    if (chosen[index]) return context.fail(fault, axis, rank);
    chosen[index] = true;
  }
  return true;
}

constexpr bool need_rank(Context& context, const Shape& shape, std::size_t rank, const Fault& fault) {
  return shape.rank() == rank || context.fail(fault, shape.rank(), rank);
}

constexpr bool need_rank_at_least(Context& context, const Shape& shape, std::size_t rank, const Fault& fault) {
  return shape.rank() >= rank || context.fail(fault, shape.rank(), rank);
}

constexpr bool need_equal(Context& context, const Dim& a, const Dim& b, const Fault& fault, i64 axis = -1) {
  return (a == b && !is_invalid(a)) || context.need(eq(a, b), fault, axis);
}

constexpr bool need_at_least(Context& context, const Dim& dim, i64 least, const Fault& fault, i64 axis = -1) {
  return bounds_of(dim).low >= least || context.need(ge(dim, least), fault, axis);
}

/// Needs two sizes to be equal, and gives the plainer of them.
constexpr Dim unify(Context& context, const Dim& a, const Dim& b, const Fault& fault, i64 axis = -1) {
  need_equal(context, a, b, fault, axis);
  return node_of(a) != nullptr && (node_of(b) == nullptr || node_of(b)->tree_size < node_of(a)->tree_size) ? b : a;
}

/// `min(a, b)`, or the operand that the facts show it to be.
constexpr Dim lesser(Context& context, const Dim& a, const Dim& b) {
  Dim both = symshape::min(a, b);
  if (both == a || both == b) return both;
  return context.holds(le(a, b)) ? a : context.holds(le(b, a)) ? b : both;
}

/// `max(a, b)`, or the operand that the facts show it to be.
constexpr Dim greater(Context& context, const Dim& a, const Dim& b) {
  Dim both = symshape::max(a, b);
  if (both == a || both == b) return both;
  return context.holds(ge(a, b)) ? a : context.holds(ge(b, a)) ? b : both;
}

/// 1 where the value is negative, and 0 elsewhere.
constexpr Dim negative_indicator(const Dim& dim) { return -symshape::max(symshape::min(dim, 0), -1); }

/// 1 where an entry of a size list is the wildcard -1, and 0 elsewhere. Only a constant or a bare signed symbol, which
/// is what a plain integer becomes in a typed call, can be the wildcard; any other expression is a size.
constexpr Dim wildcard_indicator(const Dim& entry) {
  if (node_of(entry) == nullptr) return scale_of(entry) == -1 ? 1 : 0;
  if (is(entry, Kind::symbol) && node_of(entry)->is_signed) return negative_indicator(entry);
  return {};
}

/// The product of the sizes in [first, last).
constexpr Dim product_of(const Dims& dims, std::size_t first, std::size_t last) {
  if (first >= last) return 1;
  Dim product = dims[first];
  for (std::size_t i = first + 1; i < last; ++i) product = multiply(product, dims[i]);
  return product;
}

constexpr Dim product_of(const Dims& dims) { return product_of(dims, 0, dims.size()); }

/// Appends the sizes in [first, last).
constexpr void append(Dims& dims, const Shape& shape, std::size_t first, std::size_t last) {
  for (std::size_t i = first; i < last; ++i) dims.push_back(shape[i]);
}

/// The shape with the sizes in [first, last) replaced.
constexpr Shape spliced(const Shape& shape, std::size_t first, std::size_t last, const Dims& middle) {
  Dims dims;
  dims.reserve(shape.rank() - (last - first) + middle.size());
  append(dims, shape, 0, first);
  for (const Dim& dim : middle) dims.push_back(dim);
  append(dims, shape, last, shape.rank());
  return dims;
}

constexpr Shape with_size(const Shape& shape, std::size_t axis, const Dim& size) {
  Dims dims = shape.dims();
  dims[axis] = size;
  return dims;
}

constexpr i64 as_axis(std::size_t index) { return static_cast<i64>(index); }

}  // namespace symshape::detail

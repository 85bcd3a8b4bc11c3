// What a pass may ask of a shape analysis, whichever kind it is given.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <type_traits>

#include <symshape/ops/core/axis_map.hpp>
#include <symshape/shape/steps.hpp>
#include <symshape/tensor/tensor.hpp>

namespace symshape {

/// Knows the type of each value, and decides claims about the sizes in those types.
template <class Analysis, class Value = ValueIndex>
concept ShapeAnalysis = requires(Analysis& analysis, const Value& value, const Claim& claim) {
  { analysis.tensor(value) } -> std::convertible_to<Tensor>;
  { analysis.verdict(claim) } -> std::same_as<Verdict>;
};

/// Refers to any analysis of a Graph, so that a pass need not be a template.
class AnalysisRef {
 public:
  /// Refers to the analysis, which must outlive this.
  template <class Analysis>
  requires(!std::same_as<std::remove_cv_t<Analysis>, AnalysisRef> && ShapeAnalysis<Analysis>)
      AnalysisRef(Analysis& analysis)
      : analysis_(&analysis),
        tensor_([](void* self, ValueIndex value) -> Tensor { return static_cast<Analysis*>(self)->tensor(value); }),
        verdict_([](void* self, const Claim& claim) { return static_cast<Analysis*>(self)->verdict(claim); }) {}

  /// Ask the analysis for a value's type, and for its verdict on a claim.
  [[nodiscard]] Tensor tensor(ValueIndex value) const { return tensor_(analysis_, value); }
  [[nodiscard]] Verdict verdict(const Claim& claim) const { return verdict_(analysis_, claim); }

 private:
  void* analysis_;
  Tensor (*tensor_)(void*, ValueIndex);
  Verdict (*verdict_)(void*, const Claim&);
};

namespace detail {

inline Dim product_over(const Shape& shape, const Axes& axes) {
  Dim product = 1;
  for (const i64 axis : axes) product = product * shape[checked_axis(axis, shape.rank())];
  return product;
}

/// Whether the relation holds on every axis that both shapes have, aligned at the right.
template <class Analysis>
Verdict relate_sizes(Analysis& analysis, Relation relation, const Shape& a, const Shape& b) {
  Verdict all = proved;
  for (std::size_t back = 1; back <= a.rank() && back <= b.rank() && all != refuted; ++back) {
    const Claim claim(relation, a[a.rank() - back], b[b.rank() - back]);
    Verdict one = unknown;
    if (is_valid(claim.left) && is_valid(claim.right))
      one = claim.left == claim.right ? proved : analysis.verdict(claim);
    if (one != proved) all = one;
  }
  return all;
}

}  // namespace detail

/// The value's shape, or nothing where its rank is unknown.
template <class Value, ShapeAnalysis<Value> Analysis>
std::optional<Shape> shape_of(Analysis& analysis, const Value& value) {
  const Tensor tensor = analysis.tensor(value);
  return tensor.has_rank() ? std::optional(tensor.shape()) : std::nullopt;
}

/// Whether the product of the chosen sizes of `a` equals that of `b`. Negative axes count from the end.
template <class Value, ShapeAnalysis<Value> Analysis>
Verdict same_product(Analysis& analysis, const Value& a, const Axes& a_axes, const Value& b, const Axes& b_axes) {
  const std::optional<Shape> x = shape_of(analysis, a);
  const std::optional<Shape> y = shape_of(analysis, b);
  if (!x || !y) return unknown;
  return detail::relate_sizes(analysis, Relation::eq, Dims{detail::product_over(*x, a_axes)},
                              Dims{detail::product_over(*y, b_axes)});
}

/// Whether the size of `a` at one axis equals that of `b` at another. Throws for an axis that is out of range.
template <class Value, ShapeAnalysis<Value> Analysis>
Verdict same_size(Analysis& analysis, const Value& a, std::int64_t a_axis, const Value& b, std::int64_t b_axis) {
  return same_product(analysis, a, Axes{a_axis}, b, Axes{b_axis});
}

/// Whether both have the same rank and equal sizes. An unknown rank gives `unknown`.
template <class Value, ShapeAnalysis<Value> Analysis>
Verdict same_shape(Analysis& analysis, const Value& a, const Value& b) {
  const std::optional<Shape> x = shape_of(analysis, a);
  const std::optional<Shape> y = shape_of(analysis, b);
  if (!x || !y) return unknown;
  return x->rank() == y->rank() ? detail::relate_sizes(analysis, Relation::eq, *x, *y) : refuted;
}

/// Whether both have the same number of elements.
template <class Value, ShapeAnalysis<Value> Analysis>
Verdict same_numel(Analysis& analysis, const Value& a, const Value& b) {
  const std::optional<Shape> x = shape_of(analysis, a);
  const std::optional<Shape> y = shape_of(analysis, b);
  if (!x || !y) return unknown;
  return detail::relate_sizes(analysis, Relation::eq, Dims{detail::product_of(x->dims())},
                              Dims{detail::product_of(y->dims())});
}

/// Whether the two shapes broadcast: aligned at the right, each two sizes are equal or one is 1.
template <class Value, ShapeAnalysis<Value> Analysis>
Verdict shapes_broadcast(Analysis& analysis, const Value& a, const Value& b) {
  const std::optional<Shape> x = shape_of(analysis, a);
  const std::optional<Shape> y = shape_of(analysis, b);
  return x && y ? detail::relate_sizes(analysis, Relation::broadcastable, *x, *y) : unknown;
}

}  // namespace symshape

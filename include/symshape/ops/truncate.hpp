// Rounding toward zero.
#pragma once

#include <symshape/ops/elementwise.hpp>

namespace symshape::detail::ops {

/// Drops each element's fraction, and keeps its type.
struct Truncate {
  void infer(OpCall& call) const {
    const Tensor& x = call.input(0);
    if (!is_floating(x.dtype())) return call.set_output(0, x);
    Calculator calculator{call.context()};
    set_computed(call, calculator, tracked::cast(calculator, tracked::cast(calculator, x, DType::int64), x.dtype()));
  }
  void map_axes(AxisMapper& map) const { map.elementwise(); }
  [[nodiscard]] Operation describe(const OpCall& /*call*/) const { return {word::elementwise}; }
};

}  // namespace symshape::detail::ops

// Ops that compute with tracked elements.
#pragma once

#include <symshape/ops/op_steps/common.hpp>

namespace symshape::detail::steps {

inline void run_unary(OpCall& call, Unary operation) {
  Calculator calculator{call.context()};
  set_computed(call, calculator, tracked::apply(calculator, operation, call.input(0)));
}

inline void where_op(OpCall& call) {
  const DType dtype = call.dtype(call.dtype(1) != DType::unknown ? 1 : 2);
  call.set_dtype(0, dtype);
  const Tensor result =
      broadcast_pair(call, broadcast_pair(call, call.input(0), call.input(1), dtype), call.input(2), dtype);
  call.set_output(0, tracked::where(call.context(), call.input(0), call.input(1), call.input(2), result));
}

/// `floor(size * scale)`, with the product in float32.
inline Dim scaled_size(OpCall& call, const Dim& size, const Element& scale, std::size_t input) {
  if (!scale.is_rational()) return lost_shape(call, 1, input)[0];
  if (tracked::real_value(scale) == 1.0) return size;
  if (const std::optional<double> value = tracked::real_value(scale); value && *value <= 0) {
    call.reject("a scale is not positive");
  }
  Calculator calculator{call.context()};
  Element product = tracked::cast(calculator, size, DType::int64, DType::float32);
  if (is_constant(size) || !product.is_known()) {
    product = tracked::apply(calculator, Binary::multiply, DType::float32, product, scale);
  } else {
    product = tracked::real_product(calculator, DType::float32, product, scale, tracked::Rounding::down);
  }
  if (product.is_known() && settle(call, calculator)) return tracked::floor_of(product);
  return call.lost_size("the size depends on how its product with the scale is rounded");
}

}  // namespace symshape::detail::steps

// Steps that many of ONNX's operators share.
#pragma once

#include <symshape/formats/onnx/dtype.hpp>
#include <symshape/ops/op_steps.hpp>

namespace symshape::onnx::detail {

using namespace symshape::detail::steps;

inline DType dtype_attribute(const OpCall& call, std::string_view name, DType otherwise) {
  const i64 code = call.int_attribute(name, 0);
  return code != 0 ? dtype_of(code) : otherwise;
}

/// Axes that newer versions take as an input, and older ones as the attribute "axes". None where they are not constant.
inline std::optional<Axes> axes_of(const OpCall& call, std::size_t input) {
  return call.has_input(input) ? call.constants(input) : list_attribute<Axes>(call, "axes");
}

}  // namespace symshape::onnx::detail

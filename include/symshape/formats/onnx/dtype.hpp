// ONNX's numbers for element types.
#pragma once

#include <cstdint>
#include <iterator>

#include <symshape/shape/dtype.hpp>

namespace symshape::onnx::detail {

using namespace symshape::detail;

// clang-format off
inline constexpr DType dtypes_by_code[] = {
    DType::unknown, DType::float32, DType::uint8, DType::int8, DType::uint16, DType::int16, DType::int32, DType::int64,
    DType::string, DType::boolean, DType::float16, DType::float64, DType::uint32, DType::uint64, DType::complex64,
    DType::complex128, DType::bfloat16, DType::float8_e4m3fn, DType::float8_e4m3fnuz, DType::float8_e5m2,
    DType::float8_e5m2fnuz, DType::uint4, DType::int4, DType::float4_e2m1fn, DType::float8_e8m0fnu, DType::uint2,
    DType::int2, DType::float6_e2m3fn, DType::float6_e3m2fn,
};
// clang-format on

/// From a `TensorProto.DataType`; unknown for a number that is none.
constexpr DType dtype_of(std::int64_t code) {
  return code >= 0 && code < std::ssize(dtypes_by_code) ? dtypes_by_code[code] : DType::unknown;
}

constexpr std::int32_t code_of(DType dtype) {
  std::int32_t code = 0;
  while (dtypes_by_code[code] != dtype) ++code;
  return code;
}

}  // namespace symshape::onnx::detail

// DLPack tensors for `match`.
#pragma once

#include <dlpack/dlpack.h>

#include <complex>

#include <symshape/typed/match.hpp>

namespace symshape {

/// An element type by its DLPack code and width, for those that C++ has no name for: `DLElement<kDLBfloat, 16>`.
template <std::uint8_t Code, std::uint8_t Bits, std::uint16_t Lanes = 1>
struct DLElement {
  static constexpr DLDataType type{Code, Bits, Lanes};  // As a `DLTensor` states it.
};

namespace detail {

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
constexpr DLDataType dl_type_of() {
  constexpr std::uint8_t bool_code = 6;  // kDLBool, which DLPack has had since 0.8.
  constexpr auto bits = static_cast<std::uint8_t>(8 * sizeof(T));
  if constexpr (std::is_same_v<T, bool>) {
    return {bool_code, bits, 1};
  } else if constexpr (std::is_integral_v<T>) {
    return {static_cast<std::uint8_t>(std::is_signed_v<T> ? kDLInt : kDLUInt), bits, 1};
  } else if constexpr (std::is_floating_point_v<T> || is_complex<T>) {
    return {static_cast<std::uint8_t>(is_complex<T> ? kDLComplex : kDLFloat), bits, 1};
  } else {
    return T::type;
  }
}

}  // namespace detail

/// Lets `match` read a `DLTensor`: its sizes, its strides and its element type.
template <>
struct TensorTraits<DLTensor> {
  static constexpr int rank(const DLTensor& tensor) { return tensor.ndim; }
  static constexpr std::int64_t extent(const DLTensor& tensor, std::size_t axis) { return tensor.shape[axis]; }

  /// A tensor without strides is row-major.
  static constexpr std::int64_t stride(const DLTensor& tensor, std::size_t axis) {
    if (tensor.strides != nullptr) return tensor.strides[axis];
    std::uint64_t step = 1;  // `match` reports a count that overflows.
    for (auto i = static_cast<int>(axis) + 1; i < tensor.ndim; ++i) step *= static_cast<std::uint64_t>(tensor.shape[i]);
    return static_cast<std::int64_t>(step);
  }

  template <class Element>
  static constexpr bool holds(const DLTensor& tensor) {
    constexpr DLDataType type = detail::dl_type_of<std::remove_cv_t<Element>>();
    return tensor.dtype.code == type.code && tensor.dtype.bits == type.bits && tensor.dtype.lanes == type.lanes;
  }
};

}  // namespace symshape

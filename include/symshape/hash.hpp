// Opt-in: `std::hash` for dimensions and shapes. Values that compare equal hash alike at every stage.
#pragma once

#include <functional>

#include <symshape/typed/shape.hpp>

template <symshape::DimExpr D>
struct std::hash<D> {
  constexpr std::size_t operator()(const symshape::Dim& dim) const { return symshape::hash_value(dim); }
};

template <class S>
requires std::derived_from<S, symshape::Shape> || symshape::detail::IsTypedShape<S>
struct std::hash<S> {
  constexpr std::size_t operator()(const symshape::Shape& shape) const {
    std::uint64_t seed = shape.rank();
    for (const symshape::Dim& dim : shape) seed = symshape::detail::mix(seed, symshape::hash_value(dim));
    return seed;
  }
};

// Opt-in rules for the local shapes of a sharded tensor, at every stage.
#pragma once

#include <symshape/rules/shard.hpp>
#include <symshape/typed/bind.hpp>

namespace symshape {

template <ShapeLike X, AttributeLike Axis, DimLike Parts, DimLike Index>
SYMSHAPE_INLINE constexpr auto shard(const X& x, const Axis& axis, const Parts& parts, const Index& index) {
  return detail::call<rules::shard>(x, axis, parts, index);
}

template <ShapeLike X, AttributeLike Axis, DimLike Parts>
SYMSHAPE_INLINE constexpr auto shard_evenly(const X& x, const Axis& axis, const Parts& parts) {
  return detail::call<rules::shard_evenly>(x, axis, parts);
}

}  // namespace symshape

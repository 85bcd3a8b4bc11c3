// The opt-in rule for attention, at every stage.
#pragma once

#include <symshape/rules/attention.hpp>
#include <symshape/typed/bind.hpp>

namespace symshape {

template <ShapeLike Query, ShapeLike Key, ShapeLike ValueType>
SYMSHAPE_INLINE constexpr auto attention(const Query& query, const Key& key, const ValueType& value) {
  return detail::call<rules::attention>(query, key, value);
}

}  // namespace symshape

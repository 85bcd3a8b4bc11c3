// Rules for attention and recurrent layers.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault attention_wrong_rank{"attention", "an operand has the wrong rank"};
inline constexpr Fault attention_head_count_not_positive{"attention", "the number of heads is not positive"};
inline constexpr Fault attention_width_not_multiple_of_heads{"attention", "the width is no multiple of the heads"};
inline constexpr Fault attention_heads_not_multiple{"attention", "the query heads are no multiple of the key heads"};
inline constexpr Fault attention_batch_sizes_differ{"attention", "the batch sizes differ"};
inline constexpr Fault attention_head_sizes_differ{"attention", "the query's and the key's head sizes differ"};
inline constexpr Fault attention_keys_and_values_differ{"attention", "the keys and the values differ in number"};
inline constexpr Fault attention_cache_does_not_fit{"attention", "the cache does not fit the new entries"};
inline constexpr Fault recurrent_wrong_rank{"recurrent", "an operand has the wrong rank"};
inline constexpr Fault recurrent_input_sizes_differ{"recurrent", "the input's size differs from the weight's"};
inline constexpr Fault recurrent_state_does_not_fit{"recurrent", "the initial state has the wrong shape"};
}  // namespace fault

namespace rules {

/// Each operand is `[batch, heads, length, head size]`, and several query heads may share a key head.
/// The result has the query's shape with the value's head size.
constexpr Shape attention(Context& context, const Shape& query, const Shape& key, const Shape& value) {
  for (const Shape* operand : {&query, &key, &value}) {
    if (!detail::need_rank(context, *operand, 4, fault::attention_wrong_rank)) return {};
  }
  detail::need_equal(context, query[0], key[0], fault::attention_batch_sizes_differ, 0);
  detail::need_equal(context, key[0], value[0], fault::attention_batch_sizes_differ, 0);
  context.need(divisible(query[1], key[1]), fault::attention_heads_not_multiple, 1);
  detail::need_equal(context, key[1], value[1], fault::attention_keys_and_values_differ, 1);
  detail::need_equal(context, key[2], value[2], fault::attention_keys_and_values_differ, 2);
  detail::need_equal(context, query[3], key[3], fault::attention_head_sizes_differ, 3);
  return Dims{query[0], query[1], query[2], value[3]};
}

/// Of `[length, batch, features]`, or with `batch_first` of `[batch, length, features]`: the shape of all the steps'
/// outputs, with an axis for the directions, and then that of a state.
constexpr Shapes recurrent(Context& context, const Shape& x, const Dim& features, const Dim& hidden,
                           const Dim& directions, bool batch_first) {
  if (!detail::need_rank(context, x, 3, fault::recurrent_wrong_rank)) return {};
  detail::need_equal(context, x[2], features, fault::recurrent_input_sizes_differ, 2);
  if (batch_first) return {Dims{x[0], x[1], directions, hidden}, Dims{x[0], directions, hidden}};
  return {Dims{x[0], directions, x[1], hidden}, Dims{directions, x[1], hidden}};
}

}  // namespace rules

namespace detail {

/// `[batch, length, width]` to `[batch, heads, length, width//heads]`. A shape of rank 4 is already split.
constexpr Shape split_heads(Context& context, const Shape& x, const Dim& heads) {
  if (x.rank() == 4) return x.dims();
  if (!need_rank(context, x, 3, fault::attention_wrong_rank)) return {};
  need_at_least(context, heads, 1, fault::attention_head_count_not_positive);
  if (!context.need(divisible(x[2], heads), fault::attention_width_not_multiple_of_heads, 2)) return {};
  return Dims{x[0], heads, x[1], x[2] / heads};
}

/// The inverse of `split_heads`.
constexpr Shape merge_heads(const Shape& x) {
  if (x.rank() != 4) return {};
  return Dims{x[0], x[2], x[1] * x[3]};
}

/// A cache of keys or values, with new entries after it.
constexpr Shape extend_cache(Context& context, const Shape& past, const Shape& added) {
  if (!need_rank(context, past, 4, fault::attention_wrong_rank) || added.rank() != 4) return {};
  Dims dims(4, past[2] + added[2]);
  for (const std::size_t i : {0U, 1U, 3U}) {
    dims[i] = unify(context, added[i], past[i], fault::attention_cache_does_not_fit, as_axis(i));
  }
  return dims;
}

}  // namespace detail
}  // namespace symshape

// The rule for matrix products.
#pragma once

#include <symshape/rules/broadcast.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault matmul_rank_too_low{"matmul", "an operand is a scalar"};
inline constexpr Fault matmul_inner_sizes_differ{"matmul", "the inner sizes differ"};
inline constexpr Fault matmul_batch_sizes_do_not_broadcast{"matmul", "the batch sizes do not broadcast"};
}  // namespace fault

namespace rules {

/// The matrix product, as NumPy's: leading axes broadcast, and a vector's missing axis is not in the result.
/// A transposed operand has its last two axes swapped first; a vector is never transposed.
constexpr Shape matmul(Context& context, const Shape& a, const Shape& b, bool transpose_a, bool transpose_b) {
  if (!detail::need_rank_at_least(context, a, 1, fault::matmul_rank_too_low)) return {};
  if (!detail::need_rank_at_least(context, b, 1, fault::matmul_rank_too_low)) return {};
  const std::size_t a_rank = a.rank();
  const std::size_t b_rank = b.rank();
  const std::size_t a_inner = a_rank - (a_rank > 1 && transpose_a ? 2 : 1);
  const std::size_t b_inner = b_rank - (b_rank > 1 && !transpose_b ? 2 : 1);
  if (!detail::need_equal(context, a[a_inner], b[b_inner], fault::matmul_inner_sizes_differ,
                          detail::as_axis(a_inner))) {
    return {};
  }
  Dims dims = detail::broadcast_leading(context, a, b, fault::matmul_batch_sizes_do_not_broadcast, 2);
  if (a_rank > 1) dims.push_back(a[a_rank - (transpose_a ? 1 : 2)]);
  if (b_rank > 1) dims.push_back(b[b_rank - (transpose_b ? 2 : 1)]);
  return dims;
}

}  // namespace rules
}  // namespace symshape

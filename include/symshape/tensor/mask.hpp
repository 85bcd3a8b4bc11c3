// How many elements of a tensor are not zero, where they are not listed: a mask, its complement, or a triangle.
#pragma once

#include <symshape/rules/matrix.hpp>
#include <symshape/tensor/arithmetic.hpp>
#include <symshape/tensor/layout.hpp>

namespace symshape::detail::tracked {

/// How many elements are not zero; invalid where that is not known.
inline Dim count_nonzero(Context& context, const Tensor& x) {
  if (const Mask mask = mask_of(x); mask.tally() != nullptr) {
    Dim count = mask.tally()->count;
    if (const Dims& sizes = mask.tally()->triangles; !sizes.empty()) {
      // The general formula hides that one column is only cut off.
      count = sizes[2] == 1 ? max(sizes[1] - max(-sizes[3], 0), 0) : triangle_size(sizes[1], sizes[2], sizes[3]);
      count = context.simplify(sizes[0] * count);
    }
    return mask.is_complement ? product_of(x.shape().dims()) - count : count;
  }
  if (const Element value = uniform_element(x); value.is_known()) {
    return product_of(x.shape().dims()) * indicator(context, value.claim());
  }
  if (!x.knows_every_element()) return unnamed_size();
  Dim count;
  for (const Element& element : x.elements()) count = count + indicator(context, element.claim());
  return count;
}

/// Gives the number of elements that are not zero a name, which the masks that are tied to `x` share.
inline void name_count(Tensor& x, const Dim& count) {
  const Mask mask = mask_of(x);
  if (mask.tally() == nullptr) return x.set_nonzero_count(count);
  mask.tally()->count = mask.is_complement ? product_of(x.shape().dims()) - count : count;
}

/// Whether each element is 0 or 1.
inline bool is_binary(const Tensor& x) { return x.dtype() == DType::boolean || mask_of(x).is_binary; }

/// Gives a new boolean tensor a count, so that its copies and views will share it.
inline void start_mask(Tensor& x) {
  if (x.dtype() == DType::boolean && x.has_rank()) x.set_nonzero_count(unnamed_size());
}

/// Notes that the result is 1 where `x` is not zero, or where it is, and 0 elsewhere.
inline void tie_masks(Tensor& x, bool marks_zeros, Tensor& result) {
  if (!x.has_rank() || is_tracked(x) || x.extremes() != nullptr) return;
  if (mask_of(x).tally() == nullptr) x.set_nonzero_count(unnamed_size());
  const Mask mask = mask_of(x);
  set_mask(result, {mask.shared_tally, true, mask.is_complement != marks_zeros});
}

/// Notes that the elements which are not zero are as many as lie on and below a diagonal of so many matrices.
inline void set_triangles(Tensor& result, Dims copies_rows_columns_offset, bool has_only_ones) {
  set_mask(result, {Shared::make<Tally>(Tally{unnamed_size(), std::move(copies_rows_columns_offset)}), has_only_ones});
}

/// `i >= j`, for a column and a row of consecutive integers, is a triangle. One of them may be a single number.
inline void compare_ranges(Binary operation, const Tensor& a, const Tensor& b, Tensor& result) {
  const auto is_consecutive = [](const Tensor& x) {
    return x.progression() != nullptr ? x.progression()->step == 1 : x.elements().size() == 1;
  };
  if (operation < Binary::less || !is_consecutive(a) || !is_consecutive(b) || !is_outer_pair(a, b)) return;
  const Tensor& high = operation >= Binary::greater ? a : b;
  const Tensor& low = operation >= Binary::greater ? b : a;
  const Element high_start = element_at(high, 0);
  const Element low_start = element_at(low, 0);
  if (!high_start.is_integer() || !low_start.is_integer()) return;
  const Dim rows = product_of(high.shape().dims());
  const Dim columns = product_of(low.shape().dims());
  const bool is_strict = operation == Binary::less || operation == Binary::greater;
  const Dim offset = high_start.integer() - low_start.integer() - (is_strict ? 1 : 0);
  // Reversing both axes and transposing keeps the count, and makes a single row a column.
  set_triangles(result, rows == 1 ? Dims{1, columns, rows, offset + 1 - columns} : Dims{1, rows, columns, offset},
                true);
}

/// Follows a mask through an operation with one constant, such as `x == 0` or `1 - mask`.
inline void follow_mask(Calculator& calculator, Binary operation, Tensor& a, Tensor& b, Tensor& result) {
  if (!result.has_rank() || is_tracked(result) || a.dtype() != b.dtype()) return;
  start_mask(result);
  if (a.progression() != nullptr || b.progression() != nullptr) return compare_ranges(operation, a, b, result);
  const bool is_first = b.elements().size() == 1;
  Tensor& x = is_first ? a : b;
  const std::span<const Element> other = (is_first ? b : a).elements();
  if (other.size() != 1 || !other[0].is_known() || (!other[0].is_claim() && !real_value(other[0]))) return;
  const bool is_test = operation == Binary::equal || operation == Binary::not_equal;
  if (is_test && real_value(other[0]) == 0.0) return tie_masks(x, operation == Binary::equal, result);
  const bool may_keep_bits = is_comparison(operation) || operation == Binary::subtract || operation == Binary::bit_xor;
  if (!may_keep_bits || !is_binary(x)) return;
  const auto bit = [&calculator](bool value, DType dtype) {
    return cast(calculator, Element::boolean(value), DType::boolean, dtype);
  };
  const auto gives = [&](bool operand, bool value) {
    const Element own = bit(operand, x.dtype());
    const Element found = apply(calculator, operation, x.dtype(), is_first ? own : other[0], is_first ? other[0] : own);
    return found.is_known() && found == bit(value, result.dtype());
  };
  for (const bool marks_zeros : {false, true}) {
    if (gives(false, marks_zeros) && gives(true, !marks_zeros)) tie_masks(x, marks_zeros, result);
  }
}

}  // namespace symshape::detail::tracked

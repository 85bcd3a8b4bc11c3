// Rules for matrix factorisations, linear systems and Fourier transforms. Leading axes are a batch.
#pragma once

#include <symshape/rules/matrix.hpp>

namespace symshape::rules {

/// One number for each square matrix.
constexpr Shape determinant(Context& context, const Shape& x) { return detail::square_matrix_of(context, x).batch; }

/// The values and the vectors of square matrices. The second is also the shape of an inverse or a Cholesky factor.
constexpr std::array<Shape, 2> eigen(Context& context, const Shape& x) {
  const detail::Matrix matrix = detail::square_matrix_of(context, x);
  return {matrix.with({matrix.rows}), matrix.with({matrix.rows, matrix.rows})};
}

/// U, the singular values and V transposed. With `is_full` the two factors are square.
constexpr std::array<Shape, 3> svd(Context& context, const Shape& x, bool is_full) {
  const detail::Matrix matrix = detail::matrix_of(context, x);
  const Dim count = detail::lesser(context, matrix.rows, matrix.columns);
  return {matrix.with({matrix.rows, is_full ? matrix.rows : count}), matrix.with({count}),
          matrix.with({is_full ? matrix.columns : count, matrix.columns})};
}

/// Q and R, which are also the shapes of L and U. With `is_full` the first is square.
constexpr std::array<Shape, 2> qr(Context& context, const Shape& x, bool is_full) {
  const detail::Matrix matrix = detail::matrix_of(context, x);
  Dim inner = matrix.rows;
  if (!is_full) inner = detail::lesser(context, matrix.rows, matrix.columns);
  return {matrix.with({matrix.rows, inner}), matrix.with({inner, matrix.columns})};
}

/// The x of `a x = b`, where a is square and b may be a vector.
constexpr Shape solve(Context& context, const Shape& a, const Shape& b) {
  return detail::solution(context, detail::square_matrix_of(context, a), b);
}

/// The transform of a real signal along the axis, which keeps the frequencies that are not negative.
constexpr Shape rfft(Context& context, const Shape& x, std::int64_t axis) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::fft_axis_out_of_range, index)) return {};
  detail::need_at_least(context, x[index], 1, fault::fft_length_not_positive, detail::as_axis(index));
  return detail::with_size(x, index, x[index] / 2 + 1);
}

/// The real signal of this length that has the spectrum. The constant length 0 stands for the even one.
constexpr Shape irfft(Context& context, const Shape& x, std::int64_t axis, const Dim& length) {
  std::size_t index = 0;
  if (!detail::resolve_axis(context, axis, x.rank(), fault::fft_axis_out_of_range, index)) return {};
  Dim size = length;
  if (length == 0) size = (x[index] - 1) * 2;
  detail::need_at_least(context, size, 1, fault::fft_length_not_positive, detail::as_axis(index));
  return detail::with_size(x, index, size);
}

}  // namespace symshape::rules

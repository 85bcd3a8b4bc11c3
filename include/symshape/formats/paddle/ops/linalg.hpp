// Matrix products, factorisations and transforms of signals.
#pragma once

#include <symshape/formats/paddle/ops/common.hpp>
#include <symshape/rules/einsum.hpp>
#include <symshape/rules/linalg.hpp>
#include <symshape/rules/matmul.hpp>
#include <symshape/rules/matrix.hpp>
#include <symshape/rules/signal.hpp>

namespace symshape::paddle::detail {

inline void matmul_op(OpCall& call) {
  const bool transpose_x = flag(call, "transpose_x") || flag(call, "trans_x");
  const bool transpose_y = flag(call, "transpose_y") || flag(call, "trans_y") || flag(call, "transpose_weight");
  call.set_shape(0, rules::matmul(call.context(), call.shape(0), call.shape(1), transpose_x, transpose_y));
}

/// The batch does not broadcast.
inline void bmm_op(OpCall& call) {
  need_equal(call.context(), call.shape(0, 3, 3)[0], call.shape(1, 3, 3)[0], operand_does_not_fit, 0);
  matmul_op(call);
}

inline void addmm_op(OpCall& call) {
  const Shape product = rules::matmul(call.context(), call.shape(1, 2, 3), call.shape(2, 2, 3), false, false);
  call.check();
  need_stretches(call, 0, product);
  call.set_shape(0, product);
}

/// Each operand is first flattened to a matrix, after so many axes.
inline void matmul_with_flatten_op(OpCall& call) {
  const Shape& x = call.shape(0);
  const Shape& y = call.shape(1);
  const std::size_t x_cut = axis_index(call, call.int_attribute("x_num_col_dims"), x.rank());
  const std::size_t y_cut = axis_index(call, call.int_attribute("y_num_col_dims"), y.rank());
  need_equal(call.context(), product_of(x.dims(), x_cut, x.rank()), product_of(y.dims(), 0, y_cut),
             fault::matmul_inner_sizes_differ);
  call.set_shape(0, spliced(x, x_cut, x.rank(), spliced(y, 0, y_cut, {}).dims()));
}

inline void dot_op(OpCall& call) {
  call.set_shape(
      0, with_tail(unify_shapes(call.context(), call.shape(0, 1, 2), call.shape(1), operand_does_not_fit), 1, {}));
}

inline void multi_dot_op(OpCall& call) {
  const Shapes factors = shapes_of(members_of(call, 0));
  if (factors.empty()) call.reject("the list is empty");
  Shape product = factors[0];
  for (std::size_t i = 1; i < factors.size(); ++i)
    product = rules::matmul(call.context(), product, factors[i], false, false);
  call.set_shape(0, std::move(product));
}

inline void einsum_op(OpCall& call) {
  call.set_shape(0, rules::einsum(call.context(), call.text_attribute("equation"), shapes_of(members_of(call, 0))));
}

inline void bilinear_op(OpCall& call) {
  call.set_shape(0, rules::einsum(call.context(), "bi,bj,oij->bo", {call.shape(0), call.shape(1), call.shape(2)}));
}

inline void kron_op(OpCall& call) { call.set_shape(0, rules::kron(call.context(), call.shape(0), call.shape(1))); }

inline Shape diagonal_of(OpCall& call) {
  return rules::diagonal(call.context(), call.shape(0), call.int_attribute("offset"), call.int_attribute("axis1", 0),
                         call.int_attribute("axis2", 1));
}
inline void diagonal_op(OpCall& call) { call.set_shape(0, diagonal_of(call)); }
inline void trace_op(OpCall& call) { call.set_shape(0, with_tail(diagonal_of(call), 1, {})); }

inline void diag_embed_op(OpCall& call) {
  const Shape x = call.shape(0).rank() == 0 ? Shape{1} : call.shape(0);
  call.set_shape(0, rules::diag_embed(call.context(), x, call.int_attribute("offset"), call.int_attribute("dim1", -2),
                                      call.int_attribute("dim2", -1)));
}

inline void diag_op(OpCall& call) { (call.shape(0, 0, 2).rank() == 2 ? diagonal_op : diag_embed_op)(call); }

inline Matrix square_input(OpCall& call, std::size_t input = 0) {
  return square_matrix_of(call.context(), call.shape(input));
}

inline void square_op(OpCall& call) { call.set_shape(0, eigen_factors(call.context(), call.shape(0))[1]); }
inline void det_op(OpCall& call) { set_all_shapes(call, square_input(call).batch); }
/// The sign and the logarithm are stacked.
inline void slogdet_op(OpCall& call) { call.set_shape(0, spliced(square_input(call).batch, 0, 0, {2})); }

inline void eig_op(OpCall& call) {
  const auto [values, vectors] = eigen_factors(call.context(), call.shape(0));
  set_shapes(call, {values, flag(call, "is_test") ? Shape{0} : vectors});
}

/// A tolerance for each matrix broadcasts with the batch.
inline void matrix_rank_op(OpCall& call) {
  Shapes batches{matrix_of(call.context(), call.shape(0)).batch};
  for (std::size_t i = 1; i < call.input_count(); ++i) {
    if (call.has_input(i)) batches.push_back(call.shape(i));
  }
  call.set_shape(0, rules::elementwise(call.context(), batches));
}

inline void svd_op(OpCall& call) {
  const auto [left, values, right] = singular_factors(call.context(), call.shape(0), flag(call, "full_matrices"));
  set_shapes(call, call.op() == "svd" ? Shapes{left, values, right} : Shapes{values});
}

inline void qr_op(OpCall& call) {
  const std::string_view mode = call.text_attribute("mode");
  const auto [q, r] = triangular_factors(call.context(), call.shape(0), mode == "complete");
  set_shapes(call, {mode == "r" ? Shape{0} : q, r});
}

/// Both factors in one matrix, the pivots, and a status.
inline void lu_op(OpCall& call) {
  const Shape pivots = singular_factors(call.context(), call.shape(0), false)[1];
  set_shapes(call, {call.shape(0), pivots, with_tail(pivots, 1, {})});
}

inline void lu_unpack_op(OpCall& call) {
  const auto [lower, upper] = triangular_factors(call.context(), call.shape(0), false);
  set_shape_if(call, 0, "unpack_pivots", triangular_factors(call.context(), call.shape(0), true)[0]);
  set_shape_if(call, 1, "unpack_ludata", lower);
  set_shape_if(call, 2, "unpack_ludata", upper);
}

inline void solve_op(OpCall& call) { call.set_shape(0, solution(call.context(), square_input(call), call.shape(1))); }

/// The right-hand side comes first.
inline void factored_solve_op(OpCall& call) {
  call.set_shape(0, solution(call.context(), square_input(call, 1), call.shape(0, 2)));
}

/// The solution, the residuals, the ranks and the singular values. Residuals exist only for some data.
inline void lstsq_op(OpCall& call) {
  const Matrix a = matrix_of(call.context(), call.shape(0));
  const Shape x = solution(call.context(), a, call.shape(1, 2));
  call.check();
  // The kernel drops a batch of one matrix.
  call.set_shape(0, product_of(a.batch.dims()) == 1 ? spliced(x, 0, x.rank() - 2, {}) : x);
  call.set_shape(2, a.batch);
  call.set_shape(3, singular_factors(call.context(), call.shape(0), false)[1]);
}

inline i64 last_transformed_axis(OpCall& call) {
  if (call.ints_attribute("axes").empty()) call.reject("it has no axes");
  return call.ints_attribute("axes").back();
}

inline void fft_r2c_op(OpCall& call) {
  if (!flag(call, "onesided")) return like_op<0>(call);
  call.set_shape(0, half_spectrum(call.context(), call.shape(0), last_transformed_axis(call)));
}

inline void fft_c2r_op(OpCall& call) {
  const Dim length = std::max<i64>(call.int_attribute("last_dim_size", 0), 0);
  call.set_shape(0, real_signal(call.context(), call.shape(0), last_transformed_axis(call), length));
}

inline void frame_op(OpCall& call) {
  call.set_shape(0, rules::frame(call.context(), call.shape(0), call.int_attribute("frame_length"),
                                 call.int_attribute("hop_length"), call.int_attribute("axis", -1)));
}

inline void overlap_add_op(OpCall& call) {
  call.set_shape(0, rules::overlap_add(call.context(), call.shape(0), call.int_attribute("hop_length"),
                                       call.int_attribute("axis", -1)));
}

inline void stft_op(OpCall& call) {
  call.set_shape(0, rules::stft(call.context(), call.shape(0), call.shape(1), call.int_attribute("n_fft"),
                                call.int_attribute("hop_length"), flag(call, "onesided")));
}

/// A quantised weight is stored transposed, and with 4 bits two columns share a row.
inline i64 columns_per_row(const OpCall& call) {
  return call.text_attribute("algo", call.text_attribute("weight_dtype", "int8")).ends_with("int4") ? 2 : 1;
}

inline void weight_quantize_op(OpCall& call) {
  const Shape& x = call.shape(0, 2, 2);
  if (!call.text_attribute("algo").starts_with("weight_only") && call.text_attribute("algo") != "llm.int8") return;
  const i64 group = call.int_attribute("group_size", -1);
  set_shapes(call,
             {Dims{x[1] / columns_per_row(call), x[0]}, group > 0 ? Dims{ceil_div(x[0], group), x[1]} : Dims{x[1]}});
}

inline void weight_dequantize_op(OpCall& call) {
  call.set_shape(0, Dims{call.shape(0, 2, 2)[1], call.size(0, 0) * columns_per_row(call)});
}

inline void quantized_linear_op(OpCall& call) {
  const Dims weight{call.shape(1, 2, 2)[1], call.size(1, 0) * columns_per_row(call)};
  call.set_shape(0, rules::matmul(call.context(), call.shape(0), weight, false, false));
}

inline constexpr OpFamily linalg_ops[] = {
    {"fused_gemm_epilogue linear_v2 matmul mv", matmul_op},
    {"bmm", bmm_op},
    {"addmm baddbmm", addmm_op},
    {"matmul_with_flatten", matmul_with_flatten_op},
    {"dot", dot_op},
    {"multi_dot", multi_dot_op},
    {"einsum", einsum_op},
    {"bilinear", bilinear_op},
    {"kron", kron_op},
    {"cross fft_c2c", like_op<0>},
    {"diag", diag_op},
    {"diag_embed", diag_embed_op},
    {"diagonal", diagonal_op},
    {"trace", trace_op},
    {"cholesky inverse matrix_power", square_op},
    {"det slogdet_v2", det_op},
    {"slogdet", slogdet_op},
    {"eig eigh eigvals eigvalsh", eig_op},
    {"matrix_rank matrix_rank_atol_rtol matrix_rank_tol", matrix_rank_op},
    {"svd svdvals", svd_op},
    {"qr", qr_op},
    {"lu", lu_op},
    {"lu_unpack", lu_unpack_op},
    {"solve triangular_solve", solve_op},
    {"cholesky_solve lu_solve", factored_solve_op},
    {"lstsq", lstsq_op},
    {"fft_r2c", fft_r2c_op},
    {"fft_c2r", fft_c2r_op},
    {"frame", frame_op},
    {"overlap_add", overlap_add_op},
    {"stft", stft_op},
    {"weight_quantize", weight_quantize_op},
    {"weight_dequantize", weight_dequantize_op},
    {"llm_int8_linear weight_only_linear", quantized_linear_op},
};

}  // namespace symshape::paddle::detail

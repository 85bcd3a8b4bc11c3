#include <symshape/analysis.hpp>
#include <symshape/attention.hpp>
#include <symshape/einops.hpp>
#include <symshape/image.hpp>
#include <symshape/indexing.hpp>
#include <symshape/linalg.hpp>
#include <symshape/onnx.hpp>
#include <symshape/paddle.hpp>
#include <symshape/shard.hpp>
#include <symshape/symshape.hpp>

#include "api.hpp"

inline void use_faults() {
  using namespace ss::fault;
  using namespace ss::assumption;
  are<ss::Fault>(cast_size_fits, negated_slice_bound_is_not_zero, reshape_target_is_not_zero);
  are<ss::Fault>(
      as_complex_last_size_is_not_two, as_complex_rank_too_low, assumption_does_not_hold, attention_batch_sizes_differ,
      attention_cache_does_not_fit, attention_head_count_not_positive, attention_head_sizes_differ,
      attention_heads_not_multiple, attention_keys_and_values_differ, attention_width_not_multiple_of_heads,
      attention_wrong_rank, attribute_is_not_constant, bind_count_does_not_fit_index_type,
      bind_extent_does_not_fit_index_type, bind_name_has_two_values, block_cannot_run, concat_axis_out_of_range,
      concat_has_no_operands, concat_ranks_differ, concat_sizes_differ, conv_attribute_has_wrong_length,
      conv_attribute_too_small, conv_channels_differ, conv_channels_not_multiple_of_groups, conv_kernel_exceeds_input,
      conv_transpose_output_is_empty, conv_wrong_rank, data_dependent_name_in_use, data_dependent_size_out_of_bounds,
      depth_to_space_block_not_positive, depth_to_space_channels_not_multiple, depth_to_space_wrong_rank,
      diag_embed_axis_out_of_range_or_repeated, diag_embed_rank_too_low, diagonal_axis_out_of_range_or_repeated,
      einsum_operand_count_differs, einsum_output_axis_is_unknown, einsum_rank_differs, einsum_sizes_differ,
      einsum_sizes_do_not_broadcast, elementwise_sizes_do_not_broadcast, expand_size_does_not_broadcast,
      expand_target_is_negative, expand_target_rank_too_low, extent_axis_out_of_range);
  are<ss::Fault>(fft_axis_out_of_range, fft_length_not_positive, flatten_axes_out_of_order, flatten_axis_out_of_range,
                 fold_attribute_is_wrong, fold_columns_do_not_fit, frame_axis_not_first_or_last, frame_hop_not_positive,
                 frame_length_exceeds_signal, frame_length_not_positive, frame_rank_too_low, gather_axis_out_of_range,
                 gather_elements_axis_out_of_range, gather_elements_indices_exceed_input, gather_elements_ranks_differ,
                 gather_nd_batch_sizes_differ, gather_nd_depth_not_constant, gather_nd_rank_too_low,
                 grid_sample_grid_does_not_fit, grid_sample_wrong_rank, group_norm_channels_not_multiple,
                 index_out_of_range, input_has_wrong_rank, integer_divisor_is_zero, lerp_sizes_do_not_broadcast,
                 match_cannot_solve_for_name, match_element_type_differs, match_name_is_multiplied_by_zero,
                 match_rank_differs, match_size_differs, match_size_is_not_an_integer, match_stride_is_not_contiguous,
                 matmul_batch_sizes_do_not_broadcast, matmul_inner_sizes_differ, matmul_rank_too_low,
                 matrix_is_not_square, matrix_rank_too_low, name_has_no_value, norm_parameter_does_not_fit,
                 one_hot_axis_out_of_range, one_hot_depth_is_negative, operation_axis_out_of_range,
                 overlap_add_axis_not_first_or_last, overlap_add_has_no_frames, overlap_add_hop_exceeds_frame,
                 overlap_add_hop_not_positive, overlap_add_rank_too_low);
  are<ss::Fault>(
      pad_amounts_have_wrong_length, pad_removes_more_than_the_size, pattern_axis_has_no_size, pattern_axis_is_repeated,
      pattern_axis_only_in_input, pattern_axis_only_in_output, pattern_divides_by_zero, pattern_ends_too_early,
      pattern_given_axis_unknown_or_repeated, pattern_given_size_is_negative, pattern_text_is_unexpected,
      pool_attribute_has_wrong_length, pool_attribute_too_small, pool_kernel_exceeds_input, pool_rank_too_low,
      pyramid_hash_attribute_too_small, pyramid_hash_list_is_missing, pyramid_hash_list_size_differs,
      pyramid_hash_weight_size_differs, pyramid_hash_width_not_multiple, pyramid_hash_wrong_rank, range_step_is_zero,
      rearrange_rank_differs, rearrange_size_differs, rearrange_size_not_multiple, recurrent_input_sizes_differ,
      recurrent_state_does_not_fit, recurrent_wrong_rank, reduce_axis_out_of_range_or_repeated, reduce_rank_differs,
      reduce_size_differs, reduce_size_not_multiple, repeat_interleave_axis_out_of_range,
      repeat_interleave_count_is_negative, repeat_rank_differs, repeat_size_differs, repeat_size_not_multiple,
      reshape_copies_missing_axis, reshape_count_not_multiple, reshape_element_counts_differ,
      reshape_infers_beside_zero, reshape_infers_several_sizes, reshape_target_is_negative, result_size_is_negative,
      roi_pool_size_not_positive, roi_pool_wrong_rank);
  are<ss::Fault>(scatter_updates_have_wrong_shape, shape_divisor_is_zero, shape_size_is_negative,
                 shape_sizes_do_not_broadcast, shard_axis_out_of_range, shard_has_no_parts, shard_index_out_of_range,
                 shard_size_not_multiple, signature_is_not_met, size_divides_by_zero, size_expression_too_large,
                 size_is_invalid, size_overflows, sizes_do_not_broadcast, slice_axis_out_of_range, slice_step_is_zero,
                 solve_batch_sizes_do_not_broadcast, solve_rows_differ, space_to_depth_block_not_positive,
                 space_to_depth_size_not_multiple, space_to_depth_wrong_rank, split_axis_out_of_range,
                 split_infers_several_sections, split_part_count_out_of_range, split_section_is_negative,
                 split_sections_do_not_add_up, split_size_not_multiple, squeeze_axis_out_of_range_or_repeated,
                 squeeze_rank_depends_on_size, squeeze_size_is_not_one, stack_axis_out_of_range, stack_has_no_operands,
                 stack_ranks_differ, stack_sizes_differ, stft_hop_not_positive, stft_length_exceeds_signal,
                 stft_length_not_positive, stft_window_length_differs, stft_wrong_rank, tile_count_is_negative,
                 top_k_axis_out_of_range, top_k_count_exceeds_size, top_k_count_is_negative,
                 transpose_axis_out_of_range_or_repeated, transpose_order_has_wrong_length,
                 unsqueeze_axis_out_of_range_or_repeated);
}

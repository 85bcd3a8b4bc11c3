// Rules that cut a signal into frames and put it together again.
#pragma once

#include <symshape/shape/steps.hpp>

namespace symshape {
namespace fault {
inline constexpr Fault frame_rank_too_low{"frame", "the rank is too low"};
inline constexpr Fault frame_axis_not_first_or_last{"frame", "the axis must be 0 or -1"};
inline constexpr Fault frame_length_not_positive{"frame", "the frame length is not positive"};
inline constexpr Fault frame_hop_not_positive{"frame", "the hop length is not positive"};
inline constexpr Fault frame_length_exceeds_signal{"frame", "the frame is longer than the signal"};
inline constexpr Fault overlap_add_rank_too_low{"overlap_add", "the rank is too low"};
inline constexpr Fault overlap_add_axis_not_first_or_last{"overlap_add", "the axis must be 0 or -1"};
inline constexpr Fault overlap_add_hop_not_positive{"overlap_add", "the hop length is not positive"};
inline constexpr Fault overlap_add_hop_exceeds_frame{"overlap_add", "the hop is longer than the frame"};
inline constexpr Fault overlap_add_has_no_frames{"overlap_add", "there is no frame"};
inline constexpr Fault stft_wrong_rank{"stft", "an operand has the wrong rank"};
inline constexpr Fault stft_length_not_positive{"stft", "the transform length is not positive"};
inline constexpr Fault stft_hop_not_positive{"stft", "the hop length is not positive"};
inline constexpr Fault stft_window_length_differs{"stft", "the window and the transform differ in length"};
inline constexpr Fault stft_length_exceeds_signal{"stft", "the transform is longer than the signal"};
}  // namespace fault

namespace detail {

/// How many windows of this length fit, one every `hop`.
constexpr Dim frame_count(const Dim& size, const Dim& length, const Dim& hop) { return (size - length) / hop + 1; }

}  // namespace detail

namespace rules {

/// Cuts a signal into `n = (T - length)//hop + 1` frames, and needs `T >= length`.
/// Axis -1: `[..., T]` to `[..., length, n]`. Axis 0: `[T, ...]` to `[n, length, ...]`.
constexpr Shape frame(Context& context, const Shape& x, const Dim& length, const Dim& hop, std::int64_t axis) {
  if (axis != 0 && axis != -1) context.fail(fault::frame_axis_not_first_or_last, axis, -1);
  if (!detail::need_rank_at_least(context, x, 1, fault::frame_rank_too_low)) return {};
  const std::size_t index = axis == 0 ? 0 : x.rank() - 1;
  detail::need_at_least(context, length, 1, fault::frame_length_not_positive);
  detail::need_at_least(context, hop, 1, fault::frame_hop_not_positive);
  if (!context.need(le(length, x[index]), fault::frame_length_exceeds_signal, detail::as_axis(index))) return {};
  const Dim count = detail::frame_count(x[index], length, hop);
  return detail::spliced(x, index, index + 1, {axis == 0 ? count : length, axis == 0 ? length : count});
}

/// The inverse of `frame`, with `T = (n - 1)*hop + length`.
constexpr Shape overlap_add(Context& context, const Shape& x, const Dim& hop, std::int64_t axis) {
  if (axis != 0 && axis != -1) context.fail(fault::overlap_add_axis_not_first_or_last, axis, -1);
  if (!detail::need_rank_at_least(context, x, 2, fault::overlap_add_rank_too_low)) return {};
  const std::size_t first = axis == 0 ? 0 : x.rank() - 2;
  const std::size_t count_axis = axis == 0 ? 0 : first + 1;
  const std::size_t length_axis = axis == 0 ? 1 : first;
  detail::need_at_least(context, hop, 1, fault::overlap_add_hop_not_positive);
  detail::need_at_least(context, x[count_axis], 1, fault::overlap_add_has_no_frames, detail::as_axis(count_axis));
  if (!context.need(le(hop, x[length_axis]), fault::overlap_add_hop_exceeds_frame, detail::as_axis(length_axis))) {
    return {};
  }
  return detail::spliced(x, first, first + 2, {(x[count_axis] - 1) * hop + x[length_axis]});
}

/// The short-time Fourier transform: `[N, T]` and a window `[length]` to `[N, bins, n]`, with n as for `frame`.
/// There are `length//2 + 1` bins if it is one-sided, and otherwise `length`.
constexpr Shape stft(Context& context, const Shape& x, const Shape& window, const Dim& length, const Dim& hop,
                     bool one_sided) {
  if (!detail::need_rank(context, x, 2, fault::stft_wrong_rank)) return {};
  if (!detail::need_rank(context, window, 1, fault::stft_wrong_rank)) return {};
  detail::need_at_least(context, length, 1, fault::stft_length_not_positive);
  detail::need_at_least(context, hop, 1, fault::stft_hop_not_positive);
  detail::need_equal(context, window[0], length, fault::stft_window_length_differs, 0);
  if (!context.need(le(length, x[1]), fault::stft_length_exceeds_signal, 1)) return {};
  Dim bins = length;
  if (one_sided) bins = length / 2 + 1;
  return Dims{x[0], bins, detail::frame_count(x[1], length, hop)};
}

}  // namespace rules
}  // namespace symshape

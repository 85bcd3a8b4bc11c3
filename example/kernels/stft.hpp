// A short-time Fourier transform and its inverse by overlap-add, one output element at a time, for the CPU and for
// CUDA.
#pragma once

#include <complex>
#include <numbers>

#include <symshape/symshape.hpp>

#include "compare.hpp"

namespace example {

namespace ss = symshape;
using ss::c;

inline constexpr auto B = ss::sym<"B">;
inline constexpr auto T = ss::sym<"T">;
inline constexpr int window_length = 16;
inline constexpr int hop = 4;

inline constexpr auto signal_shape = ss::shape(B, T);
inline constexpr auto spectrum_shape = ss::stft(signal_shape, ss::shape(c<window_length>), c<window_length>, c<hop>);
inline constexpr auto frame_shape = ss::frame(signal_shape, c<window_length>, c<hop>);
inline constexpr auto restored_shape = ss::overlap_add(frame_shape, c<hop>);
static_assert(ss::prove(ss::le(ss::extent<1>(restored_shape), T)) == ss::proved);

/// The phase of step `k` of one turn over the window.
SYMSHAPE_HOST_DEVICE inline float phase(std::int64_t k) {
  return 6.28318531F * static_cast<float>(k % window_length) / window_length;
}
SYMSHAPE_HOST_DEVICE inline float hamming(std::int64_t k) { return 0.54F - 0.46F * cosf(phase(k)); }

/// Writes the real and the imaginary part of element `index` of the spectrum.
template <class Signal, class Spectrum>
SYMSHAPE_HOST_DEVICE void analyse(int index, const float* x, Signal signal, float* out, Spectrum spectrum) {
  const auto [batches, bins, count] = spectrum;
  const std::int64_t bin = index / count % bins;
  const float* frame = x + index / count / bins * ss::extent<1>(signal) + std::int64_t{index % count} * hop;
  float real = 0;
  float imaginary = 0;
  for (int k = 0; k < window_length; ++k) {
    real += frame[k] * hamming(k) * cosf(phase(bin * k));
    imaginary -= frame[k] * hamming(k) * sinf(phase(bin * k));
  }
  out[std::int64_t{2} * index] = real;
  out[std::int64_t{2} * index + 1] = imaginary;
}

/// Writes sample `index` of the restored signal, from every frame that covers it.
template <class Spectrum, class Restored>
SYMSHAPE_HOST_DEVICE void synthesise(int index, const float* in, Spectrum spectrum, float* y, Restored restored) {
  const auto [batches, bins, count] = spectrum;
  const int batch = index / ss::extent<1>(restored);
  const int time = index % ss::extent<1>(restored);
  float sum = 0;
  float weight = 0;
  for (int k = time % hop; k < window_length && k <= time; k += hop) {
    const int frame = (time - k) / hop;
    if (frame >= count) continue;
    for (std::int64_t bin = 0; bin < bins; ++bin) {
      const float* value = in + 2 * ((batch * bins + bin) * count + frame);
      const float mirrors = bin == 0 || bin == bins - 1 ? 1 : 2;
      sum += mirrors * (value[0] * cosf(phase(bin * k)) - value[1] * sinf(phase(bin * k))) / window_length;
    }
    weight += hamming(k);
  }
  y[index] = sum / weight;
}

/// `transform(x, signal, spectrum, restored)` returns the spectrum's values and the restored signal.
template <class Transform>
bool check_stft(Transform transform, int batches, int samples) {
  const Floats x = random_floats(std::int64_t{batches} * samples, 1);
  Floats expected_spectrum;
  Floats expected_signal;
  for (int batch = 0; batch < batches; ++batch) {
    const float* row = x.data() + std::int64_t{batch} * samples;
    int covered = 0;
    for (int bin = 0; 2 * bin <= window_length; ++bin) {
      for (int start = 0; start + window_length <= samples; start += hop) {
        std::complex<double> sum;
        for (int k = 0; k < window_length; ++k) {
          const double turn = 2 * std::numbers::pi * k / window_length;
          sum += row[start + k] * (0.54 - 0.46 * std::cos(turn)) * std::polar(1.0, -turn * bin);
        }
        expected_spectrum.insert(expected_spectrum.end(),
                                 {static_cast<float>(sum.real()), static_cast<float>(sum.imag())});
        covered = start + window_length;
      }
    }
    expected_signal.insert(expected_signal.end(), row, row + covered);
  }
  const auto sizes = ss::match(signal_shape, ss::shape(batches, samples));
  const auto spectrum = ss::bind<int>(spectrum_shape, sizes);
  const auto restored = ss::bind<int>(restored_shape, sizes);
  const auto [values, y] = transform(x, ss::bind<int>(signal_shape, sizes), spectrum, restored);
  return agrees("spectrum " + ss::to_string(spectrum), values, expected_spectrum) &&
         agrees("restored " + ss::to_string(restored), y, expected_signal);
}

template <class Transform>
int check_stft(Transform transform) {
  return check_stft(transform, 1, 16) && check_stft(transform, 3, 103) ? 0 : 1;
}

}  // namespace example

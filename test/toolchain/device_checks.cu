// Checks, rules and extents in device code. Compiling is most of the test; with a GPU it also runs.
#include <cuda/std/mdspan>

#include <symshape/einops.hpp>
#include <symshape/interop/mdspan.hpp>
#include <symshape/symshape.hpp>

#include "../../example/kernels/device.hpp"

namespace ss = symshape;
using ss::c;

/// The form of CuTe's constants.
template <int N>
struct Foreign {
  static constexpr int value = N;
};

template <class Frames, class Span>
__global__ void check_on_device(Frames frames, Span span, int samples, float* results) {
  constexpr auto B = ss::sym<"B">;
  constexpr auto T = ss::sym<"T">;
  const auto sized = ss::bind(ss::attempt(frames), B = 2, T = samples);
  const auto too_short = ss::frame(ss::shape(ss::attempt(samples / 100)), Foreign<400>{}, c<160>);
  const auto matched = ss::match(ss::contiguous(ss::attempt(ss::shape(B, c<2> * T))), span);
  const auto heads = ss::rearrange<"(h d) -> d h">(ss::shape(samples), ss::named<"h">(c<8>));
  results[0] = sized ? ss::extent<2>(*sized) : -1;
  results[1] = too_short ? -1 : too_short.error.axis;
  results[2] = matched ? (*matched)[ss::ceil_div(T, c<2>)] : -1;
  results[3] = ss::strides(ss::transpose(heads)).template get<0>();
}

int main() {
  example::require_gpu();
  const example::DeviceFloats results(example::zeros(4));
  const cuda::std::mdspan span(results.data(), 1, 4);
  const auto frames = ss::frame(ss::shape(ss::sym<"B">, ss::sym<"T">), c<400>, c<160>);
  check_on_device<<<1, 1>>>(frames, span, 16000, results.data());
  return example::agrees("checks on the device", results.to_host(), {98, 0, 1, 2000}) ? 0 : 1;
}

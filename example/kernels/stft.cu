// The transform of stft.hpp as CUDA kernels. Bound shapes are passed by value.
#include "device.hpp"
#include "stft.hpp"

using namespace example;

template <class Signal, class Spectrum>
__global__ void analyse_all(const float* x, Signal signal, float* out, Spectrum spectrum) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < static_cast<unsigned>(ss::numel(spectrum))) analyse(index, x, signal, out, spectrum);
}

template <class Spectrum, class Restored>
__global__ void synthesise_all(const float* in, Spectrum spectrum, float* y, Restored restored) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < static_cast<unsigned>(ss::numel(restored))) synthesise(index, in, spectrum, y, restored);
}

int main() {
  require_gpu();
  return check_stft([](const Floats& samples, auto signal, auto spectrum, auto restored) {
    constexpr int threads = 128;
    const DeviceFloats x(samples);
    const DeviceFloats values(zeros(std::int64_t{2} * ss::numel(spectrum)));
    const DeviceFloats y(zeros(ss::numel(restored)));
    analyse_all<<<ss::ceil_div(ss::numel(spectrum), threads), threads>>>(x.data(), signal, values.data(), spectrum);
    synthesise_all<<<ss::ceil_div(ss::numel(restored), threads), threads>>>(values.data(), spectrum, y.data(),
                                                                            restored);
    return std::pair{values.to_host(), y.to_host()};
  });
}

// Memory and errors for the CUDA examples.
#pragma once

#include <cuda_runtime.h>

#include <cstdlib>

#include "compare.hpp"

namespace example {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

/// Prints the card's name. Without one, exits with the status that tests report as a skip.
inline void require_gpu() {
  cudaDeviceProp card{};
  if (cudaGetDeviceProperties(&card, 0) != cudaSuccess) {
    std::printf("skipped: no GPU\n");
    std::exit(77);
  }
  std::printf("on %s\n", card.name);
}

class DeviceFloats {
 public:
  explicit DeviceFloats(const Floats& values) : count_(values.size()) {
    check(cudaMalloc(&data_, count_ * sizeof(float)));
    check(cudaMemcpy(data_, values.data(), count_ * sizeof(float), cudaMemcpyHostToDevice));
  }
  DeviceFloats(const DeviceFloats&) = delete;
  DeviceFloats& operator=(const DeviceFloats&) = delete;
  ~DeviceFloats() { cudaFree(data_); }

  float* data() const { return data_; }

  Floats to_host() const {
    Floats values(count_);
    check(cudaGetLastError());
    check(cudaMemcpy(values.data(), data_, count_ * sizeof(float), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  float* data_ = nullptr;
  std::size_t count_;
};

}  // namespace example

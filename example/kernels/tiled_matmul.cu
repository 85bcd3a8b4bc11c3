// The product of tiled_matmul.hpp as a CUDA kernel, with one block for each tile of the result.
#include "device.hpp"
#include "tiled_matmul.hpp"

using namespace example;

// [kernel]
template <class A, class B, class Product>
__global__ void multiply(const float* a, A a_shape, const float* b, B b_shape, float* product, Product shape) {
  const auto [rows, columns] = shape;
  const int row = blockIdx.x * tile + threadIdx.y;
  const int column = blockIdx.y * tile + threadIdx.x;
  if (row < rows && column < columns) product[row * columns + column] = product_at(row, column, a, a_shape, b, b_shape);
}
// [/kernel]

int main() {
  require_gpu();
  return check_products([](const Floats& a_values, auto a_shape, const Floats& b_values, auto b_shape, auto shape) {
    const DeviceFloats a(a_values);
    const DeviceFloats b(b_values);
    const DeviceFloats product(zeros(ss::numel(shape)));
    const dim3 blocks(ss::ceil_div(ss::extent<0>(shape), tile), ss::ceil_div(ss::extent<1>(shape), tile));
    multiply<<<blocks, dim3(tile, tile)>>>(a.data(), a_shape, b.data(), b_shape, product.data(), shape);
    return product.to_host();
  });
}

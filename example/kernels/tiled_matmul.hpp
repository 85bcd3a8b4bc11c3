// A matrix product in tiles along the inner axis, for the CPU and for CUDA.
// Where the shape's type proves that the tiles fit, the remainder loop is not compiled.
#pragma once

#include <symshape/symshape.hpp>

#include "compare.hpp"

namespace example {

namespace ss = symshape;
using ss::c;

inline constexpr auto M = ss::sym<"M">;
inline constexpr auto K = ss::sym<"K">;
inline constexpr auto N = ss::sym<"N">;
inline constexpr int tile = 16;

// [remainder]
template <class A, class B>
SYMSHAPE_HOST_DEVICE float product_at(int row, int column, const float* a, A a_shape, const float* b, B b_shape) {
  const int inner = ss::extent<1>(a_shape);
  const int columns = ss::extent<1>(b_shape);
  float sum = 0;
  int k = 0;
  for (; k <= inner - tile; k += tile) {
    for (int i = k; i < k + tile; ++i) sum += a[row * inner + i] * b[i * columns + column];
  }
  if constexpr (!ss::MultipleOf<A, 1, tile>) {
    for (; k < inner; ++k) sum += a[row * inner + k] * b[k * columns + column];
  }
  return sum;
}
// [/remainder]

/// `multiply(a, a_shape, b, b_shape, product_shape)` returns the product.
template <class Multiply, class Pattern>
bool check_product(Multiply multiply, Pattern a_pattern, int rows, int inner, int columns) {
  const Floats a = random_floats(std::int64_t{rows} * inner, 1);
  const Floats b = random_floats(std::int64_t{inner} * columns, 2);
  Floats expected = zeros(std::int64_t{rows} * columns);
  for (int i = 0; i < rows * columns; ++i) {
    for (int k = 0; k < inner; ++k) expected[i] += a[i / columns * inner + k] * b[k * columns + i % columns];
  }
  constexpr auto b_pattern = ss::shape(K, N);
  const auto sizes = ss::match(a_pattern, ss::shape(rows, inner), b_pattern, ss::shape(inner, columns));
  const auto a_shape = ss::bind<int>(a_pattern, sizes);
  const auto product_shape = ss::bind<int>(ss::matmul(a_pattern, b_pattern), sizes);
  const std::string loops = ss::MultipleOf<decltype(a_shape), 1, tile> ? " without" : " with";
  return agrees(ss::to_string(a_shape) + loops + " a remainder loop",
                multiply(a, a_shape, b, ss::bind<int>(b_pattern, sizes), product_shape), expected);
}

template <class Multiply>
int check_products(Multiply multiply) {
  constexpr auto any = ss::shape(M, K);
  constexpr auto aligned = ss::assuming(any, ss::divisible(K, c<32>));
  static_assert(ss::MultipleOf<decltype(aligned), 1, tile> && !ss::MultipleOf<decltype(any), 1, tile>);
  const bool is_checked = !ss::bind(ss::attempt(aligned), M = 5, K = 37);
  return is_checked && check_product(multiply, any, 5, 37, 19) && check_product(multiply, aligned, 33, 64, 7) ? 0 : 1;
}

}  // namespace example

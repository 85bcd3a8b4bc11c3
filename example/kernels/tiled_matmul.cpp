// The product of tiled_matmul.hpp on the CPU.
#include "tiled_matmul.hpp"

int main() {
  using namespace example;
  return check_products([](const Floats& a, auto a_shape, const Floats& b, auto b_shape, auto shape) {
    const auto [rows, columns] = shape;
    Floats product;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        product.push_back(product_at(row, column, a.data(), a_shape, b.data(), b_shape));
      }
    }
    return product;
  });
}

// Compiles the C++ that example/lower_group prints, and runs it against plain loops at every small size.
#include "generated/lowered_kernels.hpp"

#include <cstdio>

namespace {

using Shape = std::array<std::int64_t, 2>;

struct Matrix {
  Shape shape;
  std::vector<float> data;

  Matrix(std::int64_t code, int seed)
      : shape{code % 4, code / 4 % 4}, data(static_cast<std::size_t>(shape[0] * shape[1])) {
    for (std::size_t i = 0; i < data.size(); ++i)
      data[i] = std::sin(static_cast<float>(i * 7) + static_cast<float>(seed));
  }

  [[nodiscard]] double at(std::int64_t row, std::int64_t column) const {
    return data.at(static_cast<std::size_t>((shape[0] == 1 ? 0 : row) * shape[1] + (shape[1] == 1 ? 0 : column)));
  }
};

/// With -1 where the sizes do not broadcast.
Shape broadcast(Shape a, const Shape& b) {
  for (std::size_t i = 0; i < 2; ++i) a[i] = a[i] == 1 ? b[i] : b[i] == 1 || b[i] == a[i] ? a[i] : -1;
  return a;
}

bool is_close(const std::vector<float>& got, const std::vector<double>& expected) {
  return std::equal(got.begin(), got.end(), expected.begin(), expected.end(),
                    [](double a, double b) { return std::fabs(a - b) < 1e-5 || (std::isnan(a) && std::isnan(b)); });
}

template <class Kernel>
bool lerp_is_right(Kernel kernel, bool needs_equal_shapes, const Matrix& x, const Matrix& y, const Matrix& weight) {
  const Shape shape = broadcast(broadcast(x.shape, y.shape), weight.shape);
  const bool fits = needs_equal_shapes ? x.shape == y.shape && y.shape == weight.shape : shape[0] >= 0 && shape[1] >= 0;
  std::vector<float> got;
  Shape got_shape{};
  const bool ran =
      kernel(x.data.data(), x.shape, y.data.data(), y.shape, weight.data.data(), weight.shape, got, got_shape);
  if (!ran || !fits) return ran == fits;
  std::vector<double> expected;
  for (std::int64_t i = 0; i < shape[0]; ++i) {
    for (std::int64_t j = 0; j < shape[1]; ++j) {
      expected.push_back(std::lerp(std::exp(x.at(i, j)) - x.at(i, j), y.at(i, j), weight.at(i, j)));
    }
  }
  return got_shape == shape && is_close(got, expected);
}

bool softmax_is_right(const Matrix& x, const Matrix& bias) {
  const Shape shape = broadcast(x.shape, bias.shape);
  const std::int64_t rows = shape[0];
  const std::int64_t columns = shape[1];
  const bool fits = rows >= 0 && columns >= 1;
  std::vector<float> got;
  std::array<std::int64_t, 1> got_shape{};
  const bool ran = mean_softmax(x.data.data(), x.shape, bias.data.data(), bias.shape, got, got_shape);
  if (!ran || !fits) return ran == fits;
  const auto power = [&](std::int64_t i, std::int64_t j) {
    const std::int64_t flat = i * rows + j;
    return std::exp(std::max(0.0, x.at(flat / columns, flat % columns) + bias.at(flat / columns, flat % columns)));
  };
  std::vector<double> expected;
  for (std::int64_t i = 0; i < columns; ++i) {
    double sum = 0;
    for (std::int64_t j = 0; j < rows; ++j) {
      double total = 0;
      for (std::int64_t k = 0; k < columns; ++k) total += power(k, j);
      sum += power(i, j) / total;
    }
    expected.push_back(sum / static_cast<double>(rows));
  }
  return got_shape[0] == columns && is_close(got, expected);
}

}  // namespace

int main() {
  constexpr int combinations = 4096;  // Six sizes, each from 0 to 3.
  for (int code = 0; code < combinations; ++code) {
    const Matrix x(code, 1);
    const Matrix y(code / 16, 2);
    const Matrix weight(code / 256, 3);
    if (lerp_is_right(lerp_inferred, false, x, y, weight) && lerp_is_right(lerp_mocked, true, x, y, weight) &&
        softmax_is_right(x, y))
      continue;
    std::printf("a kernel is wrong at combination %d\n", code);
    return 1;
  }
  std::printf("the kernels are right at %d combinations of sizes\n", combinations);
}

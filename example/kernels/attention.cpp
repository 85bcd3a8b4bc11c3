// Causal multi-head attention with a KV cache. Decoding in steps, from an empty cache, must equal one naive pass.
#include <algorithm>
#include <array>
#include <numeric>

#include <symshape/symshape.hpp>

#include "compare.hpp"

namespace {

namespace ss = symshape;
using example::Floats;
using ss::c;

constexpr auto H = ss::sym<"H">;
constexpr auto S = ss::sym<"S">;
constexpr auto P = ss::sym<"P">;
constexpr auto D = ss::sym<"D">;

constexpr auto step_shape = ss::shape(H, S, D);
constexpr auto cache_shape = ss::shape(H, P, D);
constexpr auto grown_shape = ss::concat(ss::list(cache_shape, step_shape), c<1>);
constexpr auto score_shape = ss::matmul(step_shape, grown_shape, c<false>, c<true>);
constexpr auto output_shape = ss::matmul(score_shape, grown_shape);
static_assert(score_shape == ss::shape(H, S, P + S) && output_shape == step_shape);

struct Tensor {
  std::array<std::int64_t, 3> sizes;
  Floats data;

  [[nodiscard]] const float* row(std::int64_t head, std::int64_t position) const {
    return data.data() + (head * sizes[1] + position) * sizes[2];
  }
};

template <class Shape>
Tensor allocate(const Shape& shape) {
  const auto [heads, length, width] = shape;
  return {{heads, length, width}, example::zeros(ss::numel(shape))};
}

void append_to(Tensor& cache, const Tensor& step) {
  const auto sizes = ss::match(cache_shape, cache.sizes, step_shape, step.sizes);
  Tensor grown = allocate(ss::bind(grown_shape, sizes));
  float* out = grown.data.data();
  for (std::int64_t head = 0; head < sizes[H]; ++head) {
    out = std::copy_n(cache.row(head, 0), sizes[P * D], out);
    out = std::copy_n(step.row(head, 0), sizes[S * D], out);
  }
  cache = std::move(grown);
}

Tensor attend(const Tensor& q, const Tensor& k, const Tensor& v, Tensor& keys, Tensor& values) {
  const auto sizes = ss::match(step_shape, q.sizes, step_shape, k.sizes, step_shape, v.sizes, cache_shape, keys.sizes,
                               cache_shape, values.sizes);
  append_to(keys, k);
  append_to(values, v);
  Tensor output = allocate(ss::bind(output_shape, sizes));
  const float scale = 1 / std::sqrt(static_cast<float>(sizes[D]));
  float* out = output.data.data();
  for (std::int64_t row = 0; row < sizes[H * S]; ++row, out += sizes[D]) {
    const std::int64_t head = row / sizes[S];
    const float* query = q.row(head, row % sizes[S]);
    float total = 0;
    float peak = -INFINITY;
    for (std::int64_t j = 0; j <= sizes[P] + row % sizes[S]; ++j) {
      const float score = scale * std::inner_product(query, query + sizes[D], keys.row(head, j), 0.0F);
      const float decay = std::exp(peak - std::max(peak, score));
      peak = std::max(peak, score);
      const float weight = std::exp(score - peak);
      total = total * decay + weight;
      for (std::int64_t d = 0; d < sizes[D]; ++d) out[d] = out[d] * decay + weight * values.row(head, j)[d];
    }
    for (std::int64_t d = 0; d < sizes[D]; ++d) out[d] /= total;
  }
  return output;
}

constexpr int heads = 3;
constexpr int length = 7;
constexpr int width = 8;

Tensor naive_attention(const Tensor& q, const Tensor& k, const Tensor& v) {
  Tensor output{q.sizes, {}};
  for (int row = 0; row < heads * length * width; ++row) {
    const int head = row / width / length;
    const int i = row / width % length;
    double total = 0;
    double sum = 0;
    for (int j = 0; j <= i; ++j) {
      double score = 0;
      for (int d = 0; d < width; ++d) score += q.row(head, i)[d] * k.row(head, j)[d] / std::sqrt(width);
      total += std::exp(score);
      sum += std::exp(score) * v.row(head, j)[row % width];
    }
    output.data.push_back(static_cast<float>(sum / total));
  }
  return output;
}

Tensor positions(const Tensor& x, int first, int count) {
  Tensor part{{heads, count, width}, {}};
  for (int head = 0; head < heads; ++head)
    part.data.insert(part.data.end(), x.row(head, first), x.row(head, first + count));
  return part;
}

Tensor random_tensor(unsigned seed) {
  return {{heads, length, width}, example::random_floats(std::int64_t{heads} * length * width, seed)};
}

}  // namespace

int main() {
  const Tensor q = random_tensor(1);
  const Tensor k = random_tensor(2);
  const Tensor v = random_tensor(3);
  const Tensor expected = naive_attention(q, k, v);
  Tensor keys{{heads, 0, width}, {}};
  Tensor values = keys;
  bool ok = true;
  int done = 0;
  for (const int count : {4, 1, 2}) {
    const Tensor output =
        attend(positions(q, done, count), positions(k, done, count), positions(v, done, count), keys, values);
    const std::string what = std::to_string(count) + " new after " + std::to_string(done) + " cached";
    ok = example::agrees(what, output.data, positions(expected, done, count).data) && ok;
    done += count;
  }
  return ok ? 0 : 1;
}

// Each rule runs once on symbols. Its result is then bound at many points and compared with counting.
#include <optional>
#include <vector>

#include <symshape/symshape.hpp>

#include "support/catch.hpp"

namespace symshape::test {
namespace {

using Point5 = std::array<std::int64_t, 5>;
using Expected = std::optional<std::vector<std::int64_t>>;

struct Span {
  std::int64_t low;
  std::int64_t high;
};

/// Compares over the box, with the five operands as symbols and again as constants. Empty `Expected` means a refusal.
template <class Rule, class Oracle>
std::string first_disagreement(const std::array<Span, 5>& box, Rule rule, Oracle oracle) {
  const std::array<std::string, 5> names{"a", "b", "c", "d", "e"};
  std::array<Dim, 5> symbols;
  Point5 point{};
  for (std::size_t i = 0; i < 5; ++i) {
    symbols.at(i) = box.at(i).low < 0 ? Dim::signed_symbol(names.at(i)) : Dim::symbol(names.at(i));
    point.at(i) = box.at(i).low;
  }
  const Result<Shape> symbolic = rule(symbols);
  if (!symbolic) return "refused on symbols";
  for (std::size_t carry = 0; carry < 5;) {
    Bindings values;
    for (std::size_t i = 0; i < 5; ++i) values.set(names.at(i), point.at(i));
    const Expected expected = oracle(point);
    for (const Result<Shape>& result : {symbolic, rule({point[0], point[1], point[2], point[3], point[4]})}) {
      const auto bound = symshape::bind(result, values);
      const Vector<std::int64_t> sizes = bound->to_sizes();
      if (expected != (bound ? Expected({sizes.begin(), sizes.end()}) : std::nullopt)) {
        return to_string(*result) + (bound ? " gave " + to_string(*bound) : " refused") + " at " + to_string(values);
      }
    }
    for (carry = 0; carry < 5 && ++point.at(carry) > box.at(carry).high; ++carry) point.at(carry) = box.at(carry).low;
  }
  return "none";
}

using Operands5 = std::array<Dim, 5>;

Result<Shape> trial(std::initializer_list<Dim> dims) { return attempt(Shape(dims)); }

Expected sizes(std::initializer_list<std::int64_t> list) { return std::vector<std::int64_t>(list); }

TEST_CASE("slice counts what Python's slice picks", "[rules]") {
  const auto oracle = [](const Point5& p) -> Expected {
    const auto [size, start, stop, step, unused] = p;
    if (step == 0) return std::nullopt;
    std::int64_t count = 0;
    std::int64_t first = start < 0 ? start + size : start;
    first = step > 0 ? std::max<std::int64_t>(first, 0) : std::min(first, size - 1);
    const std::int64_t end = stop < 0 ? stop + size : stop;
    for (std::int64_t i = first; i >= 0 && i < size && (step > 0 ? i < end : i > end); i += step) ++count;
    return sizes({count});
  };
  const auto rule = [](const Operands5& x) { return slice(trial({x[0]}), 0, x[1], x[2], x[3]); };
  CHECK(first_disagreement({{{0, 4}, {-6, 6}, {-6, 6}, {-3, 3}, {0, 0}}}, rule, oracle) == "none");
  CHECK(first_disagreement({{{0, 4}, {-6, 6}, {-6, 6}, {1, 2}, {0, 0}}}, rule, oracle) == "none");
  for (std::int64_t start = -3; start <= 3; ++start) {
    for (std::int64_t stop = -3; stop <= 3; ++stop) {
      const auto fixed = [=](const Operands5& x) { return slice(trial({x[0]}), 0, start, stop, x[3]); };
      CHECK(first_disagreement({{{0, 7}, {start, start}, {stop, stop}, {0, 2}, {0, 0}}}, fixed, oracle) == "none");
    }
  }
  const Shape x{Dim::symbol("n")};
  CHECK(slice(x, 0, INT64_MIN, INT64_MAX) == x);
  CHECK(slice(x, 0, INT64_MAX, INT64_MIN, -1) == x);
  CHECK(slice(Shape{5}, 0, INT64_MAX, INT64_MIN, INT64_MIN) == Shape{1});
}

TEST_CASE("range counts its elements", "[rules]") {
  const auto oracle = [](const Point5& p) -> Expected {
    if (p[2] == 0) return std::nullopt;
    std::int64_t count = 0;
    for (std::int64_t i = p[0]; p[2] > 0 ? i < p[1] : i > p[1]; i += p[2]) ++count;
    return sizes({count});
  };
  const auto rule = [](const Operands5& x) { return range(attempt(x[0]), x[1], x[2]); };
  CHECK(first_disagreement({{{-4, 4}, {-4, 4}, {-3, 3}, {0, 0}, {0, 0}}}, rule, oracle) == "none");
}

TEST_CASE("conv and pool count their windows", "[rules]") {
  const std::array<Span, 5> box{{{0, 7}, {0, 3}, {0, 3}, {0, 2}, {1, 2}}};
  const auto count_windows = [](bool ceil_mode) {
    return [ceil_mode](const Point5& p) -> Expected {
      const auto [size, kernel, stride, padding, dilation] = p;
      if (kernel == 0 || stride == 0) return std::nullopt;
      std::int64_t count = 0;
      const std::int64_t end = size + 2 * padding + (ceil_mode ? stride - 1 : 0);
      while (count * stride + (kernel - 1) * dilation < end) ++count;
      if (count == 0) return std::nullopt;
      if (ceil_mode && (count - 1) * stride >= size + padding) --count;
      return sizes({1, 1, count});
    };
  };
  const auto convolve = [](const Operands5& x) {
    return conv(trial({1, 1, x[0]}), Shape{1, 1, x[1]}, x[2], x[3], x[4]);
  };
  CHECK(first_disagreement(box, convolve, count_windows(false)) == "none");
  for (const bool ceil_mode : {false, true}) {
    const auto rule = [=](const Operands5& x) { return pool(trial({1, 1, x[0]}), x[1], x[2], x[3], x[4], ceil_mode); };
    CHECK(first_disagreement(box, rule, count_windows(ceil_mode)) == "none");
  }
}

TEST_CASE("conv_transpose covers what its windows write", "[rules]") {
  const auto oracle = [](const Point5& p) -> Expected {
    const auto [size, kernel, stride, padding, extra] = p;
    std::int64_t reach = kernel - stride;
    for (std::int64_t i = 0; i < size; ++i) reach = i * stride + kernel;
    if (reach + extra <= 2 * padding) return std::nullopt;
    return sizes({1, 3, reach + extra - 2 * padding});
  };
  const auto rule = [](const Operands5& x) {
    return conv_transpose(trial({1, 2, x[0]}), Shape{2, 3, x[1]}, x[2], x[3], x[4]);
  };
  CHECK(first_disagreement({{{0, 4}, {1, 3}, {1, 3}, {0, 2}, {0, 1}}}, rule, oracle) == "none");
}

TEST_CASE("frame counts the frames that fit", "[rules]") {
  const auto oracle = [](const Point5& p) -> Expected {
    std::int64_t count = 0;
    while (p[1] > 0 && p[2] > 0 && count * p[2] + p[1] <= p[0]) ++count;
    return count == 0 ? std::nullopt : sizes({count, p[1], p[3]});
  };
  const auto rule = [](const Operands5& x) { return frame(trial({x[0], x[3]}), x[1], x[2], 0); };
  CHECK(first_disagreement({{{0, 9}, {-1, 5}, {-1, 5}, {0, 1}, {0, 0}}}, rule, oracle) == "none");
}

TEST_CASE("lerp broadcasts three ways, 0 included", "[rules]") {
  const auto oracle = [](const Point5& p) -> Expected {
    std::int64_t size = 1;
    for (const std::int64_t other : {p[0], p[1], p[2]}) {
      if (size != 1 && other != 1 && other != size) return std::nullopt;
      if (other != 1) size = other;
    }
    return sizes({p[3], size});
  };
  const auto rule = [](const Operands5& x) { return symshape::lerp(trial({x[0]}), Shape{x[1]}, Shape{x[3], x[2]}); };
  CHECK(first_disagreement({{{0, 3}, {0, 3}, {0, 3}, {0, 2}, {0, 0}}}, rule, oracle) == "none");
}

TEST_CASE("reshape keeps the element count, wherever the -1 turns out to be", "[rules]") {
  const auto oracle = [](const Point5& p) -> Expected {
    std::vector<std::vector<std::int64_t>> fits;
    for (std::int64_t u = 0; u <= 20; ++u) {
      const std::vector<std::int64_t> target{p[2] == -1 ? u : p[2], p[3] == -1 ? u : p[3]};
      const bool infers = p[2] == -1 || p[3] == -1;
      if (target[0] >= 0 && target[1] >= 0 && target[0] * target[1] == p[0] * p[1] && (infers || u == 0)) {
        fits.push_back(target);
      }
    }
    return fits.size() == 1 && !(p[2] == -1 && p[3] == -1) ? Expected(fits[0]) : std::nullopt;
  };
  const auto rule = [](const Operands5& x) {
    return symshape::apply<detail::reshape_to>(trial({x[0], x[1]}), Dims{x[2], x[3]});
  };
  CHECK(first_disagreement({{{0, 4}, {0, 4}, {-2, 6}, {-2, 6}, {0, 0}}}, rule, oracle) == "none");
}

TEST_CASE("split's sections add up", "[rules]") {
  const auto oracle = [](const Point5& p) -> Expected {
    const std::int64_t first = p[1] == -1 && p[2] >= 0 ? p[0] - p[2] : p[1];
    const std::int64_t second = p[2] == -1 && p[1] >= 0 ? p[0] - p[1] : p[2];
    return first >= 0 && second >= 0 && first + second == p[0] ? sizes({second}) : std::nullopt;
  };
  const auto rule = [](const Operands5& x) {
    const Result<Shapes> parts = split(trial({x[0]}), Dims{x[1], x[2]}, 0);
    return Result<Shape>{parts ? (*parts)[1] : Shape{}, parts.error, parts.ok};
  };
  CHECK(first_disagreement({{{0, 5}, {-2, 6}, {-2, 6}, {0, 0}, {0, 0}}}, rule, oracle) == "none");
}

}  // namespace
}  // namespace symshape::test

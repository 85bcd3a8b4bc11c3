// Pairs of functions that do the same checks and arithmetic, with symshape and by hand. kernel_benchmark.py counts
// their instructions. This program fails unless each pair agrees, refuses the same inputs, and allocates nothing.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <tuple>

#include <symshape/symshape.hpp>

namespace {

namespace ss = symshape;
using ss::c;
using Long = std::int64_t;
using Unsigned = std::uint64_t;
using Input = std::array<Long, 7>;
using Output = std::array<Long, 4>;

constexpr auto B = ss::sym<"B">;
constexpr auto H = ss::sym<"H">;
constexpr auto W = ss::sym<"W">;
constexpr auto S = ss::sym<"S">;
constexpr auto P = ss::sym<"P">;

Output out;
long allocations = 0;
std::array<float, 1 << 19> cells;

/// Takes the values, as any helpful message must.
template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(Values... values) {
  throw std::invalid_argument((std::to_string(values) + ...));
}

constexpr auto conv_stack = [](auto x) {
  const auto stem = ss::conv(x, ss::shape(c<64>, c<3>, c<7>, c<7>), c<2>, c<3>);
  const auto pooled = ss::pool(stem, c<3>, c<2>, c<1>);
  const auto middle = ss::conv(pooled, ss::shape(c<128>, c<64>, c<3>, c<3>), c<2>, c<1>);
  return ss::conv(middle, ss::shape(c<256>, c<128>, c<3>, c<3>));
};

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

// The sizes come as arguments, so that loading them is not counted.
#define MEASURED extern "C" [[gnu::noinline]] void
#define SIZES                                                                                          \
  Long in0, Long in1, [[maybe_unused]] Long in2, [[maybe_unused]] Long in3, [[maybe_unused]] Long in4, \
      [[maybe_unused]] Long in5, [[maybe_unused]] Long in6

MEASURED frame_ours(SIZES) {
  const auto [batch, length, count] = ss::bind(ss::frame(ss::shape(B, S), c<400>, c<160>), B = in0, S = in1);
  out = {batch, length, count, 0};
}
MEASURED frame_hand(SIZES) {
  if (in0 < 0 || in1 < 400) refuse(in0, in1);
  out = {in0, 400, static_cast<Long>(static_cast<Unsigned>(in1 - 400) / 160) + 1, 0};
}

MEASURED frame_integers_ours(SIZES) {
  const auto [batch, length, count] = ss::frame(ss::shape(in0, in1), in2, in3);
  out = {batch, length, count, 0};
}
MEASURED frame_integers_hand(SIZES) {
  if (in0 < 0 || in1 < 0) refuse(in0, in1);  // The shape is checked first, on its own.
  if (in2 < 1 || in3 < 1 || in1 < in2) refuse(in0, in1, in2, in3);
  out = {in0, in2, static_cast<Long>(static_cast<Unsigned>(in1 - in2) / static_cast<Unsigned>(in3)) + 1, 0};
}

MEASURED conv_stack_ours(SIZES) {
  const auto [batch, channels, height, width] =
      ss::bind(conv_stack(ss::shape(B, c<3>, H, W)), B = in0, H = in1, W = in2);
  out = {batch, channels, height, width};
}
MEASURED conv_stack_hand(SIZES) {
  if (in0 < 0 || in1 < 17 || in2 < 17) refuse(in0, in1, in2);
  out = {in0, 256, (in1 - 9) >> 3, (in2 - 9) >> 3};
}

MEASURED attention_ours(SIZES) {
  constexpr auto packed = ss::shape(B, S, c<192> * H);
  constexpr auto cache = ss::shape(B, H, P, c<64>);
  constexpr auto heads = ss::reshape(ss::split_evenly(packed, c<3>, c<-1>).get<0>(), B, S, H, c<64>);
  constexpr auto q = ss::transpose(heads, ss::list(c<0>, c<2>, c<1>, c<3>));
  constexpr auto scores = ss::matmul(q, ss::concat(ss::list(cache, q), c<2>), c<false>, c<true>);
  const auto sizes = ss::match(packed, std::array{in0, in1, in2}, cache, std::array{in3, in4, in5, in6});
  const auto [batch, count, queries, keys] = ss::bind(scores, sizes);
  out = {batch, count, queries, keys};
}
MEASURED attention_hand(SIZES) {
  Long width = 0;
  Long keys = 0;
  if (in0 < 0 || in1 < 0 || in4 < 0 || in5 < 0 || in3 != in0 || in6 != 64 || __builtin_mul_overflow(in4, 192, &width) ||
      width != in2 || __builtin_add_overflow(in5, in1, &keys)) {
    refuse(in0, in1, in2, in3, in4, in5, in6);
  }
  out = {in0, in4, in1, keys};
}

MEASURED loop_ours(SIZES) {
  const auto shape = ss::bind(ss::shape(B, S + c<1>, c<8>), B = in0, S = in1);
  float sum = 0;
  for (Long b = 0; b < ss::extent<0>(shape); ++b) {
    for (Long s = 0; s < ss::extent<1>(shape); ++s) {
      for (Long k = 0; k < ss::extent<2>(shape); ++k)
        sum += cells[(b * ss::extent<1>(shape) + s) * ss::extent<2>(shape) + k];
    }
  }
  out = {static_cast<Long>(sum), 0, 0, 0};
}
MEASURED loop_hand(SIZES) {
  if (in0 < 0 || in1 < 0 || in1 == INT64_MAX) refuse(in0, in1);
  float sum = 0;
  for (Long b = 0; b < in0; ++b) {
    for (Long s = 0; s < in1 + 1; ++s) {
      for (Long k = 0; k < 8; ++k) sum += cells[(b * (in1 + 1) + s) * 8 + k];
    }
  }
  out = {static_cast<Long>(sum), 0, 0, 0};
}

namespace {

using Function = void (*)(SIZES);

struct Pair {
  Function ours;
  Function hand;
  Input input;
};

Output outcome(Function function, const Input& input) {
  try {
    std::apply(function, input);
  } catch (const std::exception&) {
    return {-1};
  }
  return out;
}

}  // namespace

/// With an argument, also tries inputs that are refused; without one, each function runs once, for counting.
int main(int argc, char** /*argv*/) {
  cells.fill(1);
  const std::array<Pair, 5> pairs{{{frame_ours, frame_hand, {8, 16000}},
                                   {frame_integers_ours, frame_integers_hand, {8, 16000, 400, 160}},
                                   {conv_stack_ours, conv_stack_hand, {8, 224, 160}},
                                   {attention_ours, attention_hand, {2, 10, 2304, 2, 12, 100, 64}},
                                   {loop_ours, loop_hand, {16, 99}}}};
  int faults = 0;
  for (const Pair& pair : pairs) {
    const long before = allocations;
    const Output output = outcome(pair.ours, pair.input);
    faults += output[0] < 0 || output != outcome(pair.hand, pair.input) || allocations != before ? 1 : 0;
    for (std::size_t i = 0; argc > 1 && i < pair.input.size(); ++i) {
      for (const Long value : {-1, 0, 1, 16, 17, 399, 400}) {
        Input changed = pair.input;
        changed[i] = value;
        faults += outcome(pair.ours, changed) != outcome(pair.hand, changed) ? 1 : 0;
      }
    }
  }
  if (faults != 0) std::printf("%d disagreements or allocations\n", faults);
  return faults != 0 ? 1 : 0;
}

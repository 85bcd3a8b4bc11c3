// Where a template has been given a type before, nvcc replaces a `decltype` with that first spelling of it, which the
// host compiler must be able to read.
#include <array>
#include <type_traits>

#include <symshape/einops.hpp>
#include <symshape/symshape.hpp>

namespace ss = symshape;
using ss::c;

constexpr auto batch = ss::sym<"batch">;
constexpr auto T = ss::sym<"T">;
constexpr auto shift = ss::signed_sym<"shift">;

constexpr auto audio = ss::shape(batch, T);
constexpr auto frames = ss::frame(audio, c<400>, c<160>);
constexpr auto padded = ss::pad(frames, ss::list(c<0>, c<0>, shift), ss::list(c<0>, c<0>, c<1>));
constexpr auto aligned = ss::assuming(audio, ss::divisible(T, c<32>) || ss::eq(batch, c<1>));
constexpr auto heads = ss::rearrange<"b (h d) -> b h d">(audio, ss::named<"h">(c<4>));
constexpr auto scores = ss::einsum<"bhd,bkd->bhk">(heads, heads);
constexpr auto halves = ss::split_evenly(audio, c<2>, c<1>);
constexpr auto rows = ss::nonzero(ss::sym<"rows">, audio);
constexpr auto size = ss::ceil_div(T + shift, c<64>);
constexpr auto facts = ss::assume(ss::le(T, c<4096>));
constexpr auto given = ss::named<"d">(c<8>);

template <class Type>
constexpr bool is_plain = std::is_trivially_copyable_v<Type>;

template <class... Types>
constexpr bool ask_first(const Types&... /*values*/) {
  return (is_plain<const Types> && ...);
}
static_assert(ask_first(batch, shift, size, facts, audio, frames, padded, aligned, rows, heads, scores, halves, given));
static_assert(is_plain<decltype(batch)> && is_plain<decltype(shift)> && is_plain<decltype(size)>);
static_assert(is_plain<decltype(facts)> && is_plain<decltype(audio)> && is_plain<decltype(frames)>);
static_assert(is_plain<decltype(padded)> && is_plain<decltype(aligned)> && is_plain<decltype(rows)>);
static_assert(is_plain<decltype(heads)> && is_plain<decltype(scores)> && is_plain<decltype(halves)>);
static_assert(is_plain<decltype(given)> && std::is_empty_v<decltype(frames)> && std::is_empty_v<decltype(T + T)>);

int main(int count, char** /*arguments*/) {
  const auto sizes = ss::match(audio, std::array{count, 16000});
  const auto bound = ss::bind<int>(frames, sizes);
  const auto mixed = ss::frame(ss::shape(batch, 16000 + count), c<400>, c<160>);
  const auto result = ss::bind(ss::attempt(scores), batch = count, T = 8);
  const auto value = (T = 8);
  const bool is_right = sizes[T] == 16000 && ss::extent<2>(bound) == 98 && ss::extent<2>(mixed) == 98 && result.ok;
  ask_first(sizes, bound, mixed, result, value);
  static_assert(is_plain<decltype(sizes)> && is_plain<decltype(bound)> && is_plain<decltype(mixed)>);
  static_assert(is_plain<decltype(result)> && is_plain<decltype(value)>);
  return is_right ? 0 : 1;
}

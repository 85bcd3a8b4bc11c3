// A decoder block with grouped-query attention, rotary embeddings and a KV cache: 33 rule calls, no two alike.
#include <symshape/symshape.hpp>

namespace ss = symshape;
using ss::c;

constexpr auto B = ss::sym<"B">;
constexpr auto S = ss::sym<"S">;
constexpr auto P = ss::sym<"P">;
constexpr auto heads_first = ss::list(c<0>, c<2>, c<1>, c<3>);

constexpr auto x = ss::gather(ss::shape(c<32000>, c<1024>), ss::shape(B, S));
constexpr auto mean_square = ss::reduce(x, c<-1>, c<true>);
constexpr auto normed = ss::elementwise(x, mean_square, ss::shape(c<1024>));

constexpr auto qkv = ss::matmul(normed, ss::shape(c<1024>, c<1536>));
constexpr auto parts = ss::split(qkv, ss::list(c<1024>, c<256>, c<256>), c<-1>);
constexpr auto q_heads = ss::reshape(parts.get<0>(), B, S, c<16>, c<64>);
constexpr auto k_heads = ss::reshape(parts.get<1>(), c<0>, c<0>, c<4>, c<64>);
constexpr auto q = ss::transpose(q_heads, heads_first);
constexpr auto k = ss::transpose(k_heads, heads_first);

constexpr auto positions = ss::range(P, P + S);
constexpr auto angles = ss::elementwise(ss::unsqueeze(positions, c<1>), ss::shape(c<32>));
constexpr auto rotation = ss::tile(angles, c<2>);
constexpr auto low_half = ss::slice(q, c<-1>, c<0>, c<32>);
constexpr auto swapped = ss::concat(ss::list(ss::slice(q, c<-1>, c<32>), low_half), c<-1>);
constexpr auto rotated_q = ss::elementwise(q, swapped, rotation);
constexpr auto rotated_k = ss::elementwise(k, rotation);

constexpr auto cache = ss::concat(ss::list(ss::shape(B, c<4>, P, c<64>), rotated_k), c<2>);
constexpr auto grouped = ss::expand(ss::unsqueeze(cache, c<2>), c<-1>, c<-1>, c<4>, c<-1>, c<-1>);
constexpr auto keys = ss::flatten(grouped, c<1>, c<2>);
constexpr auto scores = ss::matmul(rotated_q, keys, c<false>, c<true>);
constexpr auto masked = ss::elementwise(scores, ss::shape(S, P + S));
constexpr auto weights = ss::elementwise(masked, ss::reduce(masked, c<-1>, c<true>));
constexpr auto mixed = ss::matmul(weights, keys);
constexpr auto merged = ss::reshape(ss::transpose(mixed, heads_first), B, S, c<-1>);
constexpr auto attended = ss::elementwise(x, ss::matmul(merged, ss::shape(c<1024>, c<1024>)));

constexpr auto hidden = ss::matmul(attended, ss::shape(c<1024>, c<2816>));
constexpr auto output = ss::matmul(hidden, ss::shape(c<2816>, c<1024>));

static_assert(output == ss::shape(B, S, c<1024>));
static_assert(scores == ss::shape(B, c<16>, S, P + S));

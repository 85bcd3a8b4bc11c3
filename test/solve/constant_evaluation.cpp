// The prover inside the compiler, under each compiler's default limits. Compiling is passing.
#include <symshape/solve/parse_claim.hpp>
#include <symshape/solve/simplify.hpp>

namespace ss = symshape;

namespace {

constexpr ss::Verdict ask(const char* claim, const char* facts = "0 == 0") {
  return ss::prove(ss::parse_claim(claim), ss::assume(ss::parse_claim(facts)));
}

// One claim of each family, none of which the normal form settles.
static_assert(ask("S < 16", "S <= P + T and P <= 10 and T <= 5") == ss::proved);
static_assert(ask("broadcast(S, min(S, 512)) == S") == ss::proved);
static_assert(ask("(N + 3)//4 == N//4 + min(N % 4, 1)") == ss::proved);
static_assert(ask("2*((H + 1)//2) - 1 == H", "H % 2 == 1") == ss::proved);
static_assert(ask("(i*W + j)//W == i", "j < W") == ss::proved);
static_assert(ask("(D//h)*h == D", "h >= 1 and D % h == 0") == ss::proved);
static_assert(ask("a == b", "a*c == b*c and c >= 1") == ss::proved);
static_assert(ask("D//(D//8) == 8", "D >= 8 and D % 8 == 0") == ss::proved);
static_assert(ask("min(a, b) + max(a, b) == a + b") == ss::proved);
static_assert(ask("N//3 + (N + 1)//3 + (N + 2)//3 == N") == ss::proved);
static_assert(ask("H + (32 - H % 32) % 32 == ((H + 31)//32)*32") == ss::proved);
static_assert(ask("N*N >= N") == ss::proved);
static_assert(ask("min(K, L) + max(L - K, 0) == L") == ss::proved);

static_assert(ask("a < b < a + 1") == ss::refuted);
static_assert(ask("a == b", "a*c == b*c") == ss::unknown);

constexpr bool simplifies(const char* from, const char* facts, const char* to) {
  return ss::simplify(ss::parse_dim(from), ss::assume(ss::parse_claim(facts))) == ss::parse_dim(to);
}
static_assert(simplifies("broadcast(seq, min(seq, 512))", "seq <= 512", "seq"));
static_assert(simplifies("8*((H + 7)//8)", "H % 32 == 0", "H"));

/// Whether the search for a proof ends for want of budget, and the answer is unknown.
constexpr bool exhausts_budget(const char* claim, const char* fact) {
  ss::Facts facts = ss::assume(ss::parse_claim(fact));
  ss::detail::Budget budget{ss::detail::compile_time_work};
  return !ss::detail::is_impossible(facts, !ss::parse_claim(claim), {0}, budget) && budget.left <= 0;
}

// True claims that take more: by products, by integer elimination and by substitution.
#define SYMSHAPE_EXHAUSTS(claim, fact)         \
  static_assert(exhausts_budget(claim, fact)); \
  static_assert(ask(claim, fact) == ss::unknown)

SYMSHAPE_EXHAUSTS("a*a*a + b*b*b != c*c*c", "a >= 1 and b >= 1");
SYMSHAPE_EXHAUSTS(
    "N//9 + (N + 1)//9 + (N + 2)//9 + (N + 3)//9 + (N + 4)//9 + (N + 5)//9 + (N + 6)//9 + (N + 7)//9 + (N + 8)//9 == N",
    "N >= 1");
SYMSHAPE_EXHAUSTS("((a % m)*(b % m)*(c % m)) % m == (a*b*c) % m", "m >= 1");

// True claims that take more case splits than fit on the compiler's stack.
static_assert(ask("min(a, b) + min(c, d) + min(e, f) + min(g, h) + max(a, b) + max(c, d) + max(e, f) + max(g, h) == s",
                  "s == a + b + c + d + e + f + g + h") == ss::unknown);
static_assert(ask("a != b and b != c and a != c and c != d or a*a != 2*b*b", "a >= 1 and c >= 1 and d >= 1") ==
              ss::unknown);

}  // namespace

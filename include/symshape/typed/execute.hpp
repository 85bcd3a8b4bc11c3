// The run-time part of typed code: instructions as types, which inline to straight-line arithmetic.
#pragma once

#include <symshape/typed/tape.hpp>

namespace symshape::detail {

/// The codes from `eq` on are in the order of `Relation`.
enum class Code : std::uint8_t {
  both,
  either,
  eq,
  ne,
  lt,
  le,
  gt,
  ge,
  divisible,
  broadcastable,
  add,  // Cannot overflow, or overflows into the unsigned range of the division that uses it.
  checked_add,
  mul,
  checked_mul,
  unsigned_div,  // The numerator is not negative, and the divisor is positive.
  unsigned_mod,
  floor_div,
  floor_mod,
  min,
  max,
  broadcast
};

template <std::size_t Position>
struct Load {};

template <Code C, class A, class B>
struct Step {};

template <i64 N, class Value>
SYMSHAPE_INLINE constexpr i64 execute(Int<N> /*instruction*/, const Value* /*values*/, bool& /*ok*/) {
  return N;
}

template <std::size_t Position, class Value>
SYMSHAPE_INLINE constexpr i64 execute(Load<Position> /*instruction*/, const Value* values, bool& /*ok*/) {
  return static_cast<i64>(values[Position]);
}

/// False, on a path of its own. Without the barrier, compilers join an overflow test to its neighbours with flag
/// arithmetic, which is longer than a jump.
SYMSHAPE_INLINE constexpr bool overflow_failure() {
#ifndef __CUDACC__
  if (!__builtin_is_constant_evaluated()) asm volatile("");
#endif
  return false;
}

/// False, behind the same barrier except under clang: g++ joins comparisons in that way too.
SYMSHAPE_INLINE constexpr bool test_failure() {
#ifdef __clang__
  return false;
#else
  return overflow_failure();
#endif
}

template <Code C>
SYMSHAPE_INLINE constexpr i64 compute(i64 a, i64 b, [[maybe_unused]] bool& ok) {
  const auto x = static_cast<u64>(a);
  const auto y = static_cast<u64>(b);
  if constexpr (C <= Code::broadcastable) {
    return relates(static_cast<Relation>(C), a, b) ? 1 : 0;
  } else if constexpr (C == Code::add || C == Code::mul) {
    return static_cast<i64>(C == Code::add ? x + y : x * y);
  } else if constexpr (C == Code::checked_add || C == Code::checked_mul) {
    i64 result = 0;
    if (C == Code::checked_add ? add_overflows(a, b, result) : mul_overflows(a, b, result)) ok = overflow_failure();
    return result;
  } else if constexpr (C == Code::unsigned_div || C == Code::unsigned_mod) {
    return !ok ? 0 : static_cast<i64>(C == Code::unsigned_div ? x / y : x % y);
  } else if constexpr (C == Code::floor_div || C == Code::floor_mod) {
    if (b == 0 || (C == Code::floor_div && b == -1 && a == INT64_MIN)) ok = false;
    return !ok ? 0 : C == Code::floor_div ? floor_quotient(a, b) : floor_remainder(a, b);
  } else if constexpr (C == Code::broadcast) {
    if (!relates(Relation::broadcastable, a, b)) ok = false;
    return a == 1 ? b : a;
  } else {
    return (a < b) == (C == Code::min) ? a : b;
  }
}

/// Clears `ok` on overflow, a zero divisor or an impossible broadcast. A claim gives 1 or 0.
template <Code C, class A, class B, class Value>
SYMSHAPE_INLINE constexpr i64 execute(Step<C, A, B> /*instruction*/, const Value* values, bool& ok) {
  const i64 a = execute(A{}, values, ok);
  if constexpr (C == Code::both || C == Code::either) {
    return (a != 0) == (C == Code::either) ? a : execute(B{}, values, ok);
  } else {
    return compute<C>(a, execute(B{}, values, ok), ok);
  }
}

}  // namespace symshape::detail

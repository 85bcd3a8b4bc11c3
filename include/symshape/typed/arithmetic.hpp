// Arithmetic on node types: the operands become Dims, are combined as any Dims are, and the result becomes a type.
// With a plain integer, a constant gives a plain integer and any other node a run-time Dim.
#pragma once

#include <boost/hana/fwd/integral_constant.hpp>

#include <symshape/expr/arithmetic.hpp>
#include <symshape/typed/diagnostics.hpp>

namespace symshape {
namespace detail {

enum class Operator : std::uint8_t { add, subtract, multiply, divide, modulo, min, max, broadcast, ceil_div };

constexpr Dim operate(Operator op, const Dim& a, const Dim& b) {
  switch (op) {
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: return a * b;
    case Operator::divide: return a / b;
    case Operator::modulo: return a % b;
    case Operator::min: return symshape::min(a, b);
    case Operator::max: return symshape::max(a, b);
    case Operator::broadcast: return symshape::broadcast(a, b);
    default: return symshape::ceil_div(a, b);
  }
}

template <Operator Op, class A, class B>
struct OperatorJob {
  static constexpr void run(TapeWriter& writer) { writer.write(0, operate(Op, A::lower(nullptr), B::lower(nullptr))); }
};

template <class Result, class A, class B>
struct OperatorError {
  using type = void;
};
template <Defect Cause, class A, class B>
struct OperatorError<Invalid<Cause>, A, B> {
  using type = shape_error<fault_of(Cause), A, B>;
};

template <Operator Op, class A, class B>
SYMSHAPE_INLINE constexpr auto operate() {
  using Result = Lifted<OperatorJob<Op, NodeOf<A>, NodeOf<B>>, 24>;
  if constexpr (DimExpr<Result>) {
    return Result{};
  } else {
    return Stop<sizeof(typename OperatorError<Result, NodeOf<A>, NodeOf<B>>::type)>{};
  }
}

template <class A, class B>
concept StaticOperands = StaticDim<A> && StaticDim<B> &&(NodeType<A> || NodeType<B>);

/// Integers, of which at least one is known only at run time.
template <class A, class B>
concept PlainOperands = (Integer<A> && (Integer<B> || Constant<B>)) || (Constant<A> && Integer<B>);

template <class T>
SYMSHAPE_INLINE constexpr i64 plain_value(T value) {
  if constexpr (Constant<T>) {
    return NodeOf<T>::value;
  } else {
    return static_cast<i64>(value);
  }
}

/// Throws on the host, and stops the kernel on the device.
[[noreturn]] SYMSHAPE_HOST_DEVICE inline void stop([[maybe_unused]] Defect defect) {
#ifdef __CUDA_ARCH__
  __trap();
  __builtin_unreachable();
#else
  raise(describe(defect));
#endif
}

SYMSHAPE_INLINE constexpr i64 plain_quotient(i64 a, i64 b) {
  if (b == 0 || (b == -1 && a == INT64_MIN)) stop(b == 0 ? Defect::zero_divisor : Defect::overflow);
  return floor_quotient(a, b);
}

SYMSHAPE_INLINE constexpr i64 plain_remainder(i64 a, i64 b) {
  if (b == 0) stop(Defect::zero_divisor);
  return floor_remainder(a, b);
}

}  // namespace detail

#define SYMSHAPE_STATIC_OPERATION(function, op)                                                     \
  template <class A, class B>                                                                       \
  requires detail::StaticOperands<A, B> SYMSHAPE_INLINE constexpr auto function(A /*a*/, B /*b*/) { \
    return detail::operate<detail::Operator::op, A, B>();                                           \
  }
/// The operations of `Dim`, done by the compiler on node types and constants. Each gives the node type of the result's
/// normal form; overflow or a zero divisor fails the build.
SYMSHAPE_STATIC_OPERATION(operator+, add)
SYMSHAPE_STATIC_OPERATION(operator-, subtract)
SYMSHAPE_STATIC_OPERATION(operator*, multiply)
SYMSHAPE_STATIC_OPERATION(operator/, divide)
SYMSHAPE_STATIC_OPERATION(operator%, modulo)
SYMSHAPE_STATIC_OPERATION(min, min)
SYMSHAPE_STATIC_OPERATION(max, max)
SYMSHAPE_STATIC_OPERATION(broadcast, broadcast)
SYMSHAPE_STATIC_OPERATION(ceil_div, ceil_div)
#undef SYMSHAPE_STATIC_OPERATION

/// The negation, as a node type.
template <detail::NodeType A>
SYMSHAPE_INLINE constexpr auto operator-(A /*a*/) {
  return detail::operate<detail::Operator::subtract, Int<0>, A>();
}

/// Whether both have the same normal form. `false` means "not known to be identical".
template <class A, class B>
requires detail::StaticOperands<A, B> SYMSHAPE_INLINE constexpr bool operator==(A /*a*/, B /*b*/) {
  return std::is_same_v<detail::NodeOf<A>, detail::NodeOf<B>>;
}

// Hana's operators accept any other operand, so ours must name Hana's constant to be chosen.
#define SYMSHAPE_WITH_HANA_CONSTANT(sign)                                         \
  template <DimExpr A, class T, T N>                                              \
  constexpr auto operator sign(A a, boost::hana::integral_constant<T, N> /*b*/) { \
    return a sign detail::NodeOf<std::integral_constant<T, N>>{};                 \
  }                                                                               \
  template <class T, T N, DimExpr B>                                              \
  constexpr auto operator sign(boost::hana::integral_constant<T, N> /*a*/, B b) { \
    return detail::NodeOf<std::integral_constant<T, N>> {}                        \
    sign b;                                                                       \
  }
/// The same operators between a dimension and one of Hana's constants.
SYMSHAPE_WITH_HANA_CONSTANT(+)
SYMSHAPE_WITH_HANA_CONSTANT(-)
SYMSHAPE_WITH_HANA_CONSTANT(*)
SYMSHAPE_WITH_HANA_CONSTANT(/)
SYMSHAPE_WITH_HANA_CONSTANT(%)
SYMSHAPE_WITH_HANA_CONSTANT(==)
SYMSHAPE_WITH_HANA_CONSTANT(!=)
#undef SYMSHAPE_WITH_HANA_CONSTANT

/// Floor division of a constant and a plain integer, which the built-in operator would truncate. Throws for a zero
/// divisor or overflow.
template <class A, class B>
requires detail::PlainOperands<A, B> &&(DimExpr<A> || DimExpr<B>)SYMSHAPE_INLINE constexpr std::int64_t operator/(A a,
                                                                                                                  B b) {
  return detail::plain_quotient(detail::plain_value(a), detail::plain_value(b));
}

/// The remainder of that division, with the divisor's sign.
template <class A, class B>
requires detail::PlainOperands<A, B> &&(DimExpr<A> || DimExpr<B>)SYMSHAPE_INLINE constexpr std::int64_t operator%(A a,
                                                                                                                  B b) {
  return detail::plain_remainder(detail::plain_value(a), detail::plain_value(b));
}

/// Division that rounds up, where one integer or both are known only at run time. Throws as `/` does.
template <class A, class B>
requires detail::PlainOperands<A, B> SYMSHAPE_INLINE constexpr std::int64_t ceil_div(A a, B b) {
  const std::int64_t x = detail::plain_value(a);
  const std::int64_t y = detail::plain_value(b);
  return detail::plain_quotient(x, y) + (x % y != 0 ? 1 : 0);
}

}  // namespace symshape

// A kernel's argument check: solves typed patterns for their names, and checks everything else.
#pragma once

#include <symshape/typed/tensor_traits.hpp>

namespace symshape {
namespace detail {

template <class S, bool IsContiguous, class ElementType>
struct TensorPattern {
  using Held = S;
  using Element = ElementType;
  static constexpr bool is_contiguous = IsContiguous;
  S shape;
};

template <class S>
SYMSHAPE_INLINE constexpr TensorPattern<S, false, void> as_pattern(const S& shape) {
  return {shape};
}
template <class S, bool IsContiguous, class Element>
SYMSHAPE_INLINE constexpr auto as_pattern(const TensorPattern<S, IsContiguous, Element>& pattern) {
  return pattern;
}

template <class T>
using PatternOf = decltype(as_pattern(std::declval<const T&>()));

}  // namespace detail

/// What `match` expects of a tensor: a typed shape, a Result of one, or either inside `contiguous` or `of_type`.
template <class T>
concept Pattern = !std::is_array_v<T> && detail::IsTypedShape<detail::Plain<typename detail::PatternOf<T>::Held>>;

/// What `match` can read: a typed shape whose names have values, or any type with `TensorTraits`.
template <class T>
concept Matchable = detail::IsTypedShape<T> || requires(const T& tensor) {
  TensorTraits<T>::rank(tensor);
};

/// The pattern, for a tensor that must also be row-major and without gaps.
template <Pattern P>
SYMSHAPE_INLINE constexpr auto contiguous(const P& pattern) {
  using Inner = detail::PatternOf<P>;
  return detail::TensorPattern<typename Inner::Held, true, typename Inner::Element>{detail::as_pattern(pattern).shape};
}

/// The pattern, for a tensor that must also have this element type.
template <class Element, Pattern P>
SYMSHAPE_INLINE constexpr auto of_type(const P& pattern) {
  using Inner = detail::PatternOf<P>;
  return detail::TensorPattern<typename Inner::Held, Inner::is_contiguous, Element>{detail::as_pattern(pattern).shape};
}

namespace detail {

template <class... Ts>
inline constexpr bool are_match_pairs = sizeof...(Ts) == 0;
template <class P, class T, class... Rest>
inline constexpr bool are_match_pairs<P, T, Rest...> = Pattern<P>&& Matchable<T>&& are_match_pairs<Rest...>;

template <class Symbols>
struct NamesAmong;
template <class... Symbols>
struct NamesAmong<List<Symbols...>> {
  using type = Concat<std::conditional_t<is_slot<Symbols>, List<>, List<Symbols>>...>;
};

template <class P>
using AxesOf = std::make_index_sequence<ShapeTraits<Plain<typename P::Held>>::Sizes::size>;

template <class Names>
SYMSHAPE_INLINE constexpr Sizes<Names> as_sizes(const Names& names) {
  return {names};
}
template <class Names>
SYMSHAPE_INLINE constexpr Result<Sizes<Names>> as_sizes(const Result<Names>& names) {
  return {{names.value}, names.error, names.ok};
}

template <class Solved>
SYMSHAPE_INLINE constexpr None status_of(const Solved& /*solved*/) {
  return {};
}
template <class Solved>
SYMSHAPE_INLINE constexpr Result<None> status_of(const Result<Solved>& solved) {
  return {{}, solved.error, solved.ok};
}

template <class... Names, class... Unsolved, std::size_t... I, class Patterns, class Actual>
SYMSHAPE_INLINE constexpr auto solve_and_check(List<Names...> /*names*/, List<Unsolved...> /*unsolved*/,
                                               std::index_sequence<I...> /*positions*/, const Patterns& patterns,
                                               const Actual& actual) {
  using Lenient = Options<false, true>;
  const auto solved = call<solve_patterns, Lenient>(Tuple<Unsolved...>{}, patterns, actual);
  return as_sizes(call<check_patterns, Lenient>(Tuple<Names...>{}, patterns, actual, status_of(solved),
                                                Binding<Unsolved, i64>{symshape::extent<I>(unwrap(solved))}...));
}

template <class... Ps, class... Ts, std::size_t... K>
SYMSHAPE_INLINE constexpr auto match_pairs(const Tuple<Ps...>& patterns, const Tuple<const Ts*...>& tensors,
                                           std::index_sequence<K...> /*pairs*/) {
  constexpr bool is_attempt = (Operand<typename Ps::Held>::is_attempt || ...);
  using Everything = List<List<typename ShapeTraits<Plain<typename Ps::Held>>::Sizes,
                               typename ShapeTraits<Plain<typename Ps::Held>>::Items>...>;
  using Names = typename NamesAmong<typename SymbolsIn<Everything>::type>::type;
  using Unsolved = Unbound<Names, Concat<typename ShapeTraits<Plain<typename Ps::Held>>::Keys...>>;
  Mismatch mismatch;
  // Braces read the tensors in order.
  const Tuple<decltype(read_tensor<Ps::is_contiguous, typename Ps::Element, is_attempt>(*member<K>(tensors),
                                                                                        AxesOf<Ps>{}, K, mismatch))...>
      actual{{{read_tensor<Ps::is_contiguous, typename Ps::Element, is_attempt>(*member<K>(tensors), AxesOf<Ps>{}, K,
                                                                                mismatch)}...}};
  auto sizes = solve_and_check(Names{}, Unsolved{}, std::make_index_sequence<Unsolved::size>{},
                               symshape::list(member<K>(patterns).shape...), actual);
  if constexpr (is_attempt) {
    if (mismatch.is_set) sizes = {{}, mismatch.origin, false};
  }
  return sizes;
}

template <class Arguments, std::size_t... K>
SYMSHAPE_INLINE constexpr auto match_alternating(const Arguments& arguments, std::index_sequence<K...> pairs) {
  return match_pairs(symshape::list(as_pattern(*member<2 * K>(arguments))...),
                     symshape::list(member<2 * K + 1>(arguments)...), pairs);
}

}  // namespace detail

/// `match(pattern, tensor, pattern, tensor, ...)` finds the value of every name, and checks all sizes and requirements.
/// A name is found from an axis that is linear in it once the other names there are known.
template <class... Arguments>
requires(sizeof...(Arguments) > 0 && detail::are_match_pairs<Arguments...>)
    SYMSHAPE_INLINE constexpr auto match(const Arguments&... arguments) {
  return detail::match_alternating(symshape::list(&arguments...), std::make_index_sequence<sizeof...(Arguments) / 2>{});
}

}  // namespace symshape

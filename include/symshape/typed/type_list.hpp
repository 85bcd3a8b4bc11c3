// Lists of types. Every symbolic call joins some, so these cost one instantiation each; Hana does the rarer work.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace symshape::detail {

template <class... Ts>
struct List {
  static constexpr std::size_t size = sizeof...(Ts);
};

template <class... As, class... Bs>
List<As..., Bs...> operator+(List<As...>, List<Bs...>);

template <class... Lists>
using Concat = decltype((List<>{} + ... + Lists{}));

template <class T, class L>
inline constexpr bool list_contains = false;
template <class T, class... Ts>
inline constexpr bool list_contains<T, List<Ts...>> = (__is_same(T, Ts) || ...);

/// `A`, then what only `B` has.
template <class A, class B>
struct Union;
template <class A, class... Bs>
struct Union<A, List<Bs...>> {
  using type = Concat<A, std::conditional_t<list_contains<Bs, A>, List<>, List<Bs>>...>;
};

template <class... Lists>
struct Merged {
  using type = List<>;
};
template <class A>
struct Merged<A> {
  using type = A;
};
template <class A, class B, class... Rest>
struct Merged<A, B, Rest...> : Merged<typename Union<A, B>::type, Rest...> {};
template <class A, class B, class... Rest>
requires(B::size == 0 || __is_same(A, B)) struct Merged<A, B, Rest...> : Merged<A, Rest...> {
};

template <class... Lists>
using Merge = typename Merged<Lists...>::type;

template <std::size_t I, class T>
struct Indexed {};
template <class Indices, class... Ts>
struct IndexedAll;
template <std::size_t... I, class... Ts>
struct IndexedAll<std::index_sequence<I...>, Ts...> : Indexed<I, Ts>... {};
template <std::size_t I, class T>
T type_at(const Indexed<I, T>&);
template <std::size_t I, class... Ts>
auto type_at(List<Ts...>) -> decltype(type_at<I>(IndexedAll<std::index_sequence_for<Ts...>, Ts...>{}));

template <std::size_t I, class L>
using At = decltype(type_at<I>(L{}));

}  // namespace symshape::detail

// Sets of symbols and maps from symbols to stored values, at the type level.
#pragma once

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/bool.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/index_if.hpp>
#include <boost/hana/optional.hpp>
#include <boost/hana/unpack.hpp>

#include <symshape/typed/tape.hpp>

namespace symshape::detail {

/// The names and slots in an expression, a claim, a need or a list of them, in order of appearance.
template <class T>
struct SymbolsIn {
  using type = std::conditional_t<Constant<T>, List<>, List<T>>;
};
template <class... Ts>
struct SymbolsIn<List<Ts...>> : Merged<typename SymbolsIn<Ts>::type...> {};
template <class T>
requires requires { typename T::operand_types; }
struct SymbolsIn<T> : SymbolsIn<typename T::operand_types> {};

template <class Keys>
struct AppendIfMissing {
  template <class... Found, class Symbol>
  constexpr auto operator()(List<Found...> /*found*/, Symbol /*symbol*/) const {
    return std::conditional_t<list_contains<Symbol, Keys>, List<Found...>, List<Found..., Symbol>>{};
  }
};

template <class... Ts>
boost::hana::basic_tuple<Ts...> as_hana_tuple(List<Ts...>);

/// The symbols in `T` that have no value among the keys.
template <class T, class Keys>
using Unbound =
    decltype(boost::hana::fold_left(as_hana_tuple(typename SymbolsIn<T>::type{}), List<>{}, AppendIfMissing<Keys>{}));

template <class Wanted>
struct IsKey {
  template <class Key>
  constexpr boost::hana::bool_<std::is_same_v<Key, Wanted>> operator()(Key /*key*/) const {
    return {};
  }
};

/// Where a key's value is stored.
template <class Key, class Keys>
inline constexpr std::size_t key_position =
    std::remove_cvref_t<decltype(boost::hana::index_if(as_hana_tuple(Keys{}), IsKey<Key>{}).value())>::value;

}  // namespace symshape::detail

// What each kind of argument brings to a call: its run-time values, what it knows, and its form as a rule's parameter.
#pragma once

#include <symshape/rules/pyramid_hash.hpp>
#include <symshape/typed/result.hpp>
#include <symshape/typed/shape.hpp>
#include <symshape/typed/tuple.hpp>

namespace symshape {

/// `none` stands for an absent operand, or for a data-dependent size that the caller gives no name.
struct None {};
SYMSHAPE_CONSTANT None none{};

namespace detail {

/// What an argument's type tells: `run_time` if it needs run-time trees.
enum class Form : std::uint8_t { run_time, constant, name, dim, constants, dims, shape, shapes, claim, text, none };

/// Checks that the caller owes for a stored value, before any rule runs.
enum class Entry : std::uint8_t { trusted, must_not_be_negative };

template <class Key, Entry E = Entry::trusted>
struct Input {
  using key = Key;
  static constexpr Entry entry = E;
};

/// The defaults for an `Operand`: it has no run-time value, brings no facts, and holds no Result.
struct Inert {
  using Inputs = List<>;
  using Items = List<>;
  static constexpr bool is_attempt = false;

  template <class T>
  SYMSHAPE_INLINE static constexpr void store(const T& /*argument*/, i64* /*values*/) {}
  template <class T>
  SYMSHAPE_INLINE static constexpr bool succeeded(const T& /*argument*/, Origin& /*error*/) {
    return true;
  }
  static constexpr void recall(Knowledge& /*knowledge*/, const Dim* /*slots*/) {}
};

template <class T>
struct Operand : Inert {
  static constexpr Form form = std::is_same_v<T, None> ? Form::none : Form::run_time;
};

template <class T>
inline constexpr bool is_name = false;
template <char... Name>
inline constexpr bool is_name<Sym<Name...>> = true;

template <StaticDim T>
struct Operand<T> : Inert {
  static constexpr Form form = Constant<T> ? Form::constant : is_name<T> ? Form::name : Form::dim;
  static constexpr Dim lower(const Dim* /*slots*/) { return NodeOf<T>::lower(nullptr); }
};

template <ClaimType T>
struct Operand<T> : Inert {
  static constexpr Form form = Form::claim;
  static constexpr Claim lower(const Dim* /*slots*/) { return T::lower(nullptr); }
};

/// An unsigned value is stored as signed, where one that is too large shows as negative.
template <Integer T>
struct Operand<T> : Inert {
  using Inputs =
      List<Input<Slot<0, std::is_signed_v<T>>, std::is_signed_v<T> ? Entry::trusted : Entry::must_not_be_negative>>;
  static constexpr Form form = Form::dim;

  SYMSHAPE_INLINE static constexpr void store(T argument, i64* values) { *values = static_cast<i64>(argument); }
  static constexpr Dim lower(const Dim* slots) { return *slots; }
};

template <class Name, class T>
struct Operand<Binding<Name, T>> : Inert {
  using Inputs =
      List<Input<Name, is_name<Name> || std::is_unsigned_v<T> ? Entry::must_not_be_negative : Entry::trusted>>;
  static constexpr Form form = Form::dim;

  SYMSHAPE_INLINE static constexpr void store(Binding<Name, T> argument, i64* values) {
    *values = static_cast<i64>(argument.value);
  }
  static constexpr Dim lower(const Dim* /*slots*/) { return Name::lower(nullptr); }
};

template <class... Sizes, class ItemList, class... Keys, class Index>
struct Operand<TypedShape<List<Sizes...>, ItemList, List<Keys...>, Index>> : Inert {
  using Inputs = List<Input<Keys>...>;
  using Items = ItemList;
  static constexpr Form form = Form::shape;

  template <class S>
  SYMSHAPE_INLINE static constexpr void store([[maybe_unused]] const S& shape, [[maybe_unused]] i64* values) {
    [[maybe_unused]] std::size_t i = 0;
    ((static_cast<void>(Keys{}), values[i] = static_cast<i64>(shape.values[i]), ++i), ...);
  }
  static constexpr void recall(Knowledge& knowledge, const Dim* slots) { knowledge.add_all(Items{}, slots); }
  static constexpr Dims lower([[maybe_unused]] const Dim* slots) {
    Dims dims(sizeof...(Sizes));
    [[maybe_unused]] Dim* dim = dims.begin();
    ((*dim++ = Sizes::lower(slots)), ...);
    return dims;
  }
};

template <class T>
struct Operand<Result<T>> : Operand<T> {
  static constexpr bool is_attempt = true;

  SYMSHAPE_INLINE static constexpr void store(const Result<T>& result, i64* values) {
    Operand<T>::store(result.value, values);
  }
  SYMSHAPE_INLINE static constexpr bool succeeded(const Result<T>& result, Origin& error) {
    if (!result.ok) error = result.error;
    return result.ok;
  }
};

SYMSHAPE_HOST_DEVICE constexpr bool is_dim_form(Form form) { return form >= Form::constant && form <= Form::dim; }

/// Where the values of argument `I` start.
template <std::size_t I, class... Ts>
inline constexpr std::size_t offset_of = [] {
  constexpr std::size_t counts[] = {Operand<Ts>::Inputs::size..., 0};
  std::size_t offset = 0;
  for (std::size_t i = 0; i != I; ++i) offset += counts[i];
  return offset;
}();

/// Several arguments, whose values lie one after another.
template <class Indices, class... Ts>
struct Operands;

template <std::size_t... I, class... Ts>
struct Operands<std::index_sequence<I...>, Ts...> {
  using Inputs = Concat<typename Operand<Ts>::Inputs...>;
  using Items = Merge<typename Operand<Ts>::Items...>;  // Meaningful only where there is no input.
  static constexpr bool is_attempt = (Operand<Ts>::is_attempt || ...);
  static constexpr Form form = ((Operand<Ts>::form == Form::constant) && ...) ? Form::constants
                               : (is_dim_form(Operand<Ts>::form) && ...)      ? Form::dims
                               : ((Operand<Ts>::form == Form::shape) && ...)  ? Form::shapes
                                                                              : Form::run_time;

  template <std::size_t J>
  static constexpr const Dim* slots_of(const Dim* slots) {
    if constexpr (Inputs::size == 0) {
      return slots;
    } else {
      return slots + offset_of<J, Ts...>;
    }
  }

  SYMSHAPE_INLINE static constexpr void store_each([[maybe_unused]] i64* values, const Ts&... arguments) {
    (Operand<Ts>::store(arguments, values + offset_of<I, Ts...>), ...);
  }
  SYMSHAPE_INLINE static constexpr bool each_succeeded([[maybe_unused]] Origin& error, const Ts&... arguments) {
    return (Operand<Ts>::succeeded(arguments, error) && ...);
  }
  SYMSHAPE_INLINE static constexpr void store([[maybe_unused]] const Tuple<Ts...>& tuple, i64* values) {
    store_each(values, member<I>(tuple)...);
  }
  SYMSHAPE_INLINE static constexpr bool succeeded([[maybe_unused]] const Tuple<Ts...>& tuple, Origin& error) {
    return each_succeeded(error, member<I>(tuple)...);
  }
  static constexpr void recall([[maybe_unused]] Knowledge& knowledge, [[maybe_unused]] const Dim* slots) {
    (Operand<Ts>::recall(knowledge, slots_of<I>(slots)), ...);
  }
  template <class Element>
  static constexpr Vector<Element> lower_as([[maybe_unused]] const Dim* slots) {
    Vector<Element> elements(sizeof...(Ts));
    [[maybe_unused]] Element* element = elements.begin();
    if constexpr (std::is_same_v<Element, i64>) {
      ((*element++ = NodeOf<Plain<Ts>>::value), ...);
    } else {
      ((*element++ = Operand<Ts>::lower(slots_of<I>(slots))), ...);
    }
    return elements;
  }
};

template <class... Ts>
using OperandsOf = Operands<std::index_sequence_for<Ts...>, Ts...>;

template <class... Ts>
struct Operand<Tuple<Ts...>> : OperandsOf<Ts...> {};

/// Whether an argument of this form can be a parameter of this type inside the compiler. What decides rank or axis
/// order must be a constant.
template <class Parameter>
SYMSHAPE_HOST_DEVICE constexpr bool can_stage(Form form) {
  if constexpr (std::is_integral_v<Parameter>) return form == Form::constant;
  if constexpr (std::is_same_v<Parameter, Dim>) return is_dim_form(form);
  if constexpr (std::is_same_v<Parameter, Dims>) return form >= Form::constant && form <= Form::shape;
  if constexpr (std::is_same_v<Parameter, Axes>) return form == Form::constant || form == Form::constants;
  if constexpr (std::is_same_v<Parameter, Shape>) return form == Form::shape;
  if constexpr (std::is_same_v<Parameter, Shapes>) return form == Form::shapes;
  if constexpr (std::is_same_v<Parameter, OptionalShape>) return form == Form::shape || form == Form::none;
  if constexpr (std::is_same_v<Parameter, SizeName>) return form == Form::name;
  if constexpr (std::is_same_v<Parameter, Claim>) return form == Form::claim;
  return std::is_same_v<Parameter, std::string_view> && form == Form::text;
}

/// An argument as a rule's parameter, with a placeholder for each plain integer.
template <class Parameter, class T>
constexpr Parameter lower_argument([[maybe_unused]] const Dim* slots) {
  constexpr Form form = Operand<T>::form;
  if constexpr (form == Form::none) {
    return {};
  } else if constexpr (std::is_integral_v<Parameter>) {
    return static_cast<Parameter>(NodeOf<Plain<T>>::value);
  } else if constexpr (form == Form::constants || form == Form::dims || form == Form::shapes) {
    return Operand<T>::template lower_as<typename Parameter::value_type>(slots);
  } else if constexpr (std::is_same_v<Parameter, Axes>) {
    return Axes(1, NodeOf<Plain<T>>::value);
  } else if constexpr (std::is_same_v<Parameter, Dims> && form != Form::shape) {
    return Dims(1, Operand<T>::lower(slots));
  } else if constexpr (std::is_same_v<Parameter, SizeName>) {
    return {Operand<T>::lower(slots)};
  } else {
    return Parameter(Operand<T>::lower(slots));
  }
}

}  // namespace detail
}  // namespace symshape

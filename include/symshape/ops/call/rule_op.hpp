// Makes a shape rule into an op's function.
#pragma once

#include <array>
#include <concepts>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include <symshape/ops/call/op_table.hpp>

namespace symshape {
namespace detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<std::remove_cvref_t<T>, Choices> || ...);

template <class T>
concept RuleParameter = OneOf<T, Shape, Shapes, Dim, Dims, Axes, std::int64_t, bool>;

/// Hands out a node's inputs and attributes as a rule's arguments, in order.
class RuleArguments {
 public:
  RuleArguments(OpCall& call, const std::vector<std::string>& names) : call_(call), names_(names) {}

  template <class T>
  T next() {
    if constexpr (std::same_as<T, Shape>) {
      return call_.shape(input_++);
    } else if constexpr (std::same_as<T, Shapes>) {
      Shapes shapes;
      while (input_ < call_.input_count()) shapes.push_back(call_.shape(input_++));
      return shapes;
    } else {
      return name_ < names_.size() ? from_attribute<T>(names_[name_++]) : from_elements<T>(input_++);
    }
  }

 private:
  template <class T>
  T from_attribute(const std::string& name) {
    if constexpr (OneOf<T, Dims, Axes>) {
      T list;
      for (const std::int64_t value : call_.ints_attribute(name)) list.push_back(value);
      return list;
    } else {
      return T(call_.int_attribute(name));
    }
  }

  template <class T>
  T from_elements(std::size_t index) {
    if constexpr (std::same_as<T, Dims>) {
      return call_.integers(index);
    } else if constexpr (std::same_as<T, Dim>) {
      return call_.integer(index);
    } else {
      const std::optional<Axes> values = call_.constants(index);
      if (!values || (!std::same_as<T, Axes> && values->size() != 1)) {
        call_.lose("input " + std::to_string(index) + " is not a constant", index);
        OpCall::stop();
      }
      if constexpr (std::same_as<T, Axes>) {
        return *values;
      } else {
        return T((*values)[0]);
      }
    }
  }

  OpCall& call_;
  const std::vector<std::string>& names_;
  std::size_t input_ = 0;
  std::size_t name_ = 0;
};

}  // namespace detail

/// Makes a shape rule into an op's function:
/// `table.add("my.Op", op_from_rule(my_rule, {"k"}))`. Each `Shape` parameter takes the next input's shape, and
/// `Shapes` all that are left. Each other parameter takes the next named attribute or, when the names are used up, the
/// next input's elements. The outputs have the first input's element type, unless one is given.
template <detail::OneOf<Shape, Shapes> Result, detail::RuleParameter... Parameters>
OpFunction op_from_rule(Result (*rule)(Context&, Parameters...), std::vector<std::string> attributes = {},
                        DType dtype = DType::unknown) {
  return [rule, names = std::move(attributes), dtype](OpCall& call) {
    for (std::size_t i = 0; i < call.output_count(); ++i) {
      call.set_dtype(i, dtype != DType::unknown || !call.has_input(0) ? dtype : call.dtype(0));
    }
    [[maybe_unused]] detail::RuleArguments source(call, names);
    // Braces evaluate from left to right.
    const std::tuple<std::remove_cvref_t<Parameters>...> arguments{source.next<std::remove_cvref_t<Parameters>>()...};
    const Result result = std::apply([&](const auto&... each) { return rule(call.context(), each...); }, arguments);
    if constexpr (std::same_as<Result, Shape>) {
      call.set_shape(0, result);
    } else {
      for (std::size_t i = 0; i < result.size(); ++i) call.set_shape(i, result[i]);
    }
  };
}

}  // namespace symshape

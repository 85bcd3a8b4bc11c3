// A rule called with types and plain integers: it runs in the compiler, and leaves only its checks and arithmetic.
#pragma once

#include <symshape/typed/operand.hpp>
#include <symshape/typed/settle.hpp>
#include <symshape/typed/signature.hpp>

namespace symshape::detail {

constexpr Shapes as_shapes(Shape&& shape) {
  Shapes shapes(1);
  shapes[0] = static_cast<Shape&&>(shape);
  return shapes;
}
constexpr Shapes as_shapes(Shapes&& shapes) { return static_cast<Shapes&&>(shapes); }
/// Empties the array, whose elements nvcc does not destroy in constant evaluation.
template <std::size_t N>
constexpr Shapes as_shapes(std::array<Shape, N>&& shapes) {
  Shapes moved;
  for (Shape& shape : shapes) moved.push_back(static_cast<Shape&&>(shape));
  return moved;
}

template <class Items>
struct FactLoader;
template <class... Items>
struct FactLoader<List<Items...>> {
  static constexpr void load([[maybe_unused]] Facts& facts) { (add_fact<Items>(facts, nullptr), ...); }
};

template <class Inputs>
struct InputTraits;
template <class... Inputs>
struct InputTraits<List<Inputs...>> {
  using Keys = List<typename Inputs::key...>;
  static constexpr Entry entries[] = {Inputs::entry..., Entry::trusted};
};

/// Writes `List<new needs, outputs...>`, or a refusal.
constexpr void write_symbolic(TapeWriter& writer, Context& context, const Shapes& outputs, bool checks_outputs,
                              bool may_tie_names) {
  for (const Shape& output : outputs) check_output(context, output, checks_outputs);
  const Vector<Requirement> needs = untied_requirements(context, may_tie_names);
  if (context.failed()) return write_refusal(writer, context.error());
  std::uint32_t at = writer.put(0, Tag::list, 1 + outputs.size());
  writer.write(at, needs);
  for (const Shape& output : outputs) writer.write(++at, output.dims());
}

/// What must hold of the values themselves: sizes are not negative, and a name has one value.
constexpr void require_entries(Settlement& settlement, const Dims& keys, const Entry* entries) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (entries[i] == Entry::must_not_be_negative) {
      settlement.require({ge(placeholder(i, true), 0), {&fault::shape_size_is_negative}});
    }
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys.index_of(keys[i]) != i) {
      settlement.require({eq(keys[i], placeholder(i, true)), {&fault::bind_name_has_two_values}});
    }
  }
}

/// Arguments past the rule's parameters only bring values and facts.
template <auto Rule, class How, class Parameters, class Indices, class... Arguments>
struct CallJob;

template <auto Rule, class How, class... Parameters, std::size_t... I, class... Arguments>
struct CallJob<Rule, How, List<Parameters...>, std::index_sequence<I...>, Arguments...> {
  using All = OperandsOf<Arguments...>;
  using Keys = typename InputTraits<typename All::Inputs>::Keys;

  static constexpr Shapes run_rule(Context& context, [[maybe_unused]] const Dim* slots) {
    if constexpr (sizeof...(Parameters) == sizeof...(Arguments)) {
      return as_shapes(Rule(context, lower_argument<Parameters, Arguments>(All::template slots_of<I>(slots))...));
    } else {
      return as_shapes(
          Rule(context, lower_argument<Parameters, At<I, List<Arguments...>>>(All::template slots_of<I>(slots))...));
    }
  }

  static constexpr void run(TapeWriter& writer) {
    Context context;
    if constexpr (Keys::size == 0) {
      if constexpr (All::Items::size != 0) context.defer_facts(&FactLoader<typename All::Items>::load);
      write_symbolic(writer, context, run_rule(context, nullptr), How::checks_outputs, How::may_tie_names);
    } else {
      const Dims slots = placeholders(Keys{});
      const Dims keys = key_symbols(Keys{}, slots);
      Knowledge carried;
      All::recall(carried, slots.begin());
      Settlement settlement(keys, !std::is_void_v<typename How::Index>);
      require_entries(settlement, keys, InputTraits<typename All::Inputs>::entries);
      for (const Claim& claim : carried.checked) {
        settlement.know(claim);
        context.facts().add(claim);
      }
      for (const Requirement& requirement : carried.pending) {
        settlement.require(requirement);
        context.facts().add(requirement.claim);
      }
      const Shapes outputs = run_rule(context, slots.begin());
      for (const Shape& output : outputs) check_output(context, output, How::checks_outputs);
      for (const Requirement& need : untied_requirements(context, How::may_tie_names)) settlement.require(need);
      if (context.failed()) return write_refusal(writer, context.error());
      settlement.write(writer, outputs);
    }
  }
};

template <auto Rule, class How, class... Arguments>
using CallJobFor = CallJob<Rule, How, typename Signature<decltype(Rule)>::Parameters,
                           std::make_index_sequence<Signature<decltype(Rule)>::Parameters::size>, Arguments...>;

/// One shape for a rule that returns one, and otherwise a tuple.
template <bool IsSingle, class... Outputs>
SYMSHAPE_INLINE constexpr auto pack_outputs(const Outputs&... outputs) {
  if constexpr (IsSingle) {
    return (outputs, ...);
  } else {
    return Tuple<Outputs...>{{{outputs}...}};
  }
}

template <bool IsSingle, class Carried, class Index, class Outcome>
struct SymbolicOutput;
template <class Carried, class Index, class Needs, class Sizes>
struct SymbolicOutput<true, Carried, Index, List<Needs, Sizes>> {
  using type = TypedShape<Sizes, Concat<Carried, Needs>, List<>, Index>;
};
template <class Carried, class Index, class Needs, class... Sizes>
struct SymbolicOutput<false, Carried, Index, List<Needs, Sizes...>> {
  using type = Tuple<TypedShape<Sizes, Concat<Carried, Needs>, List<>, Index>...>;
};

template <class Index, class Sizes, class Items, class Keys, i64... Source>
SYMSHAPE_INLINE constexpr auto make_output(List<Sizes, Items, Keys, List<Int<Source>...>> /*output*/,
                                           [[maybe_unused]] const i64* values) {
  using Output = TypedShape<Sizes, Items, Keys, Index>;
  if constexpr (sizeof...(Source) == 0) {
    return Output{};
  } else {
    return Output{{{static_cast<typename Output::index_type>(values[Source])...}}};
  }
}

template <class Instruction>
SYMSHAPE_INLINE constexpr bool passes(const i64* inputs) {
  bool ok = true;
  const i64 verdict = execute(Instruction{}, inputs, ok);
  if (!ok) return test_failure();
  if (verdict == 0) return test_failure();
  return true;
}

/// With `Needs`, one for each test, sets `error` to the origin of the first that fails.
template <class... Needs, class... Tests, class... Computations>
SYMSHAPE_INLINE constexpr bool run_plan(List<Needs...> /*checks*/, List<List<Tests...>, List<Computations...>> /*plan*/,
                                        [[maybe_unused]] const i64* inputs, [[maybe_unused]] i64* values,
                                        Origin& error) {
  if constexpr (sizeof...(Needs) == 0) {
    if (!(passes<Tests>(inputs) && ...)) return false;
  } else {
    if (!((error = Needs::origin(), passes<Tests>(inputs)) && ...)) return false;
  }
  bool ok = true;
  ((*values++ = execute(Computations{}, inputs, ok)), ...);
  error = Need<&fault::size_overflows, -1, -1, void>::origin();
  return ok;
}

/// The claims that the operands have already checked.
template <class Items>
struct CheckedAmong;
template <class... Items>
struct CheckedAmong<List<Items...>> {
  using type = Concat<std::conditional_t<ClaimType<Items>, List<Items>, List<>>...>;
};

template <bool IsSingle, class Index, class Checks, class Values, class... Outputs, class... Arguments>
SYMSHAPE_INLINE constexpr auto run_staged(List<Checks, Values, Outputs...> /*outcome*/, const Arguments&... arguments) {
  using All = OperandsOf<Arguments...>;
  using Keys = typename InputTraits<typename All::Inputs>::Keys;
  using Steps = Plan<Keys, typename CheckedAmong<typename All::Items>::type, Checks, Values, !All::is_attempt>;
  using Blamed = std::conditional_t<All::is_attempt, Checks, List<>>;
  i64 inputs[Keys::size] = {};
  i64 values[Values::size + 1] = {};
  Origin error;
  All::store_each(inputs, arguments...);
  const bool ok = All::each_succeeded(error, arguments...) && run_plan(Blamed{}, Steps{}, inputs, values, error);
  using Output = decltype(pack_outputs<IsSingle>(make_output<Index>(Outputs{}, values)...));
  if constexpr (All::is_attempt) {
    if (!ok) return Result<Output>{{}, error, false};
    return Result<Output>{pack_outputs<IsSingle>(make_output<Index>(Outputs{}, values)...), {}, true};
  } else {
    if (!ok) report<Keys, Checks, Values>(inputs, std::make_index_sequence<Keys::size>{});
    return pack_outputs<IsSingle>(make_output<Index>(Outputs{}, values)...);
  }
}

}  // namespace symshape::detail

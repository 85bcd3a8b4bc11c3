// What typed code does only after a check has failed: finds which one it was, and throws.
#pragma once

#include <string>

#include <symshape/shape/check.hpp>
#include <symshape/typed/tape.hpp>

namespace symshape::detail {

/// Each plain integer becomes a symbol that is named by its digits, so that it prints as the number it is.
SYMSHAPE_COLD inline Dims numerals(const i64* values, std::size_t count) {
  Dims slots(count);
  for (std::size_t i = 0; i < count; ++i) slots[i] = copied_symbol(std::to_string(values[i]), true);
  return slots;
}

[[noreturn]] SYMSHAPE_COLD inline void raise_first_failure(const i64* values, const Dims& slots, const Dims& keys,
                                                           const Vector<Requirement>& checks, const Dims& sizes) {
  Bindings named;
  for (std::size_t i = keys.size(); i-- > 0;) {
    if (keys[i] != slots[i]) named.set(symbol_name(keys[i]), values[i]);
  }
  Bindings bindings = named;
  for (std::size_t i = 0; i < slots.size(); ++i) bindings.set(symbol_name(slots[i]), values[i]);
  if (const std::size_t index = first_unmet(checks, bindings); index < checks.size()) {
    raise_unmet(checks[index], bindings);
  }
  for (const Dim& size : sizes) {
    const Defect defect = try_evaluate(size, bindings).defect;
    if (defect != Defect::none) raise_evaluation(size, named, defect);
  }
  raise(std::string(describe(Defect::overflow)) + " on the way to its value");
}

/// Takes the values one by one, so that the hot path need not keep them in memory.
template <class Keys, class... Checks, class... Sizes, class... Values>
[[noreturn]] SYMSHAPE_COLD void report_on_host(List<Checks...> /*checks*/, List<Sizes...> /*sizes*/, Values... given) {
  const i64 values[] = {given..., 0};
  const Dims slots = numerals(values, sizeof...(Values));
  raise_first_failure(values, slots, key_symbols(Keys{}, slots), {Checks::lower(slots.begin())...},
                      {Sizes::lower(slots.begin())...});
}

/// Throws on the host, and stops the kernel on the device.
template <class Keys, class Checks, class Sizes, class Value, std::size_t... I>
[[noreturn]] SYMSHAPE_INLINE inline void report([[maybe_unused]] const Value* values,
                                                std::index_sequence<I...> /*all*/) {
#ifdef __CUDA_ARCH__
  __trap();
  __builtin_unreachable();
#else
  report_on_host<Keys>(Checks{}, Sizes{}, static_cast<i64>(values[I])...);
#endif
}

}  // namespace symshape::detail

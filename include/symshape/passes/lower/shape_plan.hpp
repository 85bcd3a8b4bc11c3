// Sizes and guards compiled to a flat program, to be evaluated for new input sizes at every call of a model.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <symshape/shape/shape.hpp>
#include <symshape/solve/print_claim.hpp>

namespace symshape {

/// Shapes and guards compiled to a flat program, which evaluates them quickly for new values of their symbols.
/// Immutable once built, so threads may share it, each with its own `Values`.
class ShapePlan {
 public:
  /// The result of a run. Making one allocates; running into it does not.
  class Values {
   public:
    /// Makes room for the results of this plan, which must outlive it and not move.
    explicit Values(const ShapePlan& plan)
        : plan_(&plan), slots_(plan.initial_slots_), sizes_(plan.size_slots_.size()) {}

    /// The sizes of the shape at this position in the plan's list. A size that is not determined by the plan's
    /// symbols, such as one that depends on data, is -1.
    [[nodiscard]] std::span<const std::int64_t> shape(std::size_t index) const {
      const auto [first, rank] = plan_->shapes_[index];
      return {sizes_.data() + first, rank};
    }
    /// After a failed run: the first guard that is false or undefined. Nothing if the cause is a size.
    [[nodiscard]] std::optional<std::size_t> failed_guard() const { return failed_guard_; }

   private:
    friend class ShapePlan;

    const ShapePlan* plan_;
    std::vector<std::int64_t> slots_;
    std::vector<std::int64_t> sizes_;
    std::optional<std::size_t> failed_guard_;
  };

  /// Compiles the shapes and guards over these symbols, which must be distinct. A guard over other symbols cannot be
  /// checked, and is passed over.
  ShapePlan(const Dims& symbols, std::span<const Shape> shapes, std::span<const Claim> guards = {})
      : symbols_(symbols), initial_slots_(symbols.size()) {
    Compiler compiler(*this);
    for (const Claim& guard : guards) guard_slots_.push_back(compiler.slot_of(guard));
    std::map<std::vector<Slot>, std::uint32_t> firsts;
    std::vector<Slot> slots;
    for (const Shape& shape : shapes) {
      slots.clear();
      for (const Dim& size : shape) slots.push_back(compiler.slot_of(size));
      const auto [entry, is_new] = firsts.try_emplace(slots, static_cast<std::uint32_t>(size_slots_.size()));
      if (is_new) size_slots_.insert(size_slots_.end(), slots.begin(), slots.end());
      shapes_.push_back({entry->second, static_cast<std::uint32_t>(slots.size())});
    }
  }

  [[nodiscard]] const Dims& symbols() const { return symbols_; }  // In the order that `run` takes values.
  [[nodiscard]] std::size_t instruction_count() const { return program_.size(); }  // The steps of one run.

  /// Fills `values` from one input per symbol. False if a guard fails, or a size is negative, undefined or overflows.
  [[nodiscard]] bool run(std::span<const std::int64_t> inputs, Values& values) const noexcept {
    values.failed_guard_.reset();
    if (inputs.size() != symbols_.size() || values.plan_ != this) return false;
    std::int64_t* const slots = values.slots_.data();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] < 0 && detail::bounds_of(symbols_[i]).low >= 0) return false;
      slots[i] = inputs[i];
    }
    for (const Instruction& step : program_) slots[step.result] = execute(step, slots[step.left], slots[step.right]);
    for (std::size_t i = 0; i < guard_slots_.size(); ++i) {
      if (guard_slots_[i] == undetermined || slots[guard_slots_[i]] == 1) continue;
      values.failed_guard_ = i;
      return false;
    }
    for (std::size_t i = 0; i < size_slots_.size(); ++i) {
      const Slot slot = size_slots_[i];
      if (slot != undetermined && slots[slot] < 0) return false;
      values.sizes_[i] = slot != undetermined ? slots[slot] : -1;
    }
    return true;
  }

 private:
  using Slot = std::uint32_t;
  static constexpr Slot undetermined = UINT32_MAX;
  /// The value of what overflowed or is undefined. It spreads, except past an `and` or `or` that is decided.
  static constexpr std::int64_t poison = INT64_MIN;

  /// Arithmetic, or with `Kind::invalid` a relation, whose value is 1 or 0.
  struct Instruction {
    Kind kind;
    Relation relation;
    Slot left;
    Slot right;
    Slot result;
  };
  struct Range {
    std::uint32_t first;
    std::uint32_t count;
  };

  static std::int64_t execute(const Instruction& step, std::int64_t a, std::int64_t b) noexcept {
    if (step.kind == Kind::invalid && step.relation <= Relation::any) {
      return a == (step.relation == Relation::all ? 1 : 0) ? b : a;
    }
    if (a == poison || b == poison) return poison;
    std::int64_t result = 0;
    switch (step.kind) {
      case Kind::add: return detail::add_overflows(a, b, result) ? poison : result;
      case Kind::mul: return detail::mul_overflows(a, b, result) ? poison : result;
      case Kind::floor_div: return b == 0 ? poison : detail::floor_quotient(a, b);
      case Kind::mod: return b == 0 ? poison : detail::floor_remainder(a, b);
      case Kind::min: return std::min(a, b);
      case Kind::max: return std::max(a, b);
      case Kind::broadcast: return a == 1 ? b : b == 1 || a == b ? a : poison;
      default: return detail::relates(step.relation, a, b) ? 1 : 0;
    }
  }

  /// Gives each distinct subexpression one slot.
  class Compiler {
   public:
    explicit Compiler(ShapePlan& plan) : plan_(plan) {
      for (Slot i = 0; i < plan.symbols_.size(); ++i) {
        const Dim& symbol = plan.symbols_[i];
        if (kind(symbol) != Kind::symbol || !slots_.emplace(symbol, i).second) {
          detail::raise("the inputs of a shape plan must be distinct symbols");
        }
      }
    }

    Slot slot_of(const Dim& dim) {
      if (const auto found = slots_.find(dim); found != slots_.end()) return found->second;
      Slot slot = is_constant(dim) ? new_slot(constant_value(dim)) : undetermined;
      const Dims parts = operands(dim);
      // A product's coefficient comes last, so that `2*B*T` and `3*B*T` share `B*T`.
      const std::size_t shift = detail::scale_of(dim) != 1 ? 1 : 0;
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const Slot part = slot_of(parts[(i + shift) % parts.size()]);
        slot = i == 0 ? part : emit(kind(dim), Relation::all, slot, part);
      }
      return slots_[dim] = slot;
    }

    Slot slot_of(const Claim& claim) {
      if (!detail::is_compound(claim)) {
        const Slot left = slot_of(claim.left);
        return emit(Kind::invalid, claim.relation, left, slot_of(claim.right));
      }
      Slot slot = slot_of(Dim(claim.relation == Relation::all ? 1 : 0));
      for (std::size_t i = 0; i < claim.parts.size(); ++i) {
        const Slot part = slot_of(claim.parts[i]);
        slot = i == 0 ? part : emit(Kind::invalid, claim.relation, slot, part);
      }
      return slot;
    }

   private:
    struct Hash {
      std::size_t operator()(const Dim& dim) const { return hash_value(dim); }
    };

    Slot new_slot(std::int64_t value) {
      plan_.initial_slots_.push_back(value);
      return static_cast<Slot>(plan_.initial_slots_.size() - 1);
    }

    Slot emit(Kind kind, Relation relation, Slot left, Slot right) {
      if (left == undetermined || right == undetermined) return undetermined;
      const auto [entry, is_new] = results_.try_emplace({kind, relation, left, right});
      if (is_new) plan_.program_.push_back({kind, relation, left, right, entry->second = new_slot(0)});
      return entry->second;
    }

    ShapePlan& plan_;
    std::unordered_map<Dim, Slot, Hash> slots_;
    std::map<std::tuple<Kind, Relation, Slot, Slot>, Slot> results_;
  };

  Dims symbols_;
  std::vector<std::int64_t> initial_slots_;  // The inputs, then constants and results.
  std::vector<Instruction> program_;
  std::vector<Slot> guard_slots_;
  std::vector<Slot> size_slots_;  // Each distinct shape once.
  std::vector<Range> shapes_;
};

}  // namespace symshape

// Claims and requirements as empty types.
#pragma once

#include <symshape/solve/facts.hpp>
#include <symshape/typed/node.hpp>

namespace symshape::detail {

template <class T>
concept ClaimType = requires {
  typename T::is_claim;
};

template <Relation R, class Left, class Right>
struct Holds {
  using is_claim = void;
  using operand_types = List<Left, Right>;

  constexpr operator Claim() const { return lower(nullptr); }
  static constexpr Claim lower(const Dim* slots) { return {R, Left::lower(slots), Right::lower(slots)}; }
};

/// `all` or `any` of the parts.
template <Relation R, class... Parts>
struct Joined {
  using is_claim = void;
  using operand_types = List<Parts...>;

  constexpr operator Claim() const { return lower(nullptr); }
  static constexpr Claim lower([[maybe_unused]] const Dim* slots) {
    Claim joined(R, {});
    ((joined = join(R, static_cast<Claim&&>(joined), Parts::lower(slots))), ...);
    return joined;
  }
};

/// A requirement that has not been checked yet. Once it has, a shape keeps the bare claim, as a fact.
template <const Fault* F, std::int32_t Axis, std::int32_t Operand, class C>
struct Need {
  using operand_types = List<C>;
  using claim_type = C;

  static constexpr Requirement lower(const Dim* slots) { return {C::lower(slots), {F, Axis, Operand}}; }
  SYMSHAPE_INLINE static constexpr Origin origin() {
#ifdef __CUDA_ARCH__
    return {nullptr, Axis, Operand};  // Faults live in host memory.
#else
    return {F, Axis, Operand};
#endif
  }
};

/// A call of its own for each need or claim ends the life of its temporaries. In one fold expression, a long list of
/// them would outgrow the stack of nvcc's constant evaluator.
template <class Item>
constexpr void add_fact(Facts& facts, const Dim* slots) {
  if constexpr (ClaimType<Item>) {
    facts.add(Item::lower(slots));
  } else {
    facts.add(Item::claim_type::lower(slots));
  }
}

/// What a typed shape knows, as values.
struct Knowledge {
  Vector<Requirement> pending;
  Vector<Claim> checked;

  constexpr void add(const Requirement& requirement) {
    for (const Requirement& other : pending) {
      if (other.claim == requirement.claim) return;
    }
    pending.push_back(requirement);
  }
  constexpr void add(const Claim& claim) {
    if (!checked.contains(claim)) checked.push_back(claim);
  }
  template <class Item>
  constexpr void add_item(const Dim* slots) {
    add(Item::lower(slots));
  }
  template <class... Items>
  constexpr void add_all(List<Items...> /*items*/, [[maybe_unused]] const Dim* slots) {
    (add_item<Items>(slots), ...);
  }
};

}  // namespace symshape::detail

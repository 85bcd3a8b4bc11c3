// A stack of facts.
#pragma once

#include <cstddef>

#include <symshape/solve/fact.hpp>

namespace symshape {

class Facts {
 public:
  constexpr void add(const Claim& claim, Origin origin = {}) { facts_.push_back({claim, origin}); }

  /// `rollback(mark())` forgets whatever was added in between.
  [[nodiscard]] constexpr std::size_t mark() const { return facts_.size(); }
  constexpr void rollback(std::size_t mark) { facts_.resize(mark); }

  /// As they were added.
  [[nodiscard]] constexpr const Vector<Fact>& list() const { return facts_; }

 private:
  Vector<Fact> facts_;
};

}  // namespace symshape

// A stack of facts.
#pragma once

#include <cstddef>

#include <symshape/solve/fact.hpp>
#include <symshape/solve/table.hpp>

namespace symshape {

class Facts;

namespace detail {

/// An answer that may be asked for again. It holds until a rollback if `lasting`, and otherwise until a new fact
/// bears on it.
struct Memo {
  Claim question;
  Dim answer;
  u64 hash = 0;
  u64 version = 0;
  bool lasting = false;
};

/// What has been derived from the facts. Each table reads the facts when it is first needed.
struct Derived {
  Table known;         // Bounds and congruences of expressions, and other claims by their hash.
  Table mentions;      // For each symbol, the facts that have it.
  Table replacements;  // Solved equalities.
  Vector<u64> masks;   // Of the symbols of each fact, while there are few.
  Vector<Memo> memos;
  Vector<std::uint16_t> memo_slots;
  u64 sum_mask = 0;     // Covers the symbols of the sums in `known`, and of what is not 0.
  u64 linked_mask = 0;  // Covers the symbols that share a fact with another.
  u64 version = 1;
  u64 version_at_rollback = 1;
  std::size_t facts_checked = 0;  // No contradiction was found among this many.
};

constexpr Derived& derived_of(Facts& facts);

}  // namespace detail

/// What may be taken as true, each fact with its origin.
class Facts {
 public:
  constexpr Facts() = default;
  /// A copy has the same facts, and works out their consequences anew.
  constexpr Facts(const Facts& other) : facts_(other.facts_) {}
  constexpr Facts(Facts&& other) noexcept
      : facts_(static_cast<Vector<Fact>&&>(other.facts_)), derived_(other.derived_) {
    other.derived_ = nullptr;
  }
  constexpr Facts& operator=(Facts other) noexcept {
    facts_ = static_cast<Vector<Fact>&&>(other.facts_);
    detail::Derived* const old = derived_;
    derived_ = other.derived_;
    other.derived_ = old;
    return *this;
  }
  constexpr ~Facts() {
    if (derived_ != nullptr) delete derived_;
  }

  /// Takes the claim as true. It is not checked against the others here.
  constexpr void add(const Claim& claim, Origin origin = {}) {
    facts_.push_back({claim, origin});
    if (derived_ != nullptr) ++derived_->version;
  }

  /// `rollback(mark())` forgets whatever was added in between.
  [[nodiscard]] constexpr std::size_t mark() const { return facts_.size(); }
  constexpr void rollback(std::size_t mark) {
    if (mark >= facts_.size()) return;
    facts_.resize(mark);
    if (derived_ == nullptr) return;
    derived_->known.rollback(mark);
    derived_->mentions.rollback(mark);
    if (derived_->masks.size() > mark) derived_->masks.resize(mark);
    derived_->replacements.rollback(mark);
    derived_->version_at_rollback = ++derived_->version;
    if (derived_->facts_checked > mark) derived_->facts_checked = mark;
  }

  /// The facts, as they were added.
  [[nodiscard]] constexpr const Vector<Fact>& list() const { return facts_; }

 private:
  friend constexpr detail::Derived& detail::derived_of(Facts& facts);

  Vector<Fact> facts_;
  detail::Derived* derived_ = nullptr;
};

constexpr detail::Derived& detail::derived_of(Facts& facts) {
  if (facts.derived_ == nullptr) facts.derived_ = new Derived;
  return *facts.derived_;
}

}  // namespace symshape

// A hash table from expressions to what is known of them, which can be rolled back.
#pragma once

#include <symshape/expr/dim.hpp>
#include <symshape/solve/congruence.hpp>

namespace symshape::detail {

/// An update appends an entry that hides the key's older one, so rolling back only drops entries from the end.
class Table {
 public:
  struct Entry {
    Dim key;
    Dim value;
    Interval bounds;
    Congruence congruence;
    std::uint32_t fact = 0;   // The fact that made this entry.
    std::uint32_t older = 0;  // The number of the entry that this one hides, counting from 1.
    bool nonzero = false;
  };

  /// How many facts have been entered.
  std::size_t facts_read = 0;
  /// Covers the symbols of every key.
  u64 symbol_mask = 0;

  /// Valid until the next update.
  [[nodiscard]] constexpr const Entry* find(const Node* node, i64 scale = 1) const {
    if (entries_.empty()) return nullptr;
    const std::uint32_t number = slots_[slot_of(node, scale)];
    return number != 0 ? &entries_[number - 1] : nullptr;
  }

  [[nodiscard]] constexpr const Entry* older(const Entry& entry) const {
    return entry.older != 0 ? &entries_[entry.older - 1] : nullptr;
  }

  /// A copy of the key's entry, to be changed. It belongs to the last fact read.
  constexpr Entry& update(const Dim& key) {
    if (2 * entries_.size() >= slots_.size()) grow();
    std::uint32_t& number = slots_[slot_of(node_of(key), scale_of(key))];
    entries_.push_back({key, {}, {}, {}});
    Entry& entry = entries_.back();
    if (number != 0) entry = entries_[number - 1];
    entry.fact = static_cast<std::uint32_t>(facts_read - 1);
    entry.older = number;
    number = static_cast<std::uint32_t>(entries_.size());
    if (node_of(key) != nullptr) symbol_mask |= node_of(key)->symbol_mask;
    return entry;
  }

  constexpr void rollback(std::size_t facts) {
    if (facts_read > facts) facts_read = facts;
    while (!entries_.empty() && entries_.back().fact >= facts) {
      const Dim& key = entries_.back().key;
      slots_[slot_of(node_of(key), scale_of(key))] = entries_.back().older;
      entries_.pop_back();
    }
  }

 private:
  [[nodiscard]] constexpr std::size_t slot_of(const Node* node, i64 scale) const {
    const std::size_t last = slots_.size() - 1;
    std::size_t slot = (node != nullptr ? node->hash >> 8U : static_cast<u64>(scale)) & last;
    for (; slots_[slot] != 0; slot = (slot + 1) & last) {
      const Dim& held = entries_[slots_[slot] - 1].key;
      if (scale_of(held) == scale && same_node(node_of(held), node)) break;
    }
    return slot;
  }

  /// Reinserts the keys in their first order, so that dropping the newest never breaks a probe sequence.
  constexpr void grow() {
    slots_ = Vector<std::uint32_t>(slots_.empty() ? 16 : 4 * slots_.size());
    for (std::uint32_t i = 0; i < entries_.size(); ++i)
      slots_[slot_of(node_of(entries_[i].key), scale_of(entries_[i].key))] = i + 1;
  }

  Vector<Entry> entries_;
  Vector<std::uint32_t> slots_;
};

}  // namespace symshape::detail

// Which function infers which op.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <symshape/ops/call/op_call.hpp>

namespace symshape {

/// Sets a node's outputs from its inputs and attributes.
using OpFunction = std::function<void(OpCall&)>;

/// The function that infers each op, by the op's name. To add ops of your own to a format's table, copy it.
class OpTable {
 public:
  using Entries = std::map<std::string, OpFunction, std::less<>>;  // From name to function.

  /// Tables are values.
  OpTable() = default;
  OpTable(const OpTable& other) : entries_(other.entries_) {
    for (const auto& entry : entries_) index(entry);
  }
  OpTable(OpTable&&) = default;
  OpTable& operator=(const OpTable& other) { return *this = OpTable(other); }
  OpTable& operator=(OpTable&&) = default;
  ~OpTable() = default;

  /// Adds the op, or replaces its function. One function serves every version of its op.
  void add(std::string_view name, OpFunction function) {
    index(*entries_.insert_or_assign(std::string(name), std::move(function)).first);
  }

  /// The op's function, or null for an unknown op.
  [[nodiscard]] const OpFunction* find(std::string_view name) const {
    if (listed_.empty()) return nullptr;
    const std::uint32_t number = index_.find(name, NameOf{listed_});
    return number != detail::NameIndex::missing ? &listed_[number]->second : nullptr;
  }

  /// All the ops, sorted by name.
  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  using Listed = std::vector<const Entries::value_type*>;
  struct NameOf {
    const Listed& listed;
    std::string_view operator()(std::uint32_t number) const { return listed[number]->first; }
  };

  void index(const Entries::value_type& entry) {
    if (listed_.empty()) index_ = detail::NameIndex();  // The table may have been moved from.
    const auto fresh = static_cast<std::uint32_t>(listed_.size());
    if (index_.insert(entry.first, fresh, NameOf{listed_}) == fresh) listed_.push_back(&entry);
  }

  Entries entries_;
  Listed listed_;
  detail::NameIndex index_;  // Searching `entries_` is much slower.
};

}  // namespace symshape

// Remembered answers. The repeated layers of a network ask the same questions again and again.
#pragma once

#include <symshape/solve/record.hpp>

namespace symshape::detail {

inline constexpr std::size_t max_memos = 4096;

/// The answer in the hash's slot, if it was given under facts that still stand. It may be to another question.
constexpr const Memo* recall(const Derived& derived, u64 hash) {
  if (derived.memos.empty()) return nullptr;
  const Memo& memo = derived.memos[(hash >> 16U) & (derived.memos.size() - 1)];
  const bool stands = memo.lasting ? memo.version >= derived.version_at_rollback : memo.version == derived.version;
  return stands && memo.hash == hash ? &memo : nullptr;
}

/// Takes the slot from any older answer. The compiler remembers nothing, since the table would cost more than it saves.
constexpr void remember(Derived& derived, u64 hash, const Claim& question, const Dim& answer, bool lasting) {
  if (__builtin_is_constant_evaluated()) return;
  Vector<Memo>& memos = derived.memos;
  if (4 * ++derived.memos_written > memos.size() && memos.size() < max_memos) {
    Vector<Memo> larger(memos.empty() ? 64 : 4 * memos.size());
    for (Memo& memo : memos) {
      if (memo.version != 0) larger[(memo.hash >> 16U) & (larger.size() - 1)] = static_cast<Memo&&>(memo);
    }
    memos = static_cast<Vector<Memo>&&>(larger);
  }
  memos[(hash >> 16U) & (memos.size() - 1)] = {question, answer, hash, derived.version, lasting};
}

}  // namespace symshape::detail

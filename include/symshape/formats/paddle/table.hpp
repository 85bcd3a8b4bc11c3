// Paddle's ops, for inference and for the passes.
#pragma once

#include <symshape/passes/vocabulary.hpp>

namespace symshape::paddle {
namespace detail {
SYMSHAPE_CORE symshape::detail::ops::Spellings spellings();
}

/// Ops go by their names in the `pd_op` dialect, and an in-place form by that of its op. Copy it to add your own.
inline const OpTable& op_table() {
  static const OpTable table = detail::spellings().table();
  return table;
}

/// What each of those ops does, for decomposition, sharding and lowering.
inline Vocabulary vocabulary() { return Vocabulary::of(detail::spellings()); }

}  // namespace symshape::paddle

#ifdef SYMSHAPE_DEFINES_CORE
#include <symshape/formats/paddle/spellings.hpp>
#endif

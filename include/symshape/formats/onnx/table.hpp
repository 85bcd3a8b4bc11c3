// ONNX's ops, for inference and for the passes.
#pragma once

#include <symshape/passes/vocabulary.hpp>

namespace symshape::onnx {
namespace detail {
SYMSHAPE_CORE symshape::detail::ops::Spellings spellings();
}

/// Every ONNX op that is known. Copy it to add your own.
inline const OpTable& op_table() {
  static const OpTable table = detail::spellings().table();
  return table;
}

/// What each of those ops does, for decomposition, sharding and lowering.
inline Vocabulary vocabulary() { return Vocabulary::of(detail::spellings()); }

}  // namespace symshape::onnx

#ifdef SYMSHAPE_DEFINES_CORE
#include <symshape/formats/onnx/spellings.hpp>
#endif

// ONNX's op table, compiled apart from everything else.
#include <symshape/onnx/ops/table.hpp>

namespace symshape::cli {

void add_onnx_ops(OpTable& table) { onnx::detail::add_ops(table); }

}  // namespace symshape::cli

// ONNX's op table, compiled apart from everything else.
#include <symshape/formats/onnx/table.hpp>

namespace symshape::cli {

const OpTable& onnx_ops() { return onnx::op_table(); }

}  // namespace symshape::cli

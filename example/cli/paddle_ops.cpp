// Paddle's op table, compiled apart from everything else.
#include <symshape/formats/paddle/table.hpp>

namespace symshape::cli {

const OpTable& paddle_ops() { return paddle::op_table(); }

}  // namespace symshape::cli

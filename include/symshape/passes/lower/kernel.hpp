// A fused group after lowering: loops, index expressions and guards, for a code generator to print.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <symshape/ops/call/ids.hpp>
#include <symshape/shape/dtype.hpp>
#include <symshape/shape/shape.hpp>

namespace symshape {

/// Every expression in it is over its `symbols` and the variables of the loops around it.
struct Kernel {
  /// Dense and row-major.
  struct Buffer {
    ValueIndex value;
    DType dtype;
    Shape shape;
  };
  struct Symbol {
    Dim symbol;
    /// The input buffer whose size it is. Without one, the caller passes the symbol's value.
    std::optional<std::size_t> input;
    std::size_t axis = 0;
  };
  struct Statement {
    /// An elementwise primitive, `load`, `constant` or `sizes`.
    std::string operation;
    DType dtype;
    std::vector<std::size_t> operands = {};  // Earlier statements of the same body.
    std::size_t buffer = 0;                  // Of a load.
    Dim index = {};                          // Of a load, or the value of `sizes`.
    double number = 0;                       // Of a constant.
  };
  struct Loop {
    Dim variable;
    Dim extent;
  };
  /// Stores `body[result]` in a buffer, or its reduction over the inner loops.
  struct Nest {
    std::vector<Loop> loops;
    std::vector<Loop> reduction_loops;
    std::string reduction;  // `reduce_sum` and so on, or empty.
    std::vector<Statement> body;
    std::size_t result = 0;
    std::size_t buffer = 0;
    Dim index;
  };
  struct Case {
    Claim condition;
    std::vector<Nest> nests;
  };

  /// The inputs, the outputs, then scratch space.
  std::vector<Buffer> buffers;
  std::size_t input_count = 0;
  std::size_t output_count = 0;
  std::vector<Symbol> symbols;
  /// Once each input has its buffer's shape, these must hold, checked in order.
  std::vector<Claim> guards;
  /// The first whose condition holds runs. If none does, the sizes do not fit.
  std::vector<Case> cases;
};

}  // namespace symshape

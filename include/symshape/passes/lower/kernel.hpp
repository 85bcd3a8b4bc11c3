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

/// The loops that compute a fused group, as `lower` makes them for a code generator to print.
/// Every expression in it is over its `symbols` and the variables of the loops around it.
struct Kernel {
  /// The memory of one tensor, dense and row-major.
  struct Buffer {
    ValueIndex value;  // The graph's value that it holds.
    DType dtype;       // The type of its elements.
    Shape shape;       // Over the kernel's symbols.
  };
  /// A size that is known only when the kernel is called.
  struct Symbol {
    Dim symbol;  // As the expressions have it.
    /// The input buffer whose size it is. Without one, the caller passes the symbol's value.
    std::optional<std::size_t> input;
    std::size_t axis = 0;  // The axis of that buffer.
  };
  /// Computes one scalar in a loop's body.
  struct Statement {
    /// An elementwise primitive, `load`, `constant` or `sizes`.
    std::string operation;
    DType dtype;                             // Of the result.
    std::vector<std::size_t> operands = {};  // Earlier statements of the same body.
    std::size_t buffer = 0;                  // Of a load.
    Dim index = {};                          // Of a load, or the value of `sizes`.
    double number = 0;                       // Of a constant.
  };
  /// Counts `variable` from 0 up to `extent`, which is left out.
  struct Loop {
    Dim variable;  // A symbol that the indices use.
    Dim extent;    // The number of trips.
  };
  /// Nested loops that store `body[result]` in a buffer, or its reduction over the inner loops.
  struct Nest {
    std::vector<Loop> loops;            // Over the stored elements, outermost first.
    std::vector<Loop> reduction_loops;  // Inside those.
    std::string reduction;              // `reduce_sum` and so on, or empty.
    std::vector<Statement> body;        // Runs in the innermost loop.
    std::size_t result = 0;             // The statement whose value is stored or reduced.
    std::size_t buffer = 0;             // The buffer that is written.
    Dim index;                          // The element of it, counted in row-major order.
  };
  /// One version of the kernel: the nests to run, in order, for the sizes that meet the condition.
  struct Case {
    Claim condition;          // Over the kernel's symbols.
    std::vector<Nest> nests;  // A later one may read what an earlier one stored.
  };

  /// The inputs, the outputs, then scratch space.
  std::vector<Buffer> buffers;
  std::size_t input_count = 0;   // How many of the buffers are inputs.
  std::size_t output_count = 0;  // How many after those are outputs.
  std::vector<Symbol> symbols;   // All that the expressions use, besides the loops' variables.
  /// Once each input has its buffer's shape, these must hold, checked in order.
  std::vector<Claim> guards;
  /// The first whose condition holds runs. If none does, the sizes do not fit.
  std::vector<Case> cases;
};

}  // namespace symshape

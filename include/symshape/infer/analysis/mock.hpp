// An analysis that a test fills in by hand. It infers nothing and never looks at a graph.
#pragma once

#include <unordered_map>
#include <utility>

#include <symshape/infer/analysis/queries.hpp>
#include <symshape/solve/full_solver.hpp>

namespace symshape {

/// An analysis for testing a pass: it knows only the types and the facts that the test gives it.
template <std::regular Value = ValueIndex>
class MockAnalysis {
 public:
  /// Gives the value a new symbol on each axis, and returns that shape.
  Shape create_symbols(const Value& value, std::size_t rank, DType dtype = DType::float32) {
    Dims dims(rank);
    for (Dim& dim : dims) dim = context_.fresh_size();
    tensors_[value] = Tensor(dtype, dims);
    return dims;
  }

  /// Gives the value this type.
  void set(const Value& value, const Tensor& tensor) {
    for (const Dim& dim : tensor.shape()) {
      for (const Dim& symbol : free_symbols(dim)) context_.reserve_name(symbol_name(symbol));
    }
    tensors_[value] = tensor;
  }

  /// Adds a fact. Throws, and changes nothing, where it contradicts what was stated before.
  void assume(const Claim& claim) {
    const Context::Mark mark = context_.mark();
    if (context_.assume(claim)) return;
    context_.rollback(mark);
    detail::raise(to_string(claim) + " contradicts what the mock analysis already holds");
  }
  void equate(const Dim& a, const Dim& b) { assume(eq(a, b)); }  // Assumes that two sizes are equal.

  /// The type that the value was given. Of a value that was never set, nothing is known.
  [[nodiscard]] Tensor tensor(const Value& value) const {
    const auto found = tensors_.find(value);
    return found != tensors_.end() ? found->second : Tensor();
  }
  Verdict verdict(const Claim& claim) { return context_.verdict(claim); }  // Decides it from the stated facts.

 private:
  std::unordered_map<Value, Tensor> tensors_;
  Context context_{detail::shared_solver()};
};

}  // namespace symshape

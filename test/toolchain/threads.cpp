// Threads share expressions, tensors, facts and a plan. Built with ThreadSanitizer where that works.
#include <atomic>
#include <thread>
#include <vector>

#include <symshape/passes/lower/shape_plan.hpp>
#include <symshape/solve/prove.hpp>
#include <symshape/tensor/tensor.hpp>

namespace ss = symshape;

int main() {
  const ss::Dim T = ss::Dim::symbol("T");
  const ss::Shape shapes[] = {{400, (T - 400) / 160 + 1}};
  const ss::Claim guards[] = {ss::ge(T, 400)};
  const ss::Facts facts = ss::assume(guards[0]);
  const ss::ShapePlan plan({T}, shapes, guards);
  std::atomic<int> mistakes = 0;
  std::vector<std::thread> threads(4);
  ss::Dim last_owner_frees = T * T + T / 3;
  ss::Tensor sizes = ss::Tensor::vector(ss::DType::int64, ss::Dims{T, 3});
  for (std::thread& thread : threads) {
    thread = std::thread([&, owned = last_owner_frees, tensor = sizes] {
      ss::ShapePlan::Values values(plan);
      for (std::int64_t frames = 1; frames <= 200; ++frames) {
        const std::int64_t samples[] = {240 + 160 * frames};
        const ss::Dim sum = shapes[0][1] + owned;
        const bool is_right = plan.run(samples, values) && values.shape(0)[1] == frames &&
                              ss::substitute(sum - owned, T, samples[0]) == frames &&
                              ss::prove(ss::ge(shapes[0][1] + frames, 2), facts) == ss::proved;
        mistakes += is_right && tensor.reshaped(ss::Dims{1, 2}).elements()[0].integer() == T ? 0 : 1;
      }
    });
  }
  last_owner_frees = 0;
  sizes = {};
  for (std::thread& thread : threads) thread.join();
  return mistakes != 0 ? 1 : 0;
}

// An application that feeds a model. infer_test.py writes the two headers with `symshape emit`.
#include <cerrno>
#include <csignal>

#include "odd.hpp"
#include "stft_frontend.hpp"

namespace ss = symshape;

static_assert(ss::rank(odd::outputs::d0) == 2);
static_assert(odd::inputs::SIGINT_ == ss::shape(odd::sizes::EINVAL_, odd::sizes::SEQ));
static_assert(EINVAL > 0);

int main() {
  // [emitted]
  using namespace stft_frontend::sizes;
  static_assert(stft_frontend::inputs::input_values == ss::shape(batch, samples));

  const auto features = ss::bind(stft_frontend::outputs::output_0, batch = 2, samples = 16000);
  const std::int64_t frames = ss::extent<1>(features);  // 50
  // [/emitted]
  try {
    (void)ss::bind(stft_frontend::inputs::input_values, batch = 2, samples = 200);
  } catch (const ss::ShapeError&) {
    return frames == 50 ? 0 : 1;
  }
  return 2;
}

// The transform of stft.hpp on the CPU.
#include "stft.hpp"

int main() {
  using namespace example;
  return check_stft([](const Floats& x, auto signal, auto spectrum, auto restored) {
    Floats values = zeros(std::int64_t{2} * ss::numel(spectrum));
    Floats y = zeros(ss::numel(restored));
    for (int i = 0; i < ss::numel(spectrum); ++i) analyse(i, x.data(), signal, values.data(), spectrum);
    for (int i = 0; i < ss::numel(restored); ++i) synthesise(i, values.data(), spectrum, y.data(), restored);
    return std::pair{values, y};
  });
}

// Test data, and comparison with a reference.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

namespace example {

using Floats = std::vector<float>;

inline Floats zeros(std::int64_t count) { return Floats(static_cast<std::size_t>(count)); }

inline Floats random_floats(std::int64_t count, unsigned seed) {
  std::mt19937 random(seed);
  Floats values = zeros(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  return values;
}

/// Prints one line, and says whether the values agree.
inline bool agrees(const std::string& what, const Floats& actual, const Floats& expected) {
  bool ok = actual.size() == expected.size() && !actual.empty();
  for (std::size_t i = 0; ok && i < actual.size(); ++i) ok = std::abs(actual[i] - expected[i]) < 1e-3F;
  std::printf("%s: %s\n", what.c_str(), ok ? "matches the reference" : "DIFFERS");
  return ok;
}

}  // namespace example

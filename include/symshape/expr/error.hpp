// The library's one exception, and the one place that throws it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include <symshape/expr/portability.hpp>

namespace symshape {

/// Shapes that do not fit, or input that cannot be used. `what()` is one line that names the cause.
class ShapeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;  // Takes the message.
};

namespace detail {

[[noreturn]] SYMSHAPE_COLD inline void raise(const std::string& message) {
#ifdef __cpp_exceptions
  throw ShapeError(message);
#else
  std::fprintf(stderr, "symshape: %s\n", message.c_str());
  std::abort();
#endif
}

}  // namespace detail
}  // namespace symshape

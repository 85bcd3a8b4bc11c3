// The files here use every public name, as a released program may. Add to them, and change nothing that is there.
// Their functions are compiled but never run.
#pragma once

#include <type_traits>

namespace symshape {}
namespace ss = symshape;

/// Builds only if each argument converts to T.
template <class T, class... Values>
requires(std::is_convertible_v<Values, T>&&...) void are(Values&&... /*values*/) {}

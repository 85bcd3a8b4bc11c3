// Replacing composite ops with primitives.
#pragma once

#include <symshape/passes/decompose/decompose.hpp>

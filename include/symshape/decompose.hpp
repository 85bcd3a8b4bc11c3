// Replacing composite ops with primitives.
#pragma once

#include <symshape/graph/decompose/decompose.hpp>

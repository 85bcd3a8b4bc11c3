// Lowering a fused group to a kernel, and compiling sizes to a plan.
#pragma once

#include <symshape/graph/lower/lower.hpp>
#include <symshape/graph/lower/print_cpp.hpp>
#include <symshape/graph/lower/shape_plan.hpp>

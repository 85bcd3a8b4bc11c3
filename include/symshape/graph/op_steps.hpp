// What the op tables of all formats are built from.
#pragma once

#include <symshape/graph/op_steps/arithmetic.hpp>
#include <symshape/graph/op_steps/positions.hpp>

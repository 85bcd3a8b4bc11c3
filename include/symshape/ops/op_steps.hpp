// What the op tables of all formats are built from.
#pragma once

#include <symshape/ops/op_steps/arithmetic.hpp>
#include <symshape/ops/op_steps/positions.hpp>

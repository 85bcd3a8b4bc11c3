// Everything that a kernel author needs: dimensions, shapes, claims, the everyday rules, `bind` and `match`.
#pragma once

#include <symshape/typed/hana.hpp>
#include <symshape/typed/layout.hpp>
#include <symshape/typed/match.hpp>
#include <symshape/typed/ops.hpp>

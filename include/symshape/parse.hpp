// Expressions and claims from text.
#pragma once

#include <symshape/solve/parse_claim.hpp>

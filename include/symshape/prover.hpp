// Simplifying under facts, minimal requirements and counterexamples.
#pragma once

#include <symshape/parse.hpp>
#include <symshape/solve/minimise.hpp>
#include <symshape/solve/witness.hpp>

// Shape analyses for compiler passes: inferred, mocked, or over another compiler's IR.
#pragma once

#include <symshape/graph/analysis/adapter.hpp>
#include <symshape/graph/analysis/graph_analysis.hpp>
#include <symshape/graph/analysis/mock.hpp>
#include <symshape/graph/vocabulary/builder.hpp>

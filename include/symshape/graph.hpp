// Graphs, their inference, ops of your own, and reports on the result.
#pragma once

#include <symshape/graph/dot.hpp>
#include <symshape/graph/emit.hpp>
#include <symshape/graph/explain.hpp>
#include <symshape/graph/rule_op.hpp>
#include <symshape/graph/signature.hpp>

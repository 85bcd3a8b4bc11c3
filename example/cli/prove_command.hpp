// `symshape prove`: whether a claim follows from some facts.
#pragma once

#include <CLI/App.hpp>

namespace symshape::cli {

/// The command throws `ShapeError` for text that it cannot read and for facts that contradict each other.
void add_prove_command(CLI::App& app, int& exit_status);

}  // namespace symshape::cli

// The command line, parsed.
#pragma once

#include <string>
#include <vector>

namespace symshape::cli {

enum ExitStatus : int { done = 0, contradiction = 1, unusable_input = 2, unresolved = 3 };

/// What every subcommand that reads a model takes.
struct ModelOptions {
  std::string path;
  std::vector<std::string> inputs;
  std::vector<std::string> bindings;
  std::vector<std::string> facts;
  std::vector<std::string> signatures;
  bool trust_file_shapes = false;
};

struct InferOptions {
  ModelOptions model;
  std::string output;
  std::vector<std::string> explain;
  bool json = false;
  bool dot = false;
  bool all = false;
  bool time = false;
  bool strict = false;
};

struct EmitOptions {
  ModelOptions model;
  std::string name_space;
};

/// They throw for unusable input.
int run_infer(const InferOptions& options);
int run_emit(const EmitOptions& options);

}  // namespace symshape::cli

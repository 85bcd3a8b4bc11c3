#pragma once

#include <CLI/CLI.hpp>

#include "options.hpp"

namespace symshape::cli {

/// Adds the MODEL argument and the flags that say how to infer it.
inline void add_model_flags(CLI::App& command, ModelOptions& options) {
  const auto add_list = [&command](const char* name, std::vector<std::string>& list, const char* form,
                                   const char* help) {
    command.add_option(name, list, help)->type_name(form)->allow_extra_args(false);
  };
  command.add_option("MODEL", options.path, "The model file")->type_name("FILE")->required();
  add_list("--input", options.inputs, "NAME:SIZES", "Override an input's shape: \"x:batch,3,H,W\"");
  add_list("--bind", options.bindings, "NAME=N", "Give an input size a value: batch=8");
  add_list("--assume", options.facts, "FACT", "Add a fact about input sizes: \"H % 32 == 0\"");
  add_list("--op", options.signatures, "SIGNATURE", "Describe a custom op: \"my.Op: [B,T],[K] -> [B,T//2,K]\"");
  command.add_flag("--trust-file-shapes", options.trust_file_shapes, "Take unknown ops' shapes from the file");
}

}  // namespace symshape::cli

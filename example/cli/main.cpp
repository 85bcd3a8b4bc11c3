// The symshape command: its flags and exit status.
#include <cstdio>
#include <exception>

#include "model_flags.hpp"
#include "prove_command.hpp"

namespace symshape::cli {
namespace {

void add_infer_command(CLI::App& app, InferOptions& options, int& status) {
  CLI::App& command = *app.add_subcommand("infer", "Infer the shape of every value in a model");
  add_model_flags(command, options.model);
  CLI::Option* const json = command.add_flag("--json", options.json, "Print everything as JSON");
  CLI::Option* const dot = command.add_flag("--dot", options.dot, "Print the graph for Graphviz")->excludes(json);
  command.add_flag("--all", options.all, "List every value");
  command.add_option("--explain", options.explain, "Show how a value's sizes arose")
      ->type_name("VALUE")
      ->allow_extra_args(false)
      ->excludes(json)
      ->excludes(dot);
  command.add_flag("--strict", options.strict, "Exit with 3 if a size that does not depend on data is unknown");
  command.add_flag("--time", options.time, "Read and infer five times, and report the fastest");
  command.add_option("-o,--output", options.output, "Write the model with its shapes filled in")->type_name("FILE");
  command.callback([&] { status = run_infer(options); });
}

void add_emit_command(CLI::App& app, EmitOptions& options, int& status) {
  CLI::App& command = *app.add_subcommand("emit", "Print a model's inputs and outputs as a C++ header");
  add_model_flags(command, options.model);
  command.add_option("--namespace", options.name_space, "By default, the file's name")->type_name("NAME");
  command.callback([&] { status = run_emit(options); });
}

int refuse(std::string cause) {
  for (char& letter : cause) letter = static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  std::fprintf(stderr, "symshape: %s\n", cause.c_str());
  return unusable_input;
}

int run(int argc, char** argv) {
  CLI::App app("Exact symbolic tensor shapes", "symshape");
  app.footer("Exit status: 0 done, 1 the shapes contradict each other, 2 unusable input, 3 unresolved (--strict).");
  app.set_version_flag("--version", "symshape " SYMSHAPE_VERSION);
  app.require_subcommand(0, 1);
  int status = done;
  InferOptions infer;
  EmitOptions emit;
  add_infer_command(app, infer, status);
  add_emit_command(app, emit, status);
  add_prove_command(app, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return error.get_exit_code() == 0 ? app.exit(error) : refuse(error.what() + std::string("; see --help"));
  }
  if (app.get_subcommands().empty()) return refuse("a subcommand is required; see --help");
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? status : refuse("cannot write the output");
}

}  // namespace
}  // namespace symshape::cli

int main(int argc, char** argv) {
  try {
    return symshape::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    return symshape::cli::refuse("out of memory");
  } catch (const std::exception& error) {
    return symshape::cli::refuse(error.what());
  }
}

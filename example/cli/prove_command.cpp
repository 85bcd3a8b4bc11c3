#include "prove_command.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include <symshape/solve/parse_claim.hpp>
#include <symshape/solve/witness.hpp>

namespace symshape::cli {
namespace {

struct ProveOptions {
  std::vector<std::string> facts;
  std::string claim;
};

void run_prove(const ProveOptions& options) {
  Facts facts;
  for (const std::string& fact : options.facts) facts.add(parse_claim(fact));
  const Claim claim = parse_claim(options.claim);
  const Verdict verdict = prove(claim, facts);
  std::cout << to_string(verdict) << '\n';
  if (verdict != unknown) return;
  if (const auto values = find_counterexample(claim, facts)) std::cout << "false at " << to_string(*values) << '\n';
}

}  // namespace

void add_prove_command(CLI::App& app, int& exit_status) {
  const auto options = std::make_shared<ProveOptions>();
  CLI::App* const command =
      app.add_subcommand("prove", "Say whether a claim about sizes is proved, refuted or unknown");
  command->add_option("--assume", options->facts, "A fact to take as true, such as \"H % 32 == 0\"; may be repeated")
      ->type_name("FACT")
      ->allow_extra_args(false);
  command->add_option("claim", options->claim, "Comparisons in Python syntax, joined by and, or, not")
      ->type_name("CLAIM")
      ->required();
  command->footer(
      "Every name is an integer that is at least 0. Refuted means false wherever the facts hold.\n"
      "After unknown, a second line gives values at which the claim is false, if some are found.\n"
      "Put -- before a claim that starts with a minus sign.");
  command->callback([options, &exit_status] {
    run_prove(*options);
    exit_status = 0;
  });
}

}  // namespace symshape::cli

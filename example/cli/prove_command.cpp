// `symshape prove`.
#include <symshape/prover.hpp>

#include "options.hpp"
#include "text.hpp"

namespace symshape::cli {

int run_prove(const ProveOptions& options) {
  Facts facts;
  for (const std::string& fact : options.facts) facts.add(parse_claim(fact));
  const Claim claim = parse_claim(options.claim);
  const Verdict verdict = prove(claim, facts);
  print(to_string(verdict) + '\n');
  if (verdict != unknown) return done;
  if (const auto values = find_counterexample(claim, facts)) print("false at " + to_string(*values) + '\n');
  return done;
}

}  // namespace symshape::cli

// Times the prover beside Z3 on the same claims. Each side starts from a parsed tree and builds its own terms.
// Usage: symshape_prover_speed [CASES.jsonl]; without a file, the claims of test/solve/claims.txt.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include <symshape/solve/prove.hpp>

#include "benchmark/prover_z3.hpp"
#include "solve/listed_claims.hpp"

namespace symshape::test {
namespace {

std::vector<ListedClaim> read_cases(const char* path) {
  std::vector<ListedClaim> claims;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const auto json = nlohmann::json::parse(line);
    claims.push_back({json.at("holds").get<bool>() ? 'T' : 'F', json.at("assume"), json.at("claim")});
  }
  return claims;
}

struct Score {
  const char* name;
  std::vector<double> microseconds;
  int proved = 0;
  int wrong = 0;

  /// Keeps the fastest of a few runs.
  template <class Proves>
  void measure(bool is_true, Proves proves) {
    double fastest = 1e300;
    bool is_proved = false;
    for (int run = 0; run < 3 && (run == 0 || fastest < 1e5); ++run) {
      const auto start = std::chrono::steady_clock::now();
      is_proved = proves();
      fastest = std::min(fastest,
                         std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    }
    microseconds.insert(std::lower_bound(microseconds.begin(), microseconds.end(), fastest), fastest);
    (is_true ? proved : wrong) += is_proved ? 1 : 0;
  }

  [[nodiscard]] double percentile(std::size_t rank) const {
    return microseconds[(microseconds.size() - 1) * rank / 100];
  }
};

int run(const std::vector<ListedClaim>& claims) {
  Score ours{"symshape", {}};
  Score standard{"Z3, default solver", {}};
  Score core{"Z3, core solver alone", {}};
  z3::context context;
  context.set("timeout", 1000);
  int true_claims = 0;
  for (const ListedClaim& listed : claims) {
    Names names;
    std::vector<Formula> facts;
    for (const std::string& fact : listed.facts) facts.push_back(FormulaReader(fact, names).read());
    const Formula claim = FormulaReader(listed.claim, names).read();
    const bool is_true = listed.truth == 'T';
    true_claims += is_true ? 1 : 0;
    ours.measure(is_true, [&] {
      const Dims symbols = symbols_named(names);
      Facts known;
      for (const Formula& fact : facts) known.add(fact.claim(symbols));
      return prove(claim.claim(symbols), known) == proved;
    });
    const auto ask = [&](z3::solver solver) {
      Z3Problem problem(solver, names);
      for (const Formula& fact : facts) solver.add(problem.is(fact, true));
      solver.add(problem.is(claim, false));
      return solver.check() == z3::unsat;
    };
    standard.measure(is_true, [&] { return ask(z3::solver(context)); });
    core.measure(is_true, [&] { return ask(z3::solver(context, z3::solver::simple())); });
  }
  std::printf("%zu claims, %d of them true; times in microseconds\n", claims.size(), true_claims);
  std::printf("%-22s %8s %6s %10s %10s %10s %13s\n", "", "proved", "wrong", "median", "90%", "slowest", "median ratio");
  for (const Score* score : {&ours, &standard, &core}) {
    std::printf("%-22s %7.1f%% %6d %10.1f %10.1f %10.0f %13.0f\n", score->name, 100.0 * score->proved / true_claims,
                score->wrong, score->percentile(50), score->percentile(90), score->percentile(100),
                score->percentile(50) / ours.percentile(50));
  }
  return ours.wrong == 0 ? 0 : 1;
}

}  // namespace
}  // namespace symshape::test

int main(int argc, char** argv) {
  const auto claims = argc > 1 ? symshape::test::read_cases(argv[1]) : symshape::test::listed_claims();
  if (!claims.empty()) return symshape::test::run(claims);
  std::fputs("no claims were read\n", stderr);
  return 2;
}

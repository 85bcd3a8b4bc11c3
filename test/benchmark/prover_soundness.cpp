// Checks the solve layer's answers to random cases against brute force and Z3.
// Usage: symshape_prover_soundness [CASES [FIRST_SEED]]
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "benchmark/prover_z3.hpp"
#include "solve/random_case.hpp"

namespace symshape::test {
namespace {

struct Tally {
  long decided = 0;
  long contradictory = 0;
  long rewritten = 0;
  long confirmed = 0;
  long beyond_z3 = 0;
  long wrong = 0;
};

class Checker {
 public:
  Checker() {
    solver_.set("rlimit", 20000U);
    solver_.set("timeout", 200U);
    for (const std::string& name : random_names)
      solver_.add(context_.int_const(name.c_str()) <= context_.int_val(INT64_MAX));
  }

  Tally tally;

  void check(std::uint64_t seed) {
    const RandomCase given(seed, 160);
    const Answers answers(given);
    const char* mistake = answers.mistake(given);
    if (mistake == nullptr) mistake = ask_z3(given, answers);
    if (mistake == nullptr) return;
    ++tally.wrong;
    std::printf("wrong %s, seed %s: %s\n", mistake, std::to_string(seed).c_str(), given.text().c_str());
  }

 private:
  const char* ask_z3(const RandomCase& given, const Answers& answers) {
    z3::expr facts = context_.bool_val(true);
    for (const Formula& fact : given.facts) facts = facts && problem_.is(fact, true);
    if (answers.contradictory) {
      ++tally.contradictory;
      return finds(facts) ? "contradiction" : nullptr;
    }
    if (answers.verdict != unknown) {
      ++tally.decided;
      if (finds(facts && problem_.is(given.claim, answers.verdict == refuted))) return "verdict";
    }
    if (answers.simplified == answers.original) return nullptr;
    ++tally.rewritten;
    Names names = random_names;
    const Formula simplified = FormulaReader(to_string(answers.simplified), names).read();
    z3::expr was_defined = context_.bool_val(true);
    z3::expr is_defined = was_defined;
    const z3::expr differs = problem_.value(given.expression, was_defined) != problem_.value(simplified, is_defined);
    return finds(facts && was_defined && (differs || !is_defined)) ? "simplified" : nullptr;
  }

  bool finds(const z3::expr& counterexample) {
    solver_.push();
    solver_.add(counterexample);
    const z3::check_result result = solver_.check();
    const bool found = result == z3::sat && solver_.get_model().eval(counterexample, true).is_true();
    solver_.pop();
    ++(result == z3::unsat ? tally.confirmed : tally.beyond_z3);
    return found;
  }

  z3::context context_;
  z3::solver solver_{context_, z3::solver::simple()};
  Z3Problem problem_{solver_, random_names};
};

}  // namespace
}  // namespace symshape::test

int main(int argc, char** argv) {
  const std::uint64_t count = argc > 1 ? std::stoull(argv[1]) : 1'000'000;
  const std::uint64_t first = argc > 2 ? std::stoull(argv[2]) : 0;
  symshape::test::Tally tally;
  // A solver slows down as it ages.
  constexpr std::uint64_t batch = 200;
  for (std::uint64_t start = 0; start < count; start += batch) {
    symshape::test::Checker checker;
    checker.tally = tally;
    for (std::uint64_t i = start; i < count && i < start + batch; ++i) checker.check(first + i);
    tally = checker.tally;
  }
  std::printf("%s cases: %ld claims decided, %ld contradictions, %ld rewrites\n", std::to_string(count).c_str(),
              tally.decided, tally.contradictory, tally.rewritten);
  std::printf("Z3 confirmed %ld and left %ld open; wrong: %ld\n", tally.confirmed, tally.beyond_z3, tally.wrong);
  return tally.wrong == 0 ? 0 : 1;
}

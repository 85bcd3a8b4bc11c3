#include <random>

#include <symshape/passes/lower/shape_plan.hpp>
#include <symshape/shape/check.hpp>

#include "support/catch.hpp"

namespace symshape::test::plan_cases {
namespace {

const Dim A = Dim::symbol("A");
const Dim B = Dim::symbol("B");

Dim random_size(std::mt19937& random, int depth) {
  constexpr Kind kinds[] = {Kind::add, Kind::add, Kind::mul, Kind::floor_div,
                            Kind::mod, Kind::min, Kind::max, Kind::broadcast};
  const Dim leaves[] = {A, B, static_cast<int>(random() % 9) - 3};
  if (depth == 0) return leaves[random() % 3];
  const Kind operation = kinds[random() % std::size(kinds)];
  const Dim left = random_size(random, depth - 1);
  return detail::combine(operation, left, random_size(random, static_cast<int>(random() % depth)));
}

TEST_CASE("a shape plan agrees with evaluating the trees", "[passes]") {
  std::mt19937 random(8);
  std::size_t successes = 0;
  for (int round = 0; round < 300; ++round) {
    const Shape shapes[] = {Dims{random_size(random, 3), random_size(random, 2)}};
    const Claim guards[] = {Claim{le(random_size(random, 2), A)} || (ne(B, 0) && divisible(A, B))};
    const ShapePlan plan({A, B}, shapes, guards);
    if (!is_valid(shapes[0][0]) || !is_valid(shapes[0][1]) || !is_valid(guards[0].parts[0].left)) continue;
    ShapePlan::Values values(plan);
    for (std::int64_t code = 0; code < 25; ++code) {
      const std::int64_t inputs[] = {code % 5, code / 5};
      const Bindings at{{"A", inputs[0]}, {"B", inputs[1]}};
      bool fits = detail::try_evaluate(guards[0], at).value == 1;
      for (const Dim& size : shapes[0])
        fits = fits && detail::try_evaluate(size, at).defect == detail::Defect::none && at[size] >= 0;
      const bool is_right = plan.run(inputs, values) ? fits && values.shape(0)[0] == at[shapes[0][0]] &&
                                                           values.shape(0)[1] == at[shapes[0][1]]
                                                     : !fits;
      if (!is_right) FAIL(to_string(shapes[0]) << " if " << to_string(guards[0]) << " at " << to_string(at));
      successes += fits ? 1 : 0;
    }
  }
  CHECK(successes > 1000);
}

TEST_CASE("a shape plan shares subexpressions, names the failed guard and never wraps", "[passes]") {
  const Dim count = Dim::symbol("u0");
  const Shape shapes[] = {{A * B, 2 * A * B}, {(A * B) / 3, count}, {A * B, 2 * A * B}, {}};
  const Claim guards[] = {le(count, A), ge(A, 2)};
  const ShapePlan plan({A, B}, shapes, guards);
  CHECK(plan.instruction_count() == 4);
  ShapePlan::Values values(plan);
  const auto run = [&](const std::vector<std::int64_t>& inputs) { return plan.run(inputs, values); };
  REQUIRE(run({4, 5}));
  CHECK((values.shape(2)[1] == 40 && values.shape(1)[0] == 6 && values.shape(1)[1] == -1 && values.shape(3).empty()));
  CHECK((!run({1, 5}) && values.failed_guard() == 1U));
  CHECK((!run({std::int64_t{1} << 32, std::int64_t{1} << 30}) && !values.failed_guard()));
  CHECK((!run({4, -1}) && !run({4})));
  CHECK_THAT(error_of([] { return ShapePlan({A, A}, {}); }), mentions("distinct symbols"));
}

}  // namespace
}  // namespace symshape::test::plan_cases

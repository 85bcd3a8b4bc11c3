#include <symshape/infer/inference.hpp>
#include <symshape/ops/call/rule_op.hpp>
#include <symshape/ops/call/signature.hpp>
#include <symshape/rules/join.hpp>

#include "support/catch.hpp"

namespace inference_test {

namespace ss = symshape;

// [rule]
inline constexpr ss::Fault too_short{"decimate", "the signal is shorter than the factor"};

constexpr ss::Shape decimate(ss::Context& context, const ss::Shape& x, const ss::Dim& factor) {
  if (x.rank() != 2) context.fail(too_short, x.rank(), 2);
  if (context.failed() || !context.need(ss::ge(factor, 1) && ss::ge(x[1], factor), too_short, 1)) return {};
  return {x[0], x[1] / factor};
}
// [/rule]

ss::Tensor signal() { return {ss::DType::float32, {ss::Dim::symbol("B"), ss::Dim::symbol("T")}}; }

TEST_CASE("a user's rule runs in a graph", "[infer]") {
  // [build]
  ss::OpTable table;  // Or a copy of ss::onnx::op_table().
  table.add("my.Decimate", ss::op_from_rule(decimate, {"factor"}));

  ss::Graph graph;
  const ss::Shape shape{ss::Dim::symbol("B"), ss::Dim::symbol("T")};
  const ss::ValueIndex x = graph.add_input("x", {ss::DType::float32, shape});
  const ss::ValueIndex y = graph.apply({"my.Decimate"}, {x}, {{"factor", std::int64_t{4}}});

  const ss::Inference inference = ss::infer(graph, table);
  const std::string type = ss::to_string(inference[y]);                 // float32[B, T//4]
  const std::string needs = ss::to_string(inference.constraints()[0]);  // T >= 4
  // [/build]
  CHECK(type == "float32[B, T//4]");
  CHECK(needs == "T >= 4");
  CHECK(ss::to_string(ss::infer(graph, table, {.bindings = {{"T", 9}}})[y]) == "float32[B, 2]");

  const ss::Inference broken = ss::infer(graph, table, {.bindings = {{"T", 3}}});
  REQUIRE(broken.clashes().size() == 1);
  CHECK_THAT(broken.clashes()[0].why, ss::test::mentions("3 and 4"));
  CHECK(ss::to_string(broken[y]) == "float32[...]");
}

TEST_CASE("a rule's numbers may come from inputs, and its operands and results in lists", "[infer]") {
  ss::OpTable table;
  table.add("decimate", ss::op_from_rule(decimate));
  table.add("concat", ss::op_from_rule(ss::rules::concat, {"axis"}, ss::DType::int8));
  table.add("split", ss::op_from_rule(ss::rules::split_evenly, {"count", "axis"}));
  ss::Graph graph;
  const ss::ValueIndex x = graph.add_input("x", signal());
  const ss::ValueIndex two = graph.add_constant("two", ss::Tensor::scalar(ss::DType::int64, ss::Dim(2)));
  const ss::Attribute axis{"axis", std::int64_t{1}};
  const ss::ValueIndex joined = graph.apply({"concat"}, {x, x, x, x}, {axis});
  const ss::ValueIndex half = graph.apply({"decimate"}, {joined, two});
  const ss::ValueIndex part = graph.apply({"split"}, {half}, {axis, {"count", std::int64_t{2}}});
  graph.apply({"split"}, {half}, {axis});
  const ss::Inference inference = ss::infer(graph, table);
  CHECK(ss::to_string(inference[part]) == "int8[B, T]");
  REQUIRE(inference.clashes().size() == 1);
  CHECK(inference.clashes()[0].why == "the attribute count is missing");
}

TEST_CASE("a node that is added later is inferred alone", "[infer]") {
  ss::OpTable table;
  ss::add_signature(table, "swap: [a, b] -> [b, a]");
  ss::Graph graph;
  const ss::ValueIndex y = graph.apply({"swap"}, {graph.add_input("x", signal())});
  ss::Inference inference = ss::infer(graph, table);
  const ss::ValueIndex z = graph.apply({"swap"}, {y});
  inference.run_node(graph.producer(z));
  CHECK(ss::to_string(inference[y]) == "float32[T, B]");
  CHECK(ss::to_string(inference[z]) == "float32[B, T]");
}

TEST_CASE("a float element is exact or unknown", "[infer]") {
  CHECK(ss::to_string(ss::Element::real(0.7F)) == "11744051/16777216");
  CHECK(ss::to_string(ss::Element::real(-3)) == "-3");
  CHECK(ss::to_string(ss::Element::real(1e-30)) == "?");
  CHECK(ss::to_string(ss::Element::real(1e30)) == "?");
  CHECK(ss::to_string(ss::Element::real(-0.375)) == "(-3)/8");
  CHECK(ss::to_string(ss::Element::real(0x1p-62)) == "1/4611686018427387904");
  CHECK(ss::to_string(ss::Element::real(0x1p-1070)) == "?");
}

}  // namespace inference_test

#include <numbers>

#include <symshape/infer/analysis/graph_analysis.hpp>
#include <symshape/passes/decompose/decompose.hpp>

#include "support/catch.hpp"
#include "support/interpreter.hpp"

namespace symshape::test::decompose_cases {
namespace {

using namespace numbers;
using In = const std::vector<Array>&;
using Items = const std::vector<double>&;

const Dim B = Dim::symbol("B");
const Dim S = Dim::symbol("S");
const Dim T = Dim::symbol("T");

struct Composite {
  Operation operation;
  std::vector<Dims> shapes;
  std::function<Array(In)> formula;
};

Composite pointwise(const char* name, std::vector<double> parameters, double (*formula)(double)) {
  return {{name, {}, {}, std::move(parameters)}, {{B, S}}, [formula](In in) {
            return tabulate(in[0].shape, [&](const Sizes& i) { return formula(in[0].at(i)); });
          }};
}

/// The result has the first input's shape.
Composite indexed(Operation operation, std::vector<Dims> shapes, double (*formula)(In, const Sizes&)) {
  return {std::move(operation), std::move(shapes),
          [formula](In in) { return tabulate(in[0].shape, [&](const Sizes& i) { return formula(in, i); }); }};
}

Composite regrouping(Operation operation, Dims shape, Sizes (*target)(const Sizes&)) {
  return {std::move(operation), {std::move(shape)}, [target](In in) { return Array{target(in[0].shape), in[0].data}; }};
}

double average(
    Items items, double (*change)(double) = [](double x) { return x; }) {
  double sum = 0;
  for (const double item : items) sum += change(item);
  return sum / static_cast<double>(items.size());
}

double mean_square(Items items) {
  return average(items, [](double x) { return x * x; });
}

double standardised(double x, Items peers) {
  return (x - average(peers)) / std::sqrt(mean_square(peers) - average(peers) * average(peers) + 0.01);
}

double exp_sum(Items items) {
  return average(items, [](double x) { return std::exp(x); }) * static_cast<double>(items.size());
}
double silu(double x) { return x / (1 + std::exp(-x)); }

Array lerp_formula(In in) {
  return tabulate(broadcast_shapes(broadcast_shapes(in[0].shape, in[1].shape), in[2].shape),
                  [&](const Sizes& i) { return std::lerp(in[0].at(i), in[1].at(i), in[2].at(i)); });
}

std::vector<Composite> composites() {
  return {
      pointwise("relu", {}, [](double x) { return x > 0 ? x : 0; }),
      pointwise("relu6", {}, [](double x) { return std::clamp(x, 0.0, 6.0); }),
      pointwise("clip", {-1, 2}, [](double x) { return std::clamp(x, -1.0, 2.0); }),
      pointwise("leaky_relu", {1.5}, [](double x) { return x > 0 ? x : 1.5 * x; }),
      pointwise("elu", {0.5}, [](double x) { return x > 0 ? x : 0.5 * std::expm1(x); }),
      pointwise("hard_sigmoid", {0.2, 0.5}, [](double x) { return std::clamp(x / 5 + 0.5, 0.0, 1.0); }),
      pointwise("hard_swish", {}, [](double x) { return x < -3  ? 0
                                                        : x > 3 ? x
                                                                : x * (x + 3) / 6; }),
      pointwise("silu", {}, silu),
      pointwise("gelu", {}, [](double x) { return x / 2 * std::erfc(-x / std::sqrt(2.0)); }),
      pointwise("gelu_tanh", {},
                [](double x) {
                  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * std::pow(x, 3))));
                }),
      pointwise("softsign", {}, [](double x) { return x / (1 + std::fabs(x)); }),
      pointwise("square", {}, [](double x) { return std::pow(x, 2); }),
      pointwise("reciprocal", {}, [](double x) { return 1 / x; }),
      indexed({"prelu"}, {{B, S}, {S}},
              [](In in, const Sizes& i) { return in[0].at(i) * (in[0].at(i) < 0 ? in[1].at(i) : 1); }),
      indexed({"clip"}, {{B, S}, {}, {}},
              [](In in, const Sizes& i) { return std::min(std::max(in[0].at(i), in[1].at(i)), in[2].at(i)); }),
      indexed({"swiglu"}, {{B, S}, {B, S}}, [](In in, const Sizes& i) { return silu(in[0].at(i)) * in[1].at(i); }),
      {{"swiglu"},
       {{B, 2 * S}},
       [](In in) {
         const std::int64_t half = in[0].shape[1] / 2;
         return tabulate({in[0].shape[0], half}, [&](const Sizes& i) {
           return silu(in[0].at(i)) * in[0].at({i[0], i[1] + half});
         });
       }},
      indexed({"softmax", {}, {1}}, {{B, S, T}},
              [](In in, const Sizes& i) { return std::exp(in[0].at(i)) / exp_sum(along(in[0], {1}, i)); }),
      indexed({"log_softmax", {}, {-1}}, {{B, S}},
              [](In in, const Sizes& i) { return in[0].at(i) - std::log(exp_sum(along(in[0], {1}, i))); }),
      {{"mean", {}, {0, -1}},
       {{B, S, T}},
       [](In in) {
         return reduce(in[0], {"", {}, {0, 2}}, [](Items all) { return average(all); });
       }},
      {{"mean"},
       {{B, S}},
       [](In in) {
         return Array{{}, {average(in[0].data)}};
       }},
      {{"mean"}, {{}}, [](In in) { return in[0]; }},
      indexed({"layer_norm", {}, {1, 2}, {0.01}}, {{B, S, T}, {S, T}, {T}},
              [](In in, const Sizes& i) {
                return standardised(in[0].at(i), along(in[0], {1, 2}, i)) * in[1].at(i) + in[2].at(i);
              }),
      indexed({"rms_norm", {}, {-1}, {0.01}}, {{B, S}, {S}},
              [](In in, const Sizes& i) {
                return in[0].at(i) / std::sqrt(mean_square(along(in[0], {1}, i)) + 0.01) * in[1].at(i);
              }),
      indexed({"batch_norm", {}, {1}, {5}}, {{B, S, T}, {S}, {S}, {S}, {S}},
              [](In in, const Sizes& i) {
                return (in[0].at(i) - in[3].at({i[1]})) / std::sqrt(in[4].at({i[1]}) + 5) * in[1].at({i[1]}) +
                       in[2].at({i[1]});
              }),
      indexed({"instance_norm", {}, {1}, {0.01}}, {{B, S, T, 2}, {S}, {S}},
              [](In in, const Sizes& i) {
                return standardised(in[0].at(i), along(in[0], {2, 3}, i)) * in[1].at({i[1]}) + in[2].at({i[1]});
              }),
      indexed({"group_norm", {}, {-1}, {0.01, 2}}, {{B, T, 2 * S}, {2 * S}},
              [](In in, const Sizes& i) {
                const std::int64_t width = in[0].shape[2] / 2;
                return standardised(in[0].at(i),
                                    along(slice(in[0], 2, i[2] / width * width, width), {1, 2}, {i[0], 0, 0})) *
                       in[1].at(i);
              }),
      {{"bmm"}, {{B, S, T}, {B, T, 2}}, [](In in) { return matmul(in[0], in[1]); }},
      {{.name = "addmm", .numbers = {2, -3}, .transpose_b = true},
       {{B, S}, {T, S}, {T}},
       [](In in) {
         const Array product = matmul(in[0], transpose(in[1], {1, 0}));
         return tabulate(product.shape, [&](const Sizes& i) { return 2 * product.at(i) - 3 * in[2].at(i); });
       }},
      {{"stack", {}, {-2}},
       {{B, S}, {B, S}},
       [](In in) {
         return tabulate({in[0].shape[0], 2, in[0].shape[1]}, [&](const Sizes& i) {
           return in.begin()[i[1]].at({i[0], i[2]});
         });
       }},
      regrouping({"flatten", {}, {1, -1}}, {B, S, T},
                 [](const Sizes& s) {
                   return Sizes{s[0], s[1] * s[2]};
                 }),
      regrouping({"flatten", {}, {0, -1}}, {}, [](const Sizes&) { return Sizes{1}; }),
      regrouping({"flatten_2d", {}, {2}}, {B, S},
                 [](const Sizes& s) {
                   return Sizes{s[0] * s[1], 1};
                 }),
      regrouping({"squeeze", {}, {1}}, {B, 1, T},
                 [](const Sizes& s) {
                   return Sizes{s[0], s[2]};
                 }),
      regrouping({"squeeze"}, {1, 3, 1}, [](const Sizes&) { return Sizes{3}; }),
      regrouping({"unsqueeze", {}, {0, -1}}, {B, S},
                 [](const Sizes& s) {
                   return Sizes{1, s[0], s[1], 1};
                 }),
      {{"lerp"}, {{}, {}, {}}, lerp_formula},
  };
}

/// Whether it is replaced, in a graph of these shapes, by primitives that give the formula's numbers at each binding.
bool matches(const Composite& composite, const std::vector<Dims>& shapes, const std::vector<Bindings>& bindings) {
  std::mt19937 random(1);
  Graph graph;
  Operation operation = composite.operation;
  for (const Dims& shape : shapes) operation.inputs.push_back(add_input(graph, shape));
  const ValueIndex result = add_operation(graph, operation);
  GraphAnalysis analysis(graph);
  const DecompositionReport report = decompose(graph, analysis);
  if (!report.kept.empty()) FAIL(report.kept[0].why);
  return std::all_of(bindings.begin(), bindings.end(), [&](const Bindings& at) {
    Memory memory;
    for (std::size_t i = 0; i < shapes.size(); ++i)
      memory[operation.inputs[i]] = random_array(sizes_at(shapes[i], at), random);
    const Array expected = composite.formula(operands_in(memory, operation));
    return is_close(execute(graph, memory)[result], expected) &&
           sizes_at(analysis.tensor(result).shape().dims(), at) == expected.shape;
  });
}

TEST_CASE("the primitives of each composite give its formula's numbers, for dynamic and static shapes", "[passes]") {
  const std::vector<Bindings> bindings{{{"B", 2}, {"S", 3}, {"T", 4}},
                                       {{"B", 1}, {"S", 1}, {"T", 1}},
                                       {{"B", 0}, {"S", 2}, {"T", 3}},
                                       {{"B", 3}, {"S", 0}, {"T", 2}}};
  for (const Composite& composite : composites()) {
    INFO(composite.operation.name);
    std::vector<Dims> fixed = composite.shapes;
    for (Dims& shape : fixed) {
      for (Dim& size : shape) size = evaluate(size, bindings[0]);
    }
    CHECK(matches(composite, composite.shapes, bindings));
    CHECK(matches(composite, fixed, {{}}));
  }
}

TEST_CASE("lerp is right however its three operands broadcast", "[passes]") {
  const Composite lerp{{"lerp"}, {}, lerp_formula};
  const Dims forms[] = {{2, 3}, {2, 1}, {3}, {}};
  for (std::size_t i = 0; i < 64; ++i) {
    INFO("case " << i);
    CHECK(matches(lerp, {forms[i % 4], forms[i / 4 % 4], forms[i / 16]}, {{}}));
  }
  std::vector<Bindings> bindings;
  for (const std::int64_t size : {0, 3}) {
    for (int ones = 0; ones < 8; ++ones) {
      bindings.push_back(
          {{"B", (ones & 1) != 0 ? 1 : size}, {"S", (ones & 2) != 0 ? 1 : size}, {"T", (ones & 4) != 0 ? 1 : size}});
    }
  }
  CHECK(matches(lerp, {{B}, {S}, {2, T}}, bindings));
}

std::string listing(const Graph& graph, GraphAnalysis& analysis) {
  std::string text;
  for (const NodeIndex node : graph.nodes()) {
    text += operation_at(graph, node).name + ':' + to_string(analysis.tensor(graph.outputs(node)[0]).dtype()) + ' ';
  }
  return text;
}

TEST_CASE("16-bit lerp is widened and narrowed, and its parts lead back to it", "[passes]") {
  Graph graph;
  const ValueIndex x = add_input(graph, {B}, DType::float16);
  const ValueIndex result =
      add_operation(graph, {"lerp", {x, add_input(graph, {B}, DType::float16), add_input(graph, {}, DType::float16)}});
  const UniqueId original = graph.id(graph.producer(result));
  GraphAnalysis analysis(graph);
  CHECK(decompose(graph, analysis).replaced == 1);
  CHECK(listing(graph, analysis) ==
        "cast:float32 cast:float32 subtract:float32 cast:float32 multiply:float32 add:float32 cast:float16 ");
  for (const NodeIndex node : graph.nodes()) {
    CHECK((graph.id(node) != original && graph.original_id(node) == original &&
           graph.original_id(graph.outputs(node)[0]) == graph.id(result)));
  }
}

TEST_CASE("an embedding zeroes its padding row, and a layer norm takes flat parameters", "[passes]") {
  std::mt19937 random(2);
  Graph graph;
  const ValueIndex ids = add_input(graph, {B, S}, DType::int64);
  const ValueIndex table = add_input(graph, {3, T});
  const ValueIndex rows = add_operation(graph, {"embedding", {ids, table}, {}, {1}});
  const ValueIndex flat = add_input(graph, {S * T});
  const ValueIndex normed = graph.apply({"flat_norm"}, {rows, flat});
  OpTable ops;
  ops.add("flat_norm", [](OpCall& call) { call.set_output(0, call.input(0)); });
  Vocabulary words;
  words.add("flat_norm", [](const NodeView& node) {
    return Operation{"layer_norm", node.inputs(), node.axes_from(1), {0.01}};
  });
  GraphAnalysis analysis(graph, ops);
  REQUIRE(decompose(graph, analysis, words).replaced == 2);
  Memory memory = execute(
      graph, {{ids, {{1, 3}, {2, 1, 0}}}, {table, {{3, 2}, {1, 2, 3, 4, 5, 6}}}, {flat, random_array({6}, random)}});
  CHECK(is_close(memory[rows], {{1, 3, 2}, {5, 6, 0, 0, 1, 2}}));
  CHECK(is_close(memory[normed], tabulate({1, 3, 2}, [&](const Sizes& i) {
                   return standardised(memory[rows].at(i), memory[rows].data) * memory[flat].at({i[1] * 2 + i[2]});
                 })));
}

TEST_CASE("users add rules and keep ops whole, and a wrong rule changes nothing", "[passes]") {
  Graph graph;
  const ValueIndex x = add_input(graph, {B, S});
  for (const char* name : {"silu", "relu", "gelu", "square", "softsign"}) add_operation(graph, {name, {x}});
  DecompositionRules rules = standard_decompositions();
  rules.erase("gelu");
  rules["relu"] = [](Rewriter& r, const Operation& op) { return r.apply({"transpose", op.inputs}); };
  rules["square"] = [](Rewriter& r, const Operation& op) { return r.cast(op.inputs[0], DType::float64); };
  rules["softsign"] = [](Rewriter& r, const Operation& op) { return r.apply(op); };
  rules["sigmoid"] = [](Rewriter& r, const Operation& op) { return r.apply("gelu", op.inputs); };
  GraphAnalysis analysis(graph);
  const DecompositionReport report = decompose(graph, analysis, {}, rules);
  CHECK(listing(graph, analysis) ==
        "gelu:float32 multiply:float32 relu:float32 gelu:float32 square:float32 softsign:float32 ");
  REQUIRE(report.kept.size() == 3);
  CHECK_THAT(report.kept[0].why, mentions("float32[S, B], which is not proved to be float32[B, S]"));
  CHECK_THAT(report.kept[1].why, mentions("float64"));
  CHECK_THAT(report.kept[2].why, mentions("nest past the limit"));
}

TEST_CASE("decomposition takes the mock analysis too", "[passes]") {
  Graph graph;
  const ValueIndex x = graph.add_input("x");
  const ValueIndex y = add_operation(graph, {"softmax", {x}, {0}});
  MockAnalysis mock;
  const Shape in = mock.create_symbols(x, 1);
  const Shape out = mock.create_symbols(y, 1);
  CHECK(decompose(graph, mock).replaced == 0);
  mock.equate(in[0], out[0]);
  CHECK(decompose(graph, mock).replaced == 1);
}

}  // namespace
}  // namespace symshape::test::decompose_cases

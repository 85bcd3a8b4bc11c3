// A tour of the services for compiler writers. It fails unless each gives what the comments say.
#include <cstdio>
#include <cstdlib>
#include <deque>

#include <symshape/analysis.hpp>
#include <symshape/decompose.hpp>
#include <symshape/lower.hpp>
#include <symshape/symshape.hpp>

namespace ss = symshape;

namespace {

void expect(bool is_true) {
  static int count = 0;
  ++count;
  if (is_true) return;
  std::fprintf(stderr, "expectation %d failed\n", count);
  std::exit(1);
}

const ss::Dim B = ss::Dim::symbol("B");
const ss::Dim T = ss::Dim::symbol("T");

// [pass]
bool can_share_buffer(ss::AnalysisRef analysis, ss::ValueIndex a, ss::ValueIndex b) {
  return ss::same_numel(analysis, a, b) == ss::proved;
}
// [/pass]

void analyse() {
  // [analysis]
  ss::Graph graph;
  const ss::ValueIndex x = graph.add_input("x", {ss::DType::float32, ss::Shape{B, T, 64}});
  const ss::ValueIndex rows = ss::add_operation(graph, {"flatten", {x}, {0, 1}});

  ss::GraphAnalysis analysis(graph);  // For a file, also pass the format's op table.
  expect(ss::shape_of(analysis, rows) == ss::Shape{B * T, 64});
  expect(ss::same_size(analysis, x, 0, rows, 0) == ss::unknown);  // They are equal where T is 1.
  expect(can_share_buffer(analysis, x, rows));
  // [/analysis]

  // [mock]
  ss::MockAnalysis mock;
  const ss::Shape before = mock.create_symbols(x, 3);
  const ss::Shape after = mock.create_symbols(rows, 2);
  expect(!can_share_buffer(mock, x, rows));
  mock.equate(after[0], before[0] * before[1]);
  mock.equate(after[1], before[2]);
  expect(can_share_buffer(mock, x, rows));
  // [/mock]
}

// [adapter]
struct Instruction {  // Another compiler's IR, in which an instruction is its own result.
  std::string opcode;
  std::vector<const Instruction*> operands = {};
  std::int64_t hop = 0;
  ss::Shape declared = {};
};

struct Adapter {
  using Node = const Instruction*;
  using Value = const Instruction*;
  const std::deque<Instruction>* program;

  std::vector<Node> nodes() const {
    std::vector<Node> all;
    for (const Instruction& one : *program) {
      if (producer(&one)) all.push_back(&one);
    }
    return all;
  }
  static std::optional<Node> producer(Value value) {
    return value->opcode != "parameter" ? std::optional(value) : std::nullopt;
  }
  static ss::Tensor type(Value value) { return {ss::DType::float32, value->declared}; }
  static ss::Op op(Node node) { return {node->opcode}; }
  static std::vector<Value> inputs(Node node) { return node->operands; }
  static std::vector<Value> outputs(Node node) { return {node}; }
  static std::vector<ss::Attribute> attributes(Node node) { return {{"hop", node->hop}}; }
};
// [/adapter]

void adapt() {
  // [adapted]
  std::deque<Instruction> program;
  const Instruction* audio = &program.emplace_back(Instruction{.opcode = "parameter", .declared = {B, T}});
  const Instruction* frames = &program.emplace_back(Instruction{"frame", {audio}, 160});

  ss::OpTable table;
  table.add("frame", [](ss::OpCall& call) {
    call.set_dtype(0, call.dtype(0));
    call.set_shape(0, ss::rules::frame(call.context(), call.shape(0), 400, call.int_attribute("hop"), -1));
  });
  ss::AdaptedAnalysis analysis(Adapter{&program}, table);
  expect(ss::shape_of(analysis, frames) == ss::Shape{B, 400, (T - 400) / 160 + 1});

  program.back().hop = 80;
  analysis.node_changed(frames);
  expect(ss::shape_of(analysis, frames) == ss::Shape{B, 400, (T - 400) / 80 + 1});
  // [/adapted]
}

void decompose() {
  // [vocabulary]
  ss::OpTable table;
  table.add("my.Mish", [](ss::OpCall& call) { call.set_output(0, call.input(0).like(call.dtype(0))); });
  ss::Vocabulary vocabulary;  // Or ss::onnx::vocabulary().
  vocabulary.add("my.Mish", [](const ss::NodeView& node) { return ss::Operation{"mish", node.inputs()}; });

  ss::Graph graph;
  const ss::ValueIndex x = graph.add_input("x", {ss::DType::float16, ss::Shape{B, T}});
  const ss::ValueIndex y = graph.apply({"my.Mish"}, {x});
  graph.mark_output(ss::add_operation(graph, {ss::word::softmax, {y}, {-1}}));
  // [/vocabulary]
  const ss::UniqueId mish = graph.id(graph.producer(y));

  // [decompose]
  ss::DecompositionRules rules = ss::standard_decompositions();
  rules.erase("softmax");  // Stays whole.
  rules["mish"] = [](ss::Rewriter& r, const ss::Operation& op) {
    const ss::RuleValue wide = r.wide_input(op, 0);
    const ss::RuleValue softplus = r.apply("log", {r.apply("exp", {wide}) + 1});
    return r.cast(wide * r.apply("tanh", {softplus}), r.dtype(op.inputs[0]));
  };
  ss::GraphAnalysis analysis(graph, table);
  const ss::DecompositionReport report = ss::decompose(graph, analysis, vocabulary, rules);
  expect(report.replaced == 1 && report.kept.empty());
  // [/decompose]

  // [ids]
  std::unordered_map<ss::UniqueId, int> source_lines{{mish, 42}};  // `mish` was the id of the node that is now gone.
  const ss::Graph copy = graph.clone();
  const ss::NodeIndex last_part = copy.producer(y);
  expect(copy.id(last_part) != graph.id(last_part));
  expect(source_lines.at(copy.original_id(last_part)) == 42);
  // [/ids]
}

void plan_shapes() {
  // [plan]
  const ss::Shape shapes[] = {{B, 400, (T - 400) / 160 + 1}, {B * T}};
  const ss::Claim guards[] = {ss::ge(T, 400)};
  const ss::ShapePlan plan({B, T}, shapes, guards);
  ss::ShapePlan::Values values(plan);  // Once for each thread.

  expect(plan.run(std::array<std::int64_t, 2>{8, 16000}, values) && values.shape(0)[2] == 98);
  expect(!plan.run(std::array<std::int64_t, 2>{8, 100}, values) && values.failed_guard() == 0U);
  // [/plan]
}

}  // namespace

int main() {
  analyse();
  adapt();
  decompose();
  plan_shapes();
  std::puts("every service gave what was expected");
}

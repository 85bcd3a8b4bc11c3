// libFuzzer's entry for each parser; SYMSHAPE_FUZZ names one. A ShapeError is a clear refusal, and anything else that
// is thrown, or a sanitizer's report, is a finding.
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <symshape/analysis.hpp>
#include <symshape/decompose.hpp>
#include <symshape/einops.hpp>
#include <symshape/onnx.hpp>
#include <symshape/paddle.hpp>
#include <symshape/partition.hpp>
#include <symshape/prover.hpp>
#include <symshape/saved.hpp>

namespace ss = symshape;

namespace {

void expect(bool is_true, const std::string& what) {
  if (is_true) return;
  std::fprintf(stderr, "broken: %s\n", what.c_str());
  std::abort();
}

/// The error, or nothing.
template <class Action>
std::string allowing_refusal(Action&& action) {
  try {
    action();
  } catch (const ss::ShapeError& error) {
    return error.what();
  }
  return {};
}

void read_expression(const std::string& text) {
  allowing_refusal([&] {
    const ss::Dim dim = ss::parse_dim(text);
    expect(ss::parse_dim(ss::to_string(dim)) == dim, "printing and parsing gives the same expression");
  });
  const std::size_t arrow = text.find("=>");
  const ss::Claim claim = ss::parse_claim(arrow != std::string::npos ? text.substr(arrow + 2) : text);
  ss::Facts facts;
  if (arrow != std::string::npos) facts.add(ss::parse_claim(text.substr(0, arrow)));
  const ss::Verdict verdict = ss::prove(claim, facts);
  if (verdict == ss::unknown) return;
  expect(!ss::find_counterexample(verdict == ss::proved ? claim : !claim, facts), "a verdict has no counterexample");
}

void read_pattern(const std::string& text) {
  ss::Dims sizes;
  for (const ss::Dim& size : {ss::Dim(12), ss::Dim::symbol("T"), ss::Dim(1), ss::Dim(0), ss::Dim(INT64_MAX)}) {
    sizes.push_back(size);
    const ss::Shape x(sizes);
    allowing_refusal([&] { return ss::einsum(text, x); });
    allowing_refusal([&] { return ss::einsum(text, x, x); });
    allowing_refusal([&] { return ss::rearrange(x, text); });
    allowing_refusal([&] { return ss::rearrange(x, text, ss::named("h", size)); });
    allowing_refusal([&] { return ss::reduce(x, text, ss::named("h", 3)); });
    allowing_refusal([&] { return ss::repeat(x, text, ss::named("h", size)); });
  }
  ss::OpTable table;
  ss::add_signature(table, text);
  ss::Graph graph;
  const ss::ValueIndex x = graph.add_input("x", {ss::DType::float32, ss::Shape{sizes[0], sizes[1]}});
  graph.apply({table.entries().begin()->first}, {x, x});
  ss::infer(graph, table);
}

void evaluate(ss::SavedAnalysis saved) {
  const ss::ShapePlan plan = saved.plan();
  ss::ShapePlan::Values values(plan);
  for (const std::int64_t size : {std::int64_t{0}, std::int64_t{512}, INT64_MAX}) {
    static_cast<void>(plan.run(std::vector<std::int64_t>(plan.symbols().size(), size), values));
  }
  saved.verdict(ss::ge(plan.symbols().empty() ? ss::Dim(0) : plan.symbols()[0], 1));
}

template <class Model>
void analyse(Model model, const ss::OpTable& table, const ss::Vocabulary& vocabulary) {
  static const std::string scratch = std::filesystem::temp_directory_path() / ("fuzz" + std::to_string(::getpid()));
  ss::Graph& graph = model.graph();
  ss::Inference inference = ss::infer(graph, table);
  ss::to_dot(inference);
  ss::stale_declarations(inference);
  for (const ss::ValueIndex output : graph.block().outputs) ss::explain(inference, output);
  for (const ss::Clash& clash : inference.clashes()) ss::explain(inference, clash);
  if (!inference.clashes().empty()) return;
  ss::to_cpp_header(inference, "model");
  allowing_refusal([&] { save_annotated(model, inference, scratch); });
  const std::string saved = ss::to_json(ss::SavedAnalysis(inference));
  const std::string refusal = allowing_refusal([&] { evaluate(ss::parse_analysis(saved)); });
  expect(refusal.empty(), "what was saved loads: " + refusal);

  ss::GraphAnalysis analysis(graph, table);
  ss::decompose(graph, analysis, vocabulary);
  if (graph.block().inputs.empty()) return;
  const ss::Mesh mesh({{"dp", 2}});
  const ss::ShardAnnotation split{graph.block().inputs[0], "dp", ss::Placement::shard(0)};
  ss::partition(ss::complete_sharding(graph, analysis, mesh, {split}, vocabulary), mesh.coordinates());
}

void read_onnx(const std::string& bytes) {
  static const ss::Vocabulary vocabulary = ss::onnx::vocabulary();
  analyse(ss::onnx::Model::parse(bytes), ss::onnx::op_table(), vocabulary);
}

void read_paddle(const std::string& text) {
  static const ss::Vocabulary vocabulary = ss::paddle::vocabulary();
  analyse(ss::paddle::Program::parse(text), ss::paddle::op_table(), vocabulary);
}

/// With the checksum put right, or nearly no input would get past it.
void read_saved(const std::string& text) {
  allowing_refusal([&] { evaluate(ss::parse_analysis(text)); });
  nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  if (!json.contains("analysis")) return;
  ss::detail::saving::check_depth(json);
  json["checksum"] = ss::detail::saving::checksum_of(json["analysis"]);
  evaluate(ss::parse_analysis(json.dump()));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto read = std::map<std::string, void (*)(const std::string&)>{
      {"expression", read_expression},
      {"pattern", read_pattern},
      {"onnx", read_onnx},
      {"paddle", read_paddle},
      {"saved", read_saved}}.at(std::getenv("SYMSHAPE_FUZZ"));
  allowing_refusal([&] { read({data, size}); });
  return 0;
}

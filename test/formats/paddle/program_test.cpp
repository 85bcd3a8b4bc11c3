#include <symshape/analysis.hpp>
#include <symshape/decompose.hpp>
#include <symshape/paddle.hpp>

#include "support/generated_list.hpp"

namespace program_test {

namespace ss = symshape;

const std::string path = SYMSHAPE_SOURCE_DIR "/example/models/audio_frontend.json";

TEST_CASE("a program is read and inferred", "[paddle]") {
  // [paddle]
  const ss::paddle::Program program = ss::paddle::Program::load(path);
  const ss::Shape audio{ss::Dim::symbol("B"), ss::Dim::symbol("T")};
  const ss::Inference inference = ss::paddle::infer(program, {.inputs = {{"audio", audio}}});
  const ss::Dim frames = inference["frame_0"].shape()[2];  // (T - 240)//160
  // [/paddle]
  CHECK(ss::evaluate(frames, {{"T", 16000}}) == 98);
  CHECK(ss::to_string(inference.constraints()[0]) == "T >= 400");
}

TEST_CASE("decomposing a program keeps its shapes", "[paddle]") {
  ss::paddle::Program program = ss::paddle::Program::load(path);
  ss::Graph& graph = program.graph();
  const ss::Inference before = ss::paddle::infer(program);
  ss::GraphAnalysis analysis(graph, ss::paddle::op_table());
  const ss::DecompositionReport report = ss::decompose(graph, analysis, ss::paddle::vocabulary());
  CHECK(report.replaced == 5);  // square, clip, squeeze and two of unsqueeze.
  CHECK(report.kept.empty());
  for (const ss::ValueIndex output : graph.block().outputs)
    CHECK(analysis.tensor(output).shape() == before[output].shape());
}

TEST_CASE("the docs list Paddle's ops of the table", "[paddle]") {
  std::vector<std::string> names;
  for (const auto& [name, function] : ss::paddle::op_table().entries()) names.push_back(name);
  ss::test::check_generated_list("paddle-ops.md", ss::test::list_section("Covered", names));
}

}  // namespace program_test

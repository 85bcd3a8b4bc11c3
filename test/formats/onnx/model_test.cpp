#include <filesystem>
#include <random>

#include <symshape/analysis.hpp>
#include <symshape/decompose.hpp>
#include <symshape/onnx.hpp>

#include "support/catch.hpp"

namespace model_test {

namespace ss = symshape;

const std::string models = SYMSHAPE_SOURCE_DIR "/example/models/";

TEST_CASE("a model is read, inferred and annotated", "[onnx]") {
  const std::string path = models + "stft_frontend.onnx";
  const std::string annotated = "annotated_" + std::to_string(::getpid()) + ".onnx";
  // [onnx]
  const ss::onnx::Model model = ss::onnx::Model::load(path);
  const ss::Inference inference = ss::onnx::infer(model);
  const ss::Dim frames = inference["output_0"].shape()[1];  // (samples + 160)//320
  ss::onnx::save_annotated(model, inference, annotated);
  // [/onnx]
  CHECK(ss::evaluate(frames, {{"samples", 16000}}) == 50);
  const ss::onnx::Model again = ss::onnx::Model::load(annotated);
  std::filesystem::remove(annotated);
  const ss::Tensor declared = again.graph().declared(again.graph().find_value("output_0")).decode();
  CHECK(ss::symbol_name(declared.shape()[1]) == ss::to_string(frames));
}

TEST_CASE("a model whose graph was edited is not written", "[onnx]") {
  using Edit = void (*)(ss::Graph&);
  const Edit edit = GENERATE(
      as<Edit>(), [](ss::Graph& graph) { graph.rename(graph.block().outputs[0], "other"); },
      [](ss::Graph& graph) { graph.set_output(ss::BlockIndex::main, 0, graph.block().inputs[0]); },
      [](ss::Graph& graph) { graph.mark_output(graph.block().inputs[0]); },
      [](ss::Graph& graph) { graph.remove_node(graph.block().last); },
      [](ss::Graph& graph) { graph.move_node(graph.block().last, {}); },
      [](ss::Graph& graph) { graph.apply({"Relu"}, {graph.block().inputs[0]}); },
      [](ss::Graph& graph) { graph = graph.clone(); });
  ss::onnx::Model model = ss::onnx::Model::load(models + "stft_frontend.onnx");
  edit(model.graph());
  const std::string path = "edited_" + std::to_string(::getpid()) + ".onnx";
  CHECK_THROWS_WITH(ss::onnx::save_annotated(model, ss::onnx::infer(model), path), ss::test::mentions("was edited"));
  CHECK_FALSE(std::filesystem::exists(path));
}

TEST_CASE("decomposing a decoder leaves no composite, and keeps every shape", "[onnx]") {
  ss::onnx::Model model = ss::onnx::Model::load(models + "llama_kv.onnx");
  ss::Graph& graph = model.graph();
  const std::size_t value_count = graph.value_count();
  const ss::Inference before = ss::onnx::infer(model);
  ss::GraphAnalysis analysis(graph, ss::onnx::op_table());
  const ss::Vocabulary vocabulary = ss::onnx::vocabulary();
  const ss::DecompositionReport report = ss::decompose(graph, analysis, vocabulary);
  CHECK(report.replaced > 0);
  for (const ss::DecompositionReport::Kept& kept : report.kept) FAIL(kept.why);
  for (const ss::NodeIndex node : graph.nodes()) {
    CHECK((graph.op(node).name != "Softmax" && graph.op(node).name != "ReduceMean" &&
           graph.op(node).name != "Unsqueeze"));
  }
  for (std::uint32_t i = 0; i < value_count; ++i) {
    CHECK(ss::to_string(analysis.tensor(ss::ValueIndex{i})) == ss::to_string(before[ss::ValueIndex{i}]));
  }
}

TEST_CASE("a damaged model is inferred or refused", "[onnx]") {
  const ss::onnx::Model sound = ss::onnx::Model::load(models + "stft_frontend.onnx");
  std::mt19937 random(1);
  int refused = 0;
  constexpr int trials = 300;
  for (int trial = 0; trial < trials; ++trial) {
    std::string bytes(sound.bytes());
    bytes[random() % bytes.size()] = static_cast<char>(random());
    const std::string error = ss::test::error_of([&bytes] {
      const ss::onnx::Model model = ss::onnx::Model::parse(bytes);
      return ss::onnx::infer(model).constraints();
    });
    refused += error != "no error" ? 1 : 0;
    REQUIRE(error.find('\n') == std::string::npos);
  }
  CHECK(refused > 0);
  CHECK(refused < trials);
}

}  // namespace model_test

#include <filesystem>

#include <symshape/analysis.hpp>
#include <symshape/decompose.hpp>
#include <symshape/formats/registry.hpp>

#include "support/catch.hpp"

namespace symshape::test {
namespace {

/// The bundled models and, where it is there, the corpus.
std::vector<std::string> model_paths() {
  std::vector<std::string> paths;
  for (const std::string folder : {SYMSHAPE_SOURCE_DIR "/example/models", SYMSHAPE_CORPUS}) {
    if (folder.empty()) continue;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() == ".onnx" || entry.path().extension() == ".json") paths.push_back(entry.path());
    }
  }
  return paths;
}

TEST_CASE("after decomposition every value of every model has the shape that it had", "[formats]") {
  std::size_t replaced = 0;
  for (const std::string& path : model_paths()) {
    INFO(path);
    const detail::SharedBytes file = detail::read_file(path);
    const detail::Format& format = detail::format_of(file.view, path);
    const auto model = format.read(file, path);
    const OpTable table = with_neutral_ops(format.op_table());
    const Inference before = infer(model->graph(), table);
    Graph graph = model->graph().clone();
    GraphAnalysis analysis(graph, table);
    replaced += decompose(graph, analysis, format.vocabulary()).replaced;
    const Inference after = infer(graph, table);
    std::string changes;
    for (std::uint32_t i = 0; i < model->graph().value_count() && changes.size() < 500; ++i) {
      const ValueIndex value{i};
      // A statistic that nothing reads goes with its node.
      const bool is_gone =
          graph.producer(value) == NodeIndex::none && model->graph().producer(value) != NodeIndex::none;
      if (is_gone || to_string(before[value]) == to_string(after[value])) continue;
      changes.append(graph.name(value)) +=
          ": " + to_string(before[value]) + " became " + to_string(after[value]) + '\n';
    }
    CHECK(changes == "");  // NOLINT(readability-container-size-empty): the text should show.
    CHECK(after.clashes().size() == before.clashes().size());
  }
  CHECK(replaced >= 50);
}

}  // namespace
}  // namespace symshape::test

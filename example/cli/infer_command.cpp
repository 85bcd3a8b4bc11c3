#include <chrono>
#include <cstdio>

#include <symshape/graph/inference.hpp>
#include <symshape/onnx/model.hpp>

#include "options.hpp"
#include "report.hpp"

namespace symshape::cli {

void add_onnx_ops(OpTable& table);

int run_emit(const EmitOptions& /*options*/) { detail::raise("emit is not built yet"); }

int run_infer(const InferOptions& options) {
  OpTable table;
  add_onnx_ops(table);
  const onnx::Model model = onnx::Model::load(options.model.path);
  const Graph& graph = model.graph();
  const Inference inference = infer(graph, table);
  Report report;
  for (std::uint32_t i = 0; i < graph.value_count(); ++i) {
    if (graph.block_of(ValueIndex{i}) != BlockIndex::main) continue;
    const Tensor& tensor = inference[ValueIndex{i}];
    Report::Value& value = report.values.emplace_back();
    value.name = graph.name(ValueIndex{i});
    if (tensor.dtype() != DType::unknown) value.dtype = to_string(tensor.dtype());
    if (tensor.has_rank()) value.shape.emplace();
    for (const Dim& dim : tensor.shape()) {
      value.shape->push_back(is_constant(dim) ? Report::Size(dim.scale) : Report::Size(to_string(dim)));
    }
    if (options.all) std::fprintf(stderr, "%s %s\n", value.name.c_str(), to_string(tensor).c_str());
  }
  const Findings& findings = inference.findings();
  for (const Fact& fact : inference.constraints()) report.constraints.push_back(to_string(fact));
  for (const Fact& fact : findings.assumptions) report.assumptions.push_back(to_string(fact));
  for (const NodeIndex node : inference.unknown_ops()) report.unknown_ops.emplace_back(graph.op(node).name);
  for (const Loss& loss : findings.losses) {
    report.losses.push_back({loss.node != NodeIndex::none ? describe(graph, loss.node) : "", loss.why});
  }
  for (const Clash& clash : findings.clashes) {
    std::fprintf(stderr, "%s: %s\n", describe(graph, clash.node).c_str(), clash.why.c_str());
  }
  std::fputs(to_json(report).c_str(), stdout);
  return findings.clashes.empty() ? done : contradiction;
}

}  // namespace symshape::cli

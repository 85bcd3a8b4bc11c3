#include <symshape/analysis.hpp>
#include <symshape/decompose.hpp>
#include <symshape/lower.hpp>
#include <symshape/partition.hpp>
#include <symshape/saved.hpp>

#include "api.hpp"

struct Ir {
  using Node = int;
  using Value = int;
  static std::vector<int> nodes() { return {}; }
  static std::optional<int> producer(int /*value*/) { return {}; }
  static ss::Tensor type(int /*value*/) { return {}; }
  static ss::Op op(int /*node*/) { return {}; }
  static std::vector<int> inputs(int /*node*/) { return {}; }
  static std::vector<int> outputs(int /*node*/) { return {}; }
  static std::vector<ss::Attribute> attributes(int /*node*/) { return {}; }
};
static_assert(ss::IrAdapter<Ir> && ss::ShapeAnalysis<ss::AdaptedAnalysis<Ir>, int> &&
              ss::ShapeAnalysis<ss::SavedAnalysis>);
static_assert(ss::saved_analysis_version >= 1);

inline void use_analyses(const ss::Graph& graph, ss::ValueIndex v, const ss::Claim& claim) {
  ss::GraphAnalysis real(graph, ss::with_neutral_ops(), {});
  ss::MockAnalysis mock;
  ss::AdaptedAnalysis adapted(Ir{}, ss::with_neutral_ops({}));
  ss::AnalysisRef any = real;
  mock.set(v, {}), mock.assume(claim), mock.equate(1, 1), adapted.node_changed(0), adapted.type_changed(0);
  are<ss::Tensor>(real.tensor(v), mock.tensor(v), adapted.tensor(0), any.tensor(v));
  are<ss::Verdict>(real.verdict(claim), mock.verdict(claim), adapted.verdict(claim), any.verdict(claim),
                   ss::same_product(any, v, {0}, v, {1}), ss::same_size(any, v, 0, v, 1), ss::same_shape(any, v, v),
                   ss::same_numel(any, v, v), ss::shapes_broadcast(any, v, v));
  are<std::optional<ss::Shape>>(ss::shape_of(any, v), mock.create_symbols(v, 2),
                                mock.create_symbols(v, 2, ss::DType::int8));
  are<std::vector<ss::Fact>>(real.requirements(), real.assumptions(), adapted.requirements());
  are<std::vector<ss::Clash>>(real.clashes(), adapted.clashes());
  are<std::size_t>(real.inferred_count(), adapted.inferred_count());
}

inline void use_saved(const ss::Inference& inference, const ss::Claim& claim) {
  using Role = ss::SavedAnalysis::Role;
  ss::SavedAnalysis saved(inference);
  ss::save_analysis(saved, "path");
  are<ss::SavedAnalysis>(ss::load_analysis("path"), ss::parse_analysis(ss::to_json(saved)));
  const ss::SavedAnalysis::Symbol& symbol = saved.symbols[0];
  const ss::SavedAnalysis::Value& value = saved.values[0];
  const ss::SavedAnalysis::Statement& fact = saved.facts[0];
  are<std::string>(symbol.spelling, symbol.input, value.name, fact.node, fact.op, fact.problem);
  are<ss::Dim>(symbol.symbol, symbol.axis, *symbol.bound_value, fact.axis);
  are<bool>(symbol.is_input, value.is_in_main_block, saved.verdict(fact.claim) == ss::proved);
  are<Role>(fact.role, Role::given, Role::constraint, Role::assumption, Role::bound);
  are<ss::Tensor>(value.tensor, saved.tensor("x"), saved.tensor(saved.inputs[0]), saved.tensor(saved.outputs[0]));
  const ss::ShapePlan plan(saved.plan().symbols(), {}, {&claim, 1});
  ss::ShapePlan::Values sizes(plan);
  are<bool>(plan.run(sizes.shape(0), sizes));
  are<std::optional<std::size_t>>(sizes.failed_guard(), plan.instruction_count());
}

inline void use_decomposition(ss::Graph& graph, ss::AnalysisRef analysis, ss::Rewriter& r, ss::ValueIndex v,
                              ss::NodeIndex n) {
  const ss::Operation op{.name = "add",
                         .inputs = {v},
                         .axes = {0},
                         .numbers = {1.0},
                         .keep_axes = true,
                         .transpose_a = true,
                         .transpose_b = true,
                         .dtype = r.dtype(v),
                         .sizes = {ss::size_of(v, 0)}};
  const ss::NodeView node(graph, n, analysis);
  ss::Vocabulary vocabulary;
  vocabulary.add("a", ss::Vocabulary::Describe()), vocabulary.add_plain({"b"}, "add");
  are<ss::Operation>(vocabulary.describe(graph, n, analysis));
  are<std::int64_t>(node.version(), node.output_count(), node.int_attribute("k", 0), r.rank(v), op.has_input(0));
  are<double>(node.real_attribute("k", 0));
  are<std::string_view>(node.text_attribute("k", ""));
  are<std::optional<ss::Axes>>(node.constants(0), node.axes_from(0), node.axes_from(0, 1), node.ints_attribute("k"));
  are<ss::Tensor>(node.tensor(0), r.tensor(v));
  const ss::RuleValue x = r.input(op, 0);
  are<ss::ValueIndex>(x, x.index, node.input(0), node.inputs()[0], ss::add_operation(graph, op),
                      ss::add_operation(graph, op, ss::Place{}));
  are<ss::RuleValue>(r.apply(op), r.apply("exp", {v}), r.wide_input(op, 0), r.cast(v, op.dtype), r.constant(1, v),
                     r.reshape(v, r.sizes(v)), (x + x - x * x / x + 1 - 2) * 3 / 4);
  are<ss::Verdict>(r.verdict({}));
  ss::DecompositionRules rules = ss::standard_decompositions();
  rules["a"] = ss::DecompositionRule();
  const ss::DecompositionReport report = ss::decompose(graph, analysis, vocabulary, rules);
  are<std::size_t>(report.replaced, report.kept[0].why.size());
  are<ss::NodeIndex>(report.kept[0].node, ss::add_operation(graph, op, op.inputs, {}));
}

inline void use_sharding(const ss::Graph& graph, ss::AnalysisRef analysis, ss::ValueIndex v) {
  using P = ss::Placement;
  using R = ss::Reduction;
  const ss::Mesh mesh({ss::MeshAxis{.name = "tp", .size = 2}});
  const ss::ShardAnnotation split{.value = v, .mesh_axis = "tp", .placement = P::shard(0), .is_even = true};
  const ss::Sharding sharding = ss::complete_sharding(graph, analysis, mesh, {split}, {});
  const ss::Collective& collective = sharding.collectives()[0];
  const ss::Transfer& transfer = collective.transfer;
  const ss::RankGraph local = ss::partition(sharding, sharding.mesh().coordinates());
  const P p = P::partial(R::max);
  are<ss::Placements>(sharding.placements(collective.value), sharding.placements(local.graph.id(local.sizes_input)),
                      transfer.before, transfer.after);
  are<P::Form>(p.form, P::Form::replicate, P::Form::shard, P::Form::partial);
  are<R>(p.reduction, R::sum, R::min, R::product);
  are<bool>(p.is_shard(), p.is_partial(), p == P::replicate(), transfer.is_collective(),
            collective.user == ss::NodeIndex::none);
  are<std::size_t>(p.axis, transfer.mesh_axis, mesh.index_of("tp"), mesh.axes().size(), sharding.requirements().size());
  are<ss::Shape>(sharding.local_shape(v, {0}), sharding.local_shape(v, {0}, {p}),
                 sharding.local_offsets(v, mesh.coordinates(0)), local.symbols);
  are<std::string>(transfer.name(), ss::to_string(p), ss::to_string(R::sum));
}

inline void use_lowering(const ss::Graph& graph, ss::AnalysisRef analysis) {
  const ss::Kernel kernel =
      ss::lower(graph, graph.nodes(), analysis, {}, ss::LoweringOptions{.max_cases = 1, .outputs = {}});
  const ss::Kernel::Buffer& buffer = kernel.buffers[0];
  const ss::Kernel::Symbol& symbol = kernel.symbols[0];
  const ss::Kernel::Case& one = kernel.cases[0];
  const ss::Kernel::Nest& nest = one.nests[0];
  const ss::Kernel::Loop& loop = nest.loops[0];
  const ss::Kernel::Statement& step = nest.body[0];
  are<ss::ValueIndex>(buffer.value);
  are<ss::DType>(buffer.dtype, step.dtype);
  are<ss::Dim>(buffer.shape[0], symbol.symbol, loop.variable, nest.reduction_loops[0].extent, nest.index, step.index);
  are<std::size_t>(kernel.input_count, kernel.output_count, *symbol.input, symbol.axis, nest.result, nest.buffer,
                   step.buffer, step.operands[0]);
  are<ss::Claim>(kernel.guards[0], one.condition);
  are<double>(step.number);
  are<std::string>(step.operation, nest.reduction, ss::to_cpp(kernel, "name"));
}

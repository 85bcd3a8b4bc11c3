#include <symshape/graph.hpp>
#include <symshape/onnx.hpp>
#include <symshape/paddle.hpp>

#include "api.hpp"

static_assert(ss::max_rank >= 256 && ss::max_tracked_elements >= 1024 && ss::max_block_depth >= 100);
static_assert(ss::GraphIndex<ss::BlockIndex> && ss::position_of(ss::BlockIndex::main) == 0);

inline void use_tensors(const ss::Tensor& t, const ss::Element& e, const ss::Dim& d, ss::DType type) {
  using D = ss::DType;
  using P = ss::Presence;
  are<D>(D::unknown, D::boolean, D::string, D::int2, D::int4, D::int8, D::int16, D::int32, D::int64, D::uint2, D::uint4,
         D::uint8, D::uint16, D::uint32, D::uint64, D::float4_e2m1fn, D::float6_e2m3fn, D::float6_e3m2fn,
         D::float8_e4m3fn, D::float8_e4m3fnuz, D::float8_e5m2, D::float8_e5m2fnuz, D::float8_e8m0fnu, D::bfloat16,
         D::float16, D::float32, D::float64, D::complex64, D::complex128, ss::parse_dtype("bool"), t.dtype());
  are<int>(ss::bits_of(type), ss::is_integer(type), ss::is_signed_integer(type), ss::is_floating(type),
           ss::is_complex(type));
  are<ss::Element>(d, e.claim(), ss::Element::boolean(true), ss::Element::rational(d, d), ss::Element::real(0.5),
                   t.elements()[0]);
  are<bool>(e.is_known(), e.is_integer(), e.is_claim(), e.is_rational(), e == t.elements()[0]);
  are<ss::Dim>(e.integer(), e.numerator(), e.denominator(), t.length(), t.shape()[0], ss::unnamed_size());
  are<ss::Tensor>(ss::Tensor(type), ss::Tensor(type, ss::Shape{d}), ss::Tensor(type, ss::Shape{1}, {e}),
                  ss::Tensor::scalar(type, e), ss::Tensor::vector(type, ss::Elements{e}),
                  ss::Tensor::vector(type, ss::Dims{d}), ss::Tensor::sequence(type, {t}), ss::Tensor::sequence(t, d),
                  ss::Tensor::map(type));
  are<ss::Tensor>(t.item(), t.items()[0], t.like(type), t.with_elements({e}), t.reshaped({d}),
                  t.with_presence(t.presence()));
  are<bool>(t.has_rank(), t.has_elements(), t.knows_every_element(), t.is_sequence(), t.is_map(), t.has_items(),
            t.is_data());
  are<std::optional<std::size_t>>(t.rank(), t.small_count());
  are<bool>(t.shares_shape_with(t), t.nonzero_count() != nullptr);
  ss::Tensor(t).set_is_data(true), ss::Tensor(t).set_nonzero_count(d);
  are<P>(P::required, P::present, P::absent, P::either);
  are<std::string>(ss::to_string(t), ss::to_string(e), ss::to_string(type));
}

inline void use_graph(ss::Graph& g, ss::NodeIndex n, ss::ValueIndex v, ss::BlockIndex b, const ss::Tensor& t) {
  const ss::Block& block = g.block(b);
  const ss::Function& function = *g.find_function("f");
  const ss::Op op{.name = g.op(n).name, .version = g.op(n).version};
  const ss::Attribute attribute{.name = "k", .value = ss::AttributeReference{.name = "k"}};
  const ss::NodeSpec spec{
      .op = op, .inputs = g.inputs(n), .outputs = g.outputs(n), .attributes = g.attributes(n), .name = g.name(n)};
  are<ss::Attribute::Value>(std::int64_t{1}, 1.0, g.name(v), ss::Attribute::Integers(), ss::Attribute::Reals(),
                            ss::Attribute::Texts(), ss::Literal::of(t), b);
  are<ss::Graph>(ss::Graph(), g.clone());
  are<std::size_t>(g.node_count(), g.value_count(), g.block_count(), g.ops().size(), g.op_number(n));
  are<ss::NodeIndex>(ss::NodeIndex::none, g.nodes()[0], g.nodes(b)[0], g.next(n), g.producer(v), block.first,
                     block.last, block.owner, g.add_node(spec), g.add_node(spec, g.place_before(n)), g.edits()[0]);
  are<ss::ValueIndex>(ss::ValueIndex::none, block.inputs[0], g.block().outputs[0], g.find_value("x"), g.add_value(),
                      g.add_value("x", b), g.add_input("x", t, b), g.add_constant("x", t, b),
                      g.apply(op, {v}, {attribute}, ss::Place{.block = b, .before = n}));
  are<ss::BlockIndex>(ss::BlockIndex::none, g.block_of(n), g.block_of(v), g.add_block(), function.body);
  are<ss::UniqueId>(g.id(n), g.id(v), g.original_id(n), g.original_id(v));
  are<ss::Tensor>(g.constant(v).decode(), g.declared(v).decode());
  are<bool>(g.constant(v).empty(), op == g.op(n));
  g.reserve(1, 1), g.mark_input(v), g.mark_output(v), g.mark_output(v, b), g.add_function("f", b, function.defaults);
  g.set_constant(v, g.keep(t)), g.set_declared(v, g.keep(t)), g.set_original_id(n, g.id(n));
  g.set_input(n, 0, v), g.set_output(b, 0, v), g.set_attribute(n, attribute), g.rename(v, "y");
  g.hold(std::make_shared<int>()), g.move_node(n, {}), g.remove_node(n), ss::sort_nodes(g), ss::sort_nodes(g, b);
  ss::for_each_dependency(g, n, [](ss::ValueIndex /*value*/) {});
  are<std::string>(ss::describe(g, n));
}

inline void use_call(ss::OpCall& call, const ss::Claim& claim, const ss::Fault& fault) {
  are<ss::Context&>(call.context());
  are<std::string_view>(call.op(), call.text_attribute("k"), call.text_attribute("k", ""),
                        call.texts_attribute("k")[0]);
  are<std::int64_t>(call.version(), call.int_attribute("k"), call.int_attribute("k", 0), call.ints_attribute("k")[0]);
  are<double>(call.real_attribute("k"), call.real_attribute("k", 0), call.reals_attribute("k")[0]);
  are<std::size_t>(call.input_count(), call.output_count());
  are<bool>(call.has_input(0), call.has_ranks(), call.has("k"), call.assume(claim, fault));
  are<ss::Tensor>(call.input(0), call.tensor_attribute("k"), call.instantiate({}));
  are<ss::Shape>(call.shape(0), call.shape(0, 1), call.shape(0, 1, 2), call.integers(0));
  are<ss::Dim>(call.size(0, -1), call.integer(0), call.lost_size("why"), call.lost_size("why", 0));
  are<std::optional<ss::Axes>>(call.constants(0));
  are<ss::BlockIndex>(call.block_attribute("k"));
  call.set_output(0, {}), call.set_dtype(0, call.dtype(0)), call.set_shape(0, {});
  call.check(), call.need(claim, fault), call.need(claim, fault, 0), call.lose("why"), call.lose("why", 0);
  if (call.has("a")) call.fail(fault, 1, 2, 0);
  if (call.has("b")) call.reject("why");
  ss::OpCall::stop();
}

inline void use_inference(const ss::Graph& g, ss::OpTable table, ss::NodeIndex n, ss::ValueIndex v) {
  table.add("a", ss::op_from_rule(ss::rules::lerp));
  table.add("b", ss::op_from_rule(ss::rules::flatten, {"first", "last"}, ss::DType::int64));
  ss::add_signature(table, "c: [B] -> [B]");
  are<ss::OpFunction>(*table.find("a"), ss::OpTable::Entries(table.entries()).at("a"));
  const ss::InferenceOptions options{
      .inputs = {{.name = "x", .shape = {}}}, .bindings = {}, .facts = {}, .trust_declared = true};
  are<ss::Inference>(ss::infer(g, table), ss::infer(g, table, options));
  ss::Inference i(g, table, options);
  i.run(), i.run_node(n), i.set(v, {});
  const ss::InputSymbol& symbol = i.input_symbols()[0];
  const ss::Clash& clash = i.clashes()[0];
  const ss::Loss& loss = i.losses()[0];
  are<const ss::Graph&>(i.graph());
  are<ss::Tensor>(i[v], i["x"], i.declared(v));
  are<ss::Fact>(i.constraints()[0], i.assumptions()[0], clash.need, i.context().error());
  are<ss::Claim>(i.given_facts()[0]);
  are<ss::Dim>(symbol.symbol, symbol.axis, i.bound(1));
  are<ss::NodeIndex>(clash.node, loss.node, i.unknown_ops()[0]);
  are<ss::ValueIndex>(symbol.input, ss::stale_declarations(i)[0]);
  are<bool>(clash.is_malformed, loss.depends_on_data);
  are<ss::Resolution>(ss::resolutions(i)[0], ss::Resolution::exact, ss::Resolution::data_dependent,
                      ss::Resolution::lost);
  are<std::string>(symbol.spelling, clash.why, loss.why, ss::explain(i, v), ss::explain(i, clash),
                   ss::explain(i, i.bindings()), ss::to_dot(i), ss::to_cpp_header(i, "model"));
}

inline void use_files(ss::onnx::Model& model, ss::paddle::Program& program) {
  are<ss::onnx::Model>(ss::onnx::Model::load("path"), ss::onnx::Model::parse("bytes"));
  are<ss::paddle::Program>(ss::paddle::Program::load("path"), ss::paddle::Program::parse("text"));
  are<ss::Graph&>(model.graph(), program.graph());
  are<std::string_view>(model.path(), model.bytes(), program.text(), *ss::onnx::external_files(model).begin());
  are<ss::ValueIndex>(program.find_value(1));
  are<ss::OpTable>(ss::onnx::op_table(), ss::paddle::op_table());
  are<ss::Vocabulary>(ss::onnx::vocabulary(), ss::paddle::vocabulary());
  are<ss::Inference>(ss::onnx::infer(model, {}), ss::paddle::infer(program, {}));
  ss::onnx::save_annotated(model, ss::onnx::infer(model), "path");
  ss::paddle::save_annotated(program, ss::paddle::infer(program), "path");
}

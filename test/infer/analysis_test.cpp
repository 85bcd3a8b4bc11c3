#include <set>
#include <thread>

#include <symshape/infer/analysis/adapter.hpp>
#include <symshape/infer/analysis/graph_analysis.hpp>
#include <symshape/shape/check.hpp>

#include "support/catch.hpp"
#include "support/interpreter.hpp"

namespace symshape::test::analysis_cases {
namespace {

using numbers::add_input;

const Dim M = Dim::symbol("M");
const Dim N = Dim::symbol("N");
const Dim K = Dim::symbol("K");
const Dim J = Dim::symbol("J");

/// Reads a Graph as if it were another compiler's IR.
struct GraphAdapter {
  using Node = NodeIndex;
  using Value = ValueIndex;

  const Graph* graph;

  [[nodiscard]] std::vector<Node> nodes() const { return graph->nodes(); }
  [[nodiscard]] std::optional<Node> producer(Value value) const {
    return graph->producer(value) != NodeIndex::none ? std::optional(graph->producer(value)) : std::nullopt;
  }
  [[nodiscard]] Tensor type(Value value) const { return graph->declared(value).decode(); }
  [[nodiscard]] Op op(Node node) const { return graph->op(node); }
  [[nodiscard]] std::vector<Value> inputs(Node node) const {
    return {graph->inputs(node).begin(), graph->inputs(node).end()};
  }
  [[nodiscard]] std::vector<Value> outputs(Node node) const { return {graph->outputs(node)[0]}; }
  [[nodiscard]] std::vector<Attribute> attributes(Node node) const {
    return {graph->attributes(node).begin(), graph->attributes(node).end()};
  }
};

TEST_CASE("queries tell proved, refuted and unknown apart", "[infer]") {
  Graph graph;
  const ValueIndex x = add_input(graph, {1, 64, M, 64, 2});
  const ValueIndex y = add_input(graph, {N, 128, 32, 2, 2});
  const ValueIndex z = add_input(graph, {128, 32, 2, 2});
  const ValueIndex w = add_input(graph, {64, 32, 2, 2, 2});
  const ValueIndex column = add_input(graph, {32, 1, 1});
  const ValueIndex unranked = graph.add_input("unranked");
  GraphAnalysis analysis(graph);
  const std::pair<Verdict, Verdict> cases[] = {{same_numel(analysis, x, y), unknown},
                                               {same_numel(analysis, z, w), proved},
                                               {same_numel(analysis, z, column), refuted},
                                               {same_shape(analysis, x, y), refuted},
                                               {same_shape(analysis, z, w), refuted},
                                               {same_shape(analysis, x, x), proved},
                                               {same_shape(analysis, unranked, x), unknown},
                                               {same_product(analysis, x, {1, 3}, y, {1, 2}), proved},
                                               {same_product(analysis, x, {-2, -1}, y, {1}), proved},
                                               {same_product(analysis, z, {0, 1}, w, {0, 1, 3}), proved},
                                               {same_product(analysis, x, {1}, x, {4}), refuted},
                                               {same_size(analysis, x, 2, y, 0), unknown},
                                               {shapes_broadcast(analysis, column, y), proved},
                                               {shapes_broadcast(analysis, column, x), unknown},
                                               {shapes_broadcast(analysis, z, w), refuted}};
  for (const auto& one : cases) {
    INFO("case " << &one - cases);
    CHECK(one.first == one.second);
  }
  CHECK_THAT(error_of([&] { return same_size(analysis, x, 5, y, 0); }), mentions("axis 5 is out of range"));
}

TEST_CASE("the analysis infers only what is asked for, and after an edit only what is affected", "[infer]") {
  Graph graph;
  const ValueIndex x = add_input(graph, {M, 4});
  const ValueIndex twin = add_input(graph, {M, 4});
  const ValueIndex other = add_input(graph, {N});
  const ValueIndex first = add_operation(graph, {"exp", {x}});
  ValueIndex last = first;
  for (int i = 0; i < 9; ++i) last = add_operation(graph, {"tanh", {last}});
  const ValueIndex aside = add_operation(graph, {"exp", {other}});
  GraphAnalysis analysis(graph);
  const auto work_for = [&analysis](ValueIndex value) {
    const std::size_t before = analysis.inferred_count();
    analysis.tensor(value);
    return analysis.inferred_count() - before;
  };
  CHECK(work_for(first) == 1);
  CHECK(work_for(last) == 9);
  CHECK(work_for(aside) == 1);
  graph.set_input(graph.producer(first), 0, twin);
  CHECK(work_for(last) == 1);
  graph.set_input(graph.producer(first), 0, other);
  CHECK(work_for(last) == 10);
  CHECK(work_for(aside) == 0);
  CHECK(to_string(analysis.tensor(last)) == "float32[N]");
  graph.remove_node(graph.producer(first));
  CHECK_FALSE(analysis.tensor(last).has_rank());
  const ValueIndex late = add_input(graph, {K, 2});
  add_operation(graph, {"abs", {late}}, {&first, 1}, graph.place_before(graph.nodes()[0]));
  CHECK(to_string(analysis.tensor(last)) == "float32[K, 2]");
}

TEST_CASE("a removed node's needs are withdrawn, and so is what was derived from them", "[infer]") {
  Graph graph;
  const ValueIndex a = add_input(graph, {M, K});
  const ValueIndex b = add_input(graph, {J, N});
  const ValueIndex product = add_operation(graph, {"matmul", {a, b}});
  const ValueIndex rows = add_operation(graph, {"reduce_sum", {a}, {0}});
  const ValueIndex sum = add_operation(graph, {"add", {rows, add_operation(graph, {"reduce_sum", {b}, {1}})}});
  GraphAnalysis analysis(graph);
  CHECK(same_size(analysis, a, 1, b, 0) == proved);
  CHECK(kind(analysis.tensor(sum).shape()[0]) == Kind::symbol);
  graph.remove_node(graph.producer(product));
  CHECK(same_size(analysis, a, 1, b, 0) == unknown);
  CHECK(analysis.tensor(sum).shape()[0] == broadcast(K, J));
  REQUIRE(analysis.requirements().size() == 1);
  CHECK(analysis.requirements()[0].claim.relation == Relation::broadcastable);
}

TEST_CASE("after random edits both analyses agree with running the graph", "[infer]") {
  std::mt19937 random(5);
  std::size_t runs = 0;
  for (int round = 0; round < 25; ++round) {
    Graph graph;
    std::vector<ValueIndex> values;
    for (const Dims& shape : {Dims{M, K}, Dims{J, N}, Dims{K, K}, Dims{N, 1}})
      values.push_back(add_input(graph, shape));
    const auto pick = [&](std::size_t count) { return values[random() % count]; };
    for (int i = 0; i < 4; ++i) {
      const char* const name = random() % 2 == 0 ? "add" : "matmul";
      values.push_back(add_operation(graph, {name, {pick(values.size()), pick(values.size())}}));
    }
    GraphAnalysis own(graph);
    AdaptedAnalysis adapted(GraphAdapter{&graph}, with_neutral_ops());
    for (int edit = 0; edit < 4; ++edit) {
      const ValueIndex asked = pick(values.size());
      own.tensor(asked);
      adapted.tensor(asked);
      const std::size_t target = 4 + random() % 4;
      const std::size_t slot = random() % 2;
      graph.set_input(graph.producer(values[target]), slot, pick(target));
      adapted.node_changed(graph.producer(values[target]));
    }
    for (std::int64_t bits = 0; bits < 16; ++bits) {
      const Bindings at{{"M", 1 + bits % 2}, {"K", 1 + bits / 2 % 2}, {"J", 1 + bits / 4 % 2}, {"N", 1 + bits / 8}};
      numbers::Memory memory;
      for (const ValueIndex input : graph.block().inputs) {
        memory[input] = numbers::random_array(numbers::sizes_at(own.tensor(input).shape().dims(), at), random);
      }
      bool does_run = true;
      try {
        memory = numbers::execute(graph, memory);
      } catch (const numbers::Mismatch&) {
        does_run = false;
      }
      const auto agrees = [&](auto& analysis) {
        bool is_met = analysis.clashes().empty();
        for (const Requirement& need : analysis.requirements())
          is_met = is_met && detail::try_evaluate(need.claim, at).value == 1;
        return is_met == does_run && (!does_run || numbers::sizes_at(analysis.tensor(values.back()).shape().dims(),
                                                                     at) == memory[values.back()].shape);
      };
      INFO("round " << round << " at " << to_string(at));
      REQUIRE((agrees(own) && agrees(adapted)));
      runs += does_run ? 1 : 0;
    }
  }
  CHECK(runs > 50);
}

TEST_CASE("a long chain needs no deep recursion, and a cycle is refused", "[infer]") {
  Graph graph;
  OpTable table;
  table.add("copy", [](OpCall& call) { call.set_output(0, call.input(0)); });
  ValueIndex last = add_input(graph, {M});
  for (int i = 0; i < 30'000; ++i) last = graph.apply({"copy"}, {last});
  GraphAnalysis analysis(graph, table);
  CHECK(to_string(analysis.tensor(last)) == "float32[M]");
  graph.set_input(graph.producer(last), 0, last);
  CHECK_THAT(error_of([&] { return analysis.tensor(last); }), mentions("cycle"));
}

TEST_CASE("the mock holds what it is told and nothing else", "[infer]") {
  MockAnalysis<std::string> mock;
  const std::string x = "x";
  const std::string y = "y";
  const Shape a = mock.create_symbols(x, 2);
  const Shape b = mock.create_symbols(y, 2);
  mock.equate(a[0], b[0]);
  CHECK(same_size(mock, x, 0, y, 0) == proved);
  CHECK(same_shape(mock, x, y) == unknown);
  mock.equate(a[1], 3);
  CHECK_THAT(error_of([&] { mock.equate(a[1], 4); }), mentions("contradicts"));
  mock.equate(b[1], 3);
  CHECK(same_shape(mock, x, y) == proved);
  CHECK_FALSE(shape_of(mock, std::string("z")).has_value());
}

TEST_CASE("ids are unique across graphs and threads, and copies lead back to the first original", "[infer]") {
  Graph graph;
  const ValueIndex y = add_operation(graph, {"exp", {add_input(graph, {M})}});
  const NodeIndex node = graph.producer(y);
  std::vector<std::vector<UniqueId>> ids(4);
  std::vector<std::thread> threads;
  threads.reserve(ids.size());
  for (std::vector<UniqueId>& own : ids) {
    threads.emplace_back([&] {
      for (int i = 0; i < 200; ++i) {
        const Graph copy = graph.clone();
        own.insert(own.end(), {copy.id(y), copy.id(node)});
      }
    });
  }
  std::set<UniqueId> distinct{graph.id(y), graph.id(node)};
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i].join();
    distinct.insert(ids[i].begin(), ids[i].end());
  }
  CHECK(distinct.size() == 2 + 4 * 400);
  const Graph grandchild = graph.clone().clone();
  CHECK((grandchild.original_id(y) == graph.id(y) && grandchild.original_id(node) == graph.id(node)));
}

}  // namespace
}  // namespace symshape::test::analysis_cases

#include <set>
#include <thread>

#include <symshape/ir/traverse.hpp>

#include "support/catch.hpp"

namespace graph_test {

using namespace symshape;

std::string op_names(const Graph& graph) {
  std::string names;
  for (const NodeIndex node : graph.nodes()) names += graph.op(node).name;
  return names;
}

TEST_CASE("a graph keeps its own copy of names and attributes", "[ir]") {
  Graph graph;
  ValueIndex y{};
  {
    const std::string name(100, 'x');
    const std::vector<std::int64_t> axes{4, 5};
    y = graph.apply({name, 3}, {graph.add_input(name)}, {{name, axes}, {"text", name}});
  }
  const std::string name(100, 'x');
  const NodeIndex node = graph.producer(y);
  CHECK((graph.op(node) == Op{name, 3}));
  CHECK((graph.find_value(name) == graph.inputs(node)[0]));
  CHECK(std::get<Attribute::Integers>(detail::find_attribute(graph.attributes(node), name)->value)[1] == 5);
  graph.apply({name, 4}, {y});
  graph.apply({name, 3}, {y});
  CHECK(graph.ops().size() == 2);
}

TEST_CASE("a replacement takes over a value, and leaves a clone alone", "[ir]") {
  Graph graph;
  const ValueIndex x = graph.add_input("x");
  const ValueIndex y = graph.apply({"A"}, {x});
  const NodeIndex last = graph.producer(graph.apply({"B"}, {y}));
  const Graph clone = graph.clone();

  const NodeIndex old = graph.producer(y);
  const ValueIndex middle = graph.apply({"C"}, {x}, {}, graph.place_before(old));
  const NodeIndex replacement = graph.add_node({{"D"}, {&middle, 1}, {&y, 1}}, graph.place_before(old));
  graph.remove_node(old);
  graph.set_input(last, 0, middle);
  CHECK(op_names(graph) == "CDB");
  CHECK((graph.producer(y) == replacement && graph.edits() == std::vector{old, last}));
  CHECK(op_names(clone) == "AB");
  CHECK((clone.inputs(last)[0] == y));
}

TEST_CASE("ids are unique across graphs and threads, and lead back to the original", "[ir]") {
  Graph graph;
  const ValueIndex y = graph.apply({"A"}, {graph.add_input("x")});
  std::vector<Graph> clones(4);
  std::vector<std::thread> threads;
  threads.reserve(clones.size());
  for (Graph& clone : clones) threads.emplace_back([&] { clone = graph.clone().clone(); });
  for (std::thread& thread : threads) thread.join();
  std::set<UniqueId> ids{graph.id(y), graph.id(graph.producer(y))};
  for (const Graph& clone : clones) {
    ids.insert({clone.id(y), clone.id(clone.producer(y))});
    CHECK((clone.original_id(y) == graph.id(y)));
  }
  CHECK(ids.size() == 10);
}

TEST_CASE("a long chain in reverse order is sorted without recursion", "[ir]") {
  constexpr std::size_t length = 100'000;
  Graph graph;
  std::vector<ValueIndex> values{graph.add_input("x")};
  while (values.size() <= length) values.push_back(graph.add_value());
  for (std::size_t i = length; i > 0; --i) graph.add_node({{"A"}, {&values[i - 1], 1}, {&values[i], 1}});
  sort_nodes(graph);
  std::vector<ValueIndex> made{values[0]};
  for (const NodeIndex node : graph.nodes()) made.push_back(graph.outputs(node)[0]);
  CHECK((made == values));
}

}  // namespace graph_test

// A tensor-parallel MLP on MPI ranks, started with `mpirun -n 3 tensor_parallel_mlp`. Each rank runs the graph that the
// partitioner gives it, in buffers that symshape has sized, and compares the result with a single process's.
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <vector>

#include <symshape/analysis.hpp>
#include <symshape/partition.hpp>

namespace ss = symshape;

namespace {

struct Matrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> data;

  Matrix() = default;
  Matrix(const ss::Shape& shape, const ss::Bindings& sizes)
      : rows(sizes[shape[0]]), columns(sizes[shape[1]]), data(static_cast<std::size_t>(rows * columns)) {}

  double& at(std::int64_t row, std::int64_t column) {
    return data.at(static_cast<std::size_t>(row * columns + column));
  }
};

/// Stands for a checkpoint, of which each rank reads only its part.
double stored_element(ss::ValueIndex input, std::int64_t row, std::int64_t column) {
  return std::sin(static_cast<double>(static_cast<std::int64_t>(input) * 1009 + row * 37 + column * 11));
}

void execute(const ss::Operation& op, std::map<ss::ValueIndex, Matrix>& buffers, Matrix& out) {
  Matrix& a = buffers.at(op.inputs.front());
  Matrix& b = buffers.at(op.inputs.back());
  if (op.name == "all_reduce") {
    MPI_Allreduce(a.data.data(), out.data.data(), static_cast<int>(out.data.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    return;
  }
  for (std::int64_t row = 0; row < out.rows; ++row) {
    for (std::int64_t column = 0; column < out.columns; ++column) {
      double& element = out.at(row, column);
      if (op.name == "relu") element = std::max(a.at(row, column), 0.0);
      if (op.name == "add") element = a.at(row, column) + b.at(0, column);
      for (std::int64_t k = 0; op.name == "matmul" && k < a.columns; ++k) element += a.at(row, k) * b.at(k, column);
    }
  }
}

/// Without a sharding, the inputs are whole.
Matrix run(const ss::Graph& graph, const ss::Bindings& sizes, const ss::Sharding* sharding, const ss::Dims& place) {
  ss::GraphAnalysis analysis(graph);
  std::map<ss::ValueIndex, Matrix> buffers;
  for (const ss::NodeIndex node : graph.nodes()) {
    const ss::Operation op = ss::Vocabulary().describe(graph, node, analysis);
    for (const ss::ValueIndex input : op.inputs) {
      if (buffers.contains(input)) continue;
      Matrix& part = buffers[input] = Matrix(analysis.tensor(input).shape(), sizes);
      const ss::Dims start = sharding != nullptr ? sharding->local_offsets(input, place) : ss::Dims(2);
      for (std::int64_t i = 0; i < part.rows * part.columns; ++i) {
        part.at(0, i) = stored_element(input, sizes[start[0]] + i / part.columns, sizes[start[1]] + i % part.columns);
      }
    }
    const ss::ValueIndex output = graph.outputs(node)[0];
    execute(op, buffers, buffers[output] = Matrix(analysis.tensor(output).shape(), sizes));
  }
  return buffers.at(graph.block().outputs[0]);
}

bool matches_one_process(int rank, int ranks) {
  // [shard]
  const ss::Dim batch = ss::Dim::symbol("batch");
  const ss::Dim hidden = ss::Dim::symbol("hidden");
  ss::Graph graph;
  const auto input = [&graph](const char* name, const ss::Shape& shape) {
    return graph.add_input(name, {ss::DType::float64, shape});
  };
  const ss::ValueIndex up = input("up", {6, hidden});
  ss::ValueIndex y = ss::add_operation(graph, {"matmul", {input("x", {batch, 6}), up}});
  y = ss::add_operation(graph, {"relu", {ss::add_operation(graph, {"add", {y, input("up_bias", {1, hidden})}})}});
  y = ss::add_operation(graph, {"matmul", {y, input("down", {hidden, 6})}});
  graph.mark_output(ss::add_operation(graph, {"add", {y, input("down_bias", {1, 6})}}));

  // Completion splits `up_bias` and the rows of `down` to match, and asks for one all-reduce.
  ss::GraphAnalysis analysis(graph);
  const ss::Mesh mesh({{"tp", ranks}});
  const ss::Sharding sharding = ss::complete_sharding(graph, analysis, mesh, {{up, "tp", ss::Placement::shard(1)}});
  const ss::RankGraph local = ss::partition(sharding, mesh.coordinates(rank));
  // [/shard]

  bool is_right = sharding.collectives().size() == 1;
  // Even, uneven, fewer columns than ranks, and an empty batch.
  for (const auto& [rows, width] : {std::pair(4, 4 * ranks), {5, 4 * ranks + 1}, {3, ranks - 1}, {0, 7}}) {
    const ss::Bindings sizes{{"batch", rows}, {"hidden", width}};
    const Matrix got = run(local.graph, sizes, &sharding, mesh.coordinates(rank));
    const Matrix expected = run(graph, sizes, nullptr, {});
    const bool is_same = std::equal(got.data.begin(), got.data.end(), expected.data.begin(), expected.data.end(),
                                    [](double a, double b) { return std::fabs(a - b) < 1e-9; });
    std::printf("rank %d holds %d of %d columns, batch %d: %s\n", rank,
                static_cast<int>(sizes[sharding.local_shape(up, mesh.coordinates(rank))[1]]), width, rows,
                is_same ? "matches" : "DIFFERS");
    is_right = is_right && is_same;
  }
  return is_right;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool is_right = matches_one_process(rank, ranks);
  MPI_Finalize();
  return is_right ? 0 : 1;
}

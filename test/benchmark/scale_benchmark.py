#!/usr/bin/env python3
"""Time and memory per node of `symshape infer` as generated graphs grow, and with and without large weights."""

import argparse
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
from onnx import TensorProto, helper
from peer_benchmark import measured


def add_input(graph: Any, name: str, *shape: int | str) -> None:
    graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))


def add_weight(graph: Any, name: str, *shape: int) -> Any:
    return graph.initializer.add(name=name, dims=shape, data_type=TensorProto.FLOAT)


def chain(graph: Any, count: int) -> None:
    add_input(graph, "v0", "B", "T", 8)
    add_weight(graph, "w", 8, 8)
    for i in range(count):
        op, *others = [("MatMul", "w"), ("Relu",), ("Add", "v0")][i % 3]
        graph.node.add(op_type=op, input=[f"v{i}", *others], output=[f"v{i + 1}"])


def fan_out(graph: Any, count: int) -> None:
    add_input(graph, "x", "B", "T")
    for i in range(count):
        graph.node.add(op_type="Relu", input=["x"], output=[f"v{i}"])
    graph.node.append(helper.make_node("Concat", [f"v{i}" for i in range(count)], ["y"], axis=1))


def symbols(graph: Any, count: int) -> None:
    """Every ten nodes bring two symbols, an equality between them and a lower bound."""
    add_weight(graph, "w", 4, 4, 5)
    for i in range(0, count, 10):
        add_input(graph, f"x{i}", "B", 4, f"S{i}")
        add_input(graph, f"y{i}", "B", 4, f"T{i}")
        graph.node.append(helper.make_node("Concat", [f"x{i}", f"y{i}"], [f"v{i}"], axis=0))
        graph.node.add(op_type="Conv", input=[f"v{i}", "w"], output=[f"v{i + 1}"])
        for j in range(i + 1, i + 9):
            graph.node.add(op_type="Relu", input=[f"v{j}"], output=[f"v{j + 1}"])


def convolutions(graph: Any, count: int) -> None:
    """All have a stride of 2."""
    add_input(graph, "v0", "B", 4, "H", "W")
    add_weight(graph, "w", 4, 4, 3, 3)
    attributes = [helper.make_attribute("strides", [2, 2]), helper.make_attribute("pads", [1] * 4)]
    for i in range(count):
        graph.node.add(op_type="Conv", input=[f"v{i}", "w"], output=[f"v{i + 1}"], attribute=attributes)


def weights(graph: Any, megabytes: int) -> None:
    add_input(graph, "v0", "B", 512)
    for i in range(1000):
        add_weight(graph, f"w{i}", 512, 512).raw_data = bytes(2**20 if i < megabytes else 0)
        graph.node.add(op_type="MatMul", input=[f"v{i}", f"w{i}"], output=[f"v{i + 1}"])


def run(command: str, build: Callable[[Any, int], None], size: int) -> tuple[float, float]:
    """Milliseconds and peak megabytes."""
    model = helper.make_model(helper.make_graph([], "g", [], []), opset_imports=[helper.make_opsetid("", 18)])
    build(model.graph, size)
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(model, Path(file.name))
        timed = measured(command, "infer", file.name, "--time", "--strict")[0]
        megabytes = measured(command, "infer", file.name)[1] - measured(command, "--version")[1]
    return sum(map(float, re.findall(r"in ([\d.]+) ms", timed))), megabytes


def main() -> None:
    graphs = {build.__name__: build for build in (chain, fan_out, symbols, convolutions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the symshape program")
    parser.add_argument("--nodes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--graphs", nargs="+", choices=graphs, default=list(graphs))
    args = parser.parse_args()
    print("| Graph |", *(f"{count:,} nodes |" for count in args.nodes))
    print("|---" * (len(args.nodes) + 1) + "|")
    for name in args.graphs:
        results = [(*run(args.command, graphs[name], count), count) for count in args.nodes]
        print(f"| {name} |", *(f"{1e3 * ms / n:.2f} us, {2**20 * mb / n:.0f} B |" for ms, mb, n in results), flush=True)
    for megabytes in (0, 1000):
        print(
            "{} MB of weights in the file: {:.2f} ms, {:.1f} MB".format(
                megabytes, *run(args.command, weights, megabytes)
            )
        )


if __name__ == "__main__":
    main()

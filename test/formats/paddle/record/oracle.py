"""What the recording scripts share: running a Paddle program, and the form of a record.

A record has a program as Paddle saved it, and runs. A run has the shape of each input, and for each value the
element type and shape that it had. A value in a loop's body has one entry for each trip.
"""

import json
import lzma
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import paddle

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
Record = dict[str, Any]


def named_values(block: Any, counts: Counter[str] | None = None) -> Iterator[tuple[str, Any]]:
    """The tensors that ops compute, under the names that the manual promises."""
    counts = Counter() if counts is None else counts
    previous = name = ""
    for op in block.ops:
        unpacks = op.name() == "builtin.split" and previous in ("pd_op.split", "pd_op.split_with_num")
        previous = op.name()
        kind = op.name().split(".")[-1].rstrip("_")
        if kind in ("data", "parameter", "yield", "fetch"):
            continue
        if not unpacks:
            name = f"{kind}_{counts[kind]}"
            counts[kind] += 1
        # The further results of einsum are lists of scratch space.
        if op.name() == "builtin.split" and op.operand_source(0).get_defining_op().name() == "pd_op.einsum":
            continue
        for index, value in enumerate(op.results()):
            if value.initialized() and value.is_dense_tensor_type():
                yield (f"{name}.{index}" if index else name), value
        for inner in op.blocks():
            yield from named_values(inner, counts)


def dtype_name(dtype: Any) -> str:
    name = str(dtype).split(".")[-1].lower()
    return {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32", "fp64": "float64"}.get(name, name)


class Runner:
    """Executes a program and watches every value. Those inside blocks cannot be fetched, so they are printed."""

    def __init__(self, program: Any) -> None:
        self.program = program
        self.fetched = {}
        self.executor = paddle.static.Executor(paddle.CPUPlace())
        for op in program.global_block().ops:
            if op.name() == "pd_op.fetch":
                op.erase()
        with paddle.static.program_guard(program):
            for name, value in list(named_values(program.global_block())):
                op = value.get_defining_op()
                if op.get_parent_block().parent_op.name() == "builtin.module":
                    self.fetched[name] = value
                else:
                    paddle.pir.set_insertion_point_after(op)
                    paddle.static.Print(value, message=f"<{name}>", summarize=1, print_phase="forward")
            paddle.pir.reset_insertion_point_to_end()

    def run(self, feed: dict[str, Any]) -> Record:
        sys.stdout.flush()
        with tempfile.TemporaryFile("w+") as printed:
            stdout = os.dup(1)
            os.dup2(printed.fileno(), 1)
            try:
                tensors = self.executor.run(self.program, feed, list(self.fetched.values()), return_numpy=False)
            finally:
                os.dup2(stdout, 1)
                os.close(stdout)
            printed.seek(0)
            text = printed.read()
        values: dict[str, list[Any]] = {}
        for name, tensor in zip(self.fetched, tensors, strict=True):
            if tensor._is_initialized():
                values[name] = [[dtype_name(tensor._dtype()), tensor.shape()]]
        for name, shape, dtype in re.findall(r"<(\S+)>.*?shape: (\[.*?\]).*?dtype: (\w+)", text, re.DOTALL):
            values.setdefault(name, []).append([dtype, json.loads(shape)])
        return values


def run_record(feed: dict[str, Any], values: Record) -> Record:
    return {"inputs": {name: list(array.shape) for name, array in feed.items()}, "values": values}


def infer_symbolically(program: Any) -> None:
    """Runs Paddle's own symbolic inference."""
    passes = paddle.pir.PassManager()
    paddle.base.libpaddle.pir.infer_symbolic_shape_pass(passes, program)
    passes.run(program)


def symbolic_shapes(program: Any) -> dict[str, str]:
    """What `infer_symbolically` has found, as text. Python can see it only for the first result of each op."""
    inputs = [(op.attrs()["name"], op.result(0)) for op in program.global_block().ops if op.name() == "pd_op.data"]
    shapes = {}
    for name, value in [*inputs, *named_values(program.global_block())]:
        op = value.get_defining_op()
        if value.is_same(op.result(0)) and (found := re.match(r"shape(\[.*?\])", op.attrs().get("sym_shape_str", ""))):
            shapes[name] = found[1]
    return shapes


def write_records(name: str, records: list[Record]) -> None:
    text = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    header = json.dumps({"version": 1, "paddle": paddle.__version__}) + "\n"
    (FIXTURES / f"{name}.jsonl.xz").write_bytes(lzma.compress((header + text).encode()))

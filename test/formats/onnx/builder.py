"""Builds small random graphs, and the arithmetic on their sizes."""

from __future__ import annotations

import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, helper

SYMBOLS = ("A", "B", "C")
DTYPES = {np.float32: TensorProto.FLOAT, np.float64: TensorProto.DOUBLE, np.int64: TensorProto.INT64}
REALS = (0.5, 2.0, 3.0, 1.5, 0.25, 7.0, 0.7, 0.1, 1 / 3, 1.3, 0.6, 1.0, 2.5, -2.0, -0.3, 0.9)


@dataclass(frozen=True)
class Value:
    """A float tensor."""

    name: str
    rank: int


class Builder:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.opset = self.random.choice((7, 9, 10, 11, 12, 13, 13, 17, 18, 18, 19, 21, 22, 23))
        self.model = helper.make_model(
            helper.make_graph([], "random", [], []), opset_imports=[helper.make_opsetid("", self.opset)], ir_version=10
        )
        self.inputs: dict[str, list[str | int]] = {}
        self.values: list[Value] = []
        self.count = 0

    def name(self) -> str:
        self.count += 1
        return f"v{self.count}"

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def several(self, count: int, low: int, high: int) -> list[int]:
        return [self.between(low, high) for _ in range(count)]

    def chance(self, probability: float = 0.5) -> bool:
        return self.random.random() < probability

    def pick(self, *options: Any) -> Any:
        return self.random.choice(options)

    def axes(self, rank: int, count: int) -> list[int]:
        """Distinct axes, some of which count from the end where the version allows it."""
        chosen = self.random.sample(range(rank), count)
        return [axis - rank if self.opset >= 11 and self.chance(0.3) else axis for axis in chosen]

    def axis(self, rank: int) -> int:
        return self.axes(rank, 1)[0]

    def input(self, dims: list[str | int]) -> Value:
        name = self.name()
        self.inputs[name] = dims
        self.model.graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, dims))
        self.values.append(Value(name, len(dims)))
        return self.values[-1]

    def random_dim(self) -> str | int:
        return self.random.choice(SYMBOLS) if self.chance(0.7) else self.random.choice((1, 1, 2, 3, 4, 6))

    def tensor(self, least: int = 1, most: int = 4) -> Value:
        """The newest value with a rank in this range, at times an older one, or else a new input."""
        fitting = [value for value in self.values if least <= value.rank <= most]
        if fitting:
            return fitting[-1] if self.chance(0.75) else self.random.choice(fitting)
        return self.input([self.random_dim() for _ in range(self.between(least, most))])

    def constant(self, values: Any, dtype: Any = np.int64) -> str:
        array = np.asarray(values, dtype)
        name = self.name()
        self.model.graph.initializer.add(name=name, data_type=DTYPES[dtype], dims=array.shape, raw_data=array.tobytes())
        return name

    def ones(self, *sizes: int) -> str:
        return self.constant(np.ones(sizes), np.float32)

    def nodes(self, op: str, count: int, *inputs: Value | str, **attributes: Any) -> list[str]:
        outputs = [self.name() for _ in range(count)]
        names = [operand.name if isinstance(operand, Value) else operand for operand in inputs]
        self.model.graph.node.append(helper.make_node(op, names, outputs, **attributes))
        return outputs

    def node(self, op: str, *inputs: Value | str, **attributes: Any) -> str:
        return self.nodes(op, 1, *inputs, **attributes)[0]

    def add(self, rank: int, op: str, *inputs: Value | str, **attributes: Any) -> Value:
        """A node whose float result later steps may use."""
        self.values.append(Value(self.node(op, *inputs, **attributes), rank))
        return self.values[-1]

    def with_axes(self, op: str, x: Value | str, axes: list[int], since: int = 13, **attributes: Any) -> str:
        """The axes are an input from the version `since` on."""
        if self.opset >= since:
            return self.node(op, x, self.constant(axes), **attributes)
        return self.node(op, x, axes=axes or None, **attributes)

    def cast(self, x: Value | str, to: int) -> str:
        return self.node("Cast", x, to=to)

    def size(self, x: Value | None = None, axis: int | None = None) -> str:
        """One size of a tensor, as a vector of one integer."""
        x = x or self.tensor()
        return self.node("Gather", self.node("Shape", x), self.constant([self.axis(x.rank) if axis is None else axis]))

    def vector(self, entries: list[str | int]) -> str:
        if all(isinstance(entry, int) for entry in entries):
            return self.constant(entries)
        parts = [self.constant([entry]) if isinstance(entry, int) else entry for entry in entries]
        return self.node("Concat", *parts, axis=0)

    def scalar(self, vector: str) -> str:
        return self.with_axes("Squeeze", vector, [0])

    def condition(self, depth: int) -> str:
        if depth > 0 and self.chance(0.3):
            if self.chance(0.3):
                return self.node("Not", self.condition(depth - 1))
            return self.node(self.pick("And", "Or", "Xor"), self.condition(depth - 1), self.condition(depth - 1))
        if self.chance(0.1):
            return self.cast(self.integer(depth), TensorProto.BOOL)
        ops = ("Equal", "Less", "Greater", *(("LessOrEqual", "GreaterOrEqual") if self.opset >= 12 else ()))
        operand = self.real if self.chance(0.15) else self.integer
        return self.node(self.pick(*ops), operand(depth), operand(0))

    def real(self, depth: int) -> str:
        if depth == 0:
            if self.chance(0.4):
                return self.constant([self.pick(*REALS)], np.float32)
            return self.cast(self.size(), TensorProto.FLOAT)
        op = self.pick("Add", "Sub", "Mul", "Mul", "Div", "Div", "Min", "Max", "Floor", "Ceil", "Round", "Neg", "Abs")
        if op in ("Floor", "Ceil", "Round", "Neg", "Abs"):
            return self.node(op, self.real(depth - 1))
        # A float that is divided by 0 has no integer value.
        other = self.constant([self.pick(*REALS)], np.float32) if op == "Div" or self.chance() else self.real(0)
        return self.node(op, self.real(depth - 1), other)

    def integer(self, depth: int) -> str:
        """A vector of one integer of either sign."""
        if depth == 0 or self.opset < 11:
            return self.size() if self.chance(0.7) else self.constant([self.between(-3, 5)])
        op = self.pick("Add", "Sub", "Sub", "Mul", "Div", "Mod", "Min", "Max", "Neg", "Abs", "Sign", "Where", "", "")
        if op in ("Neg", "Abs", "Sign"):
            return self.node(op, self.integer(depth - 1))
        if op == "Where":
            return self.node(op, self.condition(depth - 1), self.integer(depth - 1), self.integer(0))
        if op == "" or (op in ("Min", "Max") and self.opset < 12):
            narrow = self.cast(self.integer(depth - 1), TensorProto.INT32) if self.chance(0.2) else None
            source = narrow or (self.condition(depth - 1) if self.chance(0.2) else self.real(depth + 1))
            return self.cast(source, TensorProto.INT64)
        if op in ("Div", "Mod"):
            divisor = self.constant([self.pick(2, 3, 4, -2, -3)]) if self.chance(0.8) else self.integer(0)
            return self.node(op, self.integer(depth - 1), divisor, fmod=self.between(0, 1) if op == "Mod" else None)
        return self.node(op, self.integer(depth - 1), self.integer(self.between(0, depth - 1)))

    def amount(self, low: int, high: int) -> str | int:
        """A constant in this range, or a short computation."""
        return self.between(low, high) if self.chance(0.6) else self.integer(self.between(0, 1))

    def reveal(self, integer: str) -> None:
        """Turns an integer into two sizes, one for each sign."""
        for step in (1, -1):
            self.node("Range", self.constant(0), self.scalar(integer), self.constant(step))

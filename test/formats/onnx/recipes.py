"""Each recipe adds one operator to a random graph, with whatever computes its operands."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from builder import REALS, Builder, Value
from onnx import TensorProto, helper

Recipe = Callable[[Builder], object]
RECIPES: list[tuple[int, Recipe]] = []
OPEN_ENDS = (2**63 - 1, -(2**63), 2**31 - 1, -(2**31), 1 - 2**63)


def recipe(since: int = 7, weight: int = 1) -> Callable[[Recipe], Recipe]:
    def register(function: Recipe) -> Recipe:
        RECIPES.extend([(since, function)] * weight)
        return function

    return register


def build(seed: int) -> Builder:
    g = Builder(seed)
    usable = [function for since, function in RECIPES if since <= g.opset]
    for _ in range(g.between(1, 3)):
        g.random.choice(usable)(g)
    return g


@recipe(11, weight=6)
def arithmetic(g: Builder) -> None:
    g.reveal(g.integer(g.between(1, 3)))


@recipe(13, weight=3)
def shape_vector(g: Builder) -> None:
    """Moves the elements of a small matrix about, and then looks at one."""
    x = g.node("Reshape", g.vector([g.amount(-2, 4) for _ in range(6)]), g.constant([2, 3]))
    axis = g.axis(2)
    steps: list[Callable[[], str]] = [
        lambda: g.node("Transpose", x),
        lambda: g.node("Tile", x, g.constant(g.several(2, 1, 2))),
        lambda: g.node("Expand", x, g.constant([2, 1, 1])),
        lambda: g.node("Concat", x, g.node("Neg", x), axis=axis),
        lambda: g.node("Gather", x, g.constant(g.several(3, -2, 1)), axis=axis),
        lambda: g.node("GatherElements", x, g.constant([g.several(2, -2, 1)]), axis=axis),
        lambda: g.node("GatherND", x, g.constant([g.several(depth, -2, 1) for depth in [g.between(1, 2)] * 2])),
        lambda: g.node("ScatterND", x, g.constant([g.several(2, -2, 1)]), g.size()),
        lambda: g.node("ScatterElements", x, g.constant([[g.between(-2, 1)]]), g.constant([[9]]), axis=axis),
        lambda: g.node("Pad", x, g.constant(g.several(4, 0, 1))),
        lambda: g.node(
            "Slice", x, *(g.constant([v]) for v in (g.between(-3, 3), g.between(-4, 4), axis, g.pick(1, -1)))
        ),
        lambda: g.nodes("Split", 2, x, g.constant([1, 2]), axis=1)[g.between(0, 1)],
        lambda: g.node(g.pick("Add", "Mul", "Max"), x, g.constant(g.pick([[1], [2]], [1, 2, 3]))),
        lambda: g.with_axes("ReduceSum", x, [axis]),
        lambda: g.with_axes(g.pick("ReduceProd", "ReduceMin", "ReduceMax"), x, [axis], since=18, keepdims=0),
        lambda: g.node("CumSum", g.node("Reshape", x, g.constant([6])), g.constant(0), reverse=g.between(0, 1)),
    ]
    flat = g.node("Reshape", g.random.choice(steps)(), g.constant([-1]))
    g.reveal(g.node("Gather", flat, g.constant([g.between(-2, 1)])))


@recipe(13, weight=2)
def positions(g: Builder) -> None:
    """A range of any length, which is shifted or cut, and then read."""
    x = g.node("Range", g.scalar(g.integer(0)), g.scalar(g.integer(1)), g.constant(g.pick(1, 1, 2, -1)))
    if g.chance():
        x = g.node(g.pick("Add", "Sub", "Mul"), *g.random.sample([x, g.integer(0)], 2))
    if g.chance(0.3):
        x = g.node("Slice", x, *(g.constant([v]) for v in (g.between(-2, 2), g.pick(*OPEN_ENDS), 0, g.pick(1, 2, -1))))
    if g.chance(0.3):
        data = g.tensor()
        g.add(data.rank, "Gather", data, x, axis=g.axis(data.rank))
    elif g.chance():
        g.reveal(g.node("Gather", x, g.constant([g.between(-2, 1)])))
    else:
        g.reveal(
            g.node("Min", g.node(g.pick("ReduceSum", "ReduceMax"), x), g.constant([99])) if g.chance() else g.size()
        )


@recipe(11, weight=2)
def float_range(g: Builder) -> None:
    g.add(1, "Range", g.scalar(g.real(0)), g.scalar(g.real(g.between(0, 1))), g.constant(g.pick(*REALS), np.float32))


@recipe(weight=3)
def elementwise(g: Builder) -> None:
    x = g.tensor(0)
    y = g.tensor(0) if g.chance() else g.input([g.random_dim() for _ in range(g.between(0, 3))])
    g.add(max(x.rank, y.rank), g.pick("Add", "Mul", "Pow", "Sub", *(("Max", "Mean") if g.opset > 7 else ())), x, y)


@recipe(weight=4)
def reshape(g: Builder) -> None:
    x = g.tensor()
    fixed = [g.pick(0, None, None) if g.chance(0.3) else None for _ in range(x.rank)]
    target: list[str | int] = [g.size(x, axis) if entry is None else entry for axis, entry in enumerate(fixed)]
    if g.chance(0.3):
        g.random.shuffle(target)
    at = g.between(0, x.rank - 1)
    if g.chance(0.3):
        parts = g.between(1, 3)
        target[at : at + 1] = [g.node("Div", g.size(x, at), g.constant([parts])), parts]
    elif g.chance(0.3) and at > 0:
        target[at - 1 : at + 1] = [g.node("Mul", g.size(x, at - 1), g.size(x, at))]
    if g.chance(0.2):
        target[g.between(0, len(target) - 1)] = g.integer(1)
    if g.chance():
        target[g.between(0, len(target) - 1)] = -1
    g.add(len(target), "Reshape", x, g.vector(target), allowzero=g.between(0, 1) if g.opset >= 14 else None)


@recipe(weight=2)
def regroup(g: Builder) -> None:
    x = g.tensor()
    steps: list[Callable[[], object]] = [
        lambda: g.add(2, "Flatten", x, axis=g.between(-x.rank if g.opset >= 11 else 0, x.rank)),
        lambda: g.add(x.rank, "Transpose", x, perm=g.random.sample(range(x.rank), x.rank) if g.chance() else None),
        lambda: g.values.append(Value(g.with_axes("Unsqueeze", x, g.axes(x.rank + 2, 2)), x.rank + 2)),
        lambda: g.values.append(Value(g.with_axes("Squeeze", x, g.axes(x.rank, 1)), x.rank - 1)),
        lambda: g.with_axes("Squeeze", x, []),
        lambda: g.add(x.rank, "Tile", x, g.vector([g.amount(0, 2) if i < 2 else 1 for i in range(x.rank)])),
    ]
    g.random.choice(steps)()


@recipe(9, weight=2)
def expand(g: Builder) -> None:
    x = g.tensor(0)
    target = [g.pick(1, g.amount(0, 3)) for _ in range(g.between(1, 3))]
    if g.chance(0.3):
        g.add(len(target), "ConstantOfShape", g.vector(target))
    else:
        g.add(max(x.rank, len(target)), "Expand", x, g.vector(target))


@recipe(weight=5)
def slices(g: Builder) -> None:
    x = g.tensor()
    axes = g.axes(x.rank, g.between(1, min(x.rank, 2)))
    if g.opset < 10:
        g.add(x.rank, "Slice", x, starts=g.several(len(axes), -4, 4), ends=g.several(len(axes), -4, 9), axes=axes)
        return
    starts, ends = (
        g.vector([g.pick(*OPEN_ENDS) if g.chance(p) else g.amount(-4, 5) for _ in axes]) for p in (0.1, 0.3)
    )
    steps = [g.pick(1, 1, 2, 3, -1, -1, -2) if g.chance(0.95) else g.integer(1) for _ in axes]
    g.add(x.rank, "Slice", x, starts, ends, g.constant(axes), g.vector(steps))


@recipe(weight=2)
def concat(g: Builder) -> None:
    x = g.tensor()
    g.add(x.rank, "Concat", x, g.tensor(x.rank, x.rank), *[x] * g.between(0, 1), axis=g.axis(x.rank))


@recipe(weight=2)
def split(g: Builder) -> None:
    x = g.tensor()
    axis, count = g.axis(x.rank), g.between(1, 4)
    if g.opset >= 13 and g.chance(0.3):
        first = g.vector([g.amount(0, 3)])
        parts = g.nodes("Split", 2, x, g.vector([first, g.node("Sub", g.size(x, axis), first)]), axis=axis)
    else:
        parts = g.nodes("Split", count, x, axis=axis, num_outputs=count if g.opset >= 18 else None)
    g.values.append(Value(g.random.choice(parts), x.rank))


@recipe(weight=2)
def pad(g: Builder) -> None:
    x = g.tensor()
    mode = g.pick("constant", "constant", "edge", "reflect")
    if g.opset < 11:
        g.add(x.rank, "Pad", x, pads=g.several(2 * x.rank, -1, 2), mode=mode)
    elif g.opset >= 18 and g.chance():
        g.add(x.rank, "Pad", x, g.vector([g.amount(-2, 3), g.amount(-2, 3)]), "", g.constant(g.axes(x.rank, 1)))
    else:
        g.add(
            x.rank,
            "Pad",
            x,
            g.vector([g.amount(-1, 2) if i % x.rank == 0 else 0 for i in range(2 * x.rank)]),
            mode=mode,
        )


@recipe(weight=2)
def reduce(g: Builder) -> None:
    x = g.tensor()
    keep = g.between(0, 1)
    if g.chance(0.25):
        g.node(g.pick("ArgMax", "ArgMin"), x, axis=g.axis(x.rank), keepdims=keep)
        return
    op = g.pick("ReduceSum", "ReduceMean", "ReduceMax", "ReduceProd", "ReduceL2", "ReduceLogSumExp")
    since = 13 if op == "ReduceSum" else 18
    axes = g.axes(x.rank, g.between(0, x.rank))
    noop = g.between(0, 1) if g.opset >= since else None
    result = g.with_axes(op, x, axes, since, keepdims=keep, noop_with_empty_axes=noop)
    g.values.append(Value(result, x.rank if keep or (noop and not axes) else x.rank - (len(axes) or x.rank)))


@recipe(11, weight=3)
def index(g: Builder) -> None:
    x = g.tensor()
    axis = g.axis(x.rank)
    zeros = helper.make_tensor("", TensorProto.INT64, [1], [0])

    def indices(*sizes: str | int) -> str:
        return g.node("ConstantOfShape", g.vector(list(sizes)), value=zeros)

    steps: list[Callable[[], object]] = [
        lambda: g.add(x.rank - 1, "Gather", x, g.constant(g.between(-3, 2)), axis=axis),
        lambda: g.add(x.rank + 1, "Gather", x, indices(g.amount(0, 2), 2), axis=axis),
        lambda: g.add(x.rank, "GatherElements", x, indices(*(g.amount(0, 2) for _ in range(x.rank))), axis=axis),
        lambda: g.add(x.rank, "GatherND", x, indices(g.amount(0, 2), 1)),
        lambda: g.node("ScatterND", x, at := indices(g.amount(0, 2), 1), g.node("GatherND", x, at)),
        lambda: g.node("ScatterElements", x, g.cast(g.node("Sub", x, x), TensorProto.INT64), x, axis=axis),
        lambda: g.values.append(Value(g.nodes("TopK", 2, x, g.vector([g.amount(0, 3)]), axis=axis)[0], x.rank)),
        lambda: g.node("OneHot", g.cast(x, TensorProto.INT64), g.vector([g.amount(1, 3)]), g.ones(2), axis=axis),
    ]
    g.random.choice(steps)()


@recipe(11, weight=2)
def data_dependent(g: Builder) -> None:
    x = g.tensor(0)
    axis = g.axis(x.rank) if x.rank > 0 and g.chance() else None
    if g.chance(0.4):
        source = g.node("Relu", x) if g.chance(0.8) else g.node("ConstantOfShape", g.node("Shape", x))
        g.add(2, "Cast", g.node("NonZero", source), to=TensorProto.FLOAT)
        g.node("NonZero", g.node("Expand", source, g.constant(g.several(2, 1, 2))))
    elif g.chance():
        keeps = g.cast(g.node("Relu", g.tensor(1, 1)), TensorProto.BOOL)
        g.add(1 if axis is None else x.rank, "Compress", x, keeps, axis=axis)
    else:
        g.values.append(Value(g.nodes("Unique", 4, x, axis=axis)[0], 1 if axis is None else x.rank))


@recipe(12, weight=2)
def product(g: Builder) -> None:
    x, y = g.tensor(), g.input([g.random_dim() for _ in range(g.between(1, 3))])
    if x.rank == y.rank == 2 and g.chance():
        g.add(2, "Gemm", x, y, g.tensor(0, 2), transA=g.between(0, 1), transB=g.between(0, 1))
    elif g.chance(0.3):
        left, right = ("".join(g.random.sample("ijkl", operand.rank)) for operand in (x, y))
        g.node("Einsum", x, y, equation=g.pick(f"{left},{right}", f"...{left[-1]},...{left[-1]}->..."))
    else:
        g.add(max(x.rank, y.rank, 2) - (x.rank == 1) - (y.rank == 1), "MatMul", x, y)


def window(g: Builder, axes: int, kernel: list[int], has_dilations: bool) -> dict[str, Any]:
    auto_pad = g.pick(None, None, None, "SAME_UPPER", "SAME_LOWER", "VALID")
    return {
        "auto_pad": auto_pad,
        "strides": g.several(axes, 1, 3) if g.chance(0.8) else None,
        "dilations": g.several(axes, 1, 3) if has_dilations and g.chance(0.3) else None,
        "pads": [g.between(0, size - 1) for size in kernel * 2] if auto_pad is None and g.chance() else None,
    }


def image(g: Builder, channels: int, axes: int) -> Value:
    """A tensor with so many channels, whose other sizes are those of an earlier one where there is one."""
    if g.opset < 9 or g.chance():
        return g.input([g.random_dim(), channels, *(g.random_dim() for _ in range(axes))])
    return g.add(axes + 2, "ConstantOfShape", g.vector([1, channels, *(g.size() for _ in range(axes))]))


@recipe(weight=4)
def convolution(g: Builder) -> None:
    axes, groups = g.between(1, 2), g.between(1, 2)
    kernel = g.several(axes, 1, 4)
    x, attributes = image(g, 2, axes), window(g, axes, kernel, True)
    if g.chance():
        g.add(x.rank, "Conv", x, g.ones(4, 2 // groups, *kernel), group=groups, **attributes)
        return
    extra = [g.between(0, stride - 1) for stride in attributes["strides"] or [1] * axes] if g.chance() else None
    requested = g.several(axes, 2, 12) if g.chance(0.2) else None
    weight = g.ones(2, 3, *kernel)
    g.add(x.rank, "ConvTranspose", x, weight, group=groups, output_padding=extra, output_shape=requested, **attributes)


@recipe(weight=4)
def pool(g: Builder) -> None:
    x = g.tensor(3, 4)
    op = g.pick("MaxPool", "MaxPool", "AveragePool", "LpPool", "GlobalAveragePool")
    if op.startswith("Global"):
        g.add(x.rank, op, x)
        return
    kernel = g.several(x.rank - 2, 1, 4)
    attributes = window(g, x.rank - 2, kernel, g.opset >= (10 if op == "MaxPool" else 19))
    ceil_mode = g.between(0, 1) if g.opset >= (18 if op == "LpPool" else 10) else None
    g.add(x.rank, op, x, kernel_shape=kernel, ceil_mode=ceil_mode, **attributes)


@recipe(weight=3)
def resize(g: Builder) -> None:
    x = g.tensor(1, 4)
    scales = [abs(g.pick(*REALS)) if g.chance() else 1.0 for _ in range(x.rank)]
    if g.opset < 9:
        g.add(x.rank, "Upsample", x, scales=[max(scale, 1.0) for scale in scales])
    elif g.opset < 11:
        g.add(x.rank, "Upsample" if g.opset == 9 else "Resize", x, g.constant(scales, np.float32))
    elif g.opset >= 18 and g.chance():
        axes = g.axes(x.rank, g.between(1, x.rank))
        sizes, policy = g.vector([g.amount(1, 6) for _ in axes]), g.pick("stretch", "not_larger", "not_smaller")
        g.add(x.rank, "Resize", x, "", "", sizes, axes=axes, keep_aspect_ratio_policy=policy)
    else:
        g.add(x.rank, "Resize", x, g.ones(0), g.constant(scales, np.float32))


@recipe(17, weight=3)
def layer(g: Builder) -> None:
    length, batch = g.random_dim(), g.random_dim()
    steps: list[Callable[[], object]] = [
        lambda: g.add(4, "DepthToSpace", g.tensor(4, 4), blocksize=g.between(1, 2)),
        lambda: g.add(4, "SpaceToDepth", g.tensor(4, 4), blocksize=g.between(1, 2)),
        lambda: g.add(4, "GridSample", g.tensor(4, 4), g.input([batch, length, g.random_dim(), 2])),
        lambda: g.nodes("LayerNormalization", 3, g.tensor(2), g.input([length]), axis=g.pick(-1, -1, -2)),
        lambda: g.nodes("LSTM", 3, g.input([length, batch, 2]), g.ones(1, 12, 2), g.ones(1, 12, 3), hidden_size=3),
        lambda: g.add(4, "STFT", g.input([batch, length, 1]), g.constant(g.between(1, 3)), g.ones(g.between(1, 4))),
        lambda: g.add(
            3, "DFT", g.input([batch, length, 1]), *[g.scalar(g.size())] * g.between(0, 1), onesided=g.between(0, 1)
        ),
        lambda: g.add(1, "HannWindow", g.scalar(g.integer(1))),
        lambda: g.node("Det", g.tensor(2)),
        lambda: g.node("Softmax", x := g.tensor(), axis=g.axis(x.rank)),
    ]
    g.random.choice(steps)()


@recipe(11, weight=3)
def sequence(g: Builder) -> None:
    x = g.tensor()
    axis = g.axis(x.rank)
    if g.chance(0.3):
        items = g.node("SequenceConstruct", x, g.tensor(x.rank, x.rank))
    else:
        items = g.node("SplitToSequence", x, *[g.scalar(g.vector([g.amount(1, 3)]))] * g.between(0, 1), axis=axis)
    if g.chance(0.3):
        items = g.node("SequenceInsert", items, x, *[g.constant(g.between(-2, 2))] * g.between(0, 1))
    if g.chance(0.2):
        items = g.node("SequenceErase", items, *[g.constant(g.between(-2, 1))] * g.between(0, 1))
    g.node("Range", g.constant(0), g.node("SequenceLength", items), g.constant(1))
    if g.chance():
        g.add(x.rank, "SequenceAt", items, g.constant(g.between(-2, 1)))
    else:
        new_axis = g.between(0, 1)
        g.add(x.rank + new_axis, "ConcatFromSequence", items, axis=g.pick(axis, 0), new_axis=new_axis)

"""The inputs that onnxruntime accepts although ONNX's specification does not. A requirement may reject these."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from runtime import Arrays


def node_is_allowed(op: str, inputs: list[Any], attributes: dict[str, Any]) -> bool:
    if op in ("Concat", "ConcatFromSequence"):
        parts = inputs if op == "Concat" else inputs[0]
        skipped = None if attributes.get("new_axis") else attributes["axis"] % parts[0].ndim
        return len({tuple(size for axis, size in enumerate(x.shape) if axis != skipped) for x in parts}) == 1
    if op == "Resize":
        return len(inputs) < 4 or inputs[3].min() >= 0
    return True


def is_allowed(model: onnx.ModelProto, arrays: Arrays) -> bool:
    values = arrays | {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    return all(
        node_is_allowed(
            node.op_type,
            [values.get(name) for name in node.input],
            {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute},
        )
        for node in model.graph.node
    )


def concat_check(node: onnx.NodeProto, part: str, name: str) -> list[onnx.NodeProto]:
    """Nodes that index out of range where the part's other sizes differ from the first part's."""
    axis = helper.get_node_attr_value(node, "axis")
    zero, at, first, own, gap, others, total = (f"{name}_{step}" for step in range(7))
    return [
        helper.make_node("Constant", [], [zero], value=numpy_helper.from_array(np.array([0]))),
        helper.make_node("Constant", [], [at], value=numpy_helper.from_array(np.array([axis]))),
        helper.make_node("Shape", [node.input[0]], [first]),
        helper.make_node("Shape", [part], [own]),
        helper.make_node("Sub", [first, own], [gap]),
        helper.make_node("ScatterElements", [gap, at, zero], [others]),
        helper.make_node("ReduceL1", [others], [total]),
        helper.make_node("Gather", [zero, total], [name], name=name),
    ]


def with_strict_concats(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy that fails, at a node named `strict_concat`, where a Concat in a block breaks the specification."""
    strict = copy.deepcopy(model)
    blocks = [one.g for node in strict.graph.node for one in node.attribute if one.HasField("g")]
    for number, block in enumerate(blocks):
        blocks += [one.g for node in block.node for one in node.attribute if one.HasField("g")]
        for node in [node for node in block.node if node.op_type == "Concat"]:
            for part in node.input[1:]:
                block.node.extend(concat_check(node, part, f"strict_concat_{number}_{len(block.node)}"))
    return strict

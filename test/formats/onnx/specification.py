"""The inputs that onnxruntime accepts although ONNX's specification does not. A requirement may reject these."""

from __future__ import annotations

from typing import Any

import onnx
from onnx import numpy_helper
from runtime import Arrays


def node_is_allowed(op: str, inputs: list[Any], attributes: dict[str, Any]) -> bool:
    if op in ("Concat", "ConcatFromSequence"):
        parts = inputs if op == "Concat" else inputs[0]
        skipped = None if attributes.get("new_axis") else attributes["axis"] % parts[0].ndim
        return len({tuple(size for axis, size in enumerate(x.shape) if axis != skipped) for x in parts}) == 1
    if op == "Resize":
        return len(inputs) < 4 or inputs[3].min() >= 0
    if op == "Reshape":
        return not (attributes.get("allowzero") and 0 in inputs[1] and -1 in inputs[1])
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

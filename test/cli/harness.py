"""Makes ONNX models for the tests of the command."""

from typing import Any

import onnx
import onnx.parser
from command_case import CommandCase
from onnx import TensorProto, helper


def parse(text: str) -> Any:
    return onnx.parser.parse_model('<ir_version: 10, opset_import: ["" : 18, "my" : 1]>' + text)


def tensor(name: str, shape: Any, dtype: int = TensorProto.FLOAT) -> Any:
    return helper.make_tensor_value_info(name, dtype, shape)


def model_of(nodes: list[Any], inputs: list[Any], outputs: list[Any], **more: Any) -> Any:
    graph = helper.make_graph(nodes, "g", inputs, outputs, **more)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])


class OnnxCase(CommandCase):
    file_name = "m.onnx"

    def bytes_of(self, model: Any) -> bytes:
        """The model is bytes, a ModelProto or a graph in ONNX's text."""
        model = parse(model) if isinstance(model, str) else model
        return model if isinstance(model, bytes) else bytes(model.SerializeToString())

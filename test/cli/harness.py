"""Runs the command, whose path is the script's first argument, on models that a test makes."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import onnx
import onnx.parser
from onnx import TensorProto, helper

COMMAND = sys.argv[1]
MODELS = Path(__file__).parents[2] / "example/models"


def parse(text: str) -> Any:
    return onnx.parser.parse_model('<ir_version: 10, opset_import: ["" : 18, "my" : 1]>' + text)


def tensor(name: str, shape: Any, dtype: int = TensorProto.FLOAT) -> Any:
    return helper.make_tensor_value_info(name, dtype, shape)


def model_of(nodes: list[Any], inputs: list[Any], outputs: list[Any], **more: Any) -> Any:
    graph = helper.make_graph(nodes, "g", inputs, outputs, **more)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])


class CommandCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def run_on(self, model: Any, *flags: Any, status: int = 0, verb: str = "infer", **options: Any) -> Any:
        """The model is a path, bytes, a ModelProto or a graph in ONNX's text."""
        if not isinstance(model, Path):
            model = parse(model) if isinstance(model, str) else model
            (self.folder / "m.onnx").write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
            model = self.folder / "m.onnx"
        done = subprocess.run([COMMAND, verb, model, *flags], capture_output=True, text=True, timeout=120, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def shapes(self, model: Any, *flags: Any, **options: Any) -> dict[str, Any]:
        answer = json.loads(self.run_on(model, "--json", *flags, **options).stdout)
        return {name: value["shape"] for name, value in answer["values"].items()}

    def refused(self, cause: str, model: Any, *flags: Any, **options: Any) -> None:
        done = self.run_on(model, *flags, status=2, **options)
        self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1), done.stderr)
        self.assertIn(cause, done.stderr)

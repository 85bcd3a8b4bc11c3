"""Past a limit the command names it, in little memory. Usage: limits_test.py SYMSHAPE."""

import json
import os
import resource
import signal
import subprocess
import sys
import unittest

import numpy as np
import onnx
from command_case import COMMAND, MODELS
from harness import OnnxCase, model_of, tensor
from onnx import TensorProto, helper, numpy_helper


def cap_memory():
    # A sanitizer reserves far more address space than this.
    if "SYMSHAPE_SANITIZED" not in os.environ:
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


def field(number, body):
    """Protocol Buffers' own writer refuses deep nesting."""
    size, length = len(body), b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + length + bytes([size]) + body


def integers(name, values):
    return numpy_helper.from_array(np.array(values, np.int64), name)


def repeated(count, op, inputs, start, **more):
    """Each node takes the one before it wherever `inputs` has a v."""
    attributes = more.pop("attributes", {})
    nodes = [
        helper.make_node(op, [f"v{i}" if name == "v" else name for name in inputs], [f"v{i + 1}"], **attributes)
        for i in range(count)
    ]
    return model_of(nodes, start, [tensor(f"v{count}", None)], **more)


class Limits(OnnxCase):
    def run_on(self, *arguments, **options):
        return super().run_on(*arguments, **{"preexec_fn": cap_memory} | options)

    def prove(self, claim):
        return subprocess.run([COMMAND, "prove", claim], capture_output=True, text=True, preexec_fn=cap_memory)

    def test_expressions(self):
        self.assertIn("nested more than", self.prove("(" * 50_000 + "a" + ")" * 50_000 + " > 0").stderr)
        self.assertEqual(self.prove("not " * 20_001 + "a >= 0").stdout, "refuted\n")
        self.assertIn("limit of 100000 nodes or 200 levels", self.prove("a" + "//b%c" * 5000 + " > 0").stderr)
        self.assertEqual(self.prove("*".join(["(a+b+c+d)"] * 30) + " >= 0").stdout, "proved\n")

    def test_rank(self):
        self.assertEqual(len(self.shapes(repeated(1, "Relu", "v", [tensor("v0", [1] * 256)]))["v1"]), 256)
        self.refused("limit of 256", repeated(1, "Relu", "v", [tensor("v0", [1] * 100_000)]))
        weight = TensorProto(name="v0", dims=[1] * 100_000, data_type=TensorProto.FLOAT)
        self.refused("limit of 256", repeated(1, "Relu", "v", [], initializer=[weight]))
        doubling = repeated(60, "Gather", "vv", [tensor("v0", [2, 2], TensorProto.INT64)])
        self.assertIn("limit of 256", self.run_on(doubling).stdout)

    def test_subgraph_depth(self):
        graph = b""
        for _ in range(5000):
            graph = field(1, field(4, b"If") + field(5, field(1, b"then_branch") + field(6, graph)))
        self.refused("limit of 100", b"\x08\x0a" + field(7, graph))

    def test_call_depth(self):
        text = (
            """g (float[N] x) => (y) {y = my.F(x)} <domain: "my", opset_import: ["my": 1]> F (a) => (b) {b = my.F(a)}"""
        )
        self.assertIn("limit of 100", self.run_on(text, "--strict", status=3).stdout)

    def test_loop_depth(self):
        body = "y30 = Pad(x30, p)"
        for i in reversed(range(30)):
            inner = f"(int64 i{i}, bool c{i}, x{i + 1}) => (d{i}, y{i + 1}) {{d{i} = Identity(c{i}) {body}}}"
            body = f"y{i} = Loop(n, , x{i}) <body = b {inner}>"
        done = self.run_on(f"g (float[T] x0, int64 n) => (y0) <int64[2] p = {{0, 1}}> {{{body}}}", "--json")
        self.assertEqual(len(json.loads(done.stdout)["values"]["y0"]["shape"]), 1)
        self.assertIn("limit of 8", done.stdout)

    def test_tracked_elements(self):
        doubling = repeated(50, "Concat", "vv", [], initializer=[integers("v0", [1, 2])], attributes={"axis": 0})
        self.assertEqual(self.shapes(doubling)["v50"], [2**51])
        text = "g () => (y) <int64[1] n = {1000000000000}> { y = ConstantOfShape<value = int64[1] {1}>(n) }"
        self.assertEqual(self.shapes(text)["y"], [10**12])
        text = """g (float[N] x) => (z) <int64[1] n = {5000}> {
            y = ConstantOfShape<value = int64[1] {1}>(n)  z = Reshape(x, y) }"""
        self.assertIn("limit of", self.run_on(text).stdout)

    def test_a_size_that_squares_itself(self):
        nodes = [helper.make_node("Shape", ["x"], ["v0"])]
        for i in range(100):
            nodes += [helper.make_node("Add", [f"v{i}", "one"], [f"w{i}"])]
            nodes += [helper.make_node("Mul", [f"v{i}", f"w{i}"], [f"v{i + 1}"])]
        nodes += [helper.make_node("ConstantOfShape", ["v100"], ["y"])]
        model = model_of(nodes, [tensor("x", ["N"])], [tensor("y", None)], initializer=[integers("one", [1])])
        self.assertIn("first lost at", self.run_on(model).stdout)

    def test_long_chains(self):
        weight = TensorProto(name="w", dims=[1, 1, 3], data_type=TensorProto.FLOAT)
        attributes = {"strides": [2], "pads": [1, 1]}
        model = repeated(
            20_000, "Conv", "vw", [tensor("v0", ["B", 1, "T"])], initializer=[weight], attributes=attributes
        )
        model.graph.node.reverse()
        shapes = self.shapes(model)
        self.assertEqual((shapes["v5"], shapes["v20000"]), (["B", 1, "(T + 31)//32"], ["B", 1, 1]))

    def test_large_weights_are_skipped_and_kept(self):
        def weight(name):
            return numpy_helper.from_array(np.full((1024, 1024), 3, "f"), name)

        def branch(name):
            node = helper.make_node("MatMul", ["b", name], [f"{name}_y"])
            return helper.make_graph([node], name, [], [tensor(f"{name}_y", None)], [weight(name)])

        nodes = [
            helper.make_node("Constant", [], ["k"], value=weight("")),
            helper.make_node("MatMul", ["x", "k"], ["a"]),
            helper.make_node("MatMul", ["a", "w"], ["b"]),
            helper.make_node("If", ["c"], ["d"], then_branch=branch("t"), else_branch=branch("e")),
            helper.make_node("Reshape", ["d", "target"], ["y"]),
        ]
        inputs = [tensor("x", ["N", 1024]), tensor("c", [], TensorProto.BOOL)]
        model = model_of(nodes, inputs, [tensor("y", None)], initializer=[weight("w"), integers("target", [-1, 512])])
        self.assertEqual(self.shapes(model, "-o", self.folder / "out.onnx")["y"], ["2*N", 512])
        written = onnx.load(self.folder / "out.onnx")
        onnx.checker.check_model(written, full_check=True)
        self.assertEqual(written.graph.initializer, model.graph.initializer)
        inner = written.graph.node[3].attribute[0].g
        self.assertEqual(inner.initializer, model.graph.node[3].attribute[0].g.initializer)
        self.assertEqual(inner.output[0].type.tensor_type.shape.dim[0].dim_param, "N")
        self.refused("truncated", model.SerializeToString()[:-5_000_000])

    def test_a_failed_write_leaves_the_old_file(self):
        def cap_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        old = self.folder / "old"
        old.write_text(json.dumps("kept"))
        for flag in ("-o", "--save"):
            self.refused("cannot write", MODELS / "unet.onnx", flag, old, preexec_fn=cap_files)
            self.assertEqual((old.read_text(), os.listdir(self.folder)), ('"kept"', ["old"]))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

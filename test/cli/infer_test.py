"""The command as users call it. Usage: infer_test.py SYMSHAPE CXX [FLAG...]."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from command_case import MODELS
from harness import OnnxCase, model_of, tensor
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

COMPILER = sys.argv[2:]
onnxruntime.set_default_logger_severity(4)

SKIP_CONNECTION = """
g (float[B, 1, H, W] x) => (float[?, ?, ?, ?] y) <float[4] scales = {1, 1, 2, 2}> {
  [down] half = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)
  [up] twice = Resize(half, , scales)
  [join] y = Concat<axis = 1>(x, twice)
}"""
CUSTOM = """
g (float[B, T] x, float[K] k) => (float[?, ?, ?] y) <float[B, "half", K] h> {
  h = my.Op<width = 5>(x, k)  again = my.Op<width = 5>(x, k)  y = Relu(h)  beside = Relu(x)
}"""
ODD_NAME = 'a"b\\ */ &amp;\n längd\\'


def dims(info):
    return [dim.dim_param or dim.dim_value for dim in info.type.tensor_type.shape.dim]


class Command(OnnxCase):
    def test_bundled_models_are_resolved(self):
        for path in MODELS.glob("*.onnx"):
            described = ["--op", "my.Decimate: [B,T] -> [B,T//factor]"] if path.stem == "custom_op" else []
            self.assertRegex(self.run_on(path, "--strict", *described).stdout, r"\n(\d+) of \1 values resolved")
        self.assertIn(
            "samples >= 201  or else the axis is too short", self.run_on(MODELS / "stft_frontend.onnx").stdout
        )

    def test_unusable_files(self):
        whole = (MODELS / "unet.onnx").read_bytes()
        self.refused("No such file", self.folder / "absent.onnx")
        self.refused("directory", self.folder)
        self.refused("empty", b"")
        self.refused("not an ONNX model", b"Dear reader,\nthis is text.\n")
        self.refused("Git LFS", b"version https://git-lfs.github.com/spec/v1\n")
        for length in (1, 2, 100, len(whole) // 2):
            self.refused("truncated", whole[:length])
        self.refused("never defined", "g (float[N] x) => (y) { y = Add(x, z) }")
        self.refused("defined twice", "g (float[N] x) => (y) { y = Relu(x)  y = Neg(x) }")
        self.refused("cycle", "g (float[N] x) => (y) { y = Add(x, z)  z = Neg(y) }")
        self.refused("input 1 is missing", "g (float[N] x) => (y) { y = MatMul(x) }")
        self.refused("axis is missing", "g (float[N] x) => (y) { y = Concat(x, x) }")

    def test_unusable_flags(self):
        for cause, *flags in [
            ("there are B, H, W", "--bind", "Q=1"),
            ("NAME=N", "--bind", "H"),
            ("NAME=N", "--bind", "H=99999999999999999999"),
            ("negative", "--bind", "H=-2"),
            ("bound twice", "--bind", "H=2", "--bind", "H=4"),
            ("no input is named", "--input", "z:1,2"),
            ("cannot parse", "--input", "x:1,,2"),
            ("negative", "--input", "x:1,1,-5,2"),
            ("contradicts H > 9", "--assume", "H > 9", "--assume", "H < 5"),
            ("no input size is named", "--assume", "Q > 1"),
            ("expected ->", "--op", "my.Op: [B]"),
            ("no value is named", "--explain", "z"),
            ("--help", "--frobnicate"),
            ("cannot write", "-o", self.folder / "absent" / "out.onnx"),
        ]:
            with self.subTest(flags):
                self.refused(cause, SKIP_CONNECTION, *flags)

    def test_unsorted_nodes(self):
        self.assertEqual(self.shapes("g (float[N] x) => (y) { y = Concat<axis = 0>(z, x)  z = Neg(x) }")["y"], ["2*N"])

    def test_a_function_that_calls_itself_is_given_up(self):
        text = 'g (float[N] x) => (y) { y = my.F(x) } <domain: "my", opset_import: ["my" : 1]> F (a) => (c) {%s}'
        self.assertIn("limit", self.run_on(text % "c = my.F(a)").stdout)
        self.assertIn("limit", self.run_on(text % "b = my.F(a)  c = my.F(a)").stdout)

    def test_an_overflow_is_no_size(self):
        done = self.run_on("g (float[N, N] x) => (y) { y = Flatten<axis = 0>(x) }", "--bind", f"N={2**40}")
        self.assertIn("overflows", done.stdout)

    def test_input_bind_and_assume(self):
        self.assertEqual(self.shapes(SKIP_CONNECTION, "--bind", "H=8")["half"], ["B", 1, 4, "W//2"])
        self.assertEqual(self.shapes(SKIP_CONNECTION, "--input", "x:?,3,2*S,2*S")["half"], ["x_dim0", 3, "S", "S"])
        needs = lambda *flags: json.loads(self.run_on(SKIP_CONNECTION, "--json", *flags).stdout)["constraints"]  # noqa: E731
        self.assertIn("H % 2 == 0", needs())
        self.assertNotIn("H % 2 == 0", needs("--assume", "H % 32 == 0"))

    def test_names_are_never_merged(self):
        model = model_of([helper.make_node("Relu", ["x"], ["y"])], [tensor("x", ["a b", "a_b", "a-b", None, None])], [])
        self.assertEqual(self.shapes(model)["y"], ["a_b_2", "a_b", "a_b_3", "x_dim3", "x_dim4"])
        self.assertEqual(self.shapes(model, "--bind", "a b=5", "--bind", "a_b_3=7")["y"][:3], [5, "a_b", 7])
        self.assertIn('stands for "a b"', self.run_on(model).stdout)

    def test_a_binding_that_breaks_an_assumption_is_exact(self):
        text = """g (float[A, B] x, float[C] z) => (y) <int64[1] rest = {-1}> {
          c = Shape(z)  target = Concat<axis = 0>(c, rest)  y = Reshape(x, target) }"""
        self.assertEqual(json.loads(self.run_on(text, "--json").stdout)["assumptions"], ["C >= 1"])
        self.assertEqual(self.shapes(text, "--bind", "A=3", "--bind", "B=4", "--bind", "C=0")["y"], [3, 4])

    def test_a_stated_zero_beside_a_wildcard_is_refused(self):
        text = "g (float[A, B] x) => (y) <int64[2] target = {0, -1}> {y = Reshape<allowzero = 1>(x, target)}"
        self.assertIn("beside a size of 0", self.run_on(text, status=1).stderr)

    def test_a_broken_requirement_names_the_node_and_the_nearest_sizes(self):
        said = self.run_on(SKIP_CONNECTION, "--bind", "H=7", "-o", self.folder / "out.onnx", status=1).stderr
        for part in ('node "join" (Concat) needs H % 2 == 0', "H = 6 or H = 8", 'input "x"', 'node "down"'):
            self.assertIn(part, said)
        self.assertFalse((self.folder / "out.onnx").exists())

    def test_explain(self):
        said = self.run_on(SKIP_CONNECTION, "--explain", "half").stdout
        self.assertIn('H: axis 2 of input "x"\n    H//2: axis 2 of node "down" (MaxPool), from [B, 1, H, W]', said)
        self.assertIn("the op is unknown", self.run_on(CUSTOM, "--explain", "y").stdout)

    def test_custom_ops(self):
        done = self.run_on(CUSTOM, "--strict", status=3)
        self.assertEqual(done.stderr.count("my.Op"), 1)
        self.assertIn("first lost at the my.Op node", done.stdout)
        self.assertEqual([self.shapes(CUSTOM)[name] for name in ("y", "beside")], [None, ["B", "T"]])
        self.assertEqual(self.shapes(CUSTOM, "--trust-file-shapes")["y"], ["B", "u0", "K"])
        signed = lambda signature: self.shapes(CUSTOM, "--strict", "--op", f"my.Op: {signature}")["y"]  # noqa: E731
        self.assertEqual(signed("[B,T],[K] -> [B,T//2,K]"), ["B", "T//2", "K"])
        self.assertEqual(signed("[...,2*h],[?] -> [...,h*width,?]"), ["B", "5*(T//2)", "u0"])
        self.run_on(CUSTOM, "--op", "my.Op: [B],[K] -> [B]", status=1)

    def test_strict_allows_what_depends_on_data(self):
        done = self.run_on("g (float[N] x, int64[2] s) => (y, z) { y = NonZero(x)  z = Reshape(x, s) }", "--strict")
        self.assertIn("2 depend on data", done.stdout)

    def test_stale_shapes_are_warnings(self):
        text = "g (float[N, 3] x) => (float[N, 3] y) <%s h> { h = Concat<axis = 0>(x, x)  y = Relu(x) }"
        for declared in ("float[N, 3]", "float[2, 3]", "float[?, 4]", "float[?]", "int64[?, 3]"):
            self.assertIn('"h" is declared', self.run_on(text % declared).stderr, declared)
        self.assertEqual(self.run_on(text % 'float["other", 3]').stderr, "")

    def test_annotating_keeps_everything_else(self):
        weight = numpy_helper.from_array(np.arange(12, dtype="f").reshape(3, 4), "w")
        nodes = [
            helper.make_node("Concat", ["x", "x"], ["both"], axis=0),
            helper.make_node("MatMul", ["both", "w"], ["y"]),
            helper.make_node("NonZero", ["y"], ["found"]),
        ]
        outputs = [tensor("y", [1, 4]), tensor("found", [None, "count"], TensorProto.INT64)]
        model = model_of(nodes, [tensor("x", ["batch size", 3])], outputs, initializer=[weight], doc_string="words")
        model.graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
        unknown_field = b"\xf8\x07\x2a"
        out = self.folder / "out.onnx"
        self.run_on(model.SerializeToString() + unknown_field, "-o", out)
        written = onnx.load(out)
        onnx.checker.check_model(written, full_check=True)
        self.assertTrue(out.read_bytes().endswith(unknown_field))
        self.assertEqual(written.graph.input, model.graph.input)
        self.assertEqual([dims(info) for info in written.graph.output], [["2*batch_size", 4], [2, "count"]])
        self.assertEqual([dims(info) for info in written.graph.value_info], [["2*batch_size", 3]])
        for part in ("node", "initializer", "doc_string"):
            self.assertEqual(getattr(written.graph, part), getattr(model.graph, part))
        x = np.arange(6, dtype="f").reshape(2, 3)
        y = onnxruntime.InferenceSession(out).run(["y"], {"x": x})[0]
        np.testing.assert_array_equal(y, np.concatenate([x, x]) @ numpy_helper.to_array(weight))
        quantize_dynamic(out, self.folder / "quantised.onnx")
        self.assertIn("MatMulInteger", [node.op_type for node in onnx.load(self.folder / "quantised.onnx").graph.node])

        before = out.read_bytes()
        self.run_on(out, "-o", out)
        self.assertEqual(out.read_bytes(), before)
        self.run_on(out, "--bind", "batch size=5", "-o", self.folder / "m.onnx")
        fixed = onnx.load(self.folder / "m.onnx").graph
        self.assertEqual([dims(fixed.input[0]), dims(fixed.output[0])], [[5, 3], [10, 4]])
        self.assertEqual(sorted(os.listdir(self.folder)), ["m.onnx", "out.onnx", "quantised.onnx"])

    def test_annotating_fills_subgraphs_and_makes_no_names_equal(self):
        text = """g (float[N] x, float["2*N"] z, bool c) => (float[?] y) {
          y = If(c) <then_branch = t () => (float[?] a) { a = Concat<axis = 0>(x, x) },
                     else_branch = e () => (float[?] b) { h = Relu(z)  b = Neg(h) }> }"""
        self.run_on(text, "-o", self.folder / "out.onnx")
        written = onnx.load(self.folder / "out.onnx")
        onnx.checker.check_model(written, full_check=True)
        then, otherwise = (attribute.g for attribute in written.graph.node[0].attribute)
        self.assertEqual([dims(then.output[0]), dims(otherwise.value_info[0])], [["(2*N)"], ["2*N"]])

    def test_external_weights(self):
        weight = numpy_helper.from_array(np.zeros((64, 64), "f"), "w")
        nodes = [helper.make_node("MatMul", ["x", "w"], ["y"])]
        model = model_of(nodes, [tensor("x", ["N", 64])], [tensor("y", None)], initializer=[weight])
        path = self.folder / "big.onnx"
        onnx.save(model, path, save_as_external_data=True, location="big.data")
        (self.folder / "elsewhere").mkdir()
        self.assertEqual(self.run_on(path, "-o", self.folder / "out.onnx").stderr, "")
        onnx.checker.check_model(str(self.folder / "out.onnx"))
        self.assertIn("big.data", self.run_on(path, "-o", self.folder / "elsewhere" / "out.onnx").stderr)
        (self.folder / "big.data").unlink()
        self.assertEqual(self.shapes(path)["y"], ["N", 64])

    def test_dot(self):
        self.assertIn('label=" float32[B, 1, H//2, W//2]"', self.run_on(SKIP_CONNECTION, "--dot").stdout)
        self.assertIn("color=red", self.run_on(SKIP_CONNECTION, "--dot", "--bind", "H=7", status=1).stdout)
        self.assertIn("style=dashed", self.run_on(CUSTOM, "--dot").stdout)

    def test_odd_names_stay_text(self):
        model = model_of([helper.make_node("Relu", [ODD_NAME], ["y"], ODD_NAME)], [tensor(ODD_NAME, [ODD_NAME])], [])
        self.assertIn(ODD_NAME, self.shapes(model))
        if shutil.which("dot"):
            drawn = subprocess.run(
                ["dot", "-Tsvg"], input=self.run_on(model, "--dot").stdout, capture_output=True, text=True, check=True
            )
            self.assertIn("a&quot;b\\ */ &amp;amp;<", drawn.stdout)

    def test_an_emitted_header_is_compiled_and_used(self):
        inputs = [tensor(ODD_NAME, [ODD_NAME, "int"]), tensor("class", ["ss", "int"]), tensor("unranked", None)]
        inputs.append(tensor("SIGINT", ["EINVAL", "SEQ"]))
        nodes = [helper.make_node("Add", [ODD_NAME, "class"], ["0"]), helper.make_node("NonZero", ["0"], ["_Found"])]
        odd = model_of(nodes, inputs, [tensor("0", None), tensor("_Found", None)])
        (self.folder / "odd.hpp").write_text(self.run_on(odd, "--namespace", "odd", verb="emit").stdout)
        (self.folder / "stft_frontend.hpp").write_text(self.run_on(MODELS / "stft_frontend.onnx", verb="emit").stdout)
        source = Path(__file__).with_name("emitted_header_user.cpp")
        program = self.folder / "user"
        subprocess.run([*COMPILER, "-I", self.folder, source, "-o", program], check=True)
        subprocess.run([program], check=True)

    def test_time(self):
        answer = json.loads(self.run_on(SKIP_CONNECTION, "--json", "--time").stdout)
        self.assertGreater(min(answer["read_ms"], answer["infer_ms"]), 0)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

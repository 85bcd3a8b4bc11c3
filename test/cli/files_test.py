"""No output destroys an input, and a model means the same in every form that its file may take."""

import os
import sys
import unittest

import numpy as np
import onnx
from command_case import MODELS
from harness import OnnxCase, model_of, parse, tensor
from onnx import helper, numpy_helper

RESHAPE = "g (float[B,T,6] x) => (y) {t = Identity(target) y = Reshape(x, t)}"


def field(number, body):
    assert len(body) < 128
    return bytes([number << 3 | 2, len(body)]) + body


class Files(OnnxCase):
    def with_weights(self, location="weights.bin"):
        model = parse(RESHAPE)
        model.graph.initializer.append(numpy_helper.from_array(np.zeros(100, np.float32), "other"))
        model.graph.initializer.append(numpy_helper.from_array(np.array([0, 0, 2, 3]), "target"))
        onnx.save(model, self.folder / "m.onnx", save_as_external_data=True, location=location, size_threshold=0)
        return self.folder / "m.onnx"

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def names_of(self, path):
        os.symlink(path, self.folder / f"soft-{path.name}")
        os.link(path, self.folder / f"hard-{path.name}")
        (self.folder / "inner").mkdir(exist_ok=True)
        return [self.folder / f"{prefix}{path.name}" for prefix in ("", "soft-", "hard-", "inner/../")]

    def test_no_output_replaces_the_model_or_its_weights(self):
        model = self.with_weights()
        models, weights = self.names_of(model), self.names_of(self.folder / "weights.bin")
        before = self.contents()
        for path in models:
            self.refused("it is the model", model, "--save", path)
            self.refused("would lose input sizes", model, "-o", path, "--bind", "B=1")
            self.refused("would lose input sizes", model, "-o", path, "--input", "x:N,N,6")
        for path in weights:
            self.refused("the model's weights", model, "--save", path)
            self.refused("the model's weights", model, "-o", path)
        self.refused("both -o and --save", model, "-o", self.folder / "new", "--save", self.folder / "inner/../new")
        self.assertEqual(self.contents(), before)
        self.run_on(model, "-o", model)
        self.assertEqual(self.shapes(model)["y"], ["B", "T", 2, 3])

    def test_no_output_replaces_the_weights_of_a_paddle_program(self):
        program, weights = self.folder / "p.json", self.folder / "p.pdiparams"
        program.write_bytes((MODELS / "audio_frontend.json").read_bytes())
        weights.write_bytes(b"weights")
        for flag in ("-o", "--save"):
            self.refused("the model's weights", program, flag, weights)
        self.assertEqual(weights.read_bytes(), b"weights")

    def test_a_small_external_constant_is_read_or_else_is_a_loss(self):
        model, weights = self.with_weights(), self.folder / "weights.bin"
        self.assertEqual(self.shapes(model, "--strict")["y"], ["B", "T", 2, 3])
        weights.write_bytes(weights.read_bytes()[:-1])
        self.run_on(model, "--strict", status=3)
        weights.unlink()
        self.run_on(model, "--strict", status=3)
        self.assertIn('the constant "target" could not be read', self.run_on(model).stdout)

    def test_external_data_outside_the_folder_is_not_read(self):
        model = onnx.load(self.with_weights(), load_external_data=False)
        for entry in model.graph.initializer[1].external_data:
            entry.value = "../weights.bin" if entry.key == "location" else entry.value
        (self.folder / "inner").mkdir()
        self.run_on(model, "--strict", status=3, name="inner/m.onnx")

    def test_a_sparse_constant_is_read(self):
        for indices, status in (([2, 3], 0), ([[2], [3]], 0), ([2, 4], 3)):
            model = parse(RESHAPE)
            parts = numpy_helper.from_array(np.array([2, 3]), "target"), numpy_helper.from_array(np.array(indices))
            model.graph.sparse_initializer.append(helper.make_sparse_tensor(*parts, [4]))
            shape = self.shapes(model, "--strict", status=status)["y"]
            self.assertEqual(shape == ["B", "T", 2, 3], status == 0)

    def test_messages_in_several_parts_are_merged(self):
        first = model_of([helper.make_node("Concat", ["x", "x"], ["c"], axis=0)], [], [])
        halves = [tensor("x", shape).type.tensor_type.SerializeToString() for shape in (["N"], [3])]
        types = [
            field(2, field(1, halves[0])) + field(2, field(1, halves[1])),
            field(2, field(1, halves[0]) + field(1, halves[1])),
        ]
        for type_fields in types:
            second = field(1, helper.make_node("Transpose", ["c"], ["y"]).SerializeToString())
            second += field(11, field(1, b"x") + type_fields) + field(12, field(1, b"y"))
            joined = first.SerializeToString() + field(7, second)
            whole = onnx.load_from_string(joined)
            self.assertEqual(self.shapes(joined, "-o", self.folder / "out.onnx")["y"], [3, "2*N"])
            self.assertEqual(self.shapes(joined), self.shapes(whole))
            written = onnx.load(self.folder / "out.onnx").graph
            self.assertEqual((written.node, written.input), (whole.graph.node, whole.graph.input))

    def test_functions_whose_joined_names_are_equal_stay_apart(self):
        calls = [helper.make_node("b.F", ["x"], ["y"], domain="a"), helper.make_node("F", ["x"], ["z"], domain="a.b")]
        model = model_of(calls, [tensor("x", ["N", 2, 3])], [tensor("y", None), tensor("z", None)])
        for call, op in zip(calls, ("Transpose", "Flatten")):
            body = [helper.make_node(op, ["i"], ["o"])]
            model.functions.append(
                helper.make_function(call.domain, call.op_type, ["i"], ["o"], body, model.opset_import)
            )
        shapes = self.shapes(model)
        self.assertEqual((shapes["y"], shapes["z"]), ([3, 2, "N"], ["N", 6]))

    def test_sizes_with_a_placeholder_for_a_name_are_not_equal(self):
        for name, alias in (("None", "None_"), ("-1", "d1")):
            model = model_of(
                [helper.make_node("Transpose", ["x"], ["y"])], [tensor("x", [name, name])], [tensor("y", None)]
            )
            self.assertEqual(self.shapes(model)["y"], ["x_dim1", "x_dim0"])
            for spelling in (name, alias):
                self.assertEqual(self.shapes(model, f"--bind={spelling}=4")["y"], [4, 4])

    def test_a_cast_is_assumed_to_fit_only_where_a_size_depends_on_it(self):
        start = "g (float[T] x) => (y) <float h = {0.5}> {s = Shape(x) f = Cast<to=1>(s) m = Mul(f, h) "
        self.assertEqual(self.answer(start + "y = Mul(x, m)}")["assumptions"], [])
        answer = self.answer(start + "n = Cast<to=7>(m) y = ConstantOfShape(n)}")
        self.assertEqual((answer["values"]["y"]["shape"], answer["assumptions"]), (["T//2"], [f"T <= {2**24 - 1}"]))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

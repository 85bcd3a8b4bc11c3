"""`symshape simplify` and `symshape decompose`: what goes, what stays, and the files that they write."""

import os
import resource
import subprocess
import sys
import unittest
from collections import Counter

import numpy as np
import onnx
import onnxruntime
from command_case import COMMAND
from harness import OnnxCase, model_of, parse, tensor
from onnx import helper, numpy_helper

SIZES = (0, 1, 2, 5)


def ops_of(graph):
    inner = (ops_of(a.g) for node in graph.node for a in node.attribute if a.HasField("g"))
    return sum(inner, Counter(node.op_type for node in graph.node if node.op_type != "Constant"))


def session(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def feeds(model, **sizes):
    random = np.random.default_rng(0)
    return {
        one.name: random.normal(
            size=[sizes.get(d.dim_param, d.dim_value) for d in one.type.tensor_type.shape.dim]
        ).astype("f")
        for one in model.graph.input
    }


def with_opset(model, version, ir_version=10):
    model = parse(model)
    model.opset_import[0].version, model.ir_version = version, ir_version
    return model


class Rewriting(OnnxCase):
    def written(self, model, *flags, verb="simplify"):
        self.done = self.run_on(model, "-o", self.folder / "out.onnx", *flags, verb=verb)
        return onnx.load(self.folder / "out.onnx", load_external_data=False)

    def same(self, model, *flags, sizes=SIZES, verb="simplify"):
        """The result, which must compute the same wherever the model runs."""
        model = parse(model) if isinstance(model, str) else model
        result = self.written(model, *flags, verb=verb)
        onnx.checker.check_model(result)
        before, after, compared = session(model), session(result), 0
        self.assertEqual([one.name for one in result.graph.output], [one.name for one in model.graph.output])
        for inputs in (feeds(model, N=n, T=t) for n in sizes for t in sizes):
            inputs = {one.name: inputs[one.name] for one in before.get_inputs()}
            try:
                expected = before.run(None, inputs)
            except Exception:  # onnxruntime's errors have no common class.
                continue
            compared += 1
            for a, b in zip(expected, after.run(None, inputs)):
                np.testing.assert_allclose(b, a, rtol=1e-4, atol=1e-5, strict=True)
        self.assertGreater(compared, 0)
        return result

    def left(self, model, *flags, **options):
        return dict(ops_of(self.same(model, *flags, **options).graph))


SWAP = """g (float[N, T, 6] x) => (float[T, N, 6] y) {
    s = Shape(x)  t = Gather(s, at)  y = Reshape(x, t)
}""".replace(") {", ") <int64[3] at = {1, 0, 2}> {")
HEADS = """g (float[N, T, 6] x) => (float[N, T, 2, 3] y) <int64[2] heads = {2, 3}> {
    s = Shape<end = 2>(x)  t = Concat<axis = 0>(s, heads)  y = Reshape(x, t)
}"""


class Simplify(Rewriting):
    def test_a_target_becomes_a_constant_only_where_empty_tensors_allow(self):
        self.assertEqual(self.left(HEADS), {"Reshape": 1})
        self.assertIn("Shape", self.left(SWAP))
        rows = """g (float[N, T, 6] x) => (float[N, ?] y) <int64[1] six = {6}> {
            n = Shape<end = 1>(x)  t = Shape<start = 1, end = 2>(x)  m = Mul(t, six)
            s = Concat<axis = 0>(n, m)  y = Reshape<allowzero = 1>(x, s)
        }"""
        self.assertEqual(self.left(rows), {"Flatten": 1})

    def test_minus_one_beside_zero_follows_the_runtime(self):
        self.same("""g (float[N, T, 6] x) => (int64[3] y) <int64[2] rest = {-1, 3}> {
            n = Shape<end = 1>(x)  s = Concat<axis = 0>(n, rest)  r = Reshape<allowzero = 1>(x, s)  y = Shape(r)
        }""")

    def test_a_target_that_would_not_load_as_a_constant_is_refused(self):
        text = """g (float[0, 6] x) => (float[?, ?] y) <int64[1] rest = {-1}> {
            n = Shape<end = 1>(x)  s = Concat<axis = 0>(n, rest)  y = Reshape<allowzero = 1>(x, s)
        }"""
        self.assertEqual(self.shapes(text)["y"], [0, 6])
        done = self.run_on(text, "-o", self.folder / "out.onnx", verb="simplify", status=2)
        self.assertIn("0 beside -1", done.stderr)
        self.assertFalse((self.folder / "out.onnx").exists())

    def test_a_backward_slice_to_the_greatest_stop_still_loads(self):
        for stop in (2**63 - 1, 2**31 - 1):
            self.same(f"""g (float[4, 3] x) => (float[?, ?] y) <int64[1] four = {{4}}, int64[1] stop = {{{stop}}},
                    int64[1] axis = {{1}}, int64[1] step = {{-1}}, float[3] w = {{1, 2, 3}}> {{
                width = Shape<start = 1>(x)  less = Sub(width, four)  size = Abs(less)  start = Neg(size)
                back = Slice(x, start, stop, axis, step)  y = Add(back, w) }}""")

    def test_adding_zero_stays_where_the_sign_of_a_zero_counts(self):
        text = """g (float[N] x) => (float[N] y) <float zero = {0}, float one = {1}, float minus = {-1}> {
            nothing = Mul(x, zero)  sum = Add(nothing, zero)  flipped = Neg(sum)  y = %s }"""
        for last in ("Div(one, flipped)", "Reciprocal(flipped)", "Pow(flipped, minus)"):
            self.assertIn("Add", self.left(text % last, sizes=[9]))
        self.assertNotIn("Add", self.left(text % "Div(flipped, x)", sizes=[9]))

    def test_an_assumption_needs_the_flag_and_is_listed(self):
        tail = """g (float[N] x) => (int64[1] y) {
            n = Shape(x)  f = Cast<to = 1>(n)  y = Cast<to = 7>(f)
        }"""
        self.assertEqual(self.left(tail), {"Shape": 1, "Cast": 2})
        self.assertEqual(self.left(tail, "--trust-assumptions"), {"Shape": 1})
        self.assertIn("N <= 16777215", self.done.stdout)

    def test_bound_sizes_fix_the_model(self):
        result = self.same(SWAP, "--bind=N=2", "--bind=T=2", sizes=(2,))
        self.assertEqual(ops_of(result.graph), {"Identity": 1})
        for value in (*result.graph.input, *result.graph.output):
            self.assertEqual([dim.dim_value for dim in value.type.tensor_type.shape.dim], [2, 2, 6])
        self.refused("would lose", SWAP, "--bind=N=2", "-o", self.folder / self.file_name, verb="simplify")

    def test_sizes_are_computed_once_from_the_cheapest_source(self):
        layer = """s{0} = Shape(v{0})  a{0} = Gather(s{0}, one)  b{0} = Gather(s{0}, zero)
            c{0} = Unsqueeze(a{0}, axes)  d{0} = Unsqueeze(b{0}, axes)  t{0} = Concat<axis = 0>(c{0}, d{0})
            o{0} = ConstantOfShape(t{0})  w{0} = Transpose(o{0})  v{1} = PRelu(v{0}, w{0}) """
        body = "".join(layer.format(i, i + 1) for i in range(3))
        model = f"""g (float[N, T] v0) => (float[N, T] v3)
            <int64 zero = {{0}}, int64 one = {{1}}, int64[1] axes = {{0}}> {{ {body} }}"""
        self.assertEqual(self.left(model), {"Shape": 1, "Gather": 1, "ConstantOfShape": 1, "Transpose": 1, "PRelu": 3})

    def test_a_decided_branch_is_inlined_though_its_names_are_taken(self):
        model = """g (float[N] x) => (float[N] y, float[N] z) <int64[1] zero = {0}> {
            n = Shape(x)  never = Less(n, zero)  some = Greater(n, zero)
            y = If(never) <then_branch = a () => (float[N] r) { r = Exp(x) },
                           else_branch = b () => (float[N] r) { t = Sin(x)  r = Neg(t) }>
            z = If(some) <then_branch = c () => (float[N] r) { t = Cos(y)  u = Identity(t)  r = Abs(u) },
                          else_branch = d () => (float[N] r) { r = Identity(x) }>
        }"""
        left = {"Shape": 1, "Greater": 1, "If": 1, "Sin": 1, "Neg": 1, "Cos": 1, "Abs": 1, "Identity": 1}
        self.assertEqual(self.left(model), left)

    def test_a_function_is_simplified_for_all_its_calls(self):
        model = """g (float[N, 1] x, float[T, 3] z) => (float[N, ?] a, float[T, ?] b) {
            a = my.F<slope = 0.5>(x)  b = my.F<slope = 0.25>(z)
        }
        <domain: "my", opset_import: ["" : 18]>
        F <slope> (v) => (r) {
            zero = Constant<value = int64[1] {0}>()  one = Constant<value = int64[1] {1}>()
            first = Slice(v, zero, one, one)  t = Transpose(first)  u = Transpose(t)
            s = Shape(u)  w = Reshape<allowzero = 1>(u, s)  r = LeakyRelu<alpha: float = @slope>(w)
        }"""
        self.assertEqual(ops_of(self.same(model).functions[0]), {"Slice": 1, "LeakyRelu": 1})

    def test_random_nodes_defaults_and_quantised_weights_stay(self):
        model = parse("""g (float[32] x, float[32] k) => (float[32] y) <float scale = {0.5}> {
            a = RandomUniformLike(x)  b = RandomUniformLike(x)  c = Sub(a, b)  d = Neg(k)  e = Add(c, d)
            w = DequantizeLinear(q, scale)  v = Cast<to = 1>(q)  f = Mul(e, w)  y = Mul(f, v)
        }""")
        model.graph.initializer.append(numpy_helper.from_array(np.ones(32, "f"), "k"))
        model.graph.initializer.append(numpy_helper.from_array(np.arange(32, dtype=np.int8), "q"))
        result = self.written(model)
        self.assertEqual(ops_of(result.graph), ops_of(model.graph))
        self.assertEqual({one.name for one in result.graph.initializer}, {"scale", "k", "q"})

    def test_folding_has_a_cap(self):
        model = "g (float[N, 1] x) => (float[N, 300] y) <int64[1] n = {300}> { c = ConstantOfShape(n)  y = Max(x, c) }"
        self.assertEqual(self.left(model), {"Max": 1})
        self.assertEqual(self.left(model, "--fold-limit=1000"), {"ConstantOfShape": 1, "Max": 1})

    def test_an_old_file_gets_no_new_inputs(self):
        model = with_opset(
            "g (float[N] x, float[2] w) => (float[N, 2] y) { v = Neg(w)  u = Unsqueeze<axes = [1]>(x)  y = Mul(u, v) }",
            8,
            3,
        )
        model.graph.initializer.append(numpy_helper.from_array(np.array([2, 3], "f"), "w"))
        self.assertEqual([one.name for one in self.same(model).graph.input], ["x"])

    def test_the_report_and_the_switches(self):
        answer = self.answer(HEADS, verb="simplify")
        self.assertEqual(answer["nodes"], {"before": 3, "after": 1})
        self.assertEqual(answer["ops"]["Shape"], {"before": 1, "after": 0})
        self.assertEqual([one["rewrite"] for one in answer["removed"]], ["reshape-target"] * 3)
        self.assertIn("[reshape-target]", self.run_on(HEADS, "--explain", verb="simplify").stdout)
        others = "--disable=reshape-target,constant-bounds,shared-sizes"
        self.assertEqual(self.answer(HEADS, others, verb="simplify")["nodes"]["after"], 3)
        self.refused("no rewrite is named", HEADS, "--disable=all", verb="simplify")
        self.refused("u0", "g (float[N] x) => (int64[1, ?] y) { y = NonZero(x) }", "--bind=u0=1", verb="simplify")

    def test_a_model_that_cannot_run_is_not_written(self):
        model = "g (float[2] a, float[3] b) => (float[?] y) { y = Add(a, b) }"
        self.run_on(model, "-o", self.folder / "out.onnx", verb="simplify", status=1)
        self.assertFalse((self.folder / "out.onnx").exists())


class Files(Rewriting):
    def convolutions(self, count, channels):
        random = np.random.default_rng(0)
        shapes = {"w": (channels, channels, 1), "s": (channels,), "b": (channels,), "m": (channels,), "d": (channels,)}
        nodes, stored = [], []
        for i in range(count):
            nodes.append(helper.make_node("Conv", [f"v{i}", f"w{i}"], [f"c{i}"]))
            nodes.append(helper.make_node("BatchNormalization", [f"c{i}", *(f"{k}{i}" for k in "sbmd")], [f"v{i + 1}"]))
            for kind, shape in shapes.items():
                data = (random.random(shape, "f") + 0.5) / (channels if kind == "w" else 1)
                stored.append(numpy_helper.from_array(data, f"{kind}{i}"))
        ends = ([tensor(name, ["N", channels, "T"])] for name in ("v0", f"v{count}"))
        return model_of(nodes, *ends, initializer=stored)

    def test_what_is_not_touched_is_kept(self):
        model = self.convolutions(2, 1024)
        model.doc_string = model.graph.doc_string = model.graph.node[0].doc_string = "words"
        model.graph.initializer[0].doc_string = "long" * 4000
        model.graph.value_info.append(tensor("c0", ["N", 1024, "T"]))
        helper.set_model_props(model, {"key": "value"})
        unknown = b"\xf8\x7f\x07"
        model.graph.node[1].MergeFromString(unknown)
        content = model.SerializeToString() + unknown
        self.written(content, "--disable=conv-batch-norm")
        self.assertTrue((self.folder / "out.onnx").read_bytes() == content)
        self.assertEqual(self.left(model, sizes=(1,)), {"Conv": 2})

    @unittest.skipIf("SYMSHAPE_SANITIZED" in os.environ, "a sanitizer needs much memory")
    def test_memory_does_not_follow_the_weights(self):
        path = self.folder / "large.onnx"
        onnx.save(self.convolutions(100, 512), path)
        limit = lambda: resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))  # noqa: E731
        done = subprocess.run([COMMAND, "simplify", path, "-o", path], preexec_fn=limit, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(ops_of(onnx.load(path).graph), {"Conv": 100})

    def test_external_weights_stay_where_they_are(self):
        model, path = self.convolutions(1, 1024), self.folder / "m.onnx"
        inputs = feeds(model, N=1, T=2)
        expected = session(model).run(None, inputs)
        onnx.save(model, path, save_as_external_data=True, location="weights", size_threshold=0)
        self.written(path)
        self.assertEqual(self.done.stderr, "")
        self.assertLess((self.folder / "out.onnx").stat().st_size, 100_000)
        np.testing.assert_allclose(session(onnx.load(self.folder / "out.onnx")).run(None, inputs), expected, atol=1e-4)
        (self.folder / "other").mkdir()
        self.assertIn("copy", self.run_on(path, "-o", self.folder / "other/m.onnx", verb="simplify").stderr)
        self.refused("weights", path, "-o", self.folder / "weights", verb="simplify")


class Decompose(Rewriting):
    def test_in_the_files_own_op_set(self):
        text = """g (float[N, 4, T] x, float[4] s, float[4] b, float[3, 4] w) => (float[N, 4, T] y, float[N, 3] z) {
            a = InstanceNormalization(x, s, b)  c = LeakyRelu(a)  d = Softmax<axis = 2>(c)  e = HardSigmoid(d)
            f = Elu(e)  y = Softsign(f)  p = GlobalMaxPool(y)  q = Flatten(p)  k = Constant<value = float {2}>()
            z = Gemm<transB = 1, alpha = 0.5>(q, w, k)
        }"""
        for version in (9, 11, 13, 14, 18, 21):
            with self.subTest(version):
                result = self.same(with_opset(text, version), verb="decompose")
                self.assertEqual([one.version for one in result.opset_import], [version, 1])
                self.assertFalse({"LeakyRelu", "Softmax", "HardSigmoid", "Elu", "Gemm"} & set(ops_of(result.graph)))
        self.assertIn("Softmax", self.left(with_opset(text, 18), "--keep=softmax", verb="decompose"))
        self.refused("no composite", text, "--keep=add", "-o", self.folder / "out.onnx", verb="decompose")

    def test_a_node_stays_where_the_op_set_cannot_say_its_replacement(self):
        text = "g (float[N, T] x) => (float[1, N, T] y) <int64[1] axes = {0}> { y = Unsqueeze(x, axes) }"
        self.assertEqual(self.left(with_opset(text, 13), verb="decompose"), {"Unsqueeze": 1})
        self.assertIn("may be 0", self.done.stdout)
        self.assertIn("Reshape", self.left(with_opset(text, 14), verb="decompose"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])

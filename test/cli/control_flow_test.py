"""If, Loop, Scan and functions, against onnxruntime at every small size.

Usage: control_flow_test.py SYMSHAPE [COUNT]
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

COMMAND = sys.argv[1]
RANDOM_GRAPHS = int(sys.argv[2]) if len(sys.argv) > 2 else 120
onnxruntime.set_default_logger_severity(4)

# Every graph has these inputs and values. `data` is a flag, which no size decides.
TEMPLATE = """
<ir_version: 10, opset_import: ["" : 18, "local" : 1]>
g (float[N, 2] x, float[T, 2] s, bool data) => ({outputs})
<int64 c0 = {{0}}, int64 c1 = {{1}}, int64 c2 = {{2}}, int64 c3 = {{3}}, int64 c100 = {{100}}, int64[1] v0 = {{0}},
 int64[1] v1 = {{1}}, int64[1] v2 = {{2}}, int64[1] end = {{9223372036854775807}}, bool yes = {{1}},
 float[1, 2] row = {{1, 2}}>
{{
  xs = Shape(x)  N = Gather(xs, c0)  ss = Shape(s)  T = Gather(ss, c0)
  {body}
}}
{functions}
"""


def branch(condition, then, otherwise, out="y"):
    """`then` sets `a` and `otherwise` sets `b`."""
    return (
        f"{out} = If({condition}) <then_branch = t () => (a) {{ {then} }}, else_branch = e () => (b) {{ {otherwise} }}>"
    )


def loop(arguments, state, results, body, out="y"):
    return f"{out} = Loop({arguments}) <body = l (int64 i, bool go, {state}) => ({results}) {{ {body} }}>"


KEEP = "on = Identity(go) "
GROW = "q = Concat<axis = 0>(p, row) "
COUNTER = GROW + "k2 = Add(k, c2)  on = Less(k2, T)"
TWICE = """<domain: "local", opset_import: ["" : 18]>
Twice <along: int = 0> (u) => (w) { w = Concat<axis: int = @along>(u, u) }"""

# Each: the body, and the shape of y. "exact" means any closed form, and "bounded" a symbol with an upper bound.
CASES = {
    "padded to even": (
        "m = Mod(N, c2)  odd = Equal(m, c1)" + branch("odd", " a = Concat<axis = 0>(x, row)", "b = Identity(x)"),
        "exact",
    ),
    "the longer of two": ("t = Greater(N, T) " + branch("t", "a = Identity(x)", "b = Identity(s)"), ["max(N, T)", 2]),
    "a branch's need stays inside": (
        "t = Greater(N, c2) "
        + branch("t", "w = Transpose(x)  a = MatMul(w, s)", "b = Concat<axis = 0>(row, row)", "z")
        + " y = Concat<axis = 0>(x, s, z)",
        ["N + T + 2", 2],
    ),
    "a guarded broadcast": ("t = Equal(T, c1) " + branch("t", "a = Add(x, s)", "b = Concat<axis = 0>(x, s)"), "exact"),
    "a guarded division": (
        "t = Greater(T, c0) " + branch("t", "a = Div(N, T)", "b = Identity(c3)", "n") + " y = Range(c0, n, c1)",
        "exact",
    ),
    "a flag": (branch("data", "a = Identity(x)", "b = Concat<axis = 0>(x, s)"), ["N - T*min(data, 1) + T", 2]),
    "a data condition": (
        "m = ReduceSum<keepdims = 0>(x) c = Cast<to = 9>(m) "
        + branch("c", "a = Identity(x)", "b = Concat<axis = 0>(x, s)"),
        "bounded",
    ),
    "a data condition with equal sizes": (branch("data", "a = Relu(x)", "b = Neg(x)"), ["N", 2]),
    "ranks that differ": (branch("data", "a = Identity(x)", "b = Unsqueeze(x, v0)"), None),
    "growth": (loop("T, yes, x", "p", "on, q", KEEP + GROW), ["N + T", 2]),
    "growth by a size": (loop("T, , x", "p", "on, q", KEEP + "q = Concat<axis = 0>(p, x)"), ["N*T + N", 2]),
    "growth past the unrolling limit": (loop("c100, yes, x", "p", "on, q", KEEP + GROW), ["N + 100", 2]),
    "doubling, unrolled": (loop("c3, yes, x", "p", "on, q", KEEP + "q = Concat<axis = 0>(p, p)"), ["8*N", 2]),
    "doubling": (loop("T, yes, x", "p", "on, q", KEEP + "q = Concat<axis = 0>(p, p)"), "open"),
    "no trips": (loop("c0, yes, x", "p", "on, q", KEEP + GROW), ["N", 2]),
    "a negative count": ("n = Sub(T, c2) " + loop("n, yes, x", "p", "on, q", KEEP + GROW), "exact"),
    "a while loop over a counter": (
        "t = Less(c0, T) " + loop(", t, x, c0", "p, k", "on, q, k2", COUNTER, "y, count"),
        "exact",
    ),
    "a loop that data stops": (loop("T, yes, x", "p", "on, q", "on = Identity(data) " + GROW), "open"),
    "a state that settles": (loop("T, yes, row", "p", "on, q", KEEP + "q = Add(p, x)"), "exact"),
    "emitted values": (loop("T, yes, x", "p", "on, q, r", KEEP + GROW + "r = Relu(x)", "z, y"), "exact"),
    "a growing sequence": (
        "e = SequenceEmpty() "
        + loop("T, yes, e", "p", "on, q", KEEP + "q = SequenceInsert(p, x)", "all")
        + " y = ConcatFromSequence<axis = 0>(all)",
        ["N*T", 2],
    ),
    "nested loops": (
        loop(
            "T, yes, x",
            "p",
            "on, q",
            KEEP + "q = Loop(N, yes, p) <body = m (int64 j, bool g, u) => (h, w) "
            "{ h = Identity(g)  w = Concat<axis = 0>(u, row) }>",
        ),
        ["N*T + N", 2],
    ),
    "scan": (
        "z, y = Scan(x, s) <num_scan_inputs = 1, scan_output_axes = [1], "
        "body = l (p, item) => (q, r) { q = Add(p, item)  r = Relu(q) }>",
        ["N", "T", 2],
    ),
    "sequence map": (
        "l = SequenceConstruct(x, s)  m = SequenceMap(l) <body = f (float[?, 2] u) => (float[?, 2] w) "
        "{ w = Concat<axis = 0>(u, row) }> "
        "y = ConcatFromSequence<axis = 0>(m)",
        ["N + T + 2", 2],
    ),
    "functions": ("h = local.Twice(x)  y = local.Twice<along = 1>(h)", ["2*N", 4]),
}


class RandomBody:
    """Statements that keep a value's shape [?, 2], nested in branches and loops."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count()

    def name(self):
        return f"t{next(self.numbers)}"

    def number(self, value, counters):
        shape, out = self.name(), self.name()
        if self.random.random() < 0.25:
            return f"{shape} = Shape({value})  {out} = Gather({shape}, c0) ", out
        a = self.random.choice(["N", "T", "c0", "c2", "c3", *counters])
        op, b = self.random.choice([("Add", "c0"), ("Add", "c0"), ("Sub", "c1"), ("Mod", "c2"), ("Sub", "N")])
        return f"{out} = {op}({a}, {b}) ", out

    def condition(self, value, counters):
        if self.random.random() < 0.2:
            return "", "data"
        (first, a), (second, b), out = self.number(value, counters), self.number(value, counters), self.name()
        return f"{first}{second}{out} = {self.random.choice(['Less', 'Equal', 'GreaterOrEqual'])}({a}, {b}) ", out

    def block(self, value, depth, counters=()):
        text = ""
        for _ in range(self.random.randint(1, 2)):
            statement, value = self.statement(value, depth, counters)
            text += statement
        return text, value

    def statement(self, value, depth, counters):
        out = self.name()
        kind = self.random.choice(["plain", "if", "loop"]) if depth else "plain"
        if kind == "plain":
            other = self.random.choice(["x", "s", "row", "row"])
            forms = ["Concat<axis = 0>({}, {})"] * 3 + ["Add({}, {})", "Relu({})", "Relu({1})"]
            forms += ["Slice({}, v1, end, v0)", "Slice({}, v0, v2, v0)"]
            return f"{out} = {self.random.choice(forms).format(value, other)} ", out
        test, condition = self.condition(value, counters)
        if kind == "if":
            (then, a), (otherwise, b) = (self.block(value, depth - 1, counters) for _ in range(2))
            blocks = f"then_branch = t () => ({a}) {{ {then} }}, else_branch = e () => ({b}) {{ {otherwise} }}"
            return f"{test}{out} = If({condition}) <{blocks}> ", out
        i, go, state, on = (self.name() for _ in range(4))
        count, trips = self.number(value, counters)
        body, result = self.block(state, depth - 1, (*counters, i))
        again, goes_on = self.condition(result, (i, i)) if self.random.random() < 0.4 else ("", go)
        starts = condition if self.random.random() < 0.3 else "yes"
        graph = f"(int64 {i}, bool {go}, {state}) => ({on}, {result}) {{ {body}{again}{on} = Identity({goes_on}) }}"
        return f"{test}{count}{out} = Loop({trips}, {starts}, {value}) <body = l {graph}> ", out


def broadcast(*sizes):
    (size,) = set(sizes) - {1} or {1}
    return size


def evaluate(text, sizes):
    """None for an expression over a data-dependent size."""
    try:
        return eval(str(text), {"__builtins__": {}, "min": min, "max": max, "broadcast": broadcast}, sizes)
    except NameError:
        return None


class ControlFlow(unittest.TestCase):
    def check(self, body):
        """Compares y and all claims with onnxruntime, before and after annotating. Returns the answer and the runs."""
        text = TEMPLATE.format(outputs="y", body=body, functions=TWICE if "local." in body else "")
        model = onnx.parser.parse_model(text)
        with tempfile.TemporaryDirectory() as folder:
            path, annotated = Path(folder, "m.onnx"), Path(folder, "annotated.onnx")
            onnx.save(model, path)
            done = subprocess.run([COMMAND, "infer", path, "--json", "-o", annotated], capture_output=True, timeout=120)
            self.assertIn(done.returncode, (0, 1), done.stderr)
            options = onnxruntime.SessionOptions()
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.intra_op_num_threads = 1
            options.enable_mem_reuse = False
            original = onnxruntime.InferenceSession(path, options)
            options.enable_mem_reuse = True
            written = onnxruntime.InferenceSession(annotated, options) if done.returncode == 0 else None
        answer, runs = json.loads(done.stdout), 0
        tried = range(1 if "Scan" in body else 0, 5)  # An empty Scan crashes onnxruntime.
        for n, t, data in itertools.product(tried, tried, (False, True)):
            feeds = {"x": np.ones((n, 2), "f"), "s": np.ones((t, 2), "f"), "data": np.array(data)}
            try:
                (actual,) = original.run(None, feeds)
            except Exception:  # onnxruntime's errors share no other base.
                continue
            runs += 1
            where, sizes = (
                f"N = {n}, T = {t}, data = {data}: {answer['values']['y']}",
                {"N": n, "T": t, "data": int(data)},
            )
            self.assertIsNotNone(written, done.stderr)
            np.testing.assert_array_equal(written.run(None, feeds)[0], actual)
            shape = answer["values"]["y"]["shape"]
            if shape is not None:
                self.assertEqual(len(shape), actual.ndim, where)
                for claimed, size in zip(shape, actual.shape):
                    self.assertIn(evaluate(claimed, sizes), (size, None), where)
                    if str(claimed).isidentifier():
                        sizes[claimed] = size
            for claim in answer["constraints"] + answer["assumptions"] + answer["bounds"]:
                self.assertIn(evaluate(claim, sizes), (True, None), f"{claim} at {where}")
        return answer, runs

    def test_cases(self):
        for name, (body, expected) in CASES.items():
            with self.subTest(name):
                answer, runs = self.check(body)
                shape = answer["values"]["y"]["shape"]
                self.assertGreaterEqual(runs, 20)
                if expected not in ("exact", "bounded", "open"):
                    self.assertEqual(shape, expected)
                    continue
                is_closed = all(evaluate(size, {"N": 1, "T": 1}) is not None for size in shape)
                self.assertEqual(is_closed, expected == "exact", shape)
                if expected == "bounded":
                    self.assertIn(f"{shape[0]} <= N + T", answer["bounds"])

    def test_random_graphs(self):
        closed = 0
        for seed in range(RANDOM_GRAPHS):
            body, value = RandomBody(seed).block("x", 2)
            with self.subTest(seed=seed, body=body):
                answer, runs = self.check(f"{body} y = Identity({value})")
                shape = answer["values"]["y"]["shape"]
                closed += runs > 0 and shape is not None and "u" not in str(shape)
        self.assertGreater(closed, RANDOM_GRAPHS // 3)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

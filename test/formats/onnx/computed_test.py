"""Sizes that come from floats or from scalar inputs: what `eval` and `infer --bind` give is what onnxruntime gives."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import runtime

START = """<ir_version: 10, opset_import: ["": 21]> g (float[1,1,H,W] x, int64 keep) => (y)
  <float half = {0.5}, float tenth = {0.1}, float side = {14}, float third = {0.3333333}, float[2] ones = {1, 1},
  int64[2] box = {10, 7}, int64[1] first = {0}>
  {hs = Shape<start=2, end=3>(x) ws = Shape<start=3>(x) h = Cast<to=1>(hs) w = Cast<to=1>(ws) """
FILL = " n = Cast<to=7>(f) y = ConstantOfShape(n)"
CASES = [
    "a = Mul(h, w) f = Sqrt(a)" + FILL,
    "a = Mul(h, h) f = Sqrt(a)" + FILL,
    "a = Log(h) b = Ceil(a) f = Add(b, w)" + FILL,
    "a = Pow(h, third) b = Add(a, half) f = Mul(b, side)" + FILL,
    "a = Div(h, side) f = Round(a)" + FILL,
    "a = Div(h, w) f = Round(a)" + FILL,
    "a = Div(h, w) f = Ceil(a)" + FILL,
    "a = Mul(h, tenth) b = Mul(a, side) f = Round(b)" + FILL,
    "m = Max(h, w) r = Div(side, m) a = Mul(h, r) f = Add(a, half)" + FILL,
    "a = Add(h, tenth) b = Div(a, side) s = Concat<axis=0>(ones, b, b) y = Resize(x, , s)",
    'y = Resize<axes=[2, 3], keep_aspect_ratio_policy="not_larger">(x, , , box)',
    'y = Resize<axes=[2, 3], keep_aspect_ratio_policy="not_smaller">(x, , , box)',
    "k = Unsqueeze(keep, first) n = Add(hs, k) y = ConstantOfShape(n)",
]
BINDINGS = [{"H": h, "W": w} for h in (1, 2, 7, 21, 25, 35, 49, 97) for w in (1, 6, 14)]


def ask(*command):
    return json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)["values"]["y"]


def faults_of(command, case, folder):
    model, path, saved = onnx.parser.parse_model(START + case + "}"), folder / "m.onnx", folder / "saved.json"
    onnx.save(model, path)
    ask(command, "infer", path, "--save", saved)
    session = runtime.open_session(model)
    for sizes in BINDINGS:
        inputs = {"x": np.ones([1, 1, sizes["H"], sizes["W"]], np.float32), "keep": np.array(-1)}
        truth = list(runtime.run(session, inputs)["y"].shape)
        flags = [
            f"--bind={name}={value}" for name, value in (sizes | ({"keep": -1} if "keep," in case else {})).items()
        ]
        for verb, file in (("eval", saved), ("infer", path)):
            if (shape := ask(command, verb, file, *flags)["shape"]) != truth:
                yield f"{case}\n    at {sizes} {verb} gives {shape}, but onnxruntime {truth}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        faults = [fault for case in CASES for fault in faults_of(sys.argv[1], case, Path(folder))]
    print(*faults, f"{len(CASES)} cases, {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())

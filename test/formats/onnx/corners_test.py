"""Pools whose window overhangs, and resizes and reshapes of empty axes, against onnxruntime at every small size.

With the sizes bound, the verdict and the shape must be the runtime's. So must the formulas, wherever what they assume
holds.
"""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import runtime

WINDOWS = [(8, 3, 0), (4, 1, 0), (2, 2, 0), (3, 2, 0), (3, 2, 1), (9, 2, 1), (2, 3, 0)]
POOLS = [
    f"y = {op}<kernel_shape=[{kernel}], strides=[{stride}], pads=[{pad}, {pad}], ceil_mode={ceil}>(x)"
    for op, (kernel, stride, pad), ceil in itertools.product(["MaxPool", "AveragePool"], WINDOWS, [0, 1])
]
OTHERS = [
    'y = MaxPool<kernel_shape=[3], strides=[2], auto_pad="SAME_UPPER">(x)',
    "h = MaxPool<kernel_shape=[2], strides=[2]>(x) y = LpPool<kernel_shape=[2], strides=[2]>(h)",
    "s = Constant<value_ints=[4]>() y = Resize<axes=[2]>(x, , , s)",
    "s = Constant<value_floats=[1.0, 1.0, 0.5]>() y = Resize(x, , s)",
    "s = Shape(x) d = Constant<value_ints=[1, 1, 3]>() t = Div(s, d) y = Resize(x, , , t)",
]
RESHAPES = [
    f"{size} r = Constant<value_ints={rest}>() t = Concat<axis=0>(s, r) y = Reshape<allowzero=1>(x, t)"
    for size, rest in itertools.product(
        [
            "s = Shape<end=1>(x)",
            "h = Shape<start=2>(x) s = Sub(h, h)",
            "s = Shape<start=2>(x)",
            "h = Shape<start=2>(x) k = Constant<value_ints=[3]>() s = Div(h, k)",
        ],
        [[-1], [-1, 2]],
    )
]
CASES = POOLS + OTHERS + RESHAPES
BINDINGS = [{"N": n, "H": h} for n in (0, 1) for h in range(11)]


def predicted(answer, binding):
    """None where the answer says that the model cannot run."""
    if answer["contradictions"] or runtime.broken(answer, "constraints", binding):
        return None
    return [runtime.evaluate(size, binding) for size in answer["values"]["y"]["shape"]]


def check(command, case, path):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> g(float[N,1,H] x) => () {{{case}}}')
    onnx.save(model, path)
    session = runtime.open_session(model)
    general = runtime.infer(command, path)
    for binding in BINDINGS:
        try:
            truth = list(runtime.run(session, {"x": np.ones([binding["N"], 1, binding["H"]], "float32")})["y"].shape)
        except Exception:  # onnxruntime's errors have no common class.
            truth = None
        answers = [runtime.infer(command, path, binding)]
        if not runtime.broken(general, "assumptions", binding):
            answers.append(general)
        for answer in answers:
            if (ours := predicted(answer, binding)) != truth:
                yield f"{case}\n    at {binding} gives {ours}, but onnxruntime {truth}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        faults = [fault for case in CASES for fault in check(sys.argv[1], case, Path(folder) / "case.onnx")]
    print(*faults, f"{len(CASES)} cases, {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())

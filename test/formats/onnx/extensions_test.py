"""The operators that the random graphs leave out, those of com.microsoft and ai.onnx.ml above all, against
onnxruntime. Each case must run there, and every size must be exact."""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import runtime

BINDINGS = [{"B": 1, "S": 1, "P": 0}, {"B": 1, "S": 4, "P": 3}, {"B": 2, "S": 1, "P": 5}, {"B": 3, "S": 6, "P": 2}]
TYPES = {"f": "float", "u": "uint8", "c": "int8", "h": "int16", "i": "int32", "l": "int64", "b": "bool", "s": "string"}
OPERAND = re.compile(rf"\b([{''.join(TYPES)}])\[([\w,]*)\]")


def read_cases(name="extension_cases.txt"):
    text = (Path(__file__).parent / name).read_text()
    return [case for case in re.split(r"\n(?! )", text) if case and not case.startswith("#")]


def model_of(case):
    """In a case, `f[B,8]` stands for a new input of that type and shape."""
    inputs = []

    def declare(found):
        inputs.append(f"{TYPES[found[1]]}{f'[{found[2]}]' if found[2] else ''} x{len(inputs)}")
        return f"x{len(inputs) - 1}"

    body = OPERAND.sub(declare, case).replace("ms.", "com.microsoft.").replace("ml.", "ai.onnx.ml.")
    version = 21 if "Roi" in case else 24  # onnxruntime has no kernels for their later versions.
    opsets = f'"": {version}, "com.microsoft": 1, "ai.onnx.ml": 3'
    return onnx.parser.parse_model(
        f"<ir_version: 10, opset_import: [{opsets}]> g({', '.join(inputs)}) => () {{{body}}}"
    )


def check(command, case, path):
    model = model_of(case)
    onnx.save(model, path)
    answer = runtime.infer(command, path)
    session = runtime.open_session(model)
    faults, tally, refusal = answer["contradictions"] + answer["unknown_ops"], Counter(), ""
    for binding in BINDINGS:
        inputs = {}
        for name in (entry.name for entry in model.graph.input):
            value = answer["values"][name]
            shape = [runtime.evaluate(dim, binding) for dim in value["shape"]]
            inputs[name] = np.full(shape, "a") if value["dtype"] == "string" else np.zeros(shape, value["dtype"])
        try:
            arrays = runtime.run(session, inputs)
        except Exception as error:  # onnxruntime's errors have no common class.
            refusal = str(error)
            continue
        tally["runs"] += 1
        faults += runtime.wrong_values(answer, arrays, binding, tally)
        faults += runtime.broken(answer, "constraints", binding)
    if tally["runs"] < 2:
        faults.append(f"onnxruntime does not run it: {refusal}")
    if tally["unknown sizes"] or tally["sizes over new symbols"]:
        faults.append("a size is not exact")
    return faults + [f"{name} has no type" for name, value in answer["values"].items() if not value["dtype"]]


def main():
    cases = read_cases()
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            try:
                faults = check(sys.argv[1], case, Path(folder) / "case.onnx")
            except Exception as error:
                faults = [repr(error)]
            if faults:
                failed += 1
                print(f"{case}\n    {faults[0]}")
    print(f"{len(cases)} cases, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())

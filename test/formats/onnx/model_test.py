"""Checks what `symshape infer` says of any model against onnxruntime, at the given sizes."""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import runtime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the symshape program")
    parser.add_argument("model", type=Path)
    parser.add_argument("sizes", nargs="+", help="one run's sizes, such as batch=2,seq=7")
    parser.add_argument("--fill", action="append", default=[], help="INPUT=SIZE; other inputs are filled with 1")
    args = parser.parse_args()
    fills = dict(fill.split("=") for fill in args.fill)
    answer = runtime.infer(args.command, args.model)
    model = onnx.load(args.model)
    session = runtime.open_session(model)
    faults = [str(clash) for clash in answer["contradictions"]]
    for sizes in args.sizes:
        binding = {name: int(size) for name, size in (pair.split("=") for pair in sizes.split(","))}
        inputs = {}
        for name in (entry.name for entry in session.get_inputs()):
            value = answer["values"][name]
            shape = [runtime.evaluate(dim, binding) for dim in value["shape"]]
            inputs[name] = np.full(shape, runtime.evaluate(fills.get(name, 1), binding), value["dtype"])
        arrays = runtime.run(session, inputs)
        tally = Counter()
        faults += runtime.wrong_values(answer, arrays, binding, tally)
        everything = runtime.observed_symbols(answer, arrays) | binding
        faults += runtime.broken(answer, "constraints", everything) + runtime.broken(answer, "assumptions", everything)
        print(f"{sizes}: " + ", ".join(f"{count} {name}" for name, count in tally.items()))
    print(*faults, f"{len(faults)} wrong", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())

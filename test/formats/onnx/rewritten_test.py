"""Simplifies random graphs, and runs them in onnxruntime before and after, at sizes that include 0 and 1. Wherever the
original runs, the result must run and give the same. Simplifying it again must change nothing."""

import argparse
import functools
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import runtime
from differential_test import DATA, bindings
from isolated import isolated_map
from rewrite_recipes import build
from specification import is_allowed, with_strict_concats


def is_same(a, b):
    if isinstance(a, list):
        return len(a) == len(b) and all(map(is_same, a, b))
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    return np.allclose(a, b, rtol=1e-4, atol=1e-4, equal_nan=True) if a.dtype.kind == "f" else np.array_equal(a, b)


def original_runs(g):
    try:
        session = runtime.session_of(g.model.SerializeToString())
    except Exception:  # onnxruntime's errors have no common class.
        return
    for binding in {tuple(binding.items()): binding for binding in bindings(g)}.values():
        shapes = {name: [binding.get(dim, dim) for dim in dims] for name, dims in g.inputs.items()}
        inputs = {name: DATA[: int(np.prod(shape))].reshape(shape) for name, shape in shapes.items()}
        try:
            yield binding, inputs, session.run(None, inputs)
        except Exception:
            continue


def fault_in(session, inputs, expected):
    try:
        return "" if all(map(is_same, expected, session.run(None, inputs))) else "the results differ"
    except Exception as error:
        return f"it fails: {error}"


def specified_values(model, inputs):
    """Every value of a run, or None if ONNX forbids it. The values in a block cannot be fetched, so there the runtime
    is made to refuse the parts that do not fit."""
    try:
        arrays = runtime.run(runtime.open_session(with_strict_concats(model)), inputs)
    except Exception as error:
        if "strict_concat" not in str(error):
            raise
        return None
    return arrays if is_allowed(model, arrays) else None


def unwritten_outputs(model, arrays):
    """Their positions. Over no steps, onnxruntime's recurrent layers return whatever their buffers held."""
    tainted = set()
    for node in model.graph.node:
        is_source = node.op_type in ("RNN", "GRU", "LSTM") and not len(arrays[node.input[0]])
        has_blocks = any(attribute.HasField("g") for attribute in node.attribute)
        if is_source or tainted.intersection(node.input) or (tainted and has_blocks):
            tainted.update(filter(None, node.output))
    return {at for at, output in enumerate(model.graph.output) if output.name in tainted}


def differing_outputs(session, inputs, expected):
    return {at for at, pair in enumerate(zip(expected, session.run(None, inputs))) if not is_same(*pair)}


def only_rounding_differs(command, source, result, answer, inputs, expected):
    """Whether fusing into convolutions gave values that are close, and a step such as 1/x then made much of that."""
    fusions = ("conv-bias", "conv-batch-norm")
    fused = {one["node"].split('"')[1] for one in answer["removed"] if one["rewrite"] in fusions}
    before, after = (runtime.run(runtime.open_session(onnx.load(path)), inputs) for path in (source, result))
    unfused = result.with_name("unfused.onnx")
    subprocess.run([command, "simplify", source, "-o", unfused, "--disable", ",".join(fusions)], capture_output=True)
    are_close = [is_same(before[name], after[name]) for name in fused if name in after]
    return (
        any(are_close) and all(are_close) and not fault_in(runtime.session_of(unfused.read_bytes()), inputs, expected)
    )


def check(command, verb, folder, seed):
    g = build(seed)
    runs = list(original_runs(g))
    tally = Counter()
    if not runs:
        return tally, ""
    tally["graphs"] += 1
    source, result, again = (folder / name for name in ("source.onnx", "result.onnx", "again.onnx"))
    source.write_bytes(g.model.SerializeToString())
    flags = ["--json"] if verb == "simplify" else []
    done = subprocess.run([command, verb, source, "-o", result, *flags], capture_output=True, text=True)
    session, refusal = None, done.stderr or f"the command ended with {done.returncode}"
    if done.returncode == 2 and "0 beside -1" in done.stderr:
        return tally + Counter(["graphs refused for a target that ONNX forbids"]), ""
    if done.returncode == 0:
        try:
            session = runtime.session_of(result.read_bytes())
        except Exception as error:
            refusal = f"it does not load: {error}"
    for binding, inputs, expected in runs:
        tally["runs"] += 1
        if fault := fault_in(session, inputs, expected) if session else refusal:
            arrays = specified_values(onnx.load(source), inputs)
            unwritten = unwritten_outputs(g.model, arrays) if arrays and fault == "the results differ" else set()
            if arrays is None:
                tally["runs outside the specification that differ"] += 1
            elif unwritten and differing_outputs(session, inputs, expected) <= unwritten:
                tally["runs whose original gives unwritten memory"] += 1
            elif (
                fault == "the results differ"
                and flags
                and only_rounding_differs(command, source, result, json.loads(done.stdout), inputs, expected)
            ):
                tally["runs that magnify a fusion's rounding"] += 1
            else:
                return tally, f"at {binding}: {fault}"
    if not session:
        return tally, ""
    if [one.name for one in session.get_outputs()] != [one.name for one in g.model.graph.output]:
        return tally, "the outputs have other names"
    if verb == "simplify":
        answer = json.loads(done.stdout)
        tally.update({f"nodes {when}": count for when, count in answer["nodes"].items()})
        tally["graphs with an unconfirmed output"] += any("neither prove" in text for text in answer["warnings"])
        second = subprocess.run([command, verb, result, "-o", again], capture_output=True)
        tally["graphs that change again"] += second.returncode != 0 or again.read_bytes() != result.read_bytes()
    return tally, ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the symshape program")
    parser.add_argument("--verb", choices=("simplify", "decompose"), default="simplify")
    parser.add_argument("--graphs", type=int, default=500, help="how many graphs that onnxruntime can run to check")
    parser.add_argument("--seed", type=int, default=0, help="that of the first graph")
    parser.add_argument("--show", action="store_true", help="print the first graph and stop")
    args = parser.parse_args()
    if args.show:
        print(onnx.printer.to_text(build(args.seed).model))
        return 0
    total, broken, first = Counter(), 0, args.seed
    with tempfile.TemporaryDirectory() as folder:
        work = functools.partial(check, args.command, args.verb, Path(folder))
        while total["graphs"] < args.graphs:
            seeds = range(first, first := first + min(500, args.graphs - total["graphs"]))
            for seed, outcome in zip(seeds, isolated_map(work, seeds, 20)):
                tally, fault = outcome or (Counter(["graphs that ended the runtime"]), "")
                # The runtime aborts on some originals, but must not on the result of one that it ran.
                if not outcome and next(isolated_map(lambda one: len(list(original_runs(build(one)))), [seed], 20)):
                    fault = "the result ends the runtime, or the command does not end"
                total += tally
                broken += bool(fault)
                if fault or tally["graphs that change again"]:
                    print(f"seed {seed} {fault[:300] or 'changes again'}", flush=True)
    print(", ".join(f"{count} {name}" for name, count in total.items()) + f", {broken} graphs broken")
    # Changing nothing would break nothing.
    is_idle = args.verb == "simplify" and total["nodes after"] > 0.8 * total["nodes before"]
    return int(broken > 0 or is_idle or total["graphs that change again"] > 0)


if __name__ == "__main__":
    sys.exit(main())

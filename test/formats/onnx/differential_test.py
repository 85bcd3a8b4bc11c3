"""Infers random graphs, and runs them in onnxruntime at several sizes: no size may be wrong, no requirement may
reject an input that the specification allows and the runtime accepts, and one must reject each input that fails."""

import argparse
import multiprocessing
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import runtime
from builder import SYMBOLS
from gaps import gap_of
from recipes import build
from specification import is_allowed

DATA = np.random.default_rng(0).integers(-2, 3, 12**4 * 3).astype(np.float32)
GRAPHS_IN_A_PROCESS = 250


def bindings(g):
    symbols = [symbol for symbol in SYMBOLS if any(symbol in dims for dims in g.inputs.values())]
    yield dict.fromkeys(symbols, 1)
    for sizes in [
        (g.pick(0, 2, 4, 6, 12),),
        (0, 1),
        (0, 1, 2, 3),
        (1, 2, 3, 4),
        range(1, 13),
        range(2, 13),
        (10, 7, 0),
    ]:
        yield {symbol: g.pick(*sizes) for symbol in symbols}


def runs(g):
    """Each binding, with all the values or with the runtime's error."""
    try:
        session = runtime.open_session(g.model)
    except Exception:  # onnxruntime's errors have no common class.
        return
    for binding in {tuple(binding.items()): binding for binding in bindings(g)}.values():
        shapes = {name: [binding.get(dim, dim) for dim in dims] for name, dims in g.inputs.items()}
        inputs = {name: DATA[: int(np.prod(shape))].reshape(shape) for name, shape in shapes.items()}
        try:
            yield binding, runtime.run(session, inputs)
        except Exception as error:
            yield binding, str(error)


def judge_failure(answer, binding, error, tally):
    tally["failed runs"] += 1
    if answer["contradictions"] or any(runtime.broken(answer, key, binding) for key in ("constraints", "assumptions")):
        return []
    # Requirements are complete only where every size is known.
    shapes = [value["shape"] for value in answer["values"].values()]
    if any(shape is None or None in (runtime.evaluate(size, binding) for size in shape) for shape in shapes):
        tally["failed runs with open sizes"] += 1
    elif gap := gap_of(error):
        tally[f"failed runs accepted ({gap})"] += 1
    else:
        return [f"it meets {answer['constraints']}, but fails: {error}"]
    return []


def judge(answer, g, binding, arrays, tally):
    everything = runtime.observed_symbols(answer, arrays) | binding
    if runtime.broken(answer, "assumptions", everything):
        tally["runs that break an assumption"] += 1
        return None
    faults = [f"{claim} rejects it" for claim in runtime.broken(answer, "constraints", everything)]
    faults += [f"it is refused: {clash}" for clash in answer["contradictions"]]
    faults = faults or list(runtime.wrong_values(answer, arrays, binding, tally))
    if faults and not is_allowed(g.model, arrays):
        tally["runs outside the specification"] += 1
        return []
    return faults


def check(command, seed, path, tally):
    g = build(seed)
    path.write_bytes(g.model.SerializeToString())
    outcomes = list(runs(g))
    if not outcomes:
        return []
    tally["graphs"] += 1
    answer = runtime.infer(command, path)
    is_bound = False
    for binding, arrays in outcomes:
        if isinstance(arrays, str):
            if faults := judge_failure(answer, binding, arrays, tally):
                return [f"seed {seed} at {binding}: {faults[0]}"]
            continue
        tally["runs"] += 1
        faults = judge(answer, g, binding, arrays, tally)
        # With all sizes given, a graph is inferred exactly even where it breaks an assumption.
        if not is_bound and not faults and (faults is None or g.chance(0.03)):
            is_bound = True
            tally["runs inferred again with --bind"] += 1
            faults = judge(runtime.infer(command, path, binding), g, binding, arrays, tally)
        if faults:
            return [f"seed {seed} at {binding}: {faults[0]}"]
    return []


def check_seeds(command, seeds, next_seed, results):
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            next_seed.value = seed + 1
            tally = Counter()
            try:
                faults = check(command, seed, Path(folder) / "graph.onnx", tally)
            except Exception as error:
                faults = [f"seed {seed}: {error!r}"]
            results.send((tally, faults))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the symshape program")
    parser.add_argument("--graphs", type=int, default=1000, help="how many graphs that onnxruntime can load to check")
    parser.add_argument("--seed", type=int, default=0, help="that of the first graph")
    parser.add_argument("--show", action="store_true", help="print the first graph and stop")
    args = parser.parse_args()
    if args.show:
        print(onnx.printer.to_text(build(args.seed).model))
        return 0
    # The runtime aborts on some inputs, so it runs in child processes, and a graph that ends one is skipped.
    processes = multiprocessing.get_context("fork")
    next_seed = processes.Value("q", args.seed)
    total, failed = Counter(), 0
    while total["graphs"] < args.graphs:
        seeds = range(next_seed.value, next_seed.value + min(GRAPHS_IN_A_PROCESS, args.graphs - total["graphs"]))
        receiver, sender = processes.Pipe(duplex=False)
        child = processes.Process(target=check_seeds, args=(args.command, seeds, next_seed, sender))
        child.start()
        sender.close()
        for _ in seeds:
            try:
                tally, faults = receiver.recv()
            except EOFError:
                total["graphs that ended the runtime"] += 1
                break
            total += tally
            failed += len(faults)
            for fault in faults:
                print(fault, flush=True)
        child.join()
    print(", ".join(f"{count} {name}" for name, count in total.items()) + f", {failed} graphs wrong")
    # Knowing nothing would never be wrong.
    return int(failed > 0 or total["exact sizes"] < 20 * (total["unknown sizes"] + total["sizes over new symbols"]))


if __name__ == "__main__":
    sys.exit(main())

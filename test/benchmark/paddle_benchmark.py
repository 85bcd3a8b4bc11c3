"""Compares `symshape infer` with Paddle's own symbolic inference on the recorded networks.

    python paddle_benchmark.py SYMSHAPE

Paddle's answers and times are those in the fixture, so record it on the same machine first
(../paddle/record/record_networks.py). Only the first result of each op counts, since Python can see no other of
Paddle's. A size is dynamic if it differs between the recorded runs.
"""

import functools
import json
import lzma
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

FIXTURE = Path(__file__).parents[1] / "formats/paddle/fixtures/networks.jsonl.xz"


def broadcast(*sizes: int) -> int:
    return functools.reduce(lambda a, b: b if a == 1 else a, sizes)


FUNCTIONS = {
    "broadcast": broadcast,
    "Broadcast": broadcast,
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Div": lambda a, b: int(a / b),
    "Min": min,
    "Max": max,
}


def split_sizes(text: str) -> list[str]:
    """`[S0, Add(S1, 2)]` has two."""
    sizes, depth = [""], 0
    for piece in re.split(r"([(),])", text[1:-1]):
        depth += (piece == "(") - (piece == ")")
        if piece == "," and depth == 0:
            sizes.append("")
        else:
            sizes[-1] += piece
    return [size.strip() for size in sizes if size]


def score(shapes: dict[str, list[Any]], record: dict[str, Any]) -> Counter[str]:
    """A size is exact if it is a formula in the inputs' sizes that gives the recorded one in every run."""
    outcomes: dict[tuple[str, int], set[str]] = {}
    seen: dict[tuple[str, int], set[int]] = {}
    for run in record["runs"]:
        inputs = {str(s): n for name, shape in run["inputs"].items() for s, n in zip(shapes[name], shape, strict=True)}
        for name, trips in run["values"].items():
            for axis, size in (pair for _, shape in trips for pair in enumerate(shape) if "." not in name):
                try:
                    outcome = "exact" if eval(str(shapes[name][axis]), FUNCTIONS | inputs) == size else "wrong"
                except (NameError, LookupError):
                    outcome = "unknown"
                outcomes.setdefault((name, axis), set()).add(outcome)
                seen.setdefault((name, axis), set()).add(size)
    counts: Counter[str] = Counter()
    for key, found in outcomes.items():
        counts["dynamic"] += len(seen[key]) > 1
        counts["exact"] += len(seen[key]) > 1 and found == {"exact"}
        counts["wrong"] += "wrong" in found
    return counts


def main() -> None:
    print(
        "| Network | Dynamic sizes | Exact | Wrong | Paddle: exact | wrong | Read, infer (ms) | Paddle: read, infer |"
    )
    print("|---|---|---|---|---|---|---|---|")
    rows = []
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        for line in lzma.decompress(FIXTURE.read_bytes()).splitlines()[1:]:
            record = json.loads(line)
            Path(file.name).write_text(json.dumps(record["program"], separators=(",", ":")))
            answer = json.loads(subprocess.check_output([sys.argv[1], "infer", file.name, "--json", "--time"]))
            tables = [answer["values"], *(block["values"] for block in answer["subgraphs"])]
            ours = score({name: value["shape"] or [] for table in tables for name, value in table.items()}, record)
            peer = record["paddle"]
            theirs = score({name: split_sizes(text) for name, text in peer["shapes"].items()}, record)
            counts = [ours["dynamic"], ours["exact"], ours["wrong"], theirs["exact"], theirs["wrong"]]
            rows.append(
                (record["name"], [*counts, answer["read_ms"], answer["infer_ms"], peer["read_ms"], peer["infer_ms"]])
            )
    rows.append(("all", [sum(column) for column in zip(*(numbers for _, numbers in rows), strict=True)]))
    for name, numbers in rows:
        print("| {} | {} | {} | {} | {} | {} | {:.1f}, {:.2f} | {:.1f}, {:.2f} |".format(name, *numbers))


if __name__ == "__main__":
    main()

"""Usage: headers_test.py ROOT COMPILER FLAG...

Every header compiles alone, all compile together and link from two units, and layers include only those above them.
"""

import functools
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SHARED = ["expr", "solve", "shape", "rules"]
FOR_KERNELS = [*SHARED, "typed", "interop"]
FOR_GRAPHS = [*SHARED, "tensor", "ops", "ir", "infer", "passes", "report", "formats"]
ALLOWED = {layer: order[: i + 1] for order in (FOR_KERNELS, FOR_GRAPHS) for i, layer in enumerate(order)}
# Precompiled, from the smallest to the largest. A header starts from one only if it includes that one anyway.
COMMON = [
    "expr/dim.hpp",
    "solve/claim.hpp",
    "shape/steps.hpp",
    "typed/bind.hpp",
    "ops/call/op_call.hpp",
    "ops/core/definition.hpp",
    "infer/inference.hpp",
    "formats/rows.hpp",
    "formats/onnx/rows/common.hpp",
    "formats/paddle/rows/common.hpp",
]


@functools.cache
def includes_of(header, with_core=True):
    text = header.read_text()
    if not with_core:
        text = re.sub(r"#ifdef SYMSHAPE_DEFINES_CORE.*?#endif", "", text, flags=re.DOTALL)
    return re.findall(r"^#include <symshape/([^>]+)", text, re.MULTILINE)


def reached_from(library, header):
    reached, pending = set(), list(includes_of(header, False))
    while pending:
        name = pending.pop()
        if name not in reached:
            reached.add(name)
            pending += includes_of(library / name, False)
    return reached


def alone_faults(library, headers, compiler, folder):
    # The core's definitions are then compiled once, as headers of their own, and not again behind each header.
    compiler = [*compiler, "-DSYMSHAPE_SHARED_CORE"]
    starts = {name: folder / name.replace("/", "_") for name in COMMON}

    def precompile(name):
        starts[name].write_text(f"#include <symshape/{name}>\n")
        subprocess.run([*compiler, "-x", "c++-header", starts[name], "-o", f"{starts[name]}.gch"], check=True)

    def compiles(header):
        reached = reached_from(library, header)
        start = [flag for name in COMMON if name in reached for flag in ("-include", starts[name])][-2:]
        source = f"#include <symshape/{header.relative_to(library)}>\n".encode()
        command = [*compiler, *start, "-fsyntax-only", "-x", "c++", "-"]
        return subprocess.run(command, input=source, check=False).returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(precompile, COMMON))
        results = zip(headers, pool.map(compiles, headers))
        return [f"{header} does not compile alone" for header, is_good in results if not is_good]


def layer_faults(library, headers):
    for header in headers:
        *folders, _ = header.relative_to(library).parts
        if folders and folders[0] not in ALLOWED:
            yield f"{header} is in no layer"
        elif folders:
            for included in includes_of(header):
                *others, _ = included.split("/")
                is_other_format = folders[0] == "formats" and len(folders) > 1 and others[0] == "formats"
                is_other_format = is_other_format and len(others) > 1 and others[1] != folders[1]
                if not others or others[0] not in ALLOWED[folders[0]] or is_other_format:
                    yield f"{header} includes {included}"


def main():
    library, compiler = Path(sys.argv[1]).resolve() / "include" / "symshape", sys.argv[2:]
    headers = sorted(library.rglob("*.hpp"))
    faults = list(layer_faults(library, headers))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        faults += alone_faults(library, headers, compiler, folder)
        includes = [f'#include "{header}"\n' for header in headers]
        (folder / "first.cpp").write_text("".join(includes) + "int main() {}\n")
        (folder / "second.cpp").write_text("".join(reversed(includes)))
        subprocess.run([*compiler, folder / "first.cpp", folder / "second.cpp", "-o", folder / "both"], check=True)
    print(*faults, f"{len(headers)} headers, {len(faults)} faults", sep="\n")
    return int(bool(faults) or not headers)


if __name__ == "__main__":
    sys.exit(main())

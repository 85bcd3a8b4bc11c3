"""Usage: headers_test.py ROOT COMPILER FLAG...

Every header compiles alone, all compile together and link from two units, and layers include only those above them.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

BASE = {"expr", "solve", "rules"}
ALLOWED = {
    "expr": {"expr"},
    "solve": {"expr", "solve"},
    "rules": BASE,
    "typed": BASE | {"typed"},
    "graph": BASE | {"graph"},
    "onnx": BASE | {"graph", "onnx"},
    "paddle": BASE | {"graph", "paddle"},
    "interop": BASE | {"typed", "interop"},
}


def layer_faults(library, headers):
    for header in headers:
        layer = header.relative_to(library).parts[0]
        for included in re.findall(r"#include <symshape/([^/>]+)", header.read_text()):
            if layer in ALLOWED and included not in ALLOWED[layer]:
                yield f"{header} includes {included}"


def main():
    library, compiler = Path(sys.argv[1]) / "include" / "symshape", sys.argv[2:]
    headers = sorted(library.rglob("*.hpp"))
    faults = list(layer_faults(library, headers))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for header in headers:
            (folder / "alone.cpp").write_text(f'#include "{header}"\n')
            if subprocess.run([*compiler, "-fsyntax-only", folder / "alone.cpp"], check=False).returncode != 0:
                faults.append(f"{header} does not compile alone")
        includes = [f'#include "{header}"\n' for header in headers]
        (folder / "first.cpp").write_text("".join(includes) + "int main() {}\n")
        (folder / "second.cpp").write_text("".join(reversed(includes)))
        subprocess.run([*compiler, folder / "first.cpp", folder / "second.cpp", "-o", folder / "both"], check=True)
    print(*faults, f"{len(headers)} headers, {len(faults)} faults", sep="\n")
    return int(bool(faults) or not headers)


if __name__ == "__main__":
    sys.exit(main())

"""Compares the operator table with the schemas of the installed onnx and onnxruntime packages.

The table's names are read from the docs, which another test keeps equal to it.
"""

import re
import sys
from pathlib import Path

import onnx
from onnxruntime.capi._pybind_state import get_all_operator_schema


def main():
    page = (Path(__file__).parents[3] / "docs" / "onnx-ops.md").read_text()
    sections = re.findall(r"^### (\S+)\n([^#]*)", page.split("<!-- The rest is generated")[1], re.MULTILINE)
    ours = {(domain, name) for domain, names in sections for name in re.findall(r"\w+", names)}
    standard = {(s.domain or "ai.onnx", s.name) for s in onnx.defs.get_all_schemas_with_history()}
    extensions = {(s.domain or "ai.onnx", s.name) for s in get_all_operator_schema()}
    faults = [f"{domain}.{name} is not in the table" for domain, name in sorted(standard - ours)]
    # An older package lacks the newest operators.
    stated = int(re.search(r"opsets 7 to (\d+)", page)[1])
    if onnx.defs.onnx_opset_version() >= stated:
        faults += [f"{domain}.{name} has no schema" for domain, name in sorted(ours - standard - extensions)]
    print(*faults, f"{len(standard)} operators in onnx {onnx.__version__}, {len(ours)} in the table", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())

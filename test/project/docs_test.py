"""Usage: docs_test.py ROOT

Every C++ example in the docs is a marked part of a compiled file, and every link leads somewhere.
"""

import re
import sys
import textwrap
from pathlib import Path


def faults_in(root, page):
    text = page.read_text()
    for marker, shown in re.findall(r"^(.*)\n```cpp\n((?s:.*?))^```", text, re.MULTILINE):
        snippet = re.fullmatch(r"<!-- snippet: (\S+) (\S+) -->", marker)
        if not snippet:
            yield f"an example has no source: {shown.splitlines()[0]}"
            continue
        source, name = (root / snippet[1]).read_text(), re.escape(snippet[2])
        marked = re.search(rf"// \[{name}\]\n(.*?) *// \[/{name}\]", source, re.DOTALL)
        if not marked or textwrap.dedent(marked[1]).strip() != shown.strip():
            yield f"the example differs from {snippet[1]}, part {snippet[2]}"
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    for target in re.findall(r"\]\(([^)#]+)[^)]*\)", prose):
        if "://" not in target and not (page.parent / target).exists():
            yield f"nothing is at {target}"


def main():
    root = Path(sys.argv[1])
    pages = [root / "README.md", *sorted((root / "docs").rglob("*.md"))]
    faults = [f"{page.name}: {fault}" for page in pages for fault in faults_in(root, page)]
    print(*faults, f"{len(pages)} pages, {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())

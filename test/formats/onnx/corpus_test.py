"""Scores the command on one part of the recorded corpus: nothing may be wrong, and nothing left unresolved."""

import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path


def main():
    command, part = sys.argv[1], Path(sys.argv[2]).resolve()
    scorer = part.parents[1] / "tools" / "score_models.py"
    with tempfile.TemporaryDirectory() as folder:
        if part.is_file():
            with tarfile.open(part) as archive:
                archive.extractall(folder, filter="data")
            part = next(Path(folder).rglob("*.onnx")).parent
        scores = subprocess.run(
            [sys.executable, scorer, "-v", part, "--", command, "infer"], capture_output=True, text=True, check=True
        ).stdout
    print(*(line for line in scores.splitlines() if line.startswith(("    ", "total"))), sep="\n")
    return int(re.search(r"wrong 0, fully resolved (\d+)/\1$", scores.strip()) is None)


if __name__ == "__main__":
    sys.exit(main())

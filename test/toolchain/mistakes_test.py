"""Usage: mistakes_test.py SOURCE COMPILER FLAG...

Builds each mistake in SOURCE, and checks that the compiler gives one short error that says what is wrong and where.
"""

import re
import subprocess
import sys
from pathlib import Path


def faults(source, command, number, line, words):
    done = subprocess.run([*command, f"-DMISTAKE={number}", str(source)], capture_output=True, text=True, check=False)
    output = (done.stdout + done.stderr).splitlines()
    errors = [index for index, text in enumerate(output) if "error:" in text]
    if done.returncode == 0 or not errors:
        return ["it builds"]
    found = [f"the error lacks {word}" for word in words if word not in output[errors[0]]]
    if "nvcc" not in Path(command[0]).name:
        found += [f"{len(errors)} errors"] * (len(errors) > 1)
        found += [f"{len(output)} lines"] * (len(output) > 40)
        found += [f"the error is on line {errors[0] + 1}"] * (errors[0] >= 10)
        found += ["the user's line is not named"] * all(f"{source.name}:{line}:" not in text for text in output)
    return found and [*found, *(text[:300] for text in output[:40])]


def main():
    source, command = Path(sys.argv[1]), sys.argv[2:]
    subprocess.run([*command, str(source)], check=True)
    checked = failed = 0
    for index, text in enumerate(source.read_text().splitlines()):
        if mistake := re.search(r"MISTAKE == (\d+) +// says: (.*)", text):
            # nvcc spells characters as numbers.
            words = [word for word in mistake[2].split() if "'" not in word or "nvcc" not in Path(command[0]).name]
            found = faults(source, command, mistake[1], index + 2, words)
            checked, failed = checked + 1, failed + bool(found)
            if found:
                print(f"mistake {mistake[1]}:", *found, sep="\n  ")
    print(f"{checked} mistakes, {failed} badly reported")
    return int(failed > 0 or checked == 0)


if __name__ == "__main__":
    sys.exit(main())

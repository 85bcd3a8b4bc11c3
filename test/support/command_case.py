"""Runs the command, whose path is the script's first argument, on files that a test makes."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

COMMAND = sys.argv[1]
MODELS = Path(__file__).parents[2] / "example/models"


class CommandCase(unittest.TestCase):
    file_name: str

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def bytes_of(self, model: Any) -> bytes:
        return bytes(model)

    def run_on(
        self, model: Any, *flags: Any, status: int = 0, verb: str = "infer", name: str = "", **options: Any
    ) -> Any:
        """The model is a path, or whatever `bytes_of` takes."""
        if not isinstance(model, Path):
            content, model = self.bytes_of(model), self.folder / (name or self.file_name)
            model.write_bytes(content)
        done = subprocess.run([COMMAND, verb, model, *flags], capture_output=True, text=True, timeout=120, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def answer(self, model: Any, *flags: Any, **options: Any) -> Any:
        return json.loads(self.run_on(model, "--json", *flags, **options).stdout)

    def shapes(self, model: Any, *flags: Any, **options: Any) -> dict[str, Any]:
        return {name: value["shape"] for name, value in self.answer(model, *flags, **options)["values"].items()}

    def refused(self, cause: str, model: Any, *flags: Any, **options: Any) -> None:
        done = self.run_on(model, *flags, status=2, **options)
        self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1), done.stderr)
        self.assertIn(cause, done.stderr)

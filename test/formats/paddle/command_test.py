"""The command on Paddle programs. Usage: command_test.py SYMSHAPE."""

import json
import re
import sys
import unittest
from pathlib import Path

from command_case import MODELS, CommandCase
from recorded_test import families, read_records

ROOT = Path(__file__).parents[3]
AUDIO = (MODELS / "audio_frontend.json").read_bytes()
NAMED = ("--input", "audio:B,T")


def network(name):
    return json.dumps(next(record["program"] for record in read_records("networks") if record["name"] == name)).encode()


class Command(CommandCase):
    file_name = "model.json"

    def test_the_frame_count_has_a_closed_form(self):
        answer = self.answer(AUDIO, *NAMED)
        self.assertEqual(answer["values"]["frame_0"]["shape"], ["B", 400, "(T - 240)//160"])
        self.assertEqual(answer["constraints"], ["T >= 400"])

    def test_unusable_files(self):
        for length in (1, 100, len(AUDIO) // 2, len(AUDIO) - 2):
            self.refused("truncated", AUDIO[:length])
        self.refused("empty", b"")
        self.refused("not a Paddle program", b'{"model_type": "bert"}')
        self.refused("not a Paddle program", b"[1, 2]")
        self.refused("not a Paddle program", b"[" * 200_000 + b"]" * 200_000)
        self.refused("paddle.jit.save", b"\x0a\x05legacy", name="model.pdmodel")
        self.refused("holds weights", b"\0\0\0\0", name="model.pdiparams")
        program = json.loads(AUDIO)
        self.refused("malformed", json.dumps(program | {"program": {}}).encode())
        program["base_code"]["version"] = 99
        self.refused("format version 99", json.dumps(program).encode())

    def test_a_file_reads_alike_however_it_was_saved(self):
        indented = json.dumps(json.loads(AUDIO), indent=2).encode()
        for text in (b"\xef\xbb\xbf" + AUDIO, b"\r\n" + indented.replace(b"\n", b"\r\n") + b"\r\n\r\n"):
            for name in ("model.json", "my modèl (1).JSON", "model"):
                self.assertEqual(self.answer(text, name=name), self.answer(AUDIO))

    def test_save_and_eval(self):
        self.run_on(AUDIO, *NAMED, "--save", self.folder / "saved")
        sizes = ("--bind", "B=2", "--bind", "T=16000")
        values = self.answer((self.folder / "saved").read_bytes(), *sizes, verb="eval")["values"]
        self.assertEqual(values["frame_0"]["shape"], [2, 400, 98])
        self.assertEqual(values, self.answer(AUDIO, *NAMED, *sizes)["values"])

    def test_annotating_fixes_the_sizes(self):
        self.run_on(AUDIO, *NAMED, "--bind", "T=16000", "-o", self.folder / "out.json")
        values = self.answer((self.folder / "out.json").read_bytes())["values"]
        self.assertEqual(values["frame_0"]["shape"], ["audio_dim0", 400, 98])

    def test_dot_explain_and_emit(self):
        self.assertIn("float32[B, 400, (T - 240)//160]", self.run_on(AUDIO, *NAMED, "--dot").stdout)
        self.assertIn('of node "frame_0" (frame)', self.run_on(AUDIO, *NAMED, "--explain", "log_0").stdout)
        self.assertIn('sym<"T">', self.run_on(AUDIO, *NAMED, verb="emit").stdout)

    def test_sharding_a_transformer(self):
        encoder = network("transformer_encoder")
        ups = [name for name, shape in self.shapes(encoder).items() if shape == [32, 64]]
        answer = self.answer(encoder, "--mesh", "tp=4", *(f"--split={name}:1=tp" for name in ups), verb="shard")
        self.assertEqual([collective["op"] for collective in answer["collectives"]], ["all_reduce"] * 3)
        self.assertEqual(answer["values"][ups[0]]["local_shape"], [32, 16])

    def test_the_ops_in_the_docs_were_recorded(self):
        listed = set(re.findall(r"[\w.]*\w", (ROOT / "docs/paddle-ops.md").read_text().split("### Covered")[1]))
        programs = json.dumps([record["program"] for family in families() for record in read_records(family)])
        recorded = {name.rstrip("_") for name in re.findall(r'"#": "\w+\.(\w+)"', programs)}
        unrecorded = (ROOT / "test/formats/paddle/unrecorded.txt").read_text().split("\n", 1)[1].split()
        self.assertEqual({name.removeprefix("builtin.") for name in listed} - recorded, set(unrecorded))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

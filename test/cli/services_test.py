"""`infer --save`, `eval` and `shard`. Usage: services_test.py SYMSHAPE [CORPUS]."""

import json
import re
import sys
import unittest
from pathlib import Path

from command_case import MODELS
from harness import OnnxCase

CORPUS = Path(sys.argv[2]) if len(sys.argv) > 2 else None
MLP = """
g (float[B, 8] x, float[8, H] up, float[H, 8] down) => (y) { h = MatMul(x, up)  a = Relu(h)  y = MatMul(a, down) }"""
RESHAPE = """g (float[A, B] x, float[C] z) => (y) <int64[1] rest = {-1}> {
  c = Shape(z)  target = Concat<axis = 0>(c, rest)  y = Reshape(x, target) }"""


def bound(**sizes):
    return [f"--bind={name}={size}" for name, size in sizes.items()]


class Services(OnnxCase):
    def saved(self, model, *flags):
        self.run_on(model, "--save", self.folder / "saved.json", *flags)
        return self.folder / "saved.json"

    def test_eval_agrees_with_inferring_at_the_same_sizes(self):
        for name, sizes in [
            ("unet", bound(batch=2, height=37, width=64)),
            ("llama_kv", bound(batch=1, seq=5, past=0, total=5)),
            ("stft_frontend", bound(batch=3, samples=16000)),
        ]:
            model = MODELS / f"{name}.onnx"
            self.assertEqual(self.shapes(self.saved(model), *sizes, verb="eval"), self.shapes(model, *sizes))

    def test_eval_refuses_what_it_cannot_answer(self):
        saved = self.saved(RESHAPE)
        self.refused("add --bind B=N --bind C=N", saved, *bound(A=1), verb="eval")
        self.refused("no input size is named", saved, *bound(A=1, B=1, C=1, D=1), verb="eval")
        self.refused("assumed C >= 1", saved, *bound(A=3, B=4, C=0), verb="eval")
        self.refused(
            "overflows",
            self.saved("g (float[N, N] x) => (y) { y = Flatten<axis = 0>(x) }"),
            *bound(N=2**40),
            verb="eval",
        )
        said = self.run_on(self.saved(MODELS / "stft_frontend.onnx"), *bound(batch=1, samples=9), verb="eval", status=1)
        self.assertIn("samples = 201", said.stderr)

    def test_a_saved_file_survives_reformatting_but_not_damage(self):
        text = self.saved(MLP).read_bytes()
        indented = json.dumps(json.loads(text), indent=1).replace("\n", "\r\n").encode()
        self.assertEqual(self.shapes(b"\xef\xbb\xbf" + indented, *bound(B=2, H=3), verb="eval")["a"], [2, 3])
        self.refused("damaged", text[:-20], verb="eval")
        self.refused("checksum", text.replace(b'["B",8]', b'["B",9]'), verb="eval")
        self.refused("newer", text.replace(b'"version":2', b'"version":3'), verb="eval")

    def sharded(self, model, *flags):
        return self.answer(model, *flags, verb="shard")

    def test_shard(self):
        flags = ["--mesh", "dp=2,tp=4", "--split", "x:0=dp", "--split", "up:1=tp"]
        answer = self.sharded(MLP, *flags, "--even")
        self.assertEqual(answer["values"]["down"]["placements"], ["replicate", "shard(0)"])
        self.assertEqual(answer["values"]["a"]["local_shape"], ["B//2", "H//4"])
        self.assertEqual([(c["op"], c["mesh_axis"]) for c in answer["collectives"]], [("all_reduce", "tp")])
        self.assertEqual(len(answer["constraints"]), 2)
        parts = [self.sharded(MLP, *flags, *bound(B=2, H=5), f"--rank={rank}")["values"]["a"] for rank in range(4)]
        self.assertEqual(sum(part["local_shape"][1] for part in parts), 5)
        self.assertIn("all_reduce over tp", self.run_on(MLP, *flags, verb="shard").stdout)

    def test_shard_refuses_bad_flags(self):
        for cause, mesh, split in [
            ("NAME=SIZE", "tp", "x:0=tp"),
            ("at least 1", "tp=0", "x:0=tp"),
            ("twice", "tp=2,tp=2", "x:0=tp"),
            ("no axis", "tp=2", "x:0=dp"),
            ("no value is named", "tp=2", "z:0=tp"),
            ("VALUE:AXIS", "tp=2", "x=tp"),
            ("axis", "tp=2", "x:7=tp"),
        ]:
            self.refused(cause, MLP, "--mesh", mesh, "--split", split, verb="shard")

    @unittest.skipUnless(CORPUS, "needs the corpus")
    def test_bert_needs_one_all_reduce_for_each_block(self):
        bert = CORPUS / "models/bert.onnx"
        shapes = self.shapes(bert)
        axes = {name: shape.index(80) for name, shape in shapes.items() if shape in ([48, 80], [80, 48])}
        answer = self.sharded(
            bert, "--mesh", "dp=2,tp=4", *(f"--split={name}:{axis}=tp" for name, axis in axes.items())
        )
        blocks = [(c["op"], re.search(r"layer\.\d", c["value"])[0]) for c in answer["collectives"]]
        self.assertEqual(blocks, [("all_reduce", "layer.0"), ("all_reduce", "layer.1")])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

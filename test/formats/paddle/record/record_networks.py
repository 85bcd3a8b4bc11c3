"""Exports whole networks with paddle.jit.save, and records their shapes at several sizes.

Each record also has the sizes that Paddle's own symbolic inference gives, and the time that it takes. The audio front
end is copied to example/models.
"""

import json
import shutil
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import paddle
from oracle import FIXTURES, Record, Runner, infer_symbolically, run_record, symbolic_shapes, write_records

nn = paddle.nn
Layer: Any = nn.Layer
VISION = """
    resnet18 vgg11 alexnet mobilenet_v1 mobilenet_v2 mobilenet_v3_small shufflenet_v2_x0_25 squeezenet1_1 densenet121
    googlenet inception_v3 resnext50_32x4d
"""


class Encoder(Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.words, self.positions = nn.Embedding(50, 32), nn.Embedding(64, 32)
        self.layers = nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 64), 3)

    def forward(self, ids: Any) -> Any:
        mask = (ids > 0).unsqueeze([1, 2])
        return self.layers(self.words(ids) + self.positions(paddle.arange(ids.shape[1])), mask)[:, 0]


class Decoder(Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.TransformerDecoder(nn.TransformerDecoderLayer(32, 4, 64), 2)

    def forward(self, x: Any, memory: Any, keys: Any, values: Any) -> Any:
        past, length = keys.shape[3], x.shape[1]
        mask = paddle.arange(past + length).unsqueeze(0) <= paddle.arange(past, past + length).unsqueeze(1)
        fresh = self.layers.gen_cache(memory)
        caches = [(nn.MultiHeadAttention.Cache(keys[i], values[i]), fresh[i][1]) for i in range(2)]
        y, caches = self.layers(x, memory, mask, None, caches)
        return y, paddle.stack([cache[0].k for cache in caches]), paddle.stack([cache[0].v for cache in caches])


class Tagger(Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.words, self.lstm, self.head = nn.Embedding(50, 8), nn.LSTM(8, 6, 2, "bidirect"), nn.Linear(12, 5)

    def forward(self, ids: Any) -> Any:
        y, (hidden, _) = self.lstm(self.words(ids))
        return self.head(y), hidden.transpose([1, 0, 2]).flatten(1)


class Unrolled(Layer):  # type: ignore[misc]
    """A cell in a loop over time, which Paddle exports with tensor arrays."""

    def __init__(self) -> None:
        super().__init__()
        self.rnn = nn.RNN(nn.LSTMCell(8, 6))

    def forward(self, x: Any) -> Any:
        return self.rnn(x)[0]


class AudioFrontEnd(Layer):  # type: ignore[misc]
    """Log mel features from windows of 25 ms, one every 10 ms at 16 kHz."""

    def __init__(self) -> None:
        super().__init__()
        self.window, self.mel = self.create_parameter([400, 1]), self.create_parameter([80, 201])
        self.subsample = nn.Conv1D(80, 16, 3, stride=2, padding=1)

    def forward(self, audio: Any) -> Any:
        frames = paddle.signal.frame(audio, 400, 160)
        power = paddle.fft.rfft(frames * self.window, axis=1).abs().square()
        features = paddle.log(paddle.matmul(self.mel, power).clip(min=1e-10))
        return features, self.subsample(features)


class Denoiser(Layer):  # type: ignore[misc]
    def forward(self, audio: Any) -> Any:
        spectrum = paddle.signal.stft(audio, 64, 16)
        frames = paddle.fft.irfft(spectrum * nn.functional.sigmoid(spectrum.abs()), axis=1)
        return paddle.signal.overlap_add(frames, 16)[:, 32:-32]


class Adaptive(Layer):  # type: ignore[misc]
    """Data decides which branch runs, and how often the loop does."""

    def __init__(self) -> None:
        super().__init__()
        self.step = nn.Linear(8, 8)

    def forward(self, x: Any) -> Any:
        if x[0, 0, 0] > 0.5:
            y = self.step(x)
        else:
            y = paddle.concat([x[:, :, 4:], x[:, :, :4]], axis=2)
        total = x[0, 0, 1]
        while total < 3:
            y = nn.functional.relu(self.step(y)) + y.mean(axis=1, keepdim=True)
            total = total + x[0, 0, 2]
        return y.reshape([-1, 8])


class Generator(Layer):  # type: ignore[misc]
    """Doubles the length of its prompt, a token at a time."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.head = nn.Embedding(50, 8), nn.Linear(8, 50)

    def forward(self, ids: Any) -> Any:
        for _ in range(ids.shape[1]):
            ids = paddle.concat([ids, self.head(self.words(ids).mean(1)).argmax(-1, keepdim=True)], 1)
        return ids


class Patches(Layer):  # type: ignore[misc]
    """A block of a vision Transformer, whose tokens become an image again."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.qkv = nn.Conv2D(3, 16, 8, 8), nn.Linear(16, 48)
        self.token, self.positions = self.create_parameter([1, 1, 16]), self.create_parameter([1, 16, 4, 4])

    def forward(self, image: Any) -> Any:
        x = self.embed(image)
        batch, _, height, width = x.shape
        x = (x + nn.functional.interpolate(self.positions, [height, width], mode="bicubic")).flatten(2)
        x = paddle.concat([self.token.expand([batch, -1, -1]), x.transpose([0, 2, 1])], 1)
        qkv = self.qkv(x).reshape([-1, x.shape[1], 3, 4, 4]).transpose([2, 0, 3, 1, 4])
        y = nn.functional.softmax(paddle.matmul(qkv[0], qkv[1], transpose_y=True)) @ qkv[2]
        y = y.transpose([0, 1, 3, 2]).reshape([0, 16, -1])[:, :, 1:].reshape([batch, 16, height, width])
        return nn.functional.interpolate(y, scale_factor=8)


# Each input has a type and a shape, whose letters are dynamic. Then come the sizes to run at.
Inputs = dict[str, tuple[str, list[Any]]]
IDS: Inputs = {"ids": ("int64", ["B", "T"])}
AUDIO: Inputs = {"audio": ("float32", ["B", "T"])}
STEPS: Inputs = {"x": ("float32", ["B", "T", 8])}
CACHE = ("float32", [2, "B", 4, "P", 8])
DECODER: Inputs = {
    "x": ("float32", ["B", "T", 32]),
    "memory": ("float32", ["B", "S", 32]),
    "keys": CACHE,
    "values": CACHE,
}
SHORT = [{"B": 2, "T": 7, "S": 5, "P": 3}, {"B": 1, "T": 1, "S": 9, "P": 12}, {"B": 3, "T": 18, "S": 2, "P": 0}]
LONG = [{"B": 2, "T": 400}, {"B": 1, "T": 1039}, {"B": 3, "T": 1040}, {"B": 1, "T": 16000}]
IMAGES = [{"B": 1, "H": 96, "W": 131}, {"B": 2, "H": 109, "W": 90}, {"B": 1, "H": 158, "W": 103}]


def record(name: str, make: Callable[[], Any], inputs: Inputs, all_sizes: list[dict[str, int]]) -> Record:
    paddle.disable_static()
    paddle.seed(0)
    with tempfile.TemporaryDirectory() as folder, paddle.utils.unique_name.guard():
        network = make()
        network.eval()
        specs = [
            paddle.static.InputSpec([None if isinstance(dim, str) else dim for dim in dims], dtype, input_name)
            for input_name, (dtype, dims) in inputs.items()
        ]
        paddle.jit.save(network, f"{folder}/model", specs)
        if name == "audio_frontend":
            shutil.copy(f"{folder}/model.json", FIXTURES.parents[3] / "example/models/audio_frontend.json")
        with open(f"{folder}/model.json") as file:
            saved = json.load(file)

        paddle.enable_static()
        times = []
        for _ in range(5):
            program = paddle.static.Program()
            start = time.process_time()
            paddle.base.core.deserialize_pir_program(f"{folder}/model.json", program)
            middle = time.process_time()
            infer_symbolically(program)
            times.append((middle - start, time.process_time() - middle))
        peer = {"shapes": symbolic_shapes(program)}
        read_ms, infer_ms = (1000 * min(column) for column in zip(*times, strict=True))

        with paddle.static.scope_guard(paddle.static.Scope()):
            executor = paddle.static.Executor(paddle.CPUPlace())
            runner = Runner(paddle.static.load_inference_model(f"{folder}/model", executor)[0])
            random = np.random.default_rng(1)
            runs = []
            for sizes in all_sizes:
                feed = {
                    input_name: random.uniform(
                        0.2, 40 if dtype == "int64" else 0.9, [sizes[d] if isinstance(d, str) else d for d in dims]
                    ).astype(dtype)
                    for input_name, (dtype, dims) in inputs.items()
                }
                runs.append(run_record(feed, runner.run(feed)) | {"corner": False})
    print(name, flush=True)
    return {
        "name": name,
        "flags": [],
        "program": saved,
        "runs": runs,
        "paddle": peer | {"read_ms": read_ms, "infer_ms": infer_ms},
    }


def main() -> None:
    records = [
        record("audio_frontend", AudioFrontEnd, AUDIO, LONG),
        record("denoiser", Denoiser, AUDIO, LONG[:3]),
        record("transformer_encoder", Encoder, IDS, SHORT),
        record("transformer_decoder", Decoder, DECODER, SHORT),
        record("lstm", Tagger, IDS, SHORT),
        record("lstm_cell_loop", Unrolled, STEPS, SHORT),
        record("if_and_while", Adaptive, STEPS, SHORT + [{"B": b, "T": 4} for b in range(1, 5)]),
        record("generation_loop", Generator, IDS, SHORT),
        record("mfcc", lambda: paddle.audio.features.MFCC(16000, 13, 256, 128, n_mels=20), AUDIO, LONG),
        record("vision_transformer", Patches, {"image": ("float32", ["B", 3, "H", "W"])}, IMAGES),
    ]
    for name in VISION.split():
        # Paddle cannot export ShuffleNet with a dynamic height and width.
        images: Inputs = {"image": ("float32", ["B", 3, 64, 96] if "shuffle" in name else ["B", 3, "H", "W"])}
        # These two have no adaptive pooling before a dense layer.
        is_strict = name in ("alexnet", "googlenet")
        sizes = [{"B": 1, "H": 224, "W": 226}, {"B": 2, "H": 227, "W": 223}] if is_strict else IMAGES
        records.append(record(name, getattr(paddle.vision.models, name), images, sizes))
    write_records("networks", records)


if __name__ == "__main__":
    main()

"""A voice in ONNX Runtime."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from safetensors.numpy import load_file

from phonoscope.audio import Samples
from phonoscope.errors import PhonoscopeError
from phonoscope.synthesis.phrases import Phrase, Reader, check_speed, rest_samples
from phonoscope.text.reading.corrections import LexiconInput
from phonoscope.text.reading.writing import Writing

GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE = "voice.onnx", "voice.json", "model.safetensors"
INPUTS = ("ids", "gaps", "rise", "emphasis", "voice", "speed")
CHECKSUM_SIZE = 32
# The rest of a config may have shaped the graph.
_UNSHAPING = (
    "architectures", "auto_map", "dtype", "license", "scores", "sparcle", "training_data",
    "transformers_version", "voices",
)  # fmt: skip


class Voice:
    """Speaks as `pipeline("text-to-speech")` does. `phonoscope.load_voice` makes one.

    Attributes:
        voices: The vector of each training speaker, the default first.
    """

    def __init__(self, session: Any, settings: Mapping[str, Any], weights: Any = None) -> None:
        self._session, self._weights = session, weights  # The session reads them in place.
        self.sampling_rate: int = settings["sampling_rate"]
        self.voices = {name: np.asarray(v, np.float32) for name, v in settings["voices"].items()}
        self.reader = Reader.of(settings)
        self.writing = Writing(**settings["writing"])

    def __call__(self, text: str, **options: Any) -> Samples:
        """The whole of what `stream` gives."""
        return np.concatenate(list(self.stream(text, **options)))

    def stream(
        self,
        text: str,
        *,
        voice: str | None = None,
        speed: float = 1.0,
        lexicon: LexiconInput | None = None,
    ) -> Iterator[Samples]:
        """Samples for each sentence in turn. All of the text is checked before the first."""
        check_speed(speed)
        if voice is not None and voice not in self.voices:
            raise PhonoscopeError(f"Unknown voice {voice!r}. Choose from {', '.join(self.voices)}.")
        vector = self.voices[voice or next(iter(self.voices))]
        phrases = self.reader.phrases(self.writing.normalize(text, lexicon))
        return (self._speak(phrase, vector, speed) for phrase in phrases)

    def _speak(self, phrase: Phrase, vector: np.ndarray, speed: float) -> Samples:
        emphasis, pace = (np.array(each, np.float32) for each in (phrase.emphasis, speed))
        inputs = dict(
            zip(INPUTS, (*phrase.spelling, phrase.rise, emphasis, vector, pace), strict=True)
        )
        samples = self._session.run(None, inputs)[0]
        return np.pad(samples, (rest_samples(phrase, self.sampling_rate, speed), 0))


def open_voice(folder: Path) -> Voice | None:
    """An exported voice, or a checkpoint whose graph is whole and is of its config.

    A checkpoint's graph holds no weights, and reads those of its safetensors.
    """
    if not (folder / GRAPH_FILE).is_file():
        return None
    graph = (folder / GRAPH_FILE).read_bytes()
    if (folder / SETTINGS_FILE).is_file():
        if not is_stamped(graph, {}):
            raise PhonoscopeError(f"{folder / GRAPH_FILE} is damaged. Export the voice again.")
        return Voice(_session(graph, {}), json.loads((folder / SETTINGS_FILE).read_bytes()))
    config = json.loads((folder / "config.json").read_bytes())
    if not (is_stamped(graph, config) and (folder / WEIGHTS_FILE).is_file()):
        return None
    from onnxruntime import OrtValue

    weights = load_file(folder / WEIGHTS_FILE)
    tokenizer = json.loads((folder / "tokenizer_config.json").read_bytes())
    wanted = {name: each for name, each in weights.items() if placeholder(name) in graph}
    values = {name: OrtValue.ortvalue_from_numpy(widened(each)) for name, each in wanted.items()}
    settings = settings_of(config, tokenizer, weights["voice_vectors"])
    return Voice(_session(graph, values), settings, values)


def settings_of(
    config: Mapping[str, Any], tokenizer: Mapping[str, Any], vectors: np.ndarray
) -> dict[str, Any]:
    """All that speaking needs beside the graph."""
    return {field.name: config[field.name] for field in fields(Reader)} | {
        "sampling_rate": config["sampling_rate"],
        "writing": {f.name: tokenizer[f.name] for f in fields(Writing) if f.name in tokenizer},
        "voices": dict(zip(config["voices"], vectors.tolist(), strict=True)),
    }


def placeholder(name: str) -> bytes:
    """Where a graph says that a weight is kept."""
    return f"[{name}]".encode()


def widened(weight: np.ndarray) -> np.ndarray:
    return weight.astype(np.float32 if weight.dtype.kind == "f" else np.int64, copy=False)


def checksum(graph: bytes, config: Mapping[str, Any]) -> bytes:
    """What the last `CHECKSUM_SIZE` bytes of a graph's file should be."""
    shaping = {name: value for name, value in config.items() if name not in _UNSHAPING}
    digest = xxhash.xxh3_128(json.dumps(shaping, sort_keys=True).encode())
    digest.update(memoryview(graph)[:-CHECKSUM_SIZE])
    return digest.hexdigest().encode()


def is_stamped(graph: bytes, config: Mapping[str, Any]) -> bool:
    return graph[-CHECKSUM_SIZE:] == checksum(graph, config)


def _session(graph: bytes, weights: Mapping[str, Any]) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        options.intra_op_num_threads = int(threads)
    if weights:
        options.add_external_initializers([*weights], [*weights.values()])
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

"""A model's outputs for one whole recording."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from phonoscope.audio import Seconds
from phonoscope.recognition.clock import TICK_SECONDS, TICKS_PER_FRAME

Array = NDArray[np.float32]
Outputs = dict[str, Array]  # `SpamOutput` for one window, without the batch axis


def _nothing() -> Array:
    return np.zeros(0, np.float32)


@dataclass(frozen=True)
class FrameScores:
    """The fields of `SpamOutput`, joined across windows. Those of the other method are empty."""

    name: str
    duration: Seconds
    activations: Array = field(default_factory=_nothing)
    embeddings: Array = field(default_factory=_nothing)
    boundary_logits: Array = field(default_factory=_nothing)
    previous_activations: Array = field(default_factory=_nothing)
    filter_bank: Array = field(default_factory=_nothing)
    letter_scores: Array = field(default_factory=_nothing)
    pronunciation: Array = field(default_factory=_nothing)

    def excerpt(self, first: int, end: int, name: str | None = None) -> "FrameScores":
        """The ticks from `first` to `end`, as a recording of their own."""
        ticks, arrays = TICKS_PER_FRAME * len(self.activations), {}
        for key, values in vars(self).items():
            if isinstance(values, np.ndarray) and len(values):
                size = ticks // len(values)  # in ticks: 1, or a frame's
                arrays[key] = values[first // size : first // size - (first - end) // size]
        return FrameScores(name or self.name, (end - first) * TICK_SECONDS, **arrays)


def keep_frames(outputs: Outputs, kept: slice) -> Outputs:
    """Cut every output to the `kept` frames, whether it comes in frames or in ticks."""
    frames = len(outputs["activations"])
    return {
        name: values[kept.start * (len(values) // frames) : kept.stop * (len(values) // frames)]
        for name, values in outputs.items()
    }


class Stitcher:
    """Joins the kept frames of successive windows, without ever holding them twice."""

    def __init__(self, *, for_assessing: bool = False) -> None:
        self._unwanted = () if for_assessing else ("pronunciation",)  # as large as all the rest
        self._buffers: dict[str, bytearray] = {}
        self._widths: dict[str, tuple[int, ...]] = {}

    def add(self, outputs: Outputs, kept: slice) -> None:
        for name, values in keep_frames(outputs, kept).items():
            if name in self._unwanted:
                continue
            self._buffers.setdefault(name, bytearray()).extend(np.ascontiguousarray(values).data)
            self._widths[name] = values.shape[1:]

    def joined(self, name: str, duration: Seconds) -> FrameScores:
        arrays = {
            key: np.frombuffer(buffer, np.float32).reshape(-1, *self._widths[key])
            for key, buffer in self._buffers.items()
        }
        return FrameScores(name, duration, **arrays)


def sigmoid(values: NDArray[np.floating]) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values), np.float32)

"""Overlapping windows over a stream of audio, so that any length takes the same memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phonoscope.recognition.clock import FRAME_SAMPLES, frame_count


@dataclass(frozen=True)
class Window:
    """Whole frames of samples. The `kept` frames of successive windows tile the recording."""

    samples: NDArray[np.float32]
    kept: slice


def windows(blocks: Iterable[NDArray[np.float32]], *, frames: int, margin: int) -> Iterator[Window]:
    """Windows of up to `frames` frames, each keeping all but `margin` frames at a seam."""
    pending = np.zeros(0, np.float32)
    first_kept = 0
    for block in blocks:
        pending = np.concatenate([pending, block]) if len(pending) else block
        while len(pending) > frames * FRAME_SAMPLES:
            yield Window(pending[: frames * FRAME_SAMPLES], slice(first_kept, frames - margin))
            pending, first_kept = pending[(frames - 2 * margin) * FRAME_SAMPLES :], margin
    if len(pending) >= FRAME_SAMPLES:
        count = frame_count(len(pending))
        samples = np.zeros(count * FRAME_SAMPLES, np.float32)
        samples[: len(pending)] = pending
        yield Window(samples, slice(first_kept, count))

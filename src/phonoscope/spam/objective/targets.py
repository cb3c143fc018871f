"""Timed phones as what the network should give on each tick and each segment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from phonoscope.metrics.contrasts import contrasts_of
from phonoscope.recognition.search.segment_cues import kind_of, probes, timing_cues

BOUNDARY_SPREAD_TICKS = 1.1
PAUSE_WEIGHT = 0.5
MARKED_WEIGHT = 3.0  # of a phone with a contrast, since few have one
JITTER_TICKS = 1.0  # segments are judged between boundaries that were found, and so are a bit off


class Targets(NamedTuple):
    """Segments are the phones of all rows. Their ticks count on from row to row."""

    labels: Tensor  # (batch, ticks)
    weights: Tensor  # (batch, ticks): 0 in padding, and less in a long phone than a short one
    boundaries: Tensor  # (batch, ticks): 1 at a boundary, fading with distance
    segment_labels: Tensor  # (segments,)
    segment_weights: Tensor  # (segments,)
    spans: Tensor  # (segments, 2)
    probes: Tensor  # (segments, PROBES)
    cues: Tensor  # (segments, CUES)


class Example(NamedTuple):
    numbers: NDArray[np.int64]  # of each phone's label
    spans: NDArray[np.float64]  # (phones, 2), in ticks
    ticks: int


class TargetMaker:
    def __init__(self, labels: Sequence[str]) -> None:
        self.kinds = np.array([kind_of(label) for label in labels])
        self.weights = np.array([MARKED_WEIGHT if any(contrasts_of(x)) else 1 for x in labels])

    def __call__(
        self, examples: Sequence[Example], ticks: int, random: np.random.Generator | None = None
    ) -> Targets:
        """For a batch padded to `ticks`. With `random`, the segments' edges are jittered."""
        labels = np.zeros((len(examples), ticks), np.int64)
        weights, boundaries = np.zeros((2, *labels.shape), np.float32)
        segments = []
        for row, example in enumerate(examples):
            heard = row, slice(0, example.ticks)
            owners = _mark(example, labels[heard], weights[heard], boundaries[heard])
            cuts = np.append(np.flatnonzero(np.diff(owners, prepend=-2)), example.ticks)
            numbers = labels[row, cuts[:-1]]
            if random:
                room = (np.minimum(np.diff(cuts)[:-1], np.diff(cuts)[1:]) - 1) // 2
                cuts[1:-1] += (
                    random.normal(0, JITTER_TICKS, len(room)).round().clip(-room, room).astype(int)
                )
            columns = (
                numbers,
                self.weights[numbers].astype(np.float32),
                np.column_stack([cuts[:-1], cuts[1:]]) + row * ticks,
                probes(cuts, example.ticks) + row * ticks,
                timing_cues(cuts, self.kinds[numbers]),
            )
            segments.append([column[numbers > 0] for column in columns])
        arrays = labels, weights, boundaries, *map(np.concatenate, zip(*segments, strict=True))
        return Targets(*map(torch.from_numpy, arrays))


def _mark(
    example: Example,
    labels: NDArray[np.int64],
    weights: NDArray[np.float32],
    boundaries: NDArray[np.float32],
) -> NDArray[np.integer]:
    """Write one row's ticks. Returns the phone that owns each, or -1."""
    weights[:] = PAUSE_WEIGHT
    present = example.spans[:, 1] - example.spans[:, 0] > 0.5
    if not present.any():
        return np.full(len(labels), -1)
    numbers, (starts, ends) = example.numbers[present], example.spans[present].T
    time = np.arange(len(labels))
    owners = np.searchsorted(starts, time + 0.5, side="right") - 1
    spoken = (owners >= 0) & (time + 0.5 < ends[owners])
    labels[spoken] = numbers[owners[spoken]]
    weights[spoken] = np.sqrt(10 / (ends - starts).clip(min=3))[owners[spoken]]
    distance = np.abs(time[:, None] - np.concatenate([starts, ends])).min(1)
    boundaries[:] = np.exp(-0.5 * (distance / BOUNDARY_SPREAD_TICKS) ** 2)
    return np.where(spoken, owners, -1)

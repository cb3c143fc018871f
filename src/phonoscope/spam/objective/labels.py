"""Chunks as the one tensor that a `Trainer` passes on, so that any phone can be a label."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonoscope.annotation import Chunk
from phonoscope.errors import PhonoscopeError

PADDING = -100  # what a Trainer pads with
UNTIMED = (-1.0, -1.0)
LONGEST_LABEL = 14


def encode_labels(rows: Sequence[Sequence[Mapping[str, Any]]]) -> NDArray[np.float32]:
    """`(batch, phones, 2 + LONGEST_LABEL)`: a start and an end in seconds, then code points."""
    shape = len(rows), max(1, *map(len, rows)), 2 + LONGEST_LABEL
    labels = np.full(shape, PADDING, np.float32)
    for row, chunks in zip(labels, rows, strict=True):
        for target, chunk in zip(row, chunks, strict=False):
            if len(text := chunk["text"]) > LONGEST_LABEL:
                raise PhonoscopeError(f"{text!r} is too long for one phone.")
            target[: 2 + len(text)] = [*chunk["timestamp"], *map(ord, text)]
    return labels


def decode_labels(labels: ArrayLike) -> list[list[Chunk]]:
    return [
        [
            {"text": "".join(chr(int(c)) for c in codes if c > 0), "timestamp": (start, end)}
            for start, end, *codes in row
            if not math.isclose(start, PADDING)
        ]
        for row in np.asarray(labels, float).round(4).tolist()
    ]

"""The channels of the activation map, and which of them each phone turns on."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from phonoscope.phonology import FEATURE_NAMES, features
from phonoscope.phonology.symbols import MARKS, TIE

SILENCE = ""  # the label of silence, always first among labels
SILENCE_CHANNEL = "silence"
FEATURE_CHANNELS = tuple(name + sign for name in FEATURE_NAMES for sign in "+-")
STOP_CHANNELS = ("closure+", "closure-", "release+", "release-")
CLOSURE, RELEASE = (1, 0, 0, 1), (0, 1, 1, 0)  # the two parts of a stop, on those channels
ALL_CHANNELS = (SILENCE_CHANNEL, *FEATURE_CHANNELS, *STOP_CHANNELS)


def feature_bits(phone: str) -> NDArray[np.bool_]:
    """`(segments, FEATURE_CHANNELS)`: which channels each segment of a phone turns on."""
    values = features(phone)
    return np.stack([values > 0, values < 0], axis=-1).reshape(len(values), -1)


def channel_vectors(
    labels: Sequence[str], channels: Sequence[str], stop_part: Sequence[int] | None = None
) -> NDArray[np.float32]:
    """`(labels, channels)` from 0 to 1. A run such as `aɪ` is the mean of its segments.

    With `stop_part`, each stop or affricate stands for its `CLOSURE` or its `RELEASE`.
    """
    vectors = np.zeros((len(labels), len(ALL_CHANNELS)), np.float32)
    for row, label in zip(vectors, labels, strict=True):
        if label == SILENCE:
            row[0] = 1
        else:
            row[1 : 1 + len(FEATURE_CHANNELS)] = feature_bits(label).mean(0)
            if stop_part and is_stop(label):
                row[-len(STOP_CHANNELS) :] = stop_part
    return vectors[:, [ALL_CHANNELS.index(channel) for channel in channels]]


@lru_cache(4096)
def is_vowel(label: str) -> bool:
    return label != SILENCE and bool((features(label)[:, FEATURE_NAMES.index("syl")] > 0).any())


@lru_cache(4096)
def is_sonorant(label: str) -> bool:
    """Voiced ones only: PanPhon counts h and ʔ among the sonorants."""
    columns = [FEATURE_NAMES.index("son"), FEATURE_NAMES.index("voi")]
    return label != SILENCE and bool((features(label)[:, columns] > 0).all())


@lru_cache(4096)
def marks(label: str) -> frozenset[tuple[str, bool]]:
    """A label's diacritics and tie bars, each with whether it stands on a vowel."""
    return frozenset(
        (symbol, is_vowel(label)) for symbol in label if symbol in MARKS or symbol == TIE
    )


def is_stop(label: str) -> bool:
    columns = [FEATURE_NAMES.index("son"), FEATURE_NAMES.index("cont")]
    return label != SILENCE and bool((features(label)[:, columns] < 0).all())

"""Places where a long text and free recognition agree, so that it can be aligned piece by piece."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from phonoscope.annotation import Segment
from phonoscope.phonology import FEATURE_NAMES, features
from phonoscope.recognition.clock import TICK_SECONDS
from phonoscope.text.g2p import Word

REACH = 12  # phones on each side of an anchor that must mostly agree
LEAST_AGREEMENT = 0.62  # unrelated speech agrees about 0.35
SHORTEST_PIECE_TICKS, CHOICE_TICKS = 600, 400


class Anchor(NamedTuple):
    """The tick at which a word starts."""

    word: int
    tick: int


def find_anchors(words: Sequence[Word], heard: Sequence[Segment]) -> list[Anchor]:
    """In order, and some seconds apart. Phones are compared by their broad classes."""
    spelled = [_spelled(word) for word in words]
    classes = [_classes(phone.text) for phone in heard]
    written, said = "".join(spelled), "".join(classes)
    ticks = np.repeat([round(p.start / TICK_SECONDS) for p in heard], [*map(len, classes)])
    partners, edits = np.full(len(written) + 1, -1), np.zeros(len(written) + 1)
    for tag, first, end, other_first, other_end in Levenshtein.opcodes(written, said).as_list():
        if tag == "equal":
            partners[first:end] = range(other_first, other_end)
        elif tag == "insert":
            edits[first] += other_end - other_first
        else:
            edits[first:end] += 1
    window = np.ones(2 * REACH + 1) / (2 * REACH + 1)
    agreement = 1 - np.convolve(np.pad(edits, REACH, constant_values=1), window, "valid")

    starts = np.cumsum([0, *map(len, spelled)])[:-1]
    numbers = np.flatnonzero((partners[starts] >= 0) & (agreement[starts] >= LEAST_AGREEMENT))
    times, strengths = ticks[partners[starts[numbers]]], agreement[starts[numbers]]
    anchors, last = [], 0
    while (first := int(np.searchsorted(times, last + SHORTEST_PIECE_TICKS))) < len(times):
        best = first + strengths[first : times.searchsorted(times[first] + CHOICE_TICKS)].argmax()
        anchors.append(Anchor(int(numbers[best]), last := int(times[best])))
    return anchors


def _spelled(word: Word) -> str:
    phones = (phone for part in word.parts for phone in part.variants[0].phones)
    return "".join(_classes(phone.sounds[0]) for phone in phones if phone.sounds)


@lru_cache(4096)
def _classes(label: str) -> str:
    return "".join(
        _class(dict(zip(FEATURE_NAMES, row > 0, strict=True))) for row in features(label)
    )


def _class(has: dict[str, bool]) -> str:
    if has["son"] and not has["cons"] and not has["cor"]:
        return "a" if has["lo"] else "u" if has["round"] else "i" if has["hi"] else "e"
    if has["son"]:
        return "n" if has["nas"] else "l"
    if has["cont"] or has["delrel"]:
        return "s" if has["cor"] else "f"
    return "t" if has["cor"] else "p" if has["ant"] else "k"

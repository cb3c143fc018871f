"""Noticing that a transcript is not of this audio, since alignment forces any that it is given."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from phonoscope.annotation import Segment
from phonoscope.recognition.alignment.forced import PAUSE, Alignment
from phonoscope.recognition.frame_scores import sigmoid
from phonoscope.recognition.pronunciation.goodness import Goodness
from phonoscope.recognition.search.paths import AlignmentError

# A fault is a phone that was not said, or one that was said and is not in the transcript.
USUAL_FAULTS_PER_PHONE = 0.35
# Excess faults for a warning and for a refusal. A longer transcript, where chance has more tries,
# is allowed more.
WARNED_FAULTS, REFUSED_FAULTS = 0.6, 1.6
PHONES_IN_ONE = 2  # free recognition may hear one phone as this many
PHONES_IN_A_WORD = 2
REFUSED_SHARE = 0.2
# One word has too few phones to count faults in, so it is judged whole. These limits flag about 3%
# of right words in unseen languages, and 90% of wrong ones.
MOST_PHONES_JUDGED_WHOLE = 15
WHOLE_LIMIT, DOUBT_WEIGHT = 0.8, 0.3


@dataclass(frozen=True)
class Mismatch:
    """The costs of some of an alignment's segments, and their ticks of speech.

    A right transcript costs about nothing, and that of another sentence about 0.3 a tick.
    """

    cost: float = 0.0
    speech: int = 0

    @classmethod
    def of(cls, alignment: Alignment, segments: slice | NDArray[np.bool_] = slice(None)) -> Self:
        return cls(float(alignment.costs[segments].sum()), int(alignment.speech[segments].sum()))

    def __add__(self, other: "Mismatch") -> "Mismatch":
        return Mismatch(self.cost + other.cost, self.speech + other.speech)

    @property
    def rate(self) -> float:
        return self.cost / (self.speech + 5)

    @property
    def fit(self) -> float:
        """From 0 to 1, and a half where a sentence's text is as likely wrong as right."""
        return round(float(sigmoid(np.array((0.18 - self.rate) / 0.06))), 4)

    @property
    def is_doubtful(self) -> bool:
        return self.cost > 0.17 * self.speech + 4

    @property
    def is_hopeless(self) -> bool:
        """Strict, since a refusal loses an utterance, and field recordings can fit badly."""
        return self.cost > 0.35 * self.speech + 15 or (self.cost > 0 and not self.speech)


def report_misfit(
    name: str, alignment: Alignment, goodness: Goodness, heard: Sequence[Segment]
) -> None:
    """Raise if much of the transcript does not fit. If only a stretch does not, warn of it.

    `heard` is free recognition of the same audio.
    """
    is_phone = alignment.tokens != PAUSE
    counts = np.bincount(alignment.locate(heard), minlength=len(is_phone))
    surplus = (counts - PHONES_IN_ONE * is_phone).clip(min=0)
    faults = is_phone * (1 - goodness.scores) + surplus
    phones = is_phone + surplus

    # The worst stretch is the largest rise of the running excess of faults.
    running = np.cumsum(np.append(0, faults - USUAL_FAULTS_PER_PHONE * phones))
    rises = running - np.minimum.accumulate(running)
    end = int(rises.argmax())
    excess = rises[end] - math.log(is_phone.sum())
    if excess > WARNED_FAULTS:
        start = int(running[:end].argmin())
        unwritten = 2 * surplus[start:end].sum() > faults[start:end].sum()
        message = _message(name, alignment, start, end, unwritten=unwritten)
        is_widespread = phones[start:end].sum() >= REFUSED_SHARE * phones.sum()
        if not heard or (excess > REFUSED_FAULTS and is_widespread):
            raise AlignmentError(message)
        warnings.warn(message, stacklevel=2)
    elif surplus.max() >= PHONES_IN_A_WORD:
        worst = int(surplus.argmax())
        warnings.warn(_message(name, alignment, worst, worst + 1, unwritten=True), stacklevel=2)
    elif is_phone.sum() <= MOST_PHONES_JUDGED_WHOLE:
        doubt = -np.log(goodness.scores[is_phone] + 1e-3).mean()
        if Mismatch.of(alignment).rate + DOUBT_WEIGHT * doubt > WHOLE_LIMIT:
            first, last = np.flatnonzero(is_phone)[[0, -1]].tolist()
            warnings.warn(_message(name, alignment, first, last + 1, unwritten=False), stacklevel=2)


def _message(name: str, alignment: Alignment, start: int, end: int, *, unwritten: bool) -> str:
    times = f"from {alignment.edges[start]:.2f} to {alignment.edges[end]:.2f} s"
    cause = "more is said there than is written" if unwritten else "its phones are not heard there"
    return f"The transcript does not fit {name} {times}: {cause}."

"""Noticing that a transcript is not of this audio, since alignment forces any that it is given."""

import math
import warnings
from collections.abc import Sequence

import numpy as np

from phonoscope.annotation import Segment
from phonoscope.recognition.alignment.forced import PAUSE, Alignment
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


def _message(name: str, alignment: Alignment, start: int, end: int, *, unwritten: bool) -> str:
    times = f"from {alignment.edges[start]:.2f} to {alignment.edges[end]:.2f} s"
    cause = "more is said there than is written" if unwritten else "its phones are not heard there"
    return f"The transcript does not fit {name} {times}: {cause}."


def fit_of(alignment: Alignment) -> float:
    return 0.5


def judge_text(name: str, alignments: Sequence[Alignment]) -> None:
    pass

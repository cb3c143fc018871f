"""The trained pronunciation scorer: a few small networks over each aligned phone, averaged.

Training and recognition share this. `logits` takes NumPy arrays or torch tensors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from phonoscope.recognition.alignment.forced import PAUSE, Alignment
from phonoscope.recognition.channels import is_vowel
from phonoscope.recognition.clock import FRAME_SECONDS
from phonoscope.recognition.frame_scores import Array, FrameScores
from phonoscope.recognition.pronunciation.goodness import (
    EXPECTED_PRIOR,
    PRIOR_POWER,
    UNHEARD_PRIOR,
    score_pronunciation,
)
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder, pool
from phonoscope.recognition.settings import describe

MEMBERS, WIDTH, CUES = 4, 64, 16
REACH = 6  # phones on each side, which show a slip of the whole word
LEAD, VOWEL, LEAD_SCALE = 0, 10, 4  # two of the cues: the log odds against the best rival
# Chosen on near vowels planted in LibriSpeech, and on held-back learners.
LEAST_LEAD, ACCENT_ALLOWANCE, WORST_MISS = -2, 6, 6


class Evidence(NamedTuple):
    """Each has a row for each aligned phone."""

    sound: Any  # the mean of the network's pronunciation frames
    change: Any  # their second half's, less their first's
    expected: Any  # the phone's traits and its vector
    heard: Any  # the mean of the embeddings
    cues: Any
    around: Any  # the rows before and after, then the first and one past the last of those near


def gather(
    decoder: SegmentalDecoder,
    scores: FrameScores,
    alignment: Alignment,
    variants: Mapping[str, Sequence[str]],
) -> Evidence:
    """A phone is judged as whichever of its ordinary `variants` it is most like."""
    rows = np.flatnonzero(alignment.tokens != PAUSE)
    choices = [[alignment.labels[row], *variants.get(alignment.labels[row], ())] for row in rows]
    own = decoder.vocabularies.vocabulary(sorted({label for each in choices for label in each}))
    sums, sizes = pool(scores, alignment.edges)
    means, fitted = (sums / sizes[:, None])[rows].astype(np.float32), decoder.vocabularies.fitted
    odds = means @ own.vectors + PRIOR_POWER * own.log_priors(EXPECTED_PRIOR)
    columns = [[*map(own.labels.index, each)] for each in choices]
    best = [max(each, key=row.__getitem__) for each, row in zip(columns, odds, strict=True)]
    free = means @ fitted.vectors + PRIOR_POWER * fitted.log_priors(UNHEARD_PRIOR)
    chances, labels = log_softmax(free, axis=1), [own.labels[column] for column in best]
    lead = odds[np.arange(len(rows)), best] - free.max(1)
    judged = list(alignment.labels)
    for row, label in zip(rows, labels, strict=True):
        judged[row] = label
    is_pause = np.pad(alignment.tokens == PAUSE, 1, constant_values=True)
    # Transcribers disagree over near phones, so only a miss of all of those is sure.
    lenient = score_pronunciation(decoder, scores, replace(alignment, labels=judged)).scores[rows]
    cues = [
        lead / LEAD_SCALE,
        np.tanh(lead / 2),
        np.exp(chances.max(1)),
        chances[:, 0].clip(-12) / 6,
        np.log(sizes[rows] / 10),
        sizes[rows] <= 3,
        (alignment.costs[rows] / 4).clip(max=3),
        (alignment.costs[rows] / sizes[rows]).clip(max=3),
        is_pause[rows],
        is_pause[rows + 2],
        [*map(is_vowel, labels)],
        [column != each[0] for column, each in zip(best, columns, strict=True)],
        np.log(lenient + 1e-4) / 2,
        2 * lenient,
        np.log(1.0001 - lenient) / 2,
        np.full(len(rows), bool(variants)),
    ]
    starts, ends = alignment.edges[rows], alignment.edges[rows + 1]
    first, second = (
        _mean(scores.pronunciation, *x)
        for x in ((starts, (starts + ends) / 2), ((starts + ends) / 2, ends))
    )
    expected = np.hstack([describe(labels, labels[:1]).traits, own.vectors.T[best]])
    near = np.arange(len(rows))[:, None] + [-1, 1, -REACH, REACH + 1]
    around = near.clip(0, [len(rows) - 1] * 3 + [len(rows)])
    cued = np.array(cues, np.float32).T
    return Evidence((first + second) / 2, second - first, expected, means / 4, cued, around)


def logits(weights: Mapping[str, Any], evidence: Evidence) -> Any:
    """`(MEMBERS, phones)`."""
    sound, change, expected, heard, cues, around = evidence

    def linear(name: str, values: Any) -> Any:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    hidden = sound * linear("sound_gate", expected) + change * linear("change_gate", expected)
    hidden = hidden + linear("from_heard", heard) * linear("heard_gate", expected)
    hidden = (hidden + linear("from_expected", expected) + linear("from_cues", cues)).clip(min=0)
    hidden = hidden.reshape(len(cues), MEMBERS, WIDTH).swapaxes(0, 1)
    before, after, first, end = around.T
    sums = hidden.cumsum(1)
    nearby = (sums[:, end - 1] - sums[:, first] + hidden[:, first]) / (2 * REACH)
    parts = hidden, hidden[:, before], hidden[:, after], nearby
    mixed: Any = sum(part @ mix for part, mix in zip(parts, weights["mixes"], strict=True))
    return ((hidden + mixed.clip(min=0)) @ weights["verdicts"])[..., 0] + weights["leanings"]


def is_another_vowel(evidence: Evidence) -> NDArray[np.bool_]:
    """Experts forgive a learner "ship" for "sheep", and so does the scorer that they taught.

    The bar is the speaker's own: the less their other phones fit, the worse a vowel must.
    """
    leads = evidence.cues[:, LEAD] * LEAD_SCALE
    misses = leads.clip(-WORST_MISS, 0)
    accent = (misses.sum() - misses) / max(len(misses) - 1, 1)
    return (evidence.cues[:, VOWEL] > 0) & (leads - ACCENT_ALLOWANCE * accent < LEAST_LEAD)


def _mean(frames: Array, starts: np.ndarray, ends: np.ndarray) -> Array:
    first = np.rint(starts / FRAME_SECONDS).astype(int).clip(max=len(frames) - 1)
    last = np.rint(ends / FRAME_SECONDS).astype(int).clip(first + 1)
    return np.array([frames[a:b].mean(0) for a, b in zip(first, last, strict=True)])

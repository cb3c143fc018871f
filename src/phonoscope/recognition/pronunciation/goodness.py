"""How likely each aligned phone is to have been said, and what was heard in its place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from phonoscope.annotation import Segment
from phonoscope.recognition.alignment.forced import Alignment
from phonoscope.recognition.channels import FEATURE_CHANNELS, SILENCE, channel_vectors, is_vowel
from phonoscope.recognition.frame_scores import Array, FrameScores, sigmoid
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder, pool

# Chosen on languages left out of the fit, with substitutions planted in their transcripts.
PRIOR_POWER = 0.5
EXPECTED_PRIOR = 0.1
UNHEARD_PRIOR = 1e-5
SAME_LETTER_TOLERANCE = 0.37
VOWEL_TOLERANCE = 0.37  # for each feature that two vowels differ in
EVEN_ODDS_SUPPORT = -3.2
EVEN_ODDS_SUPPORT_WITH_INVENTORY = -4.5
ODDS_PER_SUPPORT = 1.0


@dataclass(frozen=True)
class Goodness:
    """For each segment of an alignment, pauses included.

    Attributes:
        scores: The probability that the expected label was said.
        rivals: The likeliest other label, which may be silence.
    """

    scores: Array
    rivals: list[str]

    def phones(self, alignment: Alignment, tokens: Sequence[str]) -> list[Segment]:
        """The transcript's tokens, timed. A run scores as its weakest part."""
        edges, scores = alignment.edges.tolist(), self.scores.astype(float).round(4).tolist()
        return [
            Segment(token, edges[part.start], edges[part.stop], min(scores[part]))
            for token, part in zip(tokens, alignment.parts(), strict=True)
        ]


def score_pronunciation(
    decoder: SegmentalDecoder,
    frame_scores: FrameScores,
    alignment: Alignment,
    inventory: Sequence[str] | None = None,
    variants: Mapping[str, Sequence[str]] | None = None,
) -> Goodness:
    """Weigh each expected phone against all others on its own stretch of audio.

    Transcribers write one sound in several ways, so a near vowel, or the same letter with other
    marks, counts partly for the expected phone. An `inventory` says which differences matter:
    then only its phones are rivals, and none is tolerated. So do `variants`, which name for some
    phones the only others that count for them, and count fully.
    """
    rivals = inventory or decoder.vocabularies.fitted.labels[1:]
    vocabulary = decoder.vocabularies.vocabulary(sorted({*rivals, *alignment.labels} - {SILENCE}))
    labels = vocabulary.labels
    column = {label: number for number, label in enumerate(labels)}
    expected = np.array([column[label] for label in alignment.labels])
    rows = np.arange(len(expected))

    sums, sizes = pool(frame_scores, alignment.edges)
    sums /= sizes[:, None]
    odds = sums @ vocabulary.vectors
    own = odds[rows, expected] + PRIOR_POWER * vocabulary.log_priors(EXPECTED_PRIOR)[expected]
    floor = decoder.weights.inventory_floor if inventory else UNHEARD_PRIOR
    odds += PRIOR_POWER * vocabulary.log_priors(floor)
    odds[rows, expected] = own
    odds -= odds.max(1, keepdims=True)
    np.exp(odds, out=odds)
    if inventory or variants is not None:
        tolerated = np.zeros_like(odds)
        for row, label in enumerate(alignment.labels):
            same = [column[x] for x in (label, *(variants or {}).get(label, ())) if x in column]
            tolerated[row, same] = odds[row, same]
    else:
        tolerated = odds * _tolerances(labels)[expected]
    support = np.log(tolerated.sum(1) / odds.sum(1) + 1e-12)
    odds -= tolerated
    odds[rows, expected] = -1
    even = (
        EVEN_ODDS_SUPPORT_WITH_INVENTORY if inventory or variants is not None else EVEN_ODDS_SUPPORT
    )
    return Goodness(
        sigmoid(ODDS_PER_SUPPORT * (support - even)),
        [labels[number] for number in odds.argmax(1)],
    )


def score_labelled(
    decoder: SegmentalDecoder, frame_scores: FrameScores, phones: Sequence[Segment]
) -> list[float | None]:
    """`score_pronunciation` for phones that have their times already."""
    if not (phones and len(frame_scores.embeddings)):
        return [None] * len(phones)
    edges = np.maximum.accumulate([time for phone in phones for time in (phone.start, phone.end)])
    labels = [label for phone in phones for label in (phone.text, SILENCE)][:-1]
    none = np.zeros(0, np.float32)
    alignment = Alignment(none.astype(int), labels, edges.clip(min=0), none, none.astype(int))
    scores = score_pronunciation(decoder, frame_scores, alignment).scores[::2].astype(float)
    return [round(s, 4) if p.text else None for p, s in zip(phones, scores.tolist(), strict=True)]


@lru_cache(16)
def _tolerances(labels: tuple[str, ...]) -> Array:
    """`(expected, heard)`: how much of what was heard counts for what was expected."""
    vectors, vowels, letters = map(np.array, zip(*map(_facts, labels), strict=True))
    sizes = np.square(vectors).sum(1)
    distances = (sizes[:, None] + sizes - 2 * vectors @ vectors.T) / 2
    tolerances = np.maximum(
        np.outer(vowels, vowels) * VOWEL_TOLERANCE**distances,
        (letters[:, None] == letters) * SAME_LETTER_TOLERANCE,
    )
    np.fill_diagonal(tolerances, 1)
    return tolerances.astype(np.float32)


@lru_cache(4096)
def _facts(label: str) -> tuple[Array, bool, str]:
    return channel_vectors([label], FEATURE_CHANNELS)[0], is_vowel(label), label[:1]

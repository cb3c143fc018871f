"""Utterances cut into sentence-sized spans, with a duration for every symbol."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from torch import Tensor

from phonoscope.sparcle.alignment import TimedText
from phonoscope.synthesis.phrases import Reader, Spelling
from phonoscope.text.alphabet import MARKS
from phonoscope.text.reading.sentences import Gap, Sentence
from phonoscope.tts.data.analysis import AnalyzedUtterance

# All in units of 20 ms.
SHORTEST_PAUSE, SHORTEST_STOP = 9, 25
LEAD_IN, LEAD_OUT = 8, 6


@dataclass(frozen=True, eq=False)
class Span:
    """Symbol i of `spelling` lasts from unit `edges[i]` to `edges[i + 1]` of the utterance.

    Attributes:
        is_spelled: False for a further copy, which has some words in IPA.
    """

    analyzed: AnalyzedUtterance
    spelling: Spelling
    edges: np.ndarray
    language_id: int = 0
    is_spelled: bool = True

    @property
    def extent(self) -> slice:
        return slice(int(self.edges[0]), int(self.edges[-1]))

    @property
    def latents(self) -> Tensor:
        return self.analyzed.latents[self.extent]


def cut(
    analyzed: AnalyzedUtterance,
    reader: Reader,
    *,
    ipa_shares: Sequence[float] = (),
    language_id: int = 0,
) -> Iterator[Span]:
    """The utterance as it is spelled, and again with each of `ipa_shares` of its words in IPA."""
    timed, rng = analyzed.timed, np.random.default_rng(len(analyzed.latents))
    for copy in [timed, *(timed.mixed(share, reader.ids, rng) for share in ipa_shares)]:
        for spelling, edges in _sentences(copy, len(analyzed.latents), reader):
            yield Span(analyzed, spelling, edges, language_id, copy is timed)


def _sentences(
    timed: TimedText, length: int, reader: Reader
) -> Iterator[tuple[Spelling, np.ndarray]]:
    """Gaps follow the pauses that are heard, so a corpus needs no punctuation."""
    written = Sentence.parse(timed.text)
    letter_edges, cursor = [], 0
    for word in written.words:
        cursor = timed.text.index(word, cursor) + len(word)
        letter_edges.append(timed.edges[cursor - len(word) : cursor + 1])
    is_punctuated = any(mark in timed.text for mark in MARKS)
    silences = [after[0] - before[-1] for before, after in pairwise(letter_edges)]
    heard = [
        _heard_gap(gap, silence, is_punctuated=is_punctuated)
        for gap, silence in zip(written.gaps[1:-1], silences, strict=True)
    ]
    sentence = Sentence(written.words, (written.gaps[0], *heard, written.gaps[-1]))
    limits = [0, *((a[-1] + b[0]) // 2 for a, b in pairwise(letter_edges)), length]

    for first, end in sentence.spans():
        edges = [max(limits[first], letter_edges[first][0] - LEAD_IN)]
        for word, letters in zip(sentence.words[first:end], letter_edges[first:end], strict=True):
            if (count := len(reader.speller(word))) != len(word):
                places = np.linspace(0, len(word), count + 1)
                letters = [*map(round, np.interp(places, range(len(letters)), letters))]
            edges += letters
        edges.append(min(limits[end], edges[-1] + LEAD_OUT))
        if min(edges[-1], length) - edges[0] >= len(edges):
            yield reader.spell(sentence.part(first, end)), np.array(edges, int).clip(max=length)


def _heard_gap(written: Gap, silence: int, *, is_punctuated: bool) -> Gap:
    if silence < SHORTEST_PAUSE:
        return Gap.NONE
    if not is_punctuated and silence >= SHORTEST_STOP:
        return Gap.STOP
    return max(written, Gap.PAUSE)

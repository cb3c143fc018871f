"""Utterances cut into sentence-sized spans, with a duration for every symbol."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from phonoscope.recognition.search.paths import align
from phonoscope.text.alphabet import MARKS
from phonoscope.tts.data.analysis import AnalyzedUtterance
from phonoscope.tts.frontend.sentences import Gap, Sentence
from phonoscope.tts.frontend.text_encoder import Spelling, TextEncoder

# All in units of 20 ms.
SHORTEST_PAUSE, SHORTEST_STOP = 9, 25
LEAD_IN, LEAD_OUT = 8, 6
DRIFT = 3.0

RETIMING_ROUNDS = 4
SOUND_WEIGHT = 0.3  # Neighbouring frames and dimensions are far from independent evidence.
PRIOR_FRAMES = 25.0


@dataclass(frozen=True, eq=False)
class Span:
    """Symbol i of `spelling` lasts from unit `edges[i]` to `edges[i + 1]` of the utterance."""

    analyzed: AnalyzedUtterance
    spelling: Spelling
    edges: np.ndarray

    @property
    def extent(self) -> slice:
        return slice(int(self.edges[0]), int(self.edges[-1]))

    @property
    def latents(self) -> Tensor:
        return self.analyzed.latents[self.extent]


def cut(analyzed: AnalyzedUtterance, encoder: TextEncoder) -> Iterator[Span]:
    """Gaps follow the pauses that are heard, so a corpus needs no punctuation."""
    written = Sentence.parse(analyzed.text)
    letter_edges, cursor = [], 0
    for word in written.words:
        cursor = analyzed.text.index(word, cursor) + len(word)
        letter_edges.append(analyzed.edges[cursor - len(word) : cursor + 1].numpy())
    is_punctuated = any(mark in analyzed.text for mark in MARKS)
    silences = [after[0] - before[-1] for before, after in pairwise(letter_edges)]
    heard = [
        _heard_gap(gap, silence, is_punctuated=is_punctuated)
        for gap, silence in zip(written.gaps[1:-1], silences, strict=True)
    ]
    sentence = Sentence(written.words, (written.gaps[0], *heard, written.gaps[-1]))
    limits = [0, *((a[-1] + b[0]) // 2 for a, b in pairwise(letter_edges)), len(analyzed.latents)]

    for first, end in sentence.spans():
        edges = [max(limits[first], letter_edges[first][0] - LEAD_IN)]
        for word, letters in zip(sentence.words[first:end], letter_edges[first:end], strict=True):
            places = np.linspace(0, len(word), len(encoder.speller(word)) + 1)
            edges += list(np.interp(places, range(len(letters)), letters))
        edges.append(min(limits[end], edges[-1] + LEAD_OUT))
        if edges[-1] - edges[0] >= len(edges):
            yield Span(
                analyzed, encoder.spell(sentence.part(first, end)), np.round(edges).astype(int)
            )


def _heard_gap(written: Gap, silence: int, *, is_punctuated: bool) -> Gap:
    if silence < SHORTEST_PAUSE:
        return Gap.NONE
    if not is_punctuated and silence >= SHORTEST_STOP:
        return Gap.STOP
    return max(written, Gap.PAUSE)


def retime(spans: Sequence[Span]) -> list[Span]:
    """Move each edge to where the sound changes.

    A CTC model marks a letter at some moment in or near its sound, and knows no phonemes. So learn
    the mean latent of each symbol among its neighbours, align to those, and repeat.
    """
    symbols = np.concatenate([2 * each.spelling.ids + (each.spelling.gaps > 0) for each in spans])
    before, after, base = np.roll(symbols, 1), np.roll(symbols, -1), symbols.max() + 1
    contexts = [symbols, symbols * base + before, symbols * base + after]
    contexts.append(contexts[1] * base + after)
    own, left, right, both = (torch.tensor(np.unique(c, return_inverse=True)[1]) for c in contexts)
    retimed = list(spans)
    for _ in range(RETIMING_ROUNDS):
        sums = torch.cat([_sums(each) for each in retimed])
        counts = torch.cat([torch.tensor(np.diff(each.edges)) for each in retimed]).float()[:, None]
        means = _shrunk(sums, counts, own, torch.zeros(1))
        means = (_shrunk(sums, counts, left, means) + _shrunk(sums, counts, right, means)) / 2
        means = _shrunk(sums, counts, both, means)
        wanted = means.split([len(each.spelling.ids) for each in spans])
        retimed = [_aligned(each, m) for each, m in zip(spans, wanted, strict=True)]
    return retimed


def _sums(span: Span) -> Tensor:
    owners = torch.repeat_interleave(torch.tensor(np.diff(span.edges)))
    sums = torch.zeros(len(span.spelling.ids), span.latents.shape[1])
    return sums.index_add_(0, owners, span.latents.float())


def _shrunk(sums: Tensor, counts: Tensor, groups: Tensor, prior: Tensor) -> Tensor:
    """Each symbol's mean over the others of its group, drawn towards `prior` where they are few."""
    size = int(groups.max()) + 1
    totals = sums.new_zeros(size, sums.shape[1]).index_add_(0, groups, sums)[groups] - sums
    frames = counts.new_zeros(size, 1).index_add_(0, groups, counts)[groups] - counts
    return (totals + PRIOR_FRAMES * prior) / (frames + PRIOR_FRAMES)


def _aligned(span: Span, means: Tensor) -> Span:
    fit = (span.latents.float() @ means.T - means.square().sum(1) / 2).numpy()
    times = np.arange(span.extent.start, span.extent.stop)[:, None] + 0.5
    drift = np.maximum(span.edges[:-1] - times, times - span.edges[1:]).clip(min=0) / DRIFT
    path = align(SOUND_WEIGHT * fit - drift**2, np.arange(len(means)))
    return replace(span, edges=span.extent.start + np.append(0, path.ends))

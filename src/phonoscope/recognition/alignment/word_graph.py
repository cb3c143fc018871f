"""Words as a graph: their variants, with room for what real transcripts get wrong."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from phonoscope.recognition.alignment.forced import ANY_SPEECH, OUTER_SPEECH, PAUSE
from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.search.paths import SKIP, Graph
from phonoscope.text.g2p import SPOKEN_NOISE, Part, Word


@dataclass(frozen=True)
class Costs:
    """What the search pays, beside its acoustic scores.

    Attributes:
        variant: For each unit of a variant's negative log probability.
        silent: For a letter that is not said, which spares the search the cost of a phone.
        unwritten: For speech between words that the transcript lacks.
        mistaken: For a word that was not said as it is written.
        mistaken_phone: For each of its phones, since a filler is spared their costs.
        note: For giving time to a note, such as [laughs], which need not have any.
        phone: For each phone. It is negative, to offset what boundaries and durations cost.
        passage: For starting to skip words, as in a paragraph that was not read.
        skipped: For each word so skipped.
    """

    variant: float = 1.0
    silent: float = 1.0
    unwritten: float = 4.0
    mistaken: float = 8.0
    mistaken_phone: float = 1.5
    phone: float = -1.0
    passage: float = 100.0
    note: float = 4.0
    skipped: float = 3.0


COSTS = Costs()


class Token(NamedTuple):
    """One phone of one variant of one part of a word. A filler for the word has no part."""

    word: int
    label: str
    part: int | None = None
    variant: int = 0


class WordGraph:
    """Pauses and fillers loop between words, and beside the words runs a lane for skipping them.

    Attributes:
        sounds: Of each arc. None for one that takes no time.
        owners: The index in `tokens` of each arc, or `PAUSE`.
    """

    def __init__(self, words: Sequence[Word], segments_of: Callable[[str], Sequence[str]]) -> None:
        self._segments_of, self._nodes = segments_of, count()
        self._arcs: list[tuple[int, int, str | None, float, int]] = []
        self.tokens: list[Token] = []
        here, lane = next(self._nodes), None
        for number, word in enumerate(words):
            self._loop(here, ANY_SPEECH if number else OUTER_SPEECH)
            after, next_lane = next(self._nodes), next(self._nodes)
            self._add(here, next_lane, None, COSTS.passage + COSTS.skipped)
            self._word(number, word, here, after)
            self._add(next_lane, after, None)
            if lane is not None:
                self._add(lane, next_lane, None, COSTS.skipped)
            here, lane = after, next_lane
        self._loop(here, OUTER_SPEECH)
        sources, targets, self.sounds, costs, owners = zip(*self._arcs, strict=True)
        self.owners = np.array(owners)
        # Each node is finished before it is left, so that order is one in which no arc leads back.
        ranks = np.empty(next(self._nodes), int)
        ranks[list(dict.fromkeys(sources))] = np.arange(len(ranks))
        self._shape = ranks[list(sources)], ranks[list(targets)], -np.array(costs)

    def graph(self, columns: dict[str, int]) -> Graph:
        sources, targets, weights = self._shape
        labels = np.array([SKIP if sound is None else columns[sound] for sound in self.sounds])
        return Graph(sources, targets, labels, weights)

    def _loop(self, node: int, filler: str) -> None:
        self._add(node, node, SILENCE)
        self._add(node, node, filler, COSTS.unwritten)

    def _word(self, number: int, word: Word, start: int, end: int) -> None:
        parts = word.parts if any(v.phones for p in word.parts for v in p.variants) else ()
        filler = self._token(Token(number, SPOKEN_NOISE))
        size = sum(len(part.variants[0].phones) for part in parts)
        cost = (
            COSTS.mistaken + COSTS.mistaken_phone * size if parts else COSTS.note * word.is_optional
        )
        self._add(start, end, ANY_SPEECH, cost, filler)
        if word.is_optional:
            self._add(start, end, None)
        # One part is never silent, so that no word can vanish.
        surest = min(range(len(parts)), key=lambda place: _silence(parts[place]), default=0)
        for place, (part, source, target) in enumerate(self._steps(parts, start, end)):
            best = part.variants[0].probability
            for choice, (phones, probability) in enumerate(part.variants):
                cost = COSTS.variant * math.log(best / probability)
                if not phones and place != surest:
                    self._add(source, target, None, cost + COSTS.silent)
                for phone, first, last in self._steps(phones, source, target):
                    owner = self._token(Token(number, phone.label, place, choice))
                    for run in [*map(self._segments_of, phone.sounds)] or [[ANY_SPEECH]]:
                        self._run(run, first, last, cost, owner)
                    cost = 0

    def _run(self, sounds: Sequence[str], start: int, end: int, cost: float, owner: int) -> None:
        for sound, source, target in self._steps(sounds, start, end):
            self._add(source, target, sound, (cost if source == start else 0) + COSTS.phone, owner)

    def _steps[T](self, items: Sequence[T], start: int, end: int) -> list[tuple[T, int, int]]:
        """Each item with its two nodes, on a chain from `start` to `end`."""
        nodes = [start, *(next(self._nodes) for _ in items[1:]), end]
        return list(zip(items, nodes, nodes[1:], strict=False))

    def _token(self, token: Token) -> int:
        self.tokens.append(token)
        return len(self.tokens) - 1

    def _add(
        self, source: int, target: int, sound: str | None, cost: float = 0, owner: int = PAUSE
    ) -> None:
        self._arcs.append((source, target, sound, cost, owner))


def _silence(part: Part) -> float:
    return sum(probability for phones, probability in part.variants if not phones)

"""A transcript with times for its characters, whose words can be swapped for their phones."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple, Self

import numpy as np


class HeardWord(NamedTuple):
    """Characters `start` to `end` in IPA. Symbol i starts at frame `starts[i]`."""

    start: int
    end: int
    symbols: str
    starts: Sequence[int]


class TimedText(NamedTuple):
    """Character i owns frames `edges[i]` to `edges[i + 1]`, of 20 ms each.

    A space owns the pause between its words, and marks own nothing. Silence before and after the
    speech lies outside the edges.
    """

    text: str
    edges: Sequence[int]
    heard: Sequence[HeardWord] = ()

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> Self:
        text, edges, heard = stored
        return cls(text, edges, [HeardWord(*word) for word in heard])

    def mixed(self, share: float, alphabet: Container[str], rng: np.random.Generator) -> Self:
        """With about `share` of the words in IPA, among those that `alphabet` can write."""
        text, done = "", 0
        edges: list[int] = []
        for word, draw in zip(self.heard, rng.random(len(self.heard)), strict=True):
            if draw < share and all(symbol in alphabet for symbol in word.symbols):
                text += self.text[done : word.start] + word.symbols
                edges += [*self.edges[done : word.start], *word.starts]
                done = word.end
        return type(self)(text + self.text[done:], [*edges, *self.edges[done:]])

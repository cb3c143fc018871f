"""Normalized text cut into sentences, and laid out as symbols with gaps between words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

from phonoscope.text.alphabet import MARKS, SPACE

WORD = re.compile(f"[^ {re.escape(MARKS)}]+")
LONGEST_WORD = 40
MOST_CHARACTERS = 126  # Longer sentences are spoken, and learned, in parts.

Speller = Callable[[str], Sequence[str]]


class Gap(IntEnum):
    """What happens between two words."""

    NONE = 0
    PAUSE = 1
    STOP = 2
    QUESTION = 3


@dataclass(frozen=True)
class Sentence:
    """`gaps` has one entry before each word and one after the last."""

    words: tuple[str, ...]
    gaps: tuple[Gap, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Words and gaps of a normalized text, which may hold many sentences."""
        text = re.sub(
            f"({WORD.pattern[:-1]}{{{LONGEST_WORD}}})(?={WORD.pattern[:-1]})", r"\1 ", text
        )
        words, between = WORD.findall(text), WORD.split(text)
        inner = [_gap(word, marks) for word, marks in zip(words[:-1], between[1:-1], strict=True)]
        last = Gap.QUESTION if "?" in between[-1] else Gap.STOP
        return cls(tuple(words), (Gap.STOP, *inner, last))

    def part(self, first: int, end: int) -> Self:
        return type(self)(self.words[first:end], self.gaps[first : end + 1])

    def spans(self) -> Iterator[tuple[int, int]]:
        """Ranges of words to speak at a time: sentences, or as many of their clauses as fit."""
        first, end, length, pause = 0, 0, 0, 0
        while end < len(self.words):
            length += len(self.words[end]) + 1
            if length > MOST_CHARACTERS and end > first:
                end = pause if pause > first else end
            else:
                end += 1
                pause = end if self.gaps[end] == Gap.PAUSE else pause
                if self.gaps[end] < Gap.STOP and end < len(self.words):
                    continue
            yield first, end
            first, length = end, 0

    def symbols(self, spell: Speller) -> tuple[list[str], list[Gap]]:
        """Each word's symbols between spaces, and beside each symbol the gap that it stands for."""
        symbols, gaps = [SPACE], [min(self.gaps[0], Gap.STOP)]
        for word, gap in zip(self.words, self.gaps[1:], strict=True):
            spelled = spell(word)
            symbols += [*spelled, SPACE]
            gaps += [*[Gap.NONE] * len(spelled), gap]
        return symbols, gaps


def _gap(word: str, marks: str) -> Gap:
    if "?" in marks:
        return Gap.QUESTION
    if "!" in marks or ("." in marks and "," not in marks):
        is_initial = len(word) == 1 and word != "I" and marks.strip() == "."
        return Gap.NONE if is_initial or marks == "." else Gap.STOP
    return Gap.NONE if marks.replace('"', "") in (" ", "-", "") else Gap.PAUSE

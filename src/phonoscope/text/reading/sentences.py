"""Normalized text cut into sentences, and laid out as symbols with gaps between words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

from phonoscope.text.alphabet import MARKS, SPACE

WORD = re.compile(f"[^ {re.escape(MARKS)}]+")
_PARAGRAPH = re.compile(r"[.?!]\S* - ")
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
    """
    Attributes:
        gaps: One before each word, and one after the last.
        exclamations, paragraphs: Which of the gaps end one.
    """

    words: tuple[str, ...]
    gaps: tuple[Gap, ...]
    exclamations: frozenset[int] = frozenset()
    paragraphs: frozenset[int] = frozenset()

    @classmethod
    def parse(cls, text: str, *, has_initials: bool = True) -> Self:
        """Words and gaps of a normalized text, which may hold many sentences.

        `has_initials` says that the dot after a single letter ends no sentence.
        """
        text = re.sub(
            f"({WORD.pattern[:-1]}{{{LONGEST_WORD}}})(?={WORD.pattern[:-1]})", r"\1 ", text
        )
        words, between = WORD.findall(text), WORD.split(text)
        inner = [
            _gap(marks, is_initial=has_initials and len(word) == 1 and word != "I")
            for word, marks in zip(words[:-1], between[1:-1], strict=True)
        ]
        last = Gap.QUESTION if "?" in between[-1] else Gap.STOP
        exclamations = (index for index, marks in enumerate(between) if "!" in marks)
        paragraphs = (i for i, m in enumerate(between[:-1]) if i and _PARAGRAPH.search(m))
        gaps = (Gap.STOP, *inner, last)
        return cls(tuple(words), gaps, frozenset(exclamations), frozenset(paragraphs))

    def around(self, first: int, end: int) -> Self:
        """A part, and what comes before it in its sentence."""
        while self.gaps[first] < Gap.STOP and end - first < MOST_CHARACTERS:
            first -= 1
        return self.part(first, end)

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


def _gap(marks: str, *, is_initial: bool) -> Gap:
    if "?" in marks:
        return Gap.QUESTION
    if "!" in marks or ("." in marks and "," not in marks):
        return Gap.NONE if (marks.strip() if is_initial else marks) == "." else Gap.STOP
    return Gap.NONE if marks.replace('"', "") in (" ", "-", "") else Gap.PAUSE

"""A normalized text as the phrases that a voice speaks one at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from phonoscope.errors import PhonoscopeError
from phonoscope.text.alphabet import symbol_ids
from phonoscope.text.reading.english_words import from_dictionary
from phonoscope.text.reading.initials import with_letter_names
from phonoscope.text.reading.intonation import rises, shares_of_rise
from phonoscope.text.reading.phonemes import PHONEMES, pronounce
from phonoscope.text.reading.sentences import Gap, Sentence, Speller

SLOWEST, FASTEST = 0.25, 3.0
SECONDS_BETWEEN_SENTENCES, SECONDS_BETWEEN_PARAGRAPHS = 0.25, 0.7


class Spelling(NamedTuple):
    """[symbols] each. A sentence starts and ends with a space, and only spaces have a gap."""

    ids: np.ndarray
    gaps: np.ndarray


class Phrase(NamedTuple):
    """A sentence, or as much of one as is spoken at a time.

    Attributes:
        rise: [symbols], how fast a question's pitch climbs in each. All 0 if it does not.
        emphasis: 1 for an exclamation, and otherwise 0.
        rest: The seconds of silence before it, at the usual speed.
    """

    spelling: Spelling
    rise: np.ndarray
    emphasis: float
    rest: float


@dataclass(frozen=True)
class Reader:
    """The fields are those of a voice's config."""

    text_encoder: str
    letters: str
    extra_letters: str = ""
    is_english: bool = True
    uses_dictionary: bool = False
    intones: bool = False

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        return cls(**{field.name: config[field.name] for field in fields(cls)})

    @cached_property
    def ids(self) -> dict[str, int]:
        is_phonemic = self.text_encoder == "phonemes"
        return symbol_ids(PHONEMES if is_phonemic else self.letters + self.extra_letters)

    @property
    def speller(self) -> Speller:
        return pronounce if self.text_encoder == "phonemes" else list

    def spell(self, sentence: Sentence) -> Spelling:
        symbols, gaps = sentence.symbols(self.speller)
        ids = [self.ids[symbol] for symbol in symbols]
        return Spelling(np.array(ids, np.int64), np.array(gaps, np.int64))

    def phrases(self, text: str) -> Iterator[Phrase]:
        whole = Sentence.parse(text, has_initials=not self.is_english)
        whole = with_letter_names(whole, self.uses_dictionary) if self.is_english else whole
        for first, end in whole.spans():
            part = whole.part(first, end)
            said = from_dictionary(part) if self.uses_dictionary else part
            spelling = self.spell(said)
            rise = np.zeros(len(spelling.ids), np.float32)
            if self.intones and rises(whole.around(first, end), is_english=self.is_english):
                rise[:] = shares_of_rise(said.symbols(self.speller)[0])
            rest = SECONDS_BETWEEN_SENTENCES * (first > 0 and part.gaps[0] >= Gap.STOP)
            rest = SECONDS_BETWEEN_PARAGRAPHS if first in whole.paragraphs else rest
            yield Phrase(spelling, rise, float(self.intones and end in whole.exclamations), rest)


def check_speed(speed: Any) -> None:
    if not (isinstance(speed, Real) and SLOWEST <= float(speed) <= FASTEST):
        raise PhonoscopeError(f"The speed must be {SLOWEST} to {FASTEST}, not {speed!r}.")


def rest_samples(phrase: Phrase, rate: int, speed: float) -> int:
    return round(phrase.rest * rate / speed)

"""The writing that a model reads, and any text reduced to it."""

import re
from dataclasses import dataclass
from functools import cached_property

from phonoscope.errors import PhonoscopeError, naming
from phonoscope.text.alphabet import ENGLISH_LETTERS, IPA_LETTERS, symbol_ids
from phonoscope.text.normalization import fit_to_alphabet, normalize
from phonoscope.text.numbers import is_english
from phonoscope.text.reading.corrections import IPA_IN_TEXT, LexiconInput, corrected
from phonoscope.text.reading.english_words import with_s
from phonoscope.text.reading.ipa_words import typed_symbols

_HELD = "\U0010fffd"  # a private character, which keeps the place of IPA while the rest is read


@dataclass(frozen=True)
class Writing:
    """
    Attributes:
        letters: The alphabet: capitals, and perhaps IPA in small letters.
        language: The num2words code in which numbers are spelled. With None they are refused.
        dotless_i: Whether ı and i are two letters, as in Turkish.
        taught: The letters that a voice may be asked to read, if not all of its encoder's.
    """

    letters: str = ENGLISH_LETTERS
    language: str | None = "en"
    dotless_i: bool = False
    taught: str | None = None

    @property
    def reads_ipa(self) -> bool:
        return IPA_LETTERS in self.letters

    @cached_property
    def _readable(self) -> dict[str, int]:
        return symbol_ids(self.taught or self.letters) | {_HELD: -1}

    def normalize(self, text: str, lexicon: LexiconInput | None = None) -> str:
        if _HELD in text:
            raise PhonoscopeError("This model's alphabet has no private character U+10FFFD.")
        text = corrected(text, lexicon)
        typed = iter(IPA_IN_TEXT.findall(text))
        plain = normalize(IPA_IN_TEXT.sub(_HELD, text), self.language, dotless_i=self.dotless_i)

        def spoken(found: re.Match[str]) -> str:
            symbols = self._symbols(next(typed))
            is_joined = found.string[found.end() : found.end() + 1].isalpha()
            lead = " " * found.string[max(0, found.start() - 1) : found.start()].isalpha()
            return lead + (with_s(symbols) if found[1] else symbols) + " " * is_joined

        ending = "('S\\b)?" if is_english(self.language) else "()"
        return re.sub(_HELD + ending, spoken, fit_to_alphabet(plain, self._readable))

    def _symbols(self, typed: str) -> str:
        if not self.reads_ipa:
            raise PhonoscopeError(
                f"This model learned no IPA, so it cannot read {typed!r}. Respell the word instead."
            )
        with naming(f"The IPA {typed!r}"):
            return typed_symbols(typed, is_english=is_english(self.language))

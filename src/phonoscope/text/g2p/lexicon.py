"""Where each word's phones come from: the first source that has it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from phonoscope.errors import PhonoscopeError
from phonoscope.text.english import looks_english
from phonoscope.text.g2p import rules
from phonoscope.text.g2p.cmudict import english_variants
from phonoscope.text.g2p.dictionary import Dictionary
from phonoscope.text.g2p.entries import plain
from phonoscope.text.g2p.letters import guess, latin_graphemes
from phonoscope.text.g2p.pronunciations import Part, Variants, Word, in_sequence, merged
from phonoscope.text.g2p.spelling import Spelling
from phonoscope.text.g2p.tokens import Token, tokens
from phonoscope.text.numbers import readings

LONGEST_WORD = 200  # letters; anything longer is no word, and is not spelled out
_LEAST_ENGLISH_SHARE = 0.8
_PIECES = re.compile(r"[^-‐‑_=/.+~]+")
_CLITIC = re.compile(r"(?<=\w)(?=['’]\w)"), re.compile(r"(?<=\w['’])(?=\w)")
_BRACKETS = re.compile(r"[()\[\]\u00ad\u200c\u200d]")
_WRITTEN_FIRST = re.compile("([เ-ไເ-ໄ])(.)")  # Thai and Lao vowels that follow their consonant

Parts = tuple[Part, ...]


@dataclass(frozen=True)
class Lexicon:
    """
    Attributes:
        codes: The language's ISO 639-3 codes, if it is known.
        learned: What the letters were found to sound like, where nothing else reads them.
    """

    dictionary: Dictionary | None = None
    spelling: Spelling | None = None
    codes: tuple[str, ...] = ()
    learned: Spelling | None = None
    _words: dict[Token, Word] = field(default_factory=dict, init=False, compare=False, repr=False)

    @property
    def is_english(self) -> bool:
        return "eng" in self.codes

    @property
    def is_guessing(self) -> bool:
        """Whether the letters are all there is to go by, so that they are worth learning."""
        return not (self.dictionary or self.spelling or self.is_english or self._modes)

    def for_texts(self, texts: Sequence[str]) -> Self:
        """English, if nothing was given and that is what the texts are in."""
        if self.codes or self.learned or not self.is_guessing or not looks_english(texts):
            return self
        words = [each.text for text in texts[:100] for each in tokens(text) if not each.is_note]
        share = sum(bool(english_variants(word)) for word in words) / max(len(words), 1)
        return replace(self, codes=("eng",)) if share >= _LEAST_ENGLISH_SHARE else self

    def words(self, text: str) -> list[Word]:
        found = list(tokens(text, self.spelling.marks if self.spelling else ""))
        for token in found:
            if token not in self._words:
                self._words[token] = self._word(token)
        return [self._words[token] for token in found]

    def _word(self, token: Token) -> Word:
        text = unicodedata.normalize("NFC", _BRACKETS.sub("", token.text))
        if token.is_note or len(text) > LONGEST_WORD:
            return Word(token.text, is_optional=token.is_note)
        word = Word(token.text, is_optional=token.is_aside)
        if parts := self._known(text) or self._in_pieces(text) or self._number(text):
            return word._replace(parts=parts)
        if not any(map(str.isalpha, text)):
            return word._replace(is_unknown=True)
        # Guessed IPA would be a stranger among the symbols of a user's dictionary.
        is_labelled = not self.dictionary or bool(self.spelling or self.codes)
        return word._replace(
            parts=self._guessed(text), is_unknown=not self.is_guessing, is_labelled=is_labelled
        )

    def _known(self, text: str) -> Parts:
        if self.dictionary and (variants := self.dictionary.variants(text)):
            return (Part(text, variants),)
        if not any(map(str.isalpha, text)):
            return ()
        if self.spelling and self.spelling.covers(text):
            return self.spelling.parts(_in_spoken_order(text))
        found = [english_variants(text)] if self.is_english else []
        found += [rules.by_rule(text, mode) for mode in self._modes]
        return next(((Part(text, variants),) for variants in found if variants), ())

    def _in_pieces(self, text: str) -> Parts:
        """A compound, or a word and its clitic."""
        splits = [_PIECES.findall(text)]
        splits += [pattern.split(text) for pattern in _CLITIC if not self.is_english]
        for pieces in splits:
            if len(pieces) > 1 and all(found := [self._known(piece) for piece in pieces]):
                return _joined(found)
        return ()

    def _number(self, text: str) -> Parts:
        variants: list[Variants] = []
        if self.codes and re.search(r"[\d&%]", text):
            with suppress(PhonoscopeError):
                for reading in readings(text, rules.short_code(self.codes[0])):
                    words = re.findall(r"[^\s,.:-]+", reading)
                    parts = _joined(self._known(each) or self._guessed(each) for each in words)
                    variants.append(in_sequence(parts, 2))
        found = merged(each for reading in variants for each in reading)
        return (Part(text, found),) if found else ()

    def _guessed(self, text: str) -> Parts:
        if self.is_english and re.search("[A-Za-z]", text):
            pieces = _PIECES.findall(text)
            return tuple(Part(each, english_variants(each, guess=True)) for each in pieces)
        text = _in_spoken_order(text)
        if self.spelling:
            return self.spelling.parts(text)
        learned = self.learned.table if self.learned else {}
        graphemes = latin_graphemes().split(plain(text))
        return tuple(Part(each, learned.get(each) or guess(each)) for each in graphemes)

    @cached_property
    def _modes(self) -> list[str]:
        return rules.modes_of(list(self.codes)) if self.codes and not self.is_english else []


def _in_spoken_order(text: str) -> str:
    return _WRITTEN_FIRST.sub(r"\2\1", text)


def _joined(words: Iterable[Parts]) -> Parts:
    return tuple(part for parts in words for part in parts)

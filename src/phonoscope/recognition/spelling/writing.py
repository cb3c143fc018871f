"""A way of writing as a speller stores it: its letters, and what they sound like."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import regex

from phonoscope.phonology import parse_transcript
from phonoscope.phonology.transcript import is_ordinary_spelling
from phonoscope.recognition.spelling.syllables import Syllables
from phonoscope.text.g2p import Lexicon, Part, Phone, Spelling, Variant, Word
from phonoscope.text.g2p.pronunciations import ipa_phone
from phonoscope.text.g2p.tokens import tokens

TEXT = "text"  # the notation of ordinary spelling
SPACE = " "
MOST_SAMPLED = 200


def notation_of(texts: Sequence[str], notation: str) -> str:
    """`text`, if the notation is the default but many transcripts do not look like IPA."""
    sampled = texts[:: 1 + len(texts) // MOST_SAMPLED]
    is_spelled = notation == "ipa" and 4 * sum(map(is_ordinary_spelling, sampled)) > len(sampled)
    return TEXT if is_spelled else notation


def written_words(text: str, notation: str) -> list[list[str]]:
    """Each word's phones, or its letters without punctuation, notes or a first capital.

    Both keep their tone marks. Phones without word marks are all one word.
    """
    if notation != TEXT:
        transcript = parse_transcript(text, notation)
        return [transcript.phones[slice(*word)] for word in transcript.words] or [transcript.phones]
    words = (unicodedata.normalize("NFD", each.text) for each in tokens(text) if not each.is_note)
    return [regex.findall(r"\X", word.lower() if word.istitle() else word) for word in words]


def in_a_row(words: Iterable[Sequence[str]]) -> list[str]:
    return [letter for word in words for letter in (*word, SPACE)]


@dataclass(frozen=True)
class Writing:
    """Its fields are those of a config's `writing`.

    Attributes:
        letters: What the speller chooses among, after CTC's blank.
        is_phonetic: Whether they are IPA phones.
        has_words: False for phones that were written without word marks.
        sounds: For spelling: each grapheme's probabilities, and phones as a label and its sounds.
        codes: The language's, if its words are read by a dictionary instead.
        grams: How many rows the language model has.
        syllables: The characters that are learned as a consonant and a vowel, with those two.
    """

    letters: Sequence[str]
    is_phonetic: bool = False
    has_words: bool = True
    sounds: Mapping[str, Any] = field(default_factory=dict)
    codes: Sequence[str] = ()
    grams: int = 0
    syllables: Syllables = ()

    @staticmethod
    def sounds_of(lexicon: Lexicon) -> dict[str, Any]:
        table = lexicon.learned.table if lexicon.learned else {}
        return {key: [[v.probability, v.phones] for v in each] for key, each in table.items()}

    def words(self, letters: Sequence[str]) -> list[Word]:
        """What the aligner needs to time one word."""
        if not self.is_phonetic:
            text = unicodedata.normalize("NFC", "".join(letters))
            parts = tuple(part for word in self._lexicon.words(text) for part in word.parts)
            return [Word(text, parts)]
        # With no word marks, a pause may follow any phone.
        runs = [letters] if self.has_words else [[each] for each in letters]
        parts_of = ([Part(x, (Variant((ipa_phone(x),)),)) for x in run] for run in runs)
        return [Word("".join(part.letters for part in each), tuple(each)) for each in parts_of]

    @cached_property
    def _lexicon(self) -> Lexicon:
        table = {
            grapheme: tuple(
                Variant(tuple(Phone(label, tuple(sounds)) for label, sounds in phones), share)
                for share, phones in variants
            )
            for grapheme, variants in self.sounds.items()
        }
        return Lexicon(codes=tuple(self.codes), learned=Spelling(table))

"""What the letters of any script may sound like, when nothing is known of the language."""

import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

from anyascii import anyascii

from phonoscope.phonology.notations import is_readable
from phonoscope.text.g2p.graphemes import Graphemes
from phonoscope.text.g2p.pronunciations import (
    Part,
    Variant,
    Variants,
    in_sequence,
    ipa_phone,
    merged,
)

MOST_VARIANTS = 8
_OF_NO_SOUND = "∅ 5, a 3, ʔ 2"  # a letter that romanisation leaves out, such as the alif
_UNWRITTEN_VOWEL = "∅ 10, a 5, ə 3, i 1, u 1, o 1"


@cache
def latin_graphemes() -> Graphemes:
    return Graphemes(_latin())


@lru_cache(2**14)
def guess(grapheme: str) -> Variants:
    """For lower-case letters in NFD. Other scripts are read through their romanisation."""
    if grapheme in _latin():
        return _latin()[grapheme]
    roman = anyascii(unicodedata.normalize("NFC", grapheme)).lower().replace("`", "'")
    parts = [Part(g, _latin()[g]) for g in latin_graphemes().split(roman) if g in _latin()]
    if not parts and unicodedata.category(grapheme[0]) == "Lo":
        parts = [Part("", _listed(_OF_NO_SOUND))]
    if _may_carry_a_vowel(grapheme[0]) and not roman.endswith(tuple("aeiou")):
        parts.append(Part("", _listed(_UNWRITTEN_VOWEL)))
    variants = in_sequence(parts, MOST_VARIANTS)
    if grapheme[0].isalpha() and is_readable(grapheme[0]):
        return merged([Variant((ipa_phone(grapheme[0]),), 2), *variants])
    return variants


def _may_carry_a_vowel(letter: str) -> bool:
    """As the consonants of Arabic, Hebrew, Ethiopic and the scripts of India do."""
    script = unicodedata.name(letter, "").partition(" ")[0]
    is_full = script in ("CJK", "HANGUL", "HIRAGANA", "KATAKANA", "LATIN")
    return unicodedata.category(letter) == "Lo" and not is_full


@cache
def _latin() -> dict[str, Variants]:
    text = (files(__package__) / "data" / "letters.txt").read_text(encoding="utf-8")
    lines = [line for line in unicodedata.normalize("NFD", text).splitlines() if "\t" in line]
    table: dict[str, Variants] = {}
    for line in lines:
        graphemes, sounds = line.split("\t")
        table |= dict.fromkeys(graphemes.split(), _listed(sounds))
    singles = {
        letter: each for letter, each in table.items() if letter.isalpha() and not letter[1:]
    }
    return {letter * 2: _doubled(each) for letter, each in singles.items()} | table


def _listed(text: str) -> Variants:
    options = (option.split() for option in text.split(","))
    return merged(
        Variant(tuple(ipa_phone(label) for label in labels if label != "∅"), float(weight))
        for *labels, weight in options
    )


def _doubled(variants: Variants) -> Variants:
    """Mostly long, but many spellings double a letter for other reasons."""
    singles = [each for each in variants if len(each.phones) == 1][: MOST_VARIANTS // 2]
    long = [Variant((ipa_phone(f"{phones[0].label}ː"),), 2 * odds) for phones, odds in singles]
    return merged([*long, *singles])

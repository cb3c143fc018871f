"""English: the CMU Pronouncing Dictionary, and rules learned from it for other words."""

import lzma
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files

from anyascii import anyascii

from phonoscope.phonology import normalize
from phonoscope.text.g2p.pronunciations import Phone, Variant, Variants, merged

WORDS_FILE, RULES_FILE = "cmudict.tsv.xz", "english-rules.tsv.xz"
# Letters before and after the one to be read, from the narrowest context to the widest.
CONTEXTS = ((0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (2, 3), (3, 3), (3, 4), (4, 4))
_EDGE = "#"
_ALLOPHONES = {"t": ("ɾ", "ʔ"), "d": ("ɾ",), "ə": ("ɨ",), "ɪ": ("ɨ",), "u": ("ʉ",), "h": ("ɦ",)}


def listed(word: str) -> list[list[str]]:
    """The ARPAbet pronunciations of a lower-case word, the commonest first."""
    found = _table(WORDS_FILE).get(word)
    return [each.split() for each in found.split("\t")] if found else []


def guessed(word: str) -> list[str]:
    """Each letter is read by the rule for its widest context that has one."""
    rules, phones = _table(RULES_FILE), []
    for position in range(len(word)):
        known = [rules[each] for each in contexts(word, position) if each in rules]
        phones += known[-1].split() if known else []
    return phones


def contexts(word: str, position: int) -> Iterator[str]:
    padded, at = _EDGE * 4 + word + _EDGE * 4, position + 4
    for before, after in CONTEXTS:
        yield padded[at - before : at + after + 1]


def english_variants(word: str, *, guess: bool = False) -> Variants:
    """In IPA. Empty for a word that is not listed, unless it is to be guessed."""
    word = anyascii(word).lower()
    found = listed(word) or listed(word.strip("'")) or ([guessed(word)] if guess else [])
    return merged(Variant(tuple(map(_phone, each))) for each in found)


@lru_cache(128)
def _phone(symbol: str) -> Phone:
    sound = normalize(symbol, "arpabet")
    return Phone(sound, (sound, *_ALLOPHONES.get(sound, ())))


@cache
def _table(name: str) -> dict[str, str]:
    text = lzma.decompress((files(__package__) / "data" / name).read_bytes()).decode()
    return dict(line.split("\t", 1) for line in text.splitlines())

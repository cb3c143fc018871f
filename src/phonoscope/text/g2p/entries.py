"""The lines of a dictionary or a spelling table: letters, perhaps a probability, then phones."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from phonoscope.errors import PhonoscopeError

SILENT = "∅"
_SILENT_FORMS = (SILENT, "-", "Ø")
_COMMENT = re.compile(r'^[\s"]*(?:#|;;;).*|\s#.*')
_LETTERS = re.compile(r'"?(.[^\s,;"]*)"?(?:$|\s*?[\t,;]|\s)(.*)')
# MFA's lines may have four numbers: the others are about pauses beside the word.
_NUMBER = re.compile(r'[ "]*(\d*[.,]\d+(?:e-\d+)?(?=[\s,;"]|$)|\d+(?=[\t,;]))"?[\s,;]?')
_ALTERNATE = re.compile(r"(?<=.)\(\d+\)$")  # CMUdict's READ(2)
_TITLES = re.compile(r"(word|letter|grapheme|spelling|orthography)s?", re.IGNORECASE)
_TITLES_OF_PHONES = re.compile(r"(ipa|phone|phoneme|sound|pronunciation)s?", re.IGNORECASE)
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼʻꞌ`´", "'"))
_LEAST_PROBABILITY = 1e-3


class Entry(NamedTuple):
    letters: str
    symbols: tuple[str, ...]
    probability: float


def plain(letters: str) -> str:
    """One form for letters that can be typed in several."""
    return unicodedata.normalize("NFD", letters.translate(_APOSTROPHES))


def read_entries(text: str, name: object) -> list[Entry]:
    """Spaces, tabs, commas or semicolons divide the fields. A title above them is passed over."""
    entries = list(_entries(text, name))
    if entries and _is_header(entries[0]):
        del entries[0]
    if not any(entry.symbols for entry in entries):
        raise PhonoscopeError(f"{name} has no entries. Each line is letters, then their phones.")
    return entries


def _entries(text: str, name: object) -> Iterator[Entry]:
    is_first = True
    for number, line in enumerate(text.split("\n"), 1):
        line = _COMMENT.sub("", line).strip(" \ufeff\xa0")
        if not line.strip('\t,;" ') or not (match := _LETTERS.match(line.lstrip())):
            continue
        letters, rest, numbers = match[1], match[2], []
        while (found := _NUMBER.match(rest)) and rest[found.end() :].strip('\t,;" '):
            numbers.append(float(found[1].replace(",", ".")))
            rest = rest[found.end() :]
        symbols = re.findall(r'[^\s,;"/]+', rest)
        if symbols:
            spoken = tuple(symbol for symbol in symbols if symbol not in _SILENT_FORMS)
            probability = max(numbers[0] if numbers else 1, _LEAST_PROBABILITY)
            yield Entry(plain(_ALTERNATE.sub("", letters)), spoken, probability)
        elif not is_first:
            raise PhonoscopeError(
                f"{name}, line {number}: {letters!r} has no phones. "
                f"Write them after it, or {SILENT} if it is silent."
            )
        is_first = False


def _is_header(entry: Entry) -> bool:
    is_named = any(map(_TITLES_OF_PHONES.fullmatch, entry.symbols))
    return is_named and bool(_TITLES.fullmatch(entry.letters))

"""The set of phones that a language uses, from a list or from a file."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from phonoscope.errors import PhonoscopeError, naming
from phonoscope.files import read_text
from phonoscope.phonology.ipa import UnknownPhoneError, is_prosody, segments
from phonoscope.phonology.notations import (
    is_readable,
    is_silence,
    normalize,
    notation_hint,
    settle_notation,
)
from phonoscope.phonology.vectors import features
from phonoscope.tables import read_table

MAX_INVENTORY = 10_000

_SEPARATORS = re.compile(r"[\s,;/\[\]]+|\|(?!\\)")
_COLUMN_TITLES = ("ipa", "phoneme", "phone", "segment", "symbol", "sound", "inventory")
_TITLE_WORDS = re.compile(
    r"\b(phone(me|tic|mic)?s?|inventory|ipa|segments?|symbols?|consonants?|vowels?)\b",
    re.IGNORECASE,
)


def parse_inventory(
    source: Iterable[str] | str | os.PathLike[str], notation: str = "ipa"
) -> dict[str, str]:
    """Each phone in canonical IPA, with the spelling that it was first given in.

    `source` is a collection of phones, the path of a file, or phones in one string.
    """
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _names_a_file(source)):
        name, tokens = str(source), _file_tokens(Path(source))
    elif isinstance(source, str):
        name, tokens = "The inventory", _SEPARATORS.split(source)
    else:
        name, tokens = "The inventory", _strings(source, "The inventory")

    with naming(name):
        notation = settle_notation(tokens, notation)
    tokens = [
        token for token in tokens if not is_silence(token, notation) and not is_prosody(token)
    ]
    inventory: dict[str, str] = {}
    for token in tokens:
        try:
            inventory.setdefault(normalize(token, notation), token)
        except UnknownPhoneError as error:
            raise UnknownPhoneError(f"{name}: {error}{notation_hint(tokens, notation)}") from None
        if len(inventory) > MAX_INVENTORY:
            raise PhonoscopeError(f"{name} holds more than {MAX_INVENTORY:,} phones")
    if not inventory:
        raise PhonoscopeError(f"{name} holds no phones")
    return inventory


def indistinguishable(phones: Iterable[str]) -> list[list[str]]:
    """The groups of phones, such as r and ɾ, that have exactly the same features."""
    groups: dict[bytes, list[str]] = {}
    for phone in dict.fromkeys(phones):
        groups.setdefault(features(phone).tobytes(), []).append(phone)
    return [group for group in groups.values() if len(group) > 1]


def _names_a_file(source: str) -> bool:
    has_suffix = re.search(r"\w\.[A-Za-z]{3,4}$", source) is not None
    return has_suffix or os.path.exists(source) or not _SEPARATORS.search(source)  # noqa: PTH110


def _strings(items: object, name: str) -> list[str]:
    listed = list(items) if isinstance(items, Iterable) else [items]
    for item in listed:
        if not isinstance(item, str):
            raise PhonoscopeError(f"{name} must hold phones as strings, but holds {item!r:.60}")
    return [str(item).strip() for item in listed]


def _file_tokens(path: Path) -> list[str]:
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            return _strings(json.loads(text), str(path))
    except json.JSONDecodeError as error:
        raise PhonoscopeError(f"{path} cannot be read: {error}") from None
    if (cells := _titled_column(path)) is None:
        cells = [_without_title(line.strip(" ").partition("#")[0]) for line in text.splitlines()]
    tokens = [token.strip('"') for cell in cells for token in _SEPARATORS.split(cell)]
    for token in tokens:
        # Lower-case words are valid IPA, and would otherwise pass as very long phones.
        if re.fullmatch("[a-z]{4,}", token) and _segment_count(token) > 3:
            raise PhonoscopeError(
                f"{path}: '{token}' looks like a word, not a phone. Start a comment with #, "
                "or put the phones in a column headed 'phone'"
            )
    return tokens


def _titled_column(path: Path) -> list[str] | None:
    """The cells under a heading such as Phoneme, if the file is a table with several columns."""

    def column_of(row: list[str]) -> int | None:
        titles = [title.lower().removesuffix("s") for title in row]
        return next((titles.index(title) for title in _COLUMN_TITLES if title in titles), None)

    table = read_table(path, lambda row: column_of(row) is not None)
    rows = iter(table.rows.values() if table else ())
    for header in rows:
        if header[1:] and (column := column_of(header)) is not None:
            return [row[column] for row in rows if row[column:] and not row[0].startswith("#")]
    return None


def _without_title(line: str) -> str:
    """Drop the "Vowels:" of "Vowels: a i u", and all of a line such as "Czech phonemes"."""
    title = _TITLE_WORDS.search(line)
    if title is None:
        return line
    if line[title.end() :].startswith(":"):
        return line[title.end() + 1 :]
    rest = _TITLE_WORDS.sub(" ", line)
    return rest if any(_segment_count(token) == 1 for token in _SEPARATORS.split(rest)) else ""


def _segment_count(token: str) -> int:
    return len(segments(token)) if is_readable(token) and not is_silence(token) else 0

"""A pronunciation dictionary in the format of MFA or of CMUdict."""

import unicodedata
from collections import defaultdict

from phonoscope.files import PathLike
from phonoscope.text.g2p.entries import Entry, plain, read_entries
from phonoscope.text.g2p.pronunciations import Variants
from phonoscope.text.g2p.symbols import Symbols


class Dictionary:
    def __init__(self, path: PathLike) -> None:
        entries = read_entries(path)
        self._symbols = Symbols(entries)
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._entries[_key(entry.letters)].append(entry)

    def variants(self, word: str) -> Variants:
        """Empty if the word is not listed. Capitals count only where entries differ by them."""
        entries = self._entries.get(_key(plain(word)), [])
        return self._symbols.variants([e for e in entries if e.letters == plain(word)] or entries)


def _key(letters: str) -> str:
    return unicodedata.normalize("NFC", letters.casefold())

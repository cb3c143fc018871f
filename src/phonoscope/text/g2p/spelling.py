"""A table of letters and their phones."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import Self

from phonoscope.files import PathLike, atomic_file
from phonoscope.text.g2p.entries import SILENT, plain, read_entries
from phonoscope.text.g2p.graphemes import Graphemes
from phonoscope.text.g2p.letters import guess
from phonoscope.text.g2p.pronunciations import Part, Variants
from phonoscope.text.g2p.symbols import Symbols

_HEADING = f"# Letters, how often they are said so, and their phones. {SILENT} is silent.\n"


class Spelling:
    """`table` has the variants of each grapheme, in NFD."""

    def __init__(self, table: Mapping[str, Variants]) -> None:
        self.table = {grapheme.lower(): each for grapheme, each in table.items()} | dict(table)
        self._graphemes = Graphemes(self.table)

    @classmethod
    def read(cls, path: PathLike) -> Self:
        entries, lines = read_entries(path), defaultdict(list)
        for entry in entries:
            lines[entry.letters].append(entry)
        symbols = Symbols(entries)
        return cls({letters: symbols.variants(each) for letters, each in lines.items()})

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        lines = [
            f"{unicodedata.normalize('NFC', grapheme)}\t{probability:.2f}\t"
            f"{' '.join(phone.label for phone in phones) or SILENT}\n"
            for grapheme, variants in sorted(self.table.items())
            for phones, probability in variants
        ]
        with atomic_file(path, overwrite=overwrite) as temporary:
            temporary.write_text(_HEADING + "".join(lines), encoding="utf-8")

    @property
    def marks(self) -> str:
        """The punctuation that this spelling uses as letters."""
        used = {symbol for grapheme in self.table for symbol in grapheme}
        return "".join(sorted(s for s in used if unicodedata.category(s)[0] in "PS"))

    def parts(self, word: str) -> tuple[Part, ...]:
        """Letters that the table lacks are guessed."""
        graphemes = self._graphemes.split(plain(word))
        return tuple(Part(each, self.table.get(each) or guess(each)) for each in graphemes)

    def covers(self, word: str) -> bool:
        graphemes = self._graphemes.split(plain(word))
        return all(each in self.table or not each[0].isalpha() for each in graphemes)

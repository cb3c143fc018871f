"""Delimited tables as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from phonoscope.errors import PhonoscopeError
from phonoscope.files import read_text

DELIMITERS = "|\t;,"
FORMULA = r"[=+\-@\t\r]"
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel shows IPA as mojibake

Recognizes = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Table:
    """`rows` are those that are not blank, by the number of their line, with cells stripped."""

    delimiter: str
    rows: dict[int, list[str]]


def read_table(path: Path, recognizes: Recognizes) -> Table | None:
    """The delimiter is the one under which most lines are rows that the caller `recognizes`.

    With no such line, the file is no table of the caller's kind, and the result is None.
    """
    lines = read_text(path).split("\n")

    def count(delimiter: str) -> int:
        return sum(_is_known(line, delimiter, recognizes) for line in lines)

    counts = {delimiter: count(delimiter) for delimiter in DELIMITERS}
    delimiter = max(counts, key=counts.__getitem__)
    if not counts[delimiter]:
        return None
    return Table(delimiter, dict(_rows(path, lines, delimiter, recognizes)))


def render_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no text can start a formula, as X-SAMPA's @ and = would."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in [header, *rows])
    return _BYTE_ORDER_MARK + text.getvalue()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell


def _is_known(line: str, delimiter: str, recognizes: Recognizes) -> bool:
    return delimiter in line and recognizes([cell.strip(' \t"') for cell in line.split(delimiter)])


def _rows(
    path: Path, lines: list[str], delimiter: str, recognizes: Recognizes
) -> Iterator[tuple[int, list[str]]]:
    # Between bars and tabs, as in LJSpeech, quotation marks are text, and often unpaired.
    is_quoted = delimiter in ";," or any(line.startswith('"') for line in lines)
    reader = csv.reader(
        (f"{line}\n" for line in [*lines, ""]),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    first = 1
    try:
        for row in reader:
            inner = lines[first : reader.line_num]
            is_open = first < reader.line_num > len(lines)
            if is_open or any(_is_known(line, delimiter, recognizes) for line in inner):
                raise csv.Error("it opens a quotation mark that the row does not close")
            if any(cells := [_unquoted(cell.strip()) for cell in row]):
                yield first, cells
            first = reader.line_num + 1
    except csv.Error as error:
        raise PhonoscopeError(f"{path}, line {first}: {error}.") from error


def _unquoted(cell: str) -> str:
    """Undo a spreadsheet's quoting, which doubled marks give away."""
    is_quoted = '""' in cell and re.fullmatch(r'"(?:[^"]|"")*"', cell)
    return cell[1:-1].replace('""', '"') if is_quoted else cell

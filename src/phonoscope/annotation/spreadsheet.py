"""CSV for spreadsheets: one phone a row."""

import csv
import io
import re
from bisect import bisect_right
from collections import defaultdict
from pathlib import Path

from phonoscope.annotation.segment import Segment
from phonoscope.annotation.tiers import PHONES, WORDS, Annotation, NotLabelsError, Tier
from phonoscope.errors import PhonoscopeError
from phonoscope.tables import read_table

_COLUMNS = ("start", "end", "phone")
_SCORE, _WORD, _TIER = "score", "word", "tier"
_FORMULA = r"[=+\-@\t\r]"
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel shows IPA as mojibake


def read(path: Path) -> Annotation:
    """The annotation's `source` lists the columns that it does not hold: the user's own."""
    table = read_table(path, _is_header)
    rows = iter(table.rows.items() if table else ())
    titles = next(([cell.lower() for cell in row] for _, row in rows if _is_header(row)), None)
    if titles is None:
        raise NotLabelsError(f"{path} has no row of headings with {', '.join(_COLUMNS)}")
    tiers = defaultdict(list)
    for number, row in rows:
        cells = dict(zip(titles, row, strict=False))
        try:
            text = re.sub(f"^'(?={_FORMULA})", "", cells["phone"])
            entry = Segment(text, _seconds(cells["start"]), _seconds(cells["end"]))
        except (KeyError, ValueError):
            raise PhonoscopeError(
                f"{path}, line {number}: expected a start and an end in seconds and a phone, "
                f"but found {' '.join(row)[:60]!r}"
            ) from None
        tiers[cells.get(_TIER) or PHONES].append(entry)
    others = [title for title in titles if title and title not in (*_COLUMNS, _SCORE, _WORD, _TIER)]
    return Annotation([Tier(*each) for each in tiers.items()] or [Tier(PHONES, [])], source=others)


def render(annotation: Annotation) -> str:
    """Each tier but those of words, which go in a column beside their phones."""
    words = {tier.name: tier.entries for tier in annotation.tiers if tier.name.endswith(WORDS)}
    tiers = [tier for tier in annotation.tiers if tier.name not in words]
    text = io.StringIO()
    titles = [*_COLUMNS, _SCORE, *[_WORD] * bool(words), *[_TIER] * (len(tiers) > 1)]
    writer = csv.DictWriter(text, titles, extrasaction="ignore")
    writer.writeheader()
    for tier in tiers:
        spoken = words.get(tier.parent or "", [])
        for phone in tier.entries:
            row = dict(
                zip(titles, [phone.start, phone.end, _inert(phone.text), phone.score], strict=False)
            )
            if spoken:
                word = spoken[bisect_right(spoken, phone.start, key=lambda each: each.start) - 1]
                row[_WORD] = _inert(word.text)
            writer.writerow(row | {_TIER: _inert(tier.name)})
    return _BYTE_ORDER_MARK + text.getvalue()


def _is_header(row: list[str]) -> bool:
    return {cell.lower() for cell in row} >= set(_COLUMNS)


def _seconds(cell: str) -> float:
    return float(cell.replace(",", "."))


def _inert(text: str) -> str:
    """X-SAMPA's @ and = would otherwise start a formula."""
    return f"'{text}" if re.match(_FORMULA, text) else text

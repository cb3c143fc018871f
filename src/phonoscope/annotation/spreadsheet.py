"""CSV for spreadsheets: one phone a row."""

import re
from collections import defaultdict
from pathlib import Path

from phonoscope.annotation.segment import Segment, text_around
from phonoscope.annotation.tiers import (
    BESIDE_PHONES,
    PHONES,
    TONES,
    VERDICTS,
    WORDS,
    Annotation,
    NotLabelsError,
    Tier,
)
from phonoscope.errors import PhonoscopeError
from phonoscope.tables import FORMULA, read_table, render_table

_COLUMNS = ("start", "end", "phone")
_SCORE, _TIER = "score", "tier"
_BESIDE = {"word": WORDS, "tone": TONES, "verdict": VERDICTS}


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
            text = re.sub(f"^'(?={FORMULA})", "", cells["phone"])
            entry = Segment(text, _seconds(cells["start"]), _seconds(cells["end"]))
        except (KeyError, ValueError):
            raise PhonoscopeError(
                f"{path}, line {number}: expected a start and an end in seconds and a phone, "
                f"but found {' '.join(row)[:60]!r}"
            ) from None
        tiers[cells.get(_TIER) or PHONES].append(entry)
    others = [
        title for title in titles if title and title not in (*_COLUMNS, _SCORE, *_BESIDE, _TIER)
    ]
    return Annotation([Tier(*each) for each in tiers.items()] or [Tier(PHONES, [])], source=others)


def render(annotation: Annotation) -> str:
    """Each tier but those of words and tones, which go in a column beside their phones."""
    beside = {tier.name: tier for tier in annotation.tiers if tier.name.endswith(BESIDE_PHONES)}
    tiers = [tier for tier in annotation.tiers if tier.name not in beside]
    kinds = {title: k for title, k in _BESIDE.items() if any(name.endswith(k) for name in beside)}
    titles = [*_COLUMNS, _SCORE, *kinds, *[_TIER] * (len(tiers) > 1)]
    rows = []
    for tier in tiers:
        others = [beside.get(tier.name.removesuffix(PHONES) + kind) for kind in kinds.values()]
        for phone in tier.entries:
            around = [text_around(phone, each.entries) if each else "" for each in others]
            cells = [phone.start, phone.end, phone.text, phone.score, *around, tier.name]
            rows.append(cells[: len(titles)])
    return render_table(titles, rows)


def _is_header(row: list[str]) -> bool:
    return {cell.lower() for cell in row} >= set(_COLUMNS)


def _seconds(cell: str) -> float:
    return float(cell.replace(",", "."))

"""Praat's TextGrids, in its long, short and chronological text forms."""

import re
from collections.abc import Iterator
from pathlib import Path

from phonoscope.annotation.segment import Segment, fill_gaps
from phonoscope.annotation.tiers import Annotation, NotLabelsError, Tier
from phonoscope.errors import PhonoscopeError
from phonoscope.files import NotUnicodeError, explain_os_errors, read_text, with_line_feeds

# As Praat reads them, both forms are one stream of quoted strings and free-standing numbers.
# Everything else is comment: "xmin =", "intervals [1]:", and the rest of a line after "!".
_VALUE = re.compile(r'"((?:[^"]+|"")*+)"|!.*|\[\s*\d*\s*\]|(?<![^\s=])([-+]?\.?\d[^\s"!]*)')
_BINARY = b"ooBinaryFile"
_SHORTEST_SECONDS = 0.001  # Praat refuses a grid without duration
_CHRONOLOGICAL = '"Praat chronological TextGrid text file"'
_OLD_ENCODINGS = {"latin_1": "Latin-1", "mac_roman": "MacRoman"}


def read(path: Path) -> Annotation:
    text, remark = _text(path)
    values = _Values(path, text)
    is_chronological = _CHRONOLOGICAL in text[:1000]
    if not is_chronological and not re.search(r'"ooTextFile( short)?"[^"]*"TextGrid"', text[:1000]):
        raise NotLabelsError(
            f'{path} is not a TextGrid in text form. In Praat, use "Save as text file"'
        )
    for _ in range(1 if is_chronological else 2):
        values.string()
    start, end = values.number(), values.number()
    tiers = []
    for _ in range(0 if "<absent>" in text[:200] else values.count()):
        kind, name, extent = values.string(), values.string(), (values.number(), values.number())
        tiers.append(
            Tier(name, [], "intervals" if kind == "IntervalTier" else "points", extent=extent)
        )
        for _ in range(0 if is_chronological else values.count()):
            _read_entry(values, tiers[-1])
    while is_chronological and not values.is_finished():
        if not 1 <= (number := values.count()) <= len(tiers):
            raise PhonoscopeError(f"{path} is damaged: it has no tier {number}")
        _read_entry(values, tiers[number - 1])
    values.finish()
    return Annotation(tiers, start, end, remark=remark)


def render(annotation: Annotation) -> str:
    """Interval tiers are filled out with blanks to the grid's whole length, as Praat needs."""
    start, end = annotation.start, max(annotation.end, annotation.start + _SHORTEST_SECONDS)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [f"xmin = {_time(start)} ", f"xmax = {_time(end)} ", "tiers? <exists> "]
    lines += [f"size = {len(annotation.tiers)} ", "item []: "]
    for number, tier in enumerate(annotation.tiers, 1):
        lines.append(f"    item [{number}]:")
        lines += (f"        {line}" for line in _tier_lines(tier, start, end))
    return "\n".join(lines) + "\n"


def _text(path: Path) -> tuple[str, str]:
    """The file's text, and a remark if it is in one of the older encodings that Praat writes."""
    with explain_os_errors("read", path), path.open("rb") as file:
        if file.read(len(_BINARY)) == _BINARY:
            raise PhonoscopeError(f'{path} is a binary file. In Praat, use "Save as text file"')
    try:
        return read_text(path), ""
    except NotUnicodeError as error:
        from charset_normalizer import from_bytes

        data = path.read_bytes()
        readings = from_bytes(data, steps=1, chunk_size=len(data), cp_isolation=[*_OLD_ENCODINGS])
        best = min(readings, key=lambda each: (each.chaos, each.encoding), default=None)
        if best is None or b"\0" in data:
            raise error
        name = _OLD_ENCODINGS[best.encoding]
        remark = (
            f". The file is not Unicode, and was read as {name}: save it with the encoding UTF-8"
        )
        return with_line_feeds(str(best)), remark


class _Values:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self.matches = (match for match in _VALUE.finditer(text) if match.lastindex)
        self.coming = next(self.matches, None)

    def string(self) -> str:
        return self._next(1, "a quoted label").replace('""', '"')

    def number(self) -> float:
        text = self._next(2, "a number")
        try:
            return float(text.replace(",", "."))  # scripts in some locales write decimal commas
        except ValueError:
            raise PhonoscopeError(f"{self.path} holds '{text}' in place of a number") from None

    def count(self) -> int:
        if not (number := self.number()).is_integer():
            raise PhonoscopeError(f"{self.path} is damaged: {number} stands in place of a count")
        return int(number)

    def is_finished(self) -> bool:
        return self.coming is None

    def finish(self) -> None:
        if self.coming:
            raise self._unexpected(self.coming, "the end of the file")

    def _next(self, group: int, wanted: str) -> str:
        match, self.coming = self.coming, next(self.matches, None)
        if match is None:
            raise PhonoscopeError(f"{self.path} is cut short: it ends where {wanted} should follow")
        if match.lastindex != group:
            raise self._unexpected(match, wanted)
        return match[group]

    def _unexpected(self, match: re.Match[str], wanted: str) -> PhonoscopeError:
        line = self.text.count("\n", 0, match.start()) + 1
        return PhonoscopeError(f"{self.path} is damaged at line {line}: expected {wanted}")


def _read_entry(values: _Values, tier: Tier) -> None:
    start = values.number()
    end = start if tier.kind == "points" else values.number()
    tier.entries.append(Segment(values.string(), start, end))


def _tier_lines(tier: Tier, start: float, end: float) -> Iterator[str]:
    has_intervals, entries = tier.kind != "points", tier.entries
    kind, items = ("IntervalTier", "intervals") if has_intervals else ("TextTier", "points")
    if has_intervals:
        entries = list(fill_gaps(sorted(entries, key=lambda entry: entry.start), start, end))
    first, last = tier.extent or (start, end)
    yield from (f'class = "{kind}" ', f"name = {_quoted(tier.name)} ")
    yield from (f"xmin = {_time(min(first, start))} ", f"xmax = {_time(max(last, end))} ")
    yield f"{items}: size = {len(entries)} "
    for number, entry in enumerate(entries, 1):
        yield f"{items} [{number}]:"
        if has_intervals:
            yield from (f"    xmin = {_time(entry.start)} ", f"    xmax = {_time(entry.end)} ")
            yield f"    text = {_quoted(entry.text)} "
        else:
            yield from (f"    number = {_time(entry.start)} ", f"    mark = {_quoted(entry.text)} ")


def _time(seconds: float) -> str:
    # Never an exponent, which Praat reads but the usual Python libraries do not.
    text = repr(float(seconds))
    return f"{seconds:.22f}" if "e" in text else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'

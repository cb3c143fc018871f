"""TIMIT's .phn files: a start sample, an end sample and a label on each line."""

from pathlib import Path

from phonoscope.annotation.segment import Segment, fill_gaps
from phonoscope.annotation.tiers import BESIDE_PHONES, PHONES, Annotation, Tier
from phonoscope.errors import PhonoscopeError
from phonoscope.files import read_text

SAMPLE_RATE = 16_000  # the format names no rate, so it is TIMIT's for every recording


def read(path: Path) -> Annotation:
    return Annotation().with_tiers([Tier(PHONES, _entries(path))])


def render(annotation: Annotation) -> str:
    phones, *others = (tier for tier in annotation.tiers if not tier.name.endswith(BESIDE_PHONES))
    if others:
        raise PhonoscopeError(
            f"A .phn file holds one tier, not both {phones.name!r} and {others[0].name!r}. "
            "Choose another format, or one --channel."
        )
    lines = []
    for segment in fill_gaps(phones.entries, 0, annotation.end):
        start, end = round(segment.start * SAMPLE_RATE), round(segment.end * SAMPLE_RATE)
        if segment.text or end > start:
            lines.append(f"{start} {end} {segment.text or 'sil'}\n")
    return "".join(lines) or "0 0 sil\n"


def _entries(path: Path) -> list[Segment]:
    entries = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            start, end, text = line.split()
            entries.append(Segment(text, int(start) / SAMPLE_RATE, int(end) / SAMPLE_RATE))
        except (ValueError, OverflowError):
            raise PhonoscopeError(
                f"{path}, line {number}: expected a start sample, an end sample and a label, "
                f"but found {line[:60]!r}"
            ) from None
    if not entries:
        raise PhonoscopeError(f"{path} is empty")
    return entries

"""A labelled stretch of a recording, and its form in the pipeline's results."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Chunk = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Segment:
    """Times are seconds from the start of the recording."""

    text: str
    start: float
    end: float
    score: float | None = None


def to_chunks(segments: Iterable[Segment]) -> list[Chunk]:
    return [
        {"text": segment.text, "timestamp": (segment.start, segment.end)}
        | ({} if segment.score is None else {"score": segment.score})
        for segment in segments
    ]


def from_chunks(chunks: Iterable[Mapping[str, Any]]) -> list[Segment]:
    return [
        Segment(chunk["text"], float(start), float(end), chunk.get("score"))
        for chunk in chunks
        for start, end in [chunk["timestamp"]]
    ]


def fill_gaps(segments: Iterable[Segment], start: float, end: float) -> Iterator[Segment]:
    """The segments with blank ones between them, so that they cover `start` to `end`."""
    for segment in segments:
        if segment.start > start:
            yield Segment("", start, segment.start)
        yield segment
        start = segment.end
    if end > start:
        yield Segment("", start, end)


def text_around(inner: Segment, segments: Sequence[Segment]) -> str:
    """That of the segment which holds the middle of `inner`, if one does."""
    middle = (inner.start + inner.end) / 2
    place = bisect_right(segments, middle, key=lambda each: each.start)
    return segments[place - 1].text if place and middle < segments[place - 1].end else ""

"""Labelled audio in memory, cut into pieces that can be shuffled and held back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonoscope.audio import SAMPLE_RATE, Recording, open_audio
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import normalize
from phonoscope.recognition.references import read_reference

LONGEST_SECONDS = 8.0
PAUSE_SECONDS = 0.4
KEPT_MARGIN_SECONDS = 1.0  # a long unlabelled stretch is more likely skipped speech than silence

Spans = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Clip:
    """`spans` and `closures` are `(count, 2)` seconds from the start of `samples`."""

    samples: NDArray[np.float16]  # scaled to a peak of 1
    phones: tuple[str, ...]
    spans: Spans
    speaker: str = ""
    closures: Spans = field(default_factory=lambda: np.zeros((0, 2)))

    @property
    def duration(self) -> float:
        return len(self.samples) / SAMPLE_RATE

    @property
    def recording(self) -> Recording:
        return open_audio(self.samples.astype(np.float32))

    @property
    def chunks(self) -> list[dict[str, Any]]:
        spans = map(tuple, self.spans.tolist())
        return [{"text": p, "timestamp": span} for p, span in zip(self.phones, spans, strict=True)]


def read_clips(rows: Iterable[Mapping[str, Any]]) -> Iterator[Clip]:
    """Clips from a loader's rows. Long recordings are cut at pauses, and empty ones left out."""
    for row in rows:
        recording, chunks = read_reference(row)
        if not chunks:
            continue
        samples = recording.load()
        phones = [normalize(chunk["text"]) for chunk in chunks]
        spans = np.array([chunk["timestamp"] for chunk in chunks], float)
        closures = np.array(row.get("closures") or [], float).reshape(-1, 2)
        speaker = f"{row.get('language')} {row.get('speaker')}"
        for first, end, start, stop in _cuts(spans, len(samples) / SAMPLE_RATE):
            offset = round(start * SAMPLE_RATE)
            piece, shift = samples[offset : round(stop * SAMPLE_RATE)], offset / SAMPLE_RATE
            if not piece.any():
                raise PhonoscopeError(
                    f"{recording.name} is silent at its labels near {start:.2f} s."
                )
            yield Clip(
                (piece / np.abs(piece).max()).astype(np.float16),
                tuple(phones[first:end]),
                (spans[first:end] - shift).clip(0, len(piece) / SAMPLE_RATE),
                speaker,
                closures[(closures[:, 0] >= start) & (closures[:, 1] <= stop)] - shift,
            )


def _cuts(spans: Spans, duration: float) -> Iterator[tuple[int, int, float, float]]:
    """Each piece's first phone and the one after its last, and its start and end in seconds."""
    firsts = [0]
    for index in range(1, len(spans) if duration > LONGEST_SECONDS else 0):
        paused = spans[index, 0] - spans[index - 1, 1] >= PAUSE_SECONDS
        if paused or spans[index, 1] - spans[firsts[-1], 0] > LONGEST_SECONDS:
            firsts.append(index)
    cuts = [0.0, *((spans[i - 1, 1] + spans[i, 0]) / 2 for i in firsts[1:]), duration]
    for number, (first, end) in enumerate(zip(firsts, [*firsts[1:], len(spans)], strict=True)):
        start = max(cuts[number], spans[first, 0] - KEPT_MARGIN_SECONDS)
        yield first, end, start, min(cuts[number + 1], spans[end - 1, 1] + KEPT_MARGIN_SECONDS)


def phones_of(clips: Sequence[Clip]) -> list[str]:
    return sorted({phone for clip in clips for phone in clip.phones})

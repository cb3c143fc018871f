"""A corpus's transcripts as short stretches of sound with their letters."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from phonoscope.audio import SAMPLE_RATE, Samples, open_audio
from phonoscope.errors import PhonoscopeError, naming
from phonoscope.recognition.recognizer import Recognizer
from phonoscope.recognition.request import TEXT
from phonoscope.recognition.spelling.writing import written_words

LONGEST_SECONDS, PIECE_SECONDS = 20, 10
SHORTEST_SECONDS, MARGIN_SECONDS = 0.1, 0.2

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Utterance:
    path: Path
    start: float
    end: float
    text: str
    words: Sequence[Sequence[str]]

    def __str__(self) -> str:
        return f"{self.path}, {self.start:.2f} to {self.end:.2f} s"


def read_utterances(rows: Sequence[Row], notation: str, problems: list[str]) -> Iterator[Utterance]:
    for row in rows:
        if not (
            path := row["audio"].get("path") if isinstance(row["audio"], Mapping) else row["audio"]
        ):
            raise PhonoscopeError(
                "Fitting on transcripts reads files, but a row's audio has no path."
            )
        try:
            duration = open_audio(path).duration
            start, end = np.clip(row.get("span") or (0, duration), 0, duration).tolist()
            with naming(f"{path}, at {start:.2f} s"):
                if end - start < SHORTEST_SECONDS:
                    raise PhonoscopeError("it is too short, or lies after the recording's end.")
                words = written_words(row["text"], notation)
        except PhonoscopeError as error:
            problems.append(str(error))
        else:
            yield from [Utterance(Path(path), start, end, row["text"], words)] * bool(words)


def in_pieces(
    utterances: Sequence[Utterance], recognizer: Recognizer, notation: str, problems: list[str]
) -> Iterator[Utterance]:
    """Long utterances are aligned, and cut at their widest pauses."""
    yield from (each for each in utterances if each.end - each.start <= LONGEST_SECONDS)
    for each, samples in with_samples([u for u in utterances if u.end - u.start > LONGEST_SECONDS]):
        try:
            with naming(str(each)), warnings.catch_warnings(action="ignore"):
                result = recognizer(samples, phones=each.text, notation=notation)
        except PhonoscopeError as error:
            problems.append(str(error))
            continue
        is_spelled = notation == TEXT
        for chunks in _cut(
            result["words"] if is_spelled or len(each.words) > 1 else result["chunks"]
        ):
            times = (
                chunks[0]["timestamp"][0] - MARGIN_SECONDS,
                chunks[-1]["timestamp"][1] + MARGIN_SECONDS,
            )
            start, end = np.clip(np.add(times, each.start), each.start, each.end).tolist()
            if is_spelled:
                text = " ".join(chunk["text"] for chunk in chunks)
            else:
                inside = [
                    [
                        p["text"]
                        for p in result["chunks"]
                        if c["timestamp"][0] <= p["timestamp"][0] < c["timestamp"][1]
                    ]
                    for c in chunks
                ]
                text = (" | " if len(each.words) > 1 else " ").join(map(" ".join, inside))
            if end - start <= LONGEST_SECONDS:
                yield Utterance(each.path, start, end, text, written_words(text, notation))


def with_samples(utterances: Sequence[Utterance]) -> Iterator[tuple[Utterance, Samples]]:
    """Each recording is read once, and only what later utterances need of it is kept."""
    for path, own in groupby(utterances, lambda each: each.path):
        blocks, kept, first = open_audio(path).blocks(), np.zeros(0, np.float32), 0
        for each in sorted(own, key=lambda each: each.start):
            start, end = round(each.start * SAMPLE_RATE), round(each.end * SAMPLE_RATE)
            parts, reached = [kept], first + len(kept)
            while reached < end and (block := next(blocks, None)) is not None:
                parts, first = ([], reached) if reached <= start else (parts, first)
                parts.append(block)
                reached += len(block)
            kept, first = np.concatenate(parts)[start - first :], start
            yield each, kept[: end - start]


def _cut(chunks: list[Any]) -> Iterator[list[Any]]:
    starts, ends = np.reshape([chunk["timestamp"] for chunk in chunks], (-1, 2)).T
    if len(chunks) < 2 or ends[-1] - starts[0] <= PIECE_SECONDS:
        yield from [chunks] * bool(chunks)
        return
    off_centre = np.abs(np.linspace(-1, 1, len(chunks) - 1))
    middle = 1 + int((starts[1:] - ends[:-1] - MARGIN_SECONDS * off_centre).argmax())
    yield from _cut(chunks[:middle])
    yield from _cut(chunks[middle:])

"""The tally of a run, with the phones, utterances and words most worth a second look."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from phonoscope.archive.run import Task
from phonoscope.audio import Seconds
from phonoscope.files import atomic_folder
from phonoscope.recognition.results import speakers_of
from phonoscope.tables import render_table
from phonoscope.text.g2p import Spelling

UTTERANCES_FILE, UNKNOWN_FILE, SPELLING_FILE = "utterances.csv", "unknown-words.csv", "spelling.txt"
_MOST_CHARACTERS = 500


class Doubt(NamedTuple):
    score: float
    recording: str
    phone: str
    start: Seconds
    end: Seconds


class Fit(NamedTuple):
    fit: float
    recording: str
    tier: str
    start: Seconds
    end: Seconds
    text: str
    aligned: bool
    note: str


@dataclass
class Report:
    doubts_kept: int = 0
    done: int = 0
    skipped: int = 0
    failed: int = 0
    seconds: Seconds = 0
    doubts: list[Doubt] = field(default_factory=list)  # the least certain first
    fits: list[Fit] = field(default_factory=list)
    refused: list[Fit] = field(default_factory=list)  # whole recordings
    unknown: Counter[str] = field(default_factory=Counter)

    @property
    def unaligned(self) -> int:
        return sum(not each.aligned for each in self.fits)

    def add(self, task: Task, result: dict[str, Any]) -> None:
        self.done += 1
        self.seconds += task.recording.duration
        name = task.recording.name
        self.unknown.update(word.lower() for word in result.get("unknown", ()))
        self.fits += (
            Fit(
                u["score"],
                name,
                u.get("tier", ""),
                *u["timestamp"],
                u["text"],
                u["aligned"],
                u["note"],
            )  # type: ignore[call-arg]
            for u in result.get("utterances", ())
        )
        if self.doubts_kept:
            self._keep(
                [
                    Doubt(chunk["score"], name, chunk["text"], *chunk["timestamp"])
                    for part in speakers_of(result)
                    for chunk in part["chunks"]
                ]
            )

    def merge(self, other: "Report") -> None:
        self.done += other.done
        self.skipped += other.skipped
        self.failed += other.failed
        self.seconds += other.seconds
        self.fits += other.fits
        self.refused += other.refused
        self.unknown += other.unknown
        self._keep(other.doubts)

    def add_failure(self, task: Task, error: Exception) -> None:
        self.failed += 1
        if text := task.options.get("phones"):
            recording, text = task.recording, " ".join(text.split())[:_MOST_CHARACTERS]
            self.refused.append(
                Fit(0, recording.name, "", 0, recording.duration, text, False, str(error))
            )

    def save(self, output: Path, learned: Spelling | None) -> Path:
        """In a new folder each time, since an earlier one may hold the user's corrections."""
        names = (f"report-{number}" if number > 1 else "report" for number in count(1))
        folder = next(output / name for name in names if not (output / name).exists())
        fits = sorted(
            self.fits + self.refused, key=lambda each: (each.aligned, not each.text, each)
        )
        tables = {
            UTTERANCES_FILE: render_table(Fit._fields, fits),
            UNKNOWN_FILE: render_table(["word", "count"], self.unknown.most_common()),
        }
        with atomic_folder(folder) as temporary:
            for name, text in tables.items():
                (temporary / name).write_text(text, "utf-8", "replace", newline="")
            if learned:
                learned.save(temporary / SPELLING_FILE)
        return folder

    def _keep(self, doubts: Sequence[Doubt]) -> None:
        self.doubts = heapq.nsmallest(self.doubts_kept, [*self.doubts, *doubts])

"""The tally of a run, with the phones most worth a second look."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from phonoscope.archive.run import Task
from phonoscope.audio import Seconds


class Doubt(NamedTuple):
    score: float
    recording: str
    phone: str
    start: Seconds
    end: Seconds


@dataclass
class Report:
    doubts_kept: int = 0
    done: int = 0
    skipped: int = 0
    failed: int = 0
    seconds: Seconds = 0
    doubts: list[Doubt] = field(default_factory=list)  # the least certain first

    def add(self, task: Task, result: dict[str, Any]) -> None:
        self.done += 1
        self.seconds += task.recording.duration
        if self.doubts_kept:
            name = task.recording.name
            self._keep(
                [
                    Doubt(chunk["score"], name, chunk["text"], *chunk["timestamp"])
                    for part in result.get("channels", [result])
                    for chunk in part["chunks"]
                ]
            )

    def merge(self, other: "Report") -> None:
        self.done += other.done
        self.skipped += other.skipped
        self.failed += other.failed
        self.seconds += other.seconds
        self._keep(other.doubts)

    def _keep(self, doubts: Sequence[Doubt]) -> None:
        self.doubts = heapq.nsmallest(self.doubts_kept, [*self.doubts, *doubts])

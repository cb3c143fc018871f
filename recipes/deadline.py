"""Stages that share one machine for a fixed time: each waits for its inputs, and ends on time."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from phonoscope.training import Schedule, Status

REPORTS_APART = 15  # seconds


@dataclass(frozen=True)
class TimedSchedule(Schedule):
    """Decays with the steps or the clock, whichever is ahead. `deadline` is a Unix time."""

    deadline: float = math.inf

    @cached_property
    def started(self) -> float:
        return time.time()

    def rate_factor(self, step: int) -> float:
        late = (time.time() - self.started) / max(1e-3, self.deadline - self.started)
        if self.started >= self.deadline or late >= 1:
            object.__setattr__(self, "steps", step + 1)  # The loop ends after this step.
        decay = 0.525 + 0.475 * math.cos(math.pi * min(1, max(late, step / self.steps)))
        return decay * min(1.0, (step + 1) / max(1, self.warmup_steps))


def wait_for(*paths: Path) -> None:
    while not all(path.exists() for path in paths):
        time.sleep(0.3)


def reporter(stage: str) -> Callable[[Status], None]:
    """Prints the mean losses since the last report."""
    recent: list[dict[str, float]] = []
    last = 0.0

    def report(status: Status) -> None:
        nonlocal last
        recent.append(status.losses)
        if time.time() - last > REPORTS_APART or status.step == status.steps or status.validation:
            means = {k: round(sum(each[k] for each in recent) / len(recent), 4) for k in recent[0]}
            say(stage, status.step, means, status.validation or "")
            last = time.time()
            recent.clear()

    return report


def say(*words: object) -> None:
    print(time.strftime("%H:%M:%S"), *words, flush=True)

"""Passing recordings through the recogniser and into their destination."""

import errno
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from phonoscope.archive.destination import Destination, without_activations
from phonoscope.archive.jobs import Job
from phonoscope.audio import Recording, open_audio
from phonoscope.errors import PhonoscopeError

if TYPE_CHECKING:
    from phonoscope.recognition.recognizer import Recognizer

Result = dict[str, Any]

_EVERY_WRITE_WILL_FAIL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass(frozen=True)
class Task:
    job: Job
    recording: Recording


def prepare(job: Job, destination: Destination) -> Task | PhonoscopeError | None:
    """Check a recording's header. The result is None if its outputs are there and current."""
    try:
        if destination.is_done(job):
            return None
        return Task(job, open_audio(job.audio, channel=job.channel))
    except PhonoscopeError as error:
        return error


def process(
    recognizer: "Recognizer", tasks: Sequence[Task], destination: Destination, **options: Any
) -> Iterator[tuple[Task, Result | PhonoscopeError]]:
    """Write each task's outputs, and yield its result or what was wrong with it."""
    inputs = ({"audio": task.recording, "phones": task.job.phones} for task in tasks)
    results = recognizer.stream(inputs, return_activations=destination.plot, **options)
    for task, result in zip(tasks, results, strict=True):
        if isinstance(result, PhonoscopeError):
            yield task, _named(result, task)
            continue
        try:
            destination.write(task.job, task.recording, result)
        except PhonoscopeError as error:
            if getattr(error.__cause__, "errno", None) in _EVERY_WRITE_WILL_FAIL:
                raise
            yield task, _named(error, task)
        else:
            yield task, without_activations(result)


def _named(error: PhonoscopeError, task: Task) -> PhonoscopeError:
    name = task.recording.name
    return error if name in str(error) else PhonoscopeError(f"{name}: {error}")

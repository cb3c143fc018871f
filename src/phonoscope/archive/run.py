"""Passing recordings through the recogniser and into their destination."""

import errno
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from phonoscope.archive.destination import Destination, without_activations
from phonoscope.archive.jobs import Job
from phonoscope.audio import Recording, open_audio
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.request import TEXT

if TYPE_CHECKING:
    from phonoscope.recognition.recognizer import Recognizer
    from phonoscope.text.g2p import Lexicon

Result = dict[str, Any]

_EVERY_WRITE_WILL_FAIL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass(frozen=True)
class Task:
    job: Job
    recording: Recording
    options: dict[str, Any]


def prepare(
    job: Job, destination: Destination, *, again: bool = False
) -> Task | PhonoscopeError | None:
    """Check a recording's header. Unless `again`, None if its outputs are there and current."""
    try:
        if destination.is_done(job) and not again:
            return None
        return Task(job, open_audio(job.audio, channel=job.channel), job.options())
    except PhonoscopeError as error:
        return error


def process(
    recognizer: "Recognizer", tasks: Sequence[Task], destination: Destination, **options: Any
) -> tuple["Lexicon | None", Iterator[tuple[Task, Result | PhonoscopeError]]]:
    """What read the texts, if there are any, and each task's result or what was wrong with it.

    A task's outputs are written before it is yielded.
    """
    inputs = ({"audio": task.recording, **task.options} for task in tasks)
    options["return_activations"] = destination.plot
    if options.get("notation") == TEXT:
        lexicon, results = recognizer.align_corpus(inputs, **options)
        return lexicon, _written(tasks, results, destination)
    return None, _written(tasks, recognizer.stream(inputs, **options), destination)


def _written(
    tasks: Sequence[Task], results: Iterator[Result | PhonoscopeError], destination: Destination
) -> Iterator[tuple[Task, Result | PhonoscopeError]]:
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

"""The recordings to work on, and the names that their outputs get."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from phonoscope.audio import find_audio
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, read_text


@dataclass(frozen=True)
class Sources:
    """What an output is made from, each under the word that messages call it by."""

    files: dict[str, Path]
    texts: dict[str, str]


@dataclass(frozen=True)
class Job:
    """
    Attributes:
        relative: To the folder that was given; the bare name for a file that was given.
        align: Whether to find the times of known phones.
        typed: Those phones, unless they are in the `.txt` of the same name.
    """

    audio: Path
    relative: Path
    channel: int | None = None
    align: bool = False
    typed: str | None = None

    @cached_property
    def phones(self) -> str | None:
        if self.typed is not None or not self.align:
            return self.typed
        if not (path := companion(self.audio, ".txt")).exists():
            raise PhonoscopeError(f"{self.audio} has no transcript: write its phones in {path}.")
        return read_text(path)

    @property
    def sources(self) -> Sources:
        files, texts = {"recording": self.audio}, {}
        if self.phones is not None and self.typed is None:
            files["transcript"] = companion(self.audio, ".txt")
        elif self.typed is not None:
            texts["transcript"] = self.typed
        return Sources(files, texts | ({"channel": str(self.channel)} if self.channel else {}))


def find_jobs(sources: Iterable[PathLike], **reading: Any) -> list[Job]:
    """Each file, and each recording below each folder, once. `reading` are fields of `Job`."""
    jobs: list[Job] = []
    for source in map(Path, sources):
        if not source.is_dir():
            jobs.append(Job(source, Path(source.name), **reading))
        elif recordings := find_audio(source):
            jobs += [Job(path, path.relative_to(source), **reading) for path in recordings]
        else:
            raise PhonoscopeError(f"{source} holds no recordings (.wav, .flac, .mp3 and so on).")
    return list({(job.audio.absolute(), job.relative): job for job in jobs}.values())


def companion(path: Path, suffix: str) -> Path:
    """`path` with another suffix, in whichever usual case exists."""
    spellings = [path.with_suffix(form) for form in (suffix, suffix.lower(), suffix.upper())]
    return next((spelling for spelling in spellings if spelling.exists()), spellings[0])

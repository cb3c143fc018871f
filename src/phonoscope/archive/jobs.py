"""The recordings to work on, and the names that their outputs get."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from phonoscope.annotation import SUFFIXES, read_utterances
from phonoscope.annotation.formats import TIERED_FORMATS
from phonoscope.audio import find_audio
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, read_text
from phonoscope.phonology.transcript import is_ordinary_spelling

_PLAIN_SUFFIXES = (".txt", ".lab")
_TIMIT_SPAN = re.compile(r"\A0 \d{4,} ")  # in samples, before the sentence
_MOST_SAMPLED = 40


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
        align: Whether to find the times of a transcript.
        typed: That transcript, unless it is in a file of the recording's name.
        tiers: Those of such a file to work inside. To align, they can also be found.
        format: Of the outputs, if it was chosen. It decides between a TextGrid and an ELAN file.
        dictionary, spelling, language: How words are pronounced, on which outputs depend too.
        tones: How the speaker's pitch range is found, if there is to be a tier of tones.
    """

    audio: Path
    relative: Path
    channel: int | None = None
    align: bool = False
    typed: str | None = None
    tiers: tuple[str, ...] = ()
    format: str | None = None
    dictionary: Path | None = None
    spelling: Path | None = None
    language: str | None = None
    tones: str = ""

    @cached_property
    def transcript_file(self) -> Path | None:
        if self.typed is not None or not (self.align or self.tiers):
            return None
        plain = () if self.tiers else _PLAIN_SUFFIXES
        tiered = [SUFFIXES[name] for name in TIERED_FORMATS]
        candidates = (companion(self.audio, suffix) for suffix in (*plain, *tiered))
        if not (found := [path for path in candidates if path.exists()]):
            kind = "TextGrid or ELAN file" if self.tiers else "transcript"
            others = "" if self.tiers else ", or a .lab, TextGrid or ELAN file of that name"
            wanted = self.audio.with_suffix((*plain, *tiered)[0])
            raise PhonoscopeError(f"{self.audio} has no {kind}: there is no {wanted}{others}.")
        if found[0].suffix.lower() in plain or len(found) == 1:
            return found[0]
        if self.format not in TIERED_FORMATS:
            raise PhonoscopeError(
                f"{self.audio} has both {found[0].name} and {found[1].name}. "
                "Choose with --format textgrid or --format eaf."
            )
        return found[TIERED_FORMATS.index(self.format)]

    @property
    def label_file(self) -> Path | None:
        """The TextGrid or ELAN file that holds the utterances, if one does."""
        path = self.transcript_file
        return path if path and path.suffix.lower() not in _PLAIN_SUFFIXES else None

    def options(self) -> dict[str, Any]:
        """The recogniser's, for this recording alone."""
        if path := self.label_file:
            tiers = read_utterances(path, self.tiers, audio=self.audio)
            return {"tiers" if self.align else "within": tiers}
        if path := self.transcript_file:
            return {"phones": _TIMIT_SPAN.sub("", read_text(path))}
        return {"phones": self.typed}

    @property
    def sources(self) -> Sources:
        files = {"recording": self.audio, "transcript": self.transcript_file}
        files |= {"dictionary": self.dictionary, "spelling table": self.spelling}
        texts = {"transcript": self.typed, "channel": self.channel, "language": self.language}
        texts["choice of tiers"] = "\n".join(self.tiers)
        texts["choice of tones"] = self.tones
        return Sources(
            {role: path for role, path in files.items() if path},
            {role: str(text) for role, text in texts.items() if text},
        )


def are_in_spelling(jobs: Sequence[Job]) -> bool:
    """Whether most of the transcripts are ordinary words, and not phones."""
    texts: list[str] = []
    for job in jobs[:: 1 + len(jobs) // _MOST_SAMPLED]:
        with suppress(PhonoscopeError):  # reported when the job is run
            given = job.options()
            spoken = (e.text for t in given.get("tiers", ()) for e in t.entries if e.text.strip())
            texts += [given["phones"]] if "phones" in given else islice(spoken, _MOST_SAMPLED)
    return 2 * sum(map(is_ordinary_spelling, texts)) > len(texts)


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

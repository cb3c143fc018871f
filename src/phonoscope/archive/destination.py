"""Where each recording's labels and picture go, and which of them are still missing."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from phonoscope.annotation import SUFFIXES, Annotation, read_annotation, write_labels
from phonoscope.annotation.formats import TIERED_FORMATS, format_of
from phonoscope.annotation.tiers import NotLabelsError, tiers_of
from phonoscope.archive.jobs import Job, Sources, companion
from phonoscope.archive.ledger import Ledger, text_digest
from phonoscope.audio import Recording
from phonoscope.errors import PhonoscopeError, naming
from phonoscope.files import explain_os_errors, find_files

_CLASHES_SHOWN = 10


@dataclass(frozen=True)
class Destination:
    """
    Args:
        folder: For the outputs. Without one no labels are written, and pictures go in `.`.
        format: By default that of the file with the utterances, or else TextGrid.
        add_to: A TextGrid or an ELAN file, or a folder of them laid out like the recordings. Each
            output is a copy of it with our tiers added.
    """

    folder: Path | None = None
    format: str | None = None
    plot: bool = False
    overwrite: bool = False
    add_to: Path | None = None

    @classmethod
    def chosen(
        cls,
        folder: Path | None,
        format: str | None,
        plot: bool,
        overwrite: bool,
        add_to: Path | None,
    ) -> Self:
        """Without a `format`, it is that of the files to add to."""
        if add_to is not None:
            suffixes = {SUFFIXES[name].lower() for name in ([format] if format else TIERED_FORMATS)}
            found = find_files(add_to, suffixes) if add_to.is_dir() else [add_to]
            kinds = {path.suffix.lower() for path in found}
            if len(kinds) > 1:
                raise PhonoscopeError(
                    f"{add_to} holds TextGrids and ELAN files. Choose with --format."
                )
            if not kinds & suffixes:
                raise PhonoscopeError(
                    f"{add_to} has nothing to add to: no {' or '.join(sorted(suffixes))} file."
                )
            format = kinds.pop()[1:]
        return cls(folder, format, plot, overwrite, add_to)

    def labels(self, job: Job) -> Path | None:
        suffix = SUFFIXES[self._format(job)]
        return self.folder / job.relative.with_suffix(suffix) if self.folder else None

    def picture(self, job: Job) -> Path | None:
        return (self.folder or Path()) / job.relative.with_suffix(".png") if self.plot else None

    def is_done(self, job: Job) -> bool:
        """Raises if an output that is to be kept was made from something else."""
        sources = self._sources(job)
        outputs = [path for path in (self.labels(job), self.picture(job)) if path and self.folder]
        kept = [output for output in outputs if not self._is_wanted(output)]
        for output in kept:
            if output.suffix == ".png" and not self._ledger.entry(output):
                raise PhonoscopeError(f"{output} is in the way of the picture. Move it.")
            if change := self._ledger.change(output, sources):
                raise PhonoscopeError(
                    f"{output} is out of date: {change}. It was kept. Move it, or use --overwrite."
                )
        return 0 < len(kept) == len(outputs)

    def check(self, jobs: Sequence[Job]) -> None:
        """Refuse, before any work, what would lose labels or could not be written."""
        writers: dict[str, Job] = {}
        clashes = []
        for job in jobs:
            if output := self.labels(job) or self.picture(job):
                key = str(output) if sys.platform == "linux" else str(output).casefold()
                if (other := writers.setdefault(key, job)) is not job:
                    clashes.append(f"{other.audio} and {job.audio} would both write {output}.")
        if clashes:
            raise PhonoscopeError(
                "\n".join(clashes[:_CLASHES_SHOWN])
                + f"\nNothing was written. Rename one of each pair ({len(clashes)} in all), "
                "or run them apart, with different output folders."
            )
        if self.add_to and not self.add_to.is_dir() and len(jobs) > 1:
            raise PhonoscopeError(
                f"{self.add_to} is one file, for {len(jobs)} recordings. Give a folder of them."
            )
        if self.folder and self.folder.is_dir():
            self._check_originals(jobs, self.folder)
        if self.folder:
            with explain_os_errors("create the folder", self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)

    def write(self, job: Job, recording: Recording, result: dict[str, Any]) -> None:
        if (labels := self.labels(job)) and self._is_wanted(labels):
            source = self._original(job)
            original = read_annotation(source, audio=job.audio) if source else Annotation()
            kept = self._kept_tiers(labels, original, result, job) if labels.is_file() else original
            write_labels(
                labels,
                without_activations(result),
                format=self._format(job),
                duration=recording.duration,
                overwrite=self.overwrite,
                audio=job.audio,
                add_to=kept if self._format(job) in TIERED_FORMATS else None,
            )
            self._ledger.record(labels, self._sources(job), _names(kept, result), _digest(original))
        # With no folder nothing is being resumed, so a picture in the way is an error.
        if (picture := self.picture(job)) and (self._is_wanted(picture) or not self.folder):
            from phonoscope.plot import save_plot

            save_plot(picture, recording, result, overwrite=self.overwrite)
            if self.folder:
                self._ledger.record(picture, self._sources(job), [], "")

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self.folder or Path())

    def _sources(self, job: Job) -> Sources:
        sources, original = job.sources, self._original(job)
        added = {"original": original} if original and self.add_to else {}
        return replace(sources, files=sources.files | added)

    def _kept_tiers(
        self, output: Path, original: Annotation, result: dict[str, Any], job: Job
    ) -> Annotation:
        """The user's own: those of the file to add to, and any that the output has gained."""
        if self._format(job) in ("json", "phn"):
            return original
        with naming(f"{output} was not replaced, since work of yours might be lost"):
            try:
                existing = read_annotation(output, audio=job.audio)
            except NotLabelsError:
                return original
            if self._format(job) == "csv":
                if existing.source:
                    raise PhonoscopeError(f"it has a column {existing.source[0]!r}.")
                return original
            entry = self._ledger.entry(output)
            theirs = existing.without_tiers(entry.tiers if entry else _names(original, result))
            copied = entry.copied if entry else _digest(original)
            is_copy = self._original(job) is not None
            if not theirs.tiers or (is_copy and _digest(theirs) == copied):
                return original
            if is_copy and _digest(original) != copied:
                raise PhonoscopeError("both it and the file to add to have changed. Move it.")
            return theirs

    def _is_wanted(self, output: Path | None) -> bool:
        return output is not None and (self.overwrite or not output.is_file())

    def _format(self, job: Job) -> str:
        source = _label_file(job)
        return self.format or (format_of(source) if source else "textgrid")

    def _original(self, job: Job) -> Path | None:
        """The file that the output is a copy of."""
        if self.add_to and self.add_to.is_dir():
            return companion(self.add_to / job.relative, SUFFIXES[self._format(job)])
        return self.add_to or (job.label_file if self._format(job) in TIERED_FORMATS else None)

    def _check_originals(self, jobs: Sequence[Job], folder: Path) -> None:
        add_to = self.add_to
        is_shared = add_to and (add_to if add_to.is_dir() else add_to.parent).samefile(folder)
        pairs = ((_label_file(job), self.labels(job)) for job in jobs)
        if is_shared or any(a and b and b.exists() and a.samefile(b) for a, b in pairs):
            raise PhonoscopeError(
                f"{folder} holds the files to add to. Tiers are added to copies: "
                "choose another output folder."
            )


def _label_file(job: Job) -> Path | None:
    with suppress(PhonoscopeError):  # reported when the job is run
        return job.label_file
    return None


def _names(annotation: Annotation, result: dict[str, Any]) -> list[str]:
    """What a result's tiers are called once they are added."""
    return [
        tier.name for tier in annotation.with_tiers(tiers_of(result)).tiers[len(annotation.tiers) :]
    ]


def _digest(annotation: Annotation) -> str:
    """Of what the tiers say, whatever blanks fill them out."""
    said = [
        (t.name, [(e.text, e.start, e.end) for e in t.entries if e.text]) for t in annotation.tiers
    ]
    return text_digest(ascii(said))


def without_activations(result: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in result.items() if key != "activations"}

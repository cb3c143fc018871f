"""Choosing among the label files of one recording."""

from collections.abc import Callable, Sequence
from pathlib import Path

from phonoscope.annotation import Annotation, Segment, read_annotation
from phonoscope.annotation.tiers import NotLabelsError
from phonoscope.errors import PhonoscopeError

_SAME_SECONDS = 0.002  # ELAN keeps only milliseconds


def current_labels[Speaker](
    audio: Path,
    paths: Sequence[Path],
    read: Callable[[Path, Annotation], list[Speaker]],
    phones_of: Callable[[Speaker], Sequence[Segment]],
) -> tuple[Path, list[Speaker]]:
    """One of the files, if they agree, and what `read` finds in it for each speaker."""
    found: dict[Path, list[Speaker]] = {}
    for path in paths:
        # Nobody corrects JSON by hand, so an older one is the draft of the other file.
        if found and path.suffix.lower() == ".json" and _date(path) <= max(map(_date, found)):
            continue
        try:
            annotation = read_annotation(path, audio=audio)
        except NotLabelsError:
            if found:  # such as a table of measurements
                continue
            raise
        found[path] = read(path, annotation)
    (first, phones), *others = (
        (path, [phone for each in speakers for phone in phones_of(each)])
        for path, speakers in found.items()
    )
    for other, rivals in others:
        if not _agree(phones, rivals):
            raise PhonoscopeError(
                f"{first} and {other.name} label {audio.name} differently. Move one of them."
            )
    return first, found[first]


def _date(path: Path) -> int:
    return path.stat().st_mtime_ns


def _agree(first: Sequence[Segment], second: Sequence[Segment]) -> bool:
    return len(first) == len(second) and all(
        a.text == b.text and max(abs(a.start - b.start), abs(a.end - b.end)) < _SAME_SECONDS
        for a, b in zip(first, second, strict=True)
    )

"""Recordings with a written transcript: what the corpora without phone labels have in common."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from phonoscope.audio import Seconds
from phonoscope.corpora.rows import build_dataset
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, find_files, read_text

if TYPE_CHECKING:
    from datasets import Dataset

logger = logging.getLogger(__name__)

MOST_NAMED = 10


@dataclass(frozen=True)
class Utterance:
    """`span` is where it lies in a longer recording, in seconds. None is the whole file."""

    id: str
    path: Path
    speaker: str
    language: str
    text: str
    span: tuple[Seconds, Seconds] | None = None


def read_transcript(path: Path | None, problems: list[str], audio: Path) -> str:
    """A text file as one line. If there is none to read, says why in `problems` and returns ""."""
    try:
        text = " ".join(read_text(path).split()) if path else ""
    except PhonoscopeError as error:
        problems.append(str(error))
        return ""
    if not text:
        problems.append(f"{path} is empty" if path else f"{audio} has no transcript")
    return text


def with_path(utterance: Utterance, error: PhonoscopeError) -> str:
    return str(error) if str(utterance.path) in str(error) else f"{utterance.path}: {error}"


def files_ending(folder: PathLike, suffix: str) -> list[Path]:
    """Files below `folder` whose names end so, in any case. Hidden ones are left out."""
    found = find_files(folder, {"." + suffix.rpartition(".")[2]})
    return [path for path in found if path.name.lower().endswith(suffix)]


def usable(folder: PathLike, found: Iterable[Utterance], problems: list[str]) -> list[Utterance]:
    """The utterances that have a text. The problems are logged, or raised if none is left."""
    utterances = [utterance for utterance in found if utterance.text]
    listed = "".join(f"\n  {problem}" for problem in problems[:MOST_NAMED])
    if len(problems) > MOST_NAMED:
        listed += f"\n  and {len(problems) - MOST_NAMED} more"
    if not utterances:
        raise PhonoscopeError(f"{folder} holds no recording with a transcript.{listed}")
    if problems:
        logger.warning("Left out of %s:%s", folder, listed)
    return utterances


def to_dataset(utterances: Sequence[Utterance]) -> "Dataset":
    if part := next((each for each in utterances if each.span), None):
        raise PhonoscopeError(f"{part.path} has timed utterances, and a row takes a whole file.")
    return build_dataset(
        [
            {
                "id": u.id,
                "audio": u.path,
                "speaker": u.speaker,
                "language": u.language,
                "text": u.text,
            }
            for u in utterances
        ]
    )

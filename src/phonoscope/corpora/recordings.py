"""A folder of someone's own recordings, and telling it from VCTK and LibriSpeech."""

import re
import unicodedata
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from phonoscope.audio import AUDIO_SUFFIXES, find_audio
from phonoscope.corpora.librispeech import TRANSCRIPT_SUFFIX, read_librispeech
from phonoscope.corpora.splits import SPLITS
from phonoscope.corpora.utterances import (
    Utterance,
    files_ending,
    read_transcript,
    to_dataset,
    usable,
)
from phonoscope.corpora.vctk import AUDIO_FOLDERS, read_vctk
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike
from phonoscope.tables import read_table

if TYPE_CHECKING:
    from datasets import Dataset

TEXT_COLUMNS = ("normalizedtext", "normalizedtranscription", "text", "transcription", "transcript",
                "sentence")  # fmt: skip
SPEAKER_COLUMNS = ("speaker", "speakerid", "speakername")
FILE_COLUMNS = ("file", "filename", "path", "audio", "id", "name", "wav")
PLAIN_FOLDERS = ("wav", "wavs", "audio", "clips", "data", *SPLITS)  # These name no speaker.


def load_transcribed(folder: PathLike) -> "Dataset":
    """LibriSpeech, VCTK, or recordings with a `.txt` each or a `metadata.csv`."""
    return to_dataset(read_transcribed(folder))


def read_transcribed(folder: PathLike) -> list[Utterance]:
    recordings = find_audio(folder)
    texts = files_ending(folder, ".txt")
    if any(path.name.lower().endswith(TRANSCRIPT_SUFFIX) for path in texts):
        return read_librispeech(folder)
    if any(path.parent.parent.name.lower() in AUDIO_FOLDERS for path in recordings):
        return read_vctk(folder)
    return _read_own(Path(folder), recordings, {_key(path): path for path in texts})


def _read_own(folder: Path, recordings: list[Path], texts: dict[str, Path]) -> list[Utterance]:
    """Unless a table names them, each first-level folder is a speaker."""
    problems: list[str] = []
    listed: dict[Path, tuple[str, str]] = {}
    for table in files_ending(folder, "metadata.csv"):
        below = [path for path in recordings if path.is_relative_to(table.parent)]
        listed |= _read_table(table, below, problems)
    found = []
    for path in recordings:
        text, speaker = listed.get(path, ("", ""))
        text = text or read_transcript(texts.get(_key(path)), problems, path)
        relative = path.relative_to(folder)
        named = [part for part in relative.parts[:-1] if part.lower() not in PLAIN_FOLDERS]
        speaker = speaker or (named[0] if named else folder.resolve().name)
        found.append(Utterance(relative.with_suffix("").as_posix(), path, speaker, "und", text))
    return usable(folder, found, problems)


def _key(path: PathLike) -> str:
    """A file's name as people vary it: any case, either slash, with or without its suffix."""
    name = PurePosixPath(str(path).strip().replace("\\", "/"))
    if name.suffix.lower() in AUDIO_SUFFIXES | {".txt"}:
        name = name.with_suffix("")
    return unicodedata.normalize("NFC", str(name)).casefold()


def _read_table(
    table: Path, recordings: list[Path], problems: list[str]
) -> dict[Path, tuple[str, str]]:
    """The text and speaker of each recording in `name|text|normalized text` or under a header."""
    named: dict[str, list[Path]] = defaultdict(list)
    for path in recordings:
        for name in {_key(path.name), _key(path.relative_to(table.parent)), _key(path.resolve())}:
            named[name].append(path)
    found = read_table(table, lambda row: any(_key(cell) in named for cell in row))
    if found is None:
        problems.append(f"{table} has no row with the name of a recording and a text")
        return {}
    header: list[str] = []
    listed: dict[Path, tuple[str, str]] = {}
    unlike_rows = 0
    for number, row in found.rows.items():
        where = f"{table}, line {number}"
        titles = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
        cells = dict(zip(header, row, strict=False))
        names = [v for k, v in cells.items() if k not in TEXT_COLUMNS + SPEAKER_COLUMNS] or row[:1]
        paths = next((named[_key(name)] for name in names if _key(name) in named), [])
        if not paths and not listed and set(titles) & {*TEXT_COLUMNS, *SPEAKER_COLUMNS}:
            header = titles
        elif not paths and not listed and not header and set(titles) & set(FILE_COLUMNS):
            raise PhonoscopeError(
                f"{where}: no column is called text, so it is unclear what {row[-1]!r} holds."
            )
        elif len(paths) != 1:
            problems.append(f"{where}: {len(paths) or 'no'} recordings are called {names[0]!r}")
        else:
            entry = _entry(row, header, found.delimiter, where)
            if listed.setdefault(paths[0], entry) != entry:
                raise PhonoscopeError(f"{where} gives {paths[0].name} a second, different text.")
            unlike_rows += not header and _likeness(row) < 0.4
    if unlike_rows > len(listed) / 2:
        raise PhonoscopeError(
            f"The second and third columns of {table} are not a text and its normalized form. "
            "Name the columns in a header, such as file|speaker|text."
        )
    texts = [text for text, _ in listed.values() if text]
    if not header and _are_names(texts):
        raise PhonoscopeError(
            f"The second column of {table} looks like speakers, not what they say. "
            "Name the columns in a header, such as file,speaker or file,text."
        )
    return listed


def _are_names(texts: list[str]) -> bool:
    """Single words, each of which stands for many recordings."""
    return all(" " not in text for text in texts) and 0 < len(set(texts)) <= len(texts) / 4


def _likeness(row: list[str]) -> float:
    """Of the second and third cells, from 0 to 1. It is 1 if there are not two to compare."""
    texts = [cell.casefold() for cell in row[1:3] if cell]
    return SequenceMatcher(None, texts[0], texts[1], False).ratio() if texts[1:] else 1


def _entry(row: list[str], header: list[str], separator: str, where: str) -> tuple[str, str]:
    # A third column after a comma is more likely the rest of a sentence that lacks its quotes.
    most = len(header) or (2 if separator in ";," and _likeness(row) < 0.6 else 3)
    if any(row[most:]):
        raise PhonoscopeError(
            f"{where} has more than {most} columns. Name the columns in a header, one of them "
            f"'text', and quote any text that holds {separator!r}."
        )
    if not header:
        return " ".join(next(filter(None, reversed(row[1:])), "").split()), ""
    cells = dict(zip(header, row, strict=False))
    text, speaker = (
        next(filter(None, map(cells.get, columns)), "")
        for columns in (TEXT_COLUMNS, SPEAKER_COLUMNS)
    )
    return " ".join(text.split()), speaker

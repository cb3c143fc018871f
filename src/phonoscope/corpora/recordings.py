"""A folder of someone's own recordings, and telling it from VCTK and LibriSpeech."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from phonoscope.audio import AUDIO_SUFFIXES, find_audio
from phonoscope.corpora.common_voice import common_voice_tables, read_common_voice
from phonoscope.corpora.librispeech import TRANSCRIPT_SUFFIX, read_librispeech
from phonoscope.corpora.splits import SPLITS
from phonoscope.corpora.turns import LABEL_SUFFIXES, read_turns
from phonoscope.corpora.utterances import (
    Utterance,
    files_ending,
    read_transcript,
    to_dataset,
    usable,
)
from phonoscope.corpora.vctk import AUDIO_FOLDERS, read_vctk
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, find_files, read_text
from phonoscope.tables import read_table

if TYPE_CHECKING:
    from datasets import Dataset

TEXT_COLUMNS = ("normalizedtext", "normalizedtranscription", "text", "transcription", "transcript",
                "sentence")  # fmt: skip
SPEAKER_COLUMNS = ("speaker", "speakerid", "speakername")
FILE_COLUMNS = ("file", "filename", "path", "audio", "id", "name", "wav")
PIPER_COLUMNS = ["file", "speaker", "text"]
PLAIN_FOLDERS = ("wav", "wavs", "audio", "clips", "data", *SPLITS)  # These name no speaker.


def load_transcribed(folder: PathLike) -> "Dataset":
    """LibriSpeech, VCTK, Common Voice, or recordings with a `.txt` each or a table of texts."""
    return to_dataset(read_transcribed(folder))


def read_transcribed(folder: PathLike, tiers: Sequence[str] = ()) -> list[Utterance]:
    """`folder` may also be one recording, or its text. `tiers` are those of label files."""
    if Path(folder).is_file():
        return _read_one(Path(folder), tiers)
    recordings = find_audio(folder)
    texts = files_ending(folder, ".txt")
    if any(path.name.lower().endswith(TRANSCRIPT_SUFFIX) for path in texts):
        return read_librispeech(folder)
    if any(path.parent.parent.name.lower() in AUDIO_FOLDERS for path in recordings):
        return read_vctk(folder)
    if common_voice_tables(Path(folder)):
        return read_common_voice(Path(folder), recordings)
    found = [*texts, *find_files(folder, LABEL_SUFFIXES)]
    tables = [*files_ending(folder, "metadata.csv"), *files_ending(folder, "metadata.jsonl")]
    return _read_own(Path(folder), recordings, found, tables, tiers)


def _read_one(path: Path, tiers: Sequence[str]) -> list[Utterance]:
    """With the file of the same name beside it, or else the only one there that could be meant."""
    beside = sorted(each for each in path.parent.iterdir() if not each.name.startswith("."))
    kinds = []
    for suffixes in (AUDIO_SUFFIXES, (".txt", *LABEL_SUFFIXES)):
        found = (
            [path]
            if path.suffix.lower() in suffixes
            else [e for e in beside if e.suffix.lower() in suffixes]
        )
        kinds.append(
            [each for each in found if _key(each) == _key(path)] or found[:1] * (len(found) == 1)
        )
    if not all(kinds):
        raise PhonoscopeError(
            f"{path} is no corpus. Give a folder, or a recording that has a .txt, an ELAN file or "
            "a TextGrid of the same name."
        )
    found_utterances = _read_own(path.parent, kinds[0][:1], kinds[1], [], tiers)
    default = path.parent.resolve().name
    return [replace(u, speaker=path.stem) if u.speaker == default else u for u in found_utterances]


def _read_own(
    folder: Path,
    recordings: list[Path],
    transcripts: list[Path],
    tables: list[Path],
    tiers: Sequence[str],
) -> list[Utterance]:
    """Unless a table or a tier names them, each first-level folder is a speaker."""
    problems: list[str] = []
    listed: dict[Path, tuple[str, str]] = {}
    for table in tables:
        below = [path for path in recordings if path.is_relative_to(table.parent)]
        read = _read_table if table.suffix.lower() == ".csv" else _read_json_lines
        listed |= read(table, _by_name(table, below), problems)
    # A text comes before a label file, which may hold only phones, unless tiers are asked for.
    ranked = sorted(transcripts, key=lambda path: _is_text(path) != bool(tiers))
    beside = {_key(path): path for path in ranked}
    if len(recordings) == len(beside) == 1:
        beside = {_key(recordings[0]): ranked[-1]}
    if tiers and all(map(_is_text, beside.values())):
        raise PhonoscopeError(f"{folder} has no ELAN file or TextGrid, so it has no tiers.")
    found = []
    for path in recordings:
        text, speaker = listed.get(path, ("", ""))
        relative, transcript = path.relative_to(folder), beside.get(_key(path))
        named = [part for part in relative.parts[:-1] if part.lower() not in PLAIN_FOLDERS]
        speaker = speaker or (named[0] if named else folder.resolve().name)
        whole = Utterance(relative.with_suffix("").as_posix(), path, speaker, "und", text)
        if transcript and not _is_text(transcript) and (tiers or not text):
            try:
                found += read_turns(transcript, whole, tiers, problems)
            except PhonoscopeError as error:
                problems.append(str(error))
        else:
            found.append(replace(whole, text=text or read_transcript(transcript, problems, path)))
    return usable(folder, found, problems)


def _is_text(path: Path) -> bool:
    return path.suffix.lower() == ".txt"


def _key(path: PathLike) -> str:
    """A file's name as people vary it: any case, either slash, with or without its suffix."""
    name = PurePosixPath(str(path).strip().replace("\\", "/"))
    if name.suffix.lower() in AUDIO_SUFFIXES | {".txt", *LABEL_SUFFIXES}:
        name = name.with_suffix("")
    return unicodedata.normalize("NFC", str(name)).casefold()


def _by_name(table: Path, recordings: list[Path]) -> dict[str, list[Path]]:
    named: dict[str, list[Path]] = defaultdict(list)
    for path in recordings:
        for name in {_key(path.name), _key(path.relative_to(table.parent)), _key(path.resolve())}:
            named[name].append(path)
    return dict(named)


def _read_json_lines(
    table: Path, named: dict[str, list[Path]], problems: list[str]
) -> dict[Path, tuple[str, str]]:
    """An object on each line, as in an `audiofolder` of `datasets`."""
    listed = {}
    for number, line in enumerate(read_text(table).split("\n"), 1):
        if not line.strip():
            continue
        where = f"{table}, line {number}"
        try:
            cells = {_title(key): value for key, value in json.loads(line).items()}
        except (ValueError, AttributeError) as error:
            raise PhonoscopeError(f"{where} is no JSON object: {error}") from error
        cells = {key: str(value) for key, value in cells.items() if isinstance(value, str | int)}
        names = [v for k, v in cells.items() if k not in TEXT_COLUMNS + SPEAKER_COLUMNS]
        paths = next((named[_key(name)] for name in names if _key(name) in named), [])
        if len(paths) == 1:
            listed[paths[0]] = _entry([*cells.values()], [*cells], "", where)
        else:
            problems.append(f"{where} names {len(paths) or 'no'} recordings")
    return listed


def _title(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _read_table(
    table: Path, named: dict[str, list[Path]], problems: list[str]
) -> dict[Path, tuple[str, str]]:
    """Each recording's text and speaker: under a header, or as LJSpeech and Piper list them."""
    found = read_table(table, lambda row: any(_key(cell) in named for cell in row))
    if found is None:
        problems.append(f"{table} has no row with the name of a recording and a text")
        return {}
    header = (
        PIPER_COLUMNS if _is_pipers([r for r in found.rows.values() if _key(r[0]) in named]) else []
    )
    listed: dict[Path, tuple[str, str]] = {}
    unlike_rows = 0
    for number, row in found.rows.items():
        where = f"{table}, line {number}"
        titles = [*map(_title, row)]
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


def _is_pipers(rows: list[list[str]]) -> bool:
    """A speaker's name stands where LJSpeech has the text that the third cell normalizes."""
    if not rows or any(len(row) < 3 or not row[2] or any(row[3:]) for row in rows):
        return False
    names = [row[1] for row in rows]
    is_repeated = len(set(names)) <= len(names) / 2
    are_labels = all(re.fullmatch(r"[\w-]+", name) for name in names)
    is_short = 2 * sum(map(len, names)) < sum(len(row[2]) for row in rows)
    return (is_repeated or (are_labels and is_short)) and 2 * sum(
        _likeness(r) < 0.4 for r in rows
    ) > len(rows)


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

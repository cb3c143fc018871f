"""Folders of recordings with transcripts, as `align` reads them, and telling those from labels."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonoscope.annotation import SUFFIXES, read_annotation, read_utterances
from phonoscope.annotation.phones import holds_timed_phones
from phonoscope.corpora.labelled import load_labelled
from phonoscope.corpora.names import corpus_name
from phonoscope.corpora.pairing import pair_files
from phonoscope.corpora.rows import build_dataset
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, read_text

if TYPE_CHECKING:
    from datasets import Dataset

_PLAIN, _TIERED = (".txt", ".lab"), (".textgrid", ".eaf")

Pairs = Sequence[tuple[Path, list[Path]]]


def load_transcripts(folder: PathLike, *, tiers: Sequence[str] = ()) -> "Dataset":
    """A row for each `.txt` or `.lab`, or each utterance of a TextGrid or an ELAN file.

    The latter have a `span` of their recording, in seconds.
    """
    folder = Path(folder)
    return _load(folder, _transcripts(folder, tiers), tiers)


def load_corpus(
    folder: PathLike, *, tiers: Sequence[str] = (), notation: str = "ipa"
) -> list["Dataset"]:
    """Its timed phones, its transcripts, or both. With the notation `text`, only transcripts."""
    folder = Path(folder)
    if notation == "text" or len(tiers) > 1:
        return [load_transcripts(folder, tiers=tiers)]
    tier = tiers[0] if tiers else None
    labelled = pair_files(folder, list(SUFFIXES.values())).pairs
    timed = {audio for audio, paths in labelled if any(_is_timed(p, tier, notation) for p in paths)}
    untimed = [pair for pair in _transcripts(folder, tiers) if pair[0] not in timed]
    found = [_load(folder, untimed, tiers)] if untimed else []
    if timed or not untimed:
        without = {audio for audio, _ in untimed}
        found.insert(0, load_labelled(folder, tier=tier, notation=notation, without=without))
    return found


def _transcripts(folder: Path, tiers: Sequence[str]) -> Pairs:
    return pair_files(folder, [*(() if tiers else _PLAIN), *_TIERED]).pairs


def _is_timed(path: Path, tier: str | None, notation: str) -> bool:
    if path.suffix.lower() not in _TIERED:
        return True
    with suppress(PhonoscopeError):  # reported when it is loaded
        return holds_timed_phones(path, read_annotation(path), tier=tier, notation=notation)
    return True


def _load(folder: Path, pairs: Pairs, tiers: Sequence[str]) -> "Dataset":
    rows = []
    for audio, (path, *others) in pairs:
        if path.suffix.lower() in _TIERED and others:
            raise PhonoscopeError(f"{audio} has both {path.name} and {others[0].name}. Move one.")
        home = Path(os.path.abspath(audio)).parent.name  # noqa: PTH100 (keeps links)
        name = path.relative_to(folder).with_suffix("").as_posix()
        about = {"id": name, "audio": audio, "speaker": home, "language": home, "span": None}
        rows += [about | each for each in _utterances(path, audio, tiers) if each["text"]]
    if not rows:
        raise PhonoscopeError(
            f"{folder} holds no transcripts: a recording needs a .txt, .lab, TextGrid or ELAN file "
            "of the same name."
        )
    return build_dataset(rows, corpus_name(folder))


def _utterances(path: Path, audio: Path, tiers: Sequence[str]) -> Iterator[dict[str, Any]]:
    if path.suffix.lower() in _PLAIN:
        yield {"text": " ".join(read_text(path).split())}
    elif any(e.text.strip() for t in read_annotation(path, audio=audio).tiers for e in t.entries):
        for tier in read_utterances(path, tiers, audio=audio):
            for entry in tier.entries:
                text, span = " ".join(entry.text.split()), (entry.start, entry.end)
                yield {"text": text, "span": span, "speaker": tier.speaker or tier.name}

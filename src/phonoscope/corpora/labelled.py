"""Folders of recordings with timed phones beside them, as `datasets.Dataset`s."""

import logging
import os
import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonoscope.annotation import SUFFIXES, Labels, to_chunks
from phonoscope.annotation.phones import labels_by_channel
from phonoscope.corpora.names import corpus_name
from phonoscope.corpora.pairing import pair_files
from phonoscope.corpora.rivals import current_labels
from phonoscope.corpora.rows import build_dataset
from phonoscope.corpora.utterances import MOST_NAMED
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, read_text
from phonoscope.phonology.notations import check_notation

if TYPE_CHECKING:
    from datasets import Dataset

logger = logging.getLogger(__name__)


def load_timit(folder: PathLike) -> "Dataset":
    """TIMIT, or any part of it. `closures` holds the times of the closures merged into stops."""
    return _load(Path(folder), [".phn"], tier=None, notation="ipa")


def load_textgrids(
    folder: PathLike, *, tier: str | int | None = None, notation: str = "ipa"
) -> "Dataset":
    """Recordings with a TextGrid of the same name. `tier` is a name, or a number counted from 1."""
    return _load(Path(folder), [".TextGrid"], tier=tier, notation=notation)


def load_labelled(
    folder: PathLike,
    *,
    tier: str | int | None = None,
    notation: str = "ipa",
    without: Collection[Path] = (),
) -> "Dataset":
    """Recordings with labels of the same name, in any of the formats that Phonoscope writes."""
    return _load(
        Path(folder), list(SUFFIXES.values()), tier=tier, notation=notation, without=without
    )


def _load(
    folder: Path,
    suffixes: Sequence[str],
    *,
    tier: str | int | None,
    notation: str,
    without: Collection[Path] = (),
) -> "Dataset":
    check_notation(notation)
    pairing = pair_files(folder, suffixes)
    read, rows = partial(labels_by_channel, tier=tier, notation=notation), []
    problems = [f"{path} has no recording of the same name" for path in pairing.stray_labels]
    for audio, paths in (pair for pair in pairing.pairs if pair[0] not in without):
        try:
            path, speakers = current_labels(audio, paths, read, lambda labels: labels.phones)
            rows += [_row(folder, audio, path, labels) for labels in speakers]
        except PhonoscopeError as error:
            problems.append(str(error))

    if problems:
        more = [f"and {len(problems) - MOST_NAMED} more files"] * (len(problems) > MOST_NAMED)
        raise PhonoscopeError("\n".join(problems[:MOST_NAMED] + more))
    if not rows:
        raise PhonoscopeError(
            f"{folder} holds no recordings with labels: each needs a file of the same name "
            f"beside it that ends in {' or '.join(suffixes)}"
        )
    if not any(row["chunks"] for row in rows):
        raise PhonoscopeError(f"The labels in {folder} hold no phones")
    if unlabelled := [path for path in pairing.unlabelled if path not in without]:
        logger.warning(
            "Left out for lack of labels: %d, such as %s", len(unlabelled), unlabelled[0]
        )
    if suffixes != [".phn"] and not any(row["closures"] for row in rows):
        for row in rows:
            del row["closures"]
    if not any(row["channel"] for row in rows):
        for row in rows:
            del row["channel"]
    return build_dataset(rows, corpus_name(folder))


def _row(folder: Path, audio: Path, path: Path, labels: Labels) -> dict[str, Any]:
    parent = Path(os.path.abspath(audio)).parent.name  # noqa: PTH100 (keeps links, folds "..")
    part = f" channel {labels.channel}" if labels.channel else ""
    sentence = _timit_sentence(path)
    text = sentence or " ".join(segment.text for segment in labels.words or labels.phones)
    return {
        "id": path.relative_to(folder).with_suffix("").as_posix() + part,
        "audio": audio,
        "channel": labels.channel,
        "speaker": parent + part,
        "language": "eng" if sentence or labels.closures else parent,
        "text": " ".join(text.split()),
        "chunks": to_chunks(labels.phones),
        "closures": labels.closures,
    }


def _timit_sentence(path: Path) -> str:
    """The words in the .txt beside a .phn, where they follow a start and an end sample."""
    text = path.with_suffix(".TXT" if path.suffix.isupper() else ".txt")
    if path.suffix.lower() != ".phn" or not text.is_file():
        return ""
    match = re.match(r"\s*\d+\s+\d+\s+(.*)", read_text(text))
    return match[1] if match else ""

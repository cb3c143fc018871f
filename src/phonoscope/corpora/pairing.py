"""Which label file belongs to which recording."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phonoscope.audio import find_audio
from phonoscope.files import find_files

# Files with these extensions may be anything, so one without a recording is no mistake.
_GENERAL_SUFFIXES = (".csv", ".json")
_LOSSLESS = (".wav", ".flac", ".sph")

Key = tuple[str, ...]


@dataclass(frozen=True)
class Pairing:
    pairs: list[tuple[Path, list[Path]]] = field(default_factory=list)  # with its label files
    unlabelled: list[Path] = field(default_factory=list)
    stray_labels: list[Path] = field(default_factory=list)


def pair_files(
    folder: Path, suffixes: Sequence[str], is_wanted: Callable[[Path], bool] = bool
) -> Pairing:
    """Labels lie beside their recording, or at the same place in a parallel top-level folder.

    So `wav/a/1.wav` finds `labels/a/1.TextGrid`. Several formats come in the order of `suffixes`.
    """
    order = [suffix.lower() for suffix in suffixes]
    recordings = _grouped(folder, find_audio(folder))
    labels = _grouped(folder, [*filter(is_wanted, find_files(folder, order))])
    _move_parallel_labels(labels, recordings)

    pairing = Pairing()
    for key, forms in recordings.items():
        # One recording may be there in several encodings, but A.wav and a.wav are two.
        for stem in dict.fromkeys(map(_stem, forms)):
            audio = min((path for path in forms if _stem(path) == stem), key=_loss)
            others = {_stem(path) for path in forms} - {stem}
            if own := [path for path in labels.get(key, []) if _stem(path) not in others]:
                own.sort(key=lambda path: order.index(path.suffix.lower()))
                pairing.pairs.append((audio, own))
            else:
                pairing.unlabelled.append(audio)
    for key in sorted(labels.keys() - recordings.keys()):
        pairing.stray_labels.extend(
            path for path in labels[key] if path.suffix.lower() not in _GENERAL_SUFFIXES
        )
    return pairing


def _grouped(folder: Path, paths: list[Path]) -> dict[Key, list[Path]]:
    groups = defaultdict(list)
    depth = len(folder.parts)
    for path in paths:
        groups[(*path.parts[depth:-1], _stem(path).casefold())].append(path)
    return dict(groups)


def _move_parallel_labels(labels: dict[Key, list[Path]], recordings: dict[Key, list[Path]]) -> None:
    """Give a label without a recording to a recording without a label, if neither has a rival."""
    waiting: dict[Key, tuple[list[Key], list[Key]]] = defaultdict(lambda: ([], []))
    for key in labels.keys() ^ recordings.keys():
        for tail in {key, key[1:] or key}:
            waiting[tail][key in recordings].append(key)
    for _, (label_keys, recording_keys) in sorted(waiting.items()):
        is_unique = len(label_keys) == len(recording_keys) == 1
        if is_unique and label_keys[0] in labels and recording_keys[0] not in labels:
            labels[recording_keys[0]] = labels.pop(label_keys[0])


def _stem(path: Path) -> str:
    # Copies of TIMIT that were converted from SPHERE have SA1.WAV.wav beside SA1.WAV.
    return unicodedata.normalize("NFC", path.stem).removesuffix(".WAV")


def _loss(path: Path) -> bool:
    return path.suffix.lower() not in _LOSSLESS

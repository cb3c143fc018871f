"""Reading and writing labels in each format, by name or by file extension."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from phonoscope.annotation import elan, elan_writing, phn, spreadsheet, textgrid
from phonoscope.annotation.phones import Labels, labels_of
from phonoscope.annotation.tiers import Annotation, NotLabelsError, tiers_of
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, atomic_file, read_text

SUFFIXES = {"textgrid": ".TextGrid", "eaf": ".eaf", "phn": ".phn", "csv": ".csv", "json": ".json"}
TIERED_FORMATS = ("textgrid", "eaf")


def read_annotation(path: PathLike, *, audio: PathLike | None = None) -> Annotation:
    """Every tier of a label file, as written. ELAN's times become those of `audio`."""
    path = Path(path)
    match format_of(path):
        case "textgrid":
            return textgrid.read(path)
        case "eaf":
            return elan.read(path, Path(audio) if audio else None)
        case "phn":
            return phn.read(path)
        case "csv":
            return spreadsheet.read(path)
        case _:
            return _read_json(path)


def read_labels(path: PathLike, *, tier: str | int | None = None, notation: str = "ipa") -> Labels:
    """Phones in canonical IPA, without silence. `tier` is a name, or a number counted from 1."""
    return labels_of(Path(path), read_annotation(path), tier=tier, notation=notation)


def write_annotation(
    path: PathLike,
    annotation: Annotation,
    *,
    format: str | None = None,
    overwrite: bool = False,
    audio: PathLike | None = None,
) -> None:
    """In the format of the file's extension, unless told. A new ELAN file links to `audio`."""
    path = Path(path)
    match format_of(path) if format is None else _checked(format):
        case "textgrid":
            text = textgrid.render(annotation)
        case "eaf":
            text = elan_writing.render(annotation, path=path, audio=Path(audio) if audio else None)
        case "phn":
            text = phn.render(annotation)
        case "csv":
            text = spreadsheet.render(annotation)
        case _:
            raise PhonoscopeError(f"Cannot write {path}: JSON holds a result, not tiers")
    _write(path, text, overwrite)


def write_labels(
    path: PathLike,
    result: Mapping[str, Any],
    *,
    format: str,
    duration: float,
    overwrite: bool = False,
    audio: PathLike | None = None,
    add_to: PathLike | Annotation | None = None,
) -> None:
    """Write a result of the pipeline for a recording of `duration` seconds.

    An ELAN file links to `audio`. A TextGrid or an ELAN file starts with the tiers of `add_to`.
    """
    format = _checked(format)
    if add_to is not None and format not in TIERED_FORMATS:
        raise PhonoscopeError(f"Only a TextGrid or an ELAN file can be added to, not {format}")
    if format == "json":
        text = json.dumps(result, ensure_ascii=False, default=lambda array: array.tolist())
        _write(Path(path), text + "\n", overwrite)
        return
    if not isinstance(add_to, Annotation):
        add_to = Annotation() if add_to is None else read_annotation(add_to, audio=audio)
    annotation = add_to.with_tiers(tiers_of(result), end=duration)
    write_annotation(path, annotation, format=format, overwrite=overwrite, audio=audio)


def format_of(path: Path) -> str:
    return _checked(path.suffix.removeprefix("."))


def _checked(format: str) -> str:
    if format.lower() not in SUFFIXES:
        raise PhonoscopeError(f"Unknown label format '{format}': choose {', '.join(SUFFIXES)}")
    return format.lower()


def _write(path: Path, text: str, overwrite: bool) -> None:
    with atomic_file(path, overwrite=overwrite) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def _read_json(path: Path) -> Annotation:
    text = read_text(path)
    try:
        tiers = tiers_of(json.loads(text))
        if not all(isinstance(entry.text, str) for tier in tiers for entry in tier.entries):
            raise TypeError("a text is not a string")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise NotLabelsError(
            f'{path} is not a transcription, with "chunks" of "text" and "timestamp": {error}'
        ) from None
    return Annotation().with_tiers(tiers)

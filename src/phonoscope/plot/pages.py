"""Cutting a recording into rows and pages, so that labels stay readable at any length."""

import math
import os
import warnings
from collections.abc import Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from phonoscope.audio import SAMPLE_RATE, AudioInput, Recording, open_audio
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, atomic_file, explain_os_errors, refuse_existing
from phonoscope.plot.figure import Row, draw_page

MAX_ROW_SECONDS = 5
ROWS_PER_PAGE = 3
_SIGNED_FORMATS = ("png", "svg", "pdf", "eps", "ps")


def draw_pages(audio: AudioInput | Recording, result: Mapping[str, Any]) -> Iterator[Figure]:
    """Figures of up to 15 s each. Ask the pipeline for `return_activations` to include the map."""
    recording = open_audio(audio)
    rows = _rows(recording)
    title = os.fsencode(Path(recording.name).name).decode("utf-8", "replace")
    while page := list(islice(rows, ROWS_PER_PAGE)):
        yield draw_page(page, result, title)


def save_plot(
    path: PathLike,
    audio: AudioInput | Recording,
    result: Mapping[str, Any],
    *,
    overwrite: bool = False,
) -> None:
    """Write `name.png` (or .svg, .pdf), and for a long recording `name.page002.png` and so on.

    Even with `overwrite`, only a picture that was drawn here is replaced.
    """
    path, recording = Path(path), open_audio(audio)
    refuse_existing(path, overwrite=overwrite)
    total = math.ceil(math.ceil(recording.duration / MAX_ROW_SECONDS) / ROWS_PER_PAGE)
    for number in range(1, total + 1):
        if (file := _page_file(path, number)).exists() and not _is_ours(file, number):
            raise PhonoscopeError(f"{file} is in the way, and is not a picture of ours. Move it.")
    pages = draw_pages(recording, result)
    first = next(pages)
    # The first page comes last, and so marks a whole set. Pages without it are from a broken run.
    for number, page in enumerate(pages, 2):
        _save(page, path, number)
    for number in count(total + 1):  # of a longer recording that had this name
        if not _is_ours(file := _page_file(path, number), number):
            break
        file.unlink()
    _save(first, path, 1)


def _page_file(first: Path, number: int) -> Path:
    return first.with_suffix(f".page{number:03}{first.suffix}") if number > 1 else first


def _signature(number: int) -> str:
    return f"Phonoscope, page {number}."


def _is_ours(file: Path, number: int) -> bool:
    with explain_os_errors("read", file):
        return file.is_file() and _signature(number).encode() in file.read_bytes()


def _save(figure: Figure, first: Path, number: int) -> None:
    format = first.suffix[1:].lower() or "png"
    signed = {"Creator": _signature(number)} if format in _SIGNED_FORMATS else None
    with (
        atomic_file(_page_file(first, number), overwrite=True) as temporary,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph")  # a title in another script; the IPA is covered
        figure.savefig(temporary, format=format, metadata=signed)
    figure.clear()


def _rows(recording: Recording) -> Iterator[Row]:
    total = math.ceil(recording.duration * SAMPLE_RATE)
    rows = math.ceil(recording.duration / MAX_ROW_SECONDS)
    # Rows of a single page share the time evenly. Longer recordings get round numbers.
    size = math.ceil(total / rows) if rows <= ROWS_PER_PAGE else MAX_ROW_SECONDS * SAMPLE_RATE
    blocks, waiting = recording.blocks(), np.zeros(0, np.float32)
    for start in range(0, total, size):
        while len(waiting) < size and (block := next(blocks, None)) is not None:
            waiting = np.concatenate([waiting, block])
        yield Row(waiting[:size], start / SAMPLE_RATE, (start + size) / SAMPLE_RATE)
        waiting = waiting[size:]

"""The `live` command."""

import json
import sys
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from phonoscope_cli import options
from phonoscope_cli.options import Notation

_FRAMES_AT_ONCE = 320


def live(
    rate: Annotated[int, typer.Option(metavar="HZ", help="The sampling rate.")] = 16_000,
    channels: Annotated[int, typer.Option(metavar="N", min=1, max=64)] = 1,
    model: options.Model = None,
    inventory: options.Inventory = None,
    language: options.Language = None,
    notation: options.NotationOption = Notation.ipa,
    as_json: options.Json = False,
    device: options.Device = None,
) -> None:
    """Print phones as they are spoken, from raw 16-bit samples on standard input."""
    if sys.stdin.isatty():
        raise typer.BadParameter("pipe samples in, as in: arecord -t raw -f S16_LE -r 16000 | ...")
    settings = options.choice_of_phones(inventory, language, notation)
    from phonoscope.loading import load_recognizer

    for chunk in load_recognizer(model, device=device).live(_blocks(channels), rate, **settings):
        (start, end), text, score = chunk["timestamp"], chunk["text"], chunk["score"]
        row = f"{start:.3f}\t{end:.3f}\t{text}\t{score:.2f}"
        print(json.dumps(chunk, ensure_ascii=False) if as_json else row, flush=True)


def _blocks(channels: int) -> Iterator[Any]:
    import numpy as np

    from phonoscope.errors import PhonoscopeError

    size, is_first = 2 * channels, True
    while data := sys.stdin.buffer.read(_FRAMES_AT_ONCE * size):
        if is_first and data.startswith((b"RIFF", b"fLaC", b"OggS", b"ID3")):
            raise PhonoscopeError(
                "Standard input holds an audio file, not raw samples. Use `transcribe` for files."
            )
        is_first = False
        yield np.frombuffer(data, "<i2", len(data) // size * channels).reshape(-1, channels)

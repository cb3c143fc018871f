"""Saving speech as it is made, so that a book takes no more memory than a sentence."""

import io
import wave
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np

from phonoscope.audio import Samples
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, atomic_file

MOST_WAV_BYTES = 2**32 - 2**10


def write_speech(
    path: PathLike, sentences: Iterable[Samples], rate: int, *, overwrite: bool = False
) -> None:
    with (
        atomic_file(path, overwrite=overwrite) as temporary,
        wave.open(str(temporary), "wb") as wav,
    ):
        wav.setparams((1, 2, rate, 0, "NONE", ""))
        for samples in sentences:
            if 2 * (wav.tell() + len(samples)) > MOST_WAV_BYTES:
                raise PhonoscopeError(f"{path} would be over the 4 GB that a WAV file can hold.")
            wav.writeframes(_pcm(samples))


def send_speech(stream: BinaryIO, sentences: Iterable[Samples], rate: int) -> None:
    """As a WAV of the greatest length, which players read until it ends."""
    with wave.open(header := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, rate, MOST_WAV_BYTES // 2, "NONE", ""))
        wav.writeframesraw(b"")
        unsent = header.getvalue()
    for samples in sentences:
        stream.write(unsent + _pcm(samples))
        stream.flush()
        unsent = b""


def _pcm(samples: Samples) -> bytes:
    return np.round(samples * 32767).astype("<i2").tobytes()

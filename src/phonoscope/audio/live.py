"""Audio that is still arriving, block by block."""

from typing import Any

import numpy as np

from phonoscope.audio.inputs import SAMPLE_RATE, open_source
from phonoscope.audio.source import Samples
from phonoscope.errors import PhonoscopeError


class LiveAudio:
    """Turns each block, an array of any size at `rate`, into mono 16 kHz samples."""

    def __init__(self, rate: int) -> None:
        import soxr

        self.rate = open_source({"array": np.zeros(1), "sampling_rate": rate}).rate
        self._resampler = soxr.ResampleStream(self.rate, SAMPLE_RATE, 1, dtype="float32")

    def convert(self, block: Any, *, last: bool = False) -> Samples:
        if isinstance(block, bytes | bytearray | str):
            raise PhonoscopeError(
                "A block of live audio is an array of samples. For 16-bit bytes, pass "
                'numpy.frombuffer(block, "<i2").'
            )
        mono = np.zeros(0, np.float32)
        if np.size(block):
            source = open_source({"array": block, "sampling_rate": self.rate})
            mono = next(source.read(source.length)).mean(1)
        if not np.isfinite(mono).all():
            raise PhonoscopeError("A block of live audio holds NaN or infinite samples.")
        return mono if self.rate == SAMPLE_RATE else self._resampler.resample_chunk(mono, last)

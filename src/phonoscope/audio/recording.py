"""A recording as a stream of mono 16 kHz blocks, without DC offset."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from phonoscope.audio.inputs import SAMPLE_RATE, AudioInput, open_source
from phonoscope.audio.source import Samples, Seconds, Source
from phonoscope.errors import PhonoscopeError

BLOCK_SECONDS = 10
_MAX_BLOCK_SAMPLES = 2**22
_OPPOSITE_PHASE = -0.3  # a correlation that two microphones in one room rarely fall below
_PHASE_STRIDE = 13  # a sample of the samples tells the phase


@dataclass(frozen=True)
class Recording:
    """Audio whose header has been checked. It holds no open file, and can be read many times."""

    source: Source
    channel: int | None = None

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def duration(self) -> Seconds:
        """The length of the original."""
        return self.source.duration

    def blocks(self) -> Iterator[Samples]:
        """Consecutive pieces of about ten seconds. Damage is raised when it is reached."""
        source = self.source
        size = min(BLOCK_SECONDS * source.rate, _MAX_BLOCK_SAMPLES // source.channels)
        stored = source.read(size)
        if self.channel is None and source.channels > 1:
            mono = _mix(stored, source.channels)
        else:
            mono = (block[:, (self.channel or 1) - 1] for block in stored)
        centred = _centre(mono, source)
        return centred if source.rate == SAMPLE_RATE else _resample(centred, source)

    def load(self) -> Samples:
        blocks = list(self.blocks()) or [np.zeros(0, np.float32)]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


def open_audio(source: AudioInput | Recording, *, channel: int | None = None) -> Recording:
    """Check `source` without decoding it. `channel` counts from 1, as in Praat; None mixes all."""
    if isinstance(source, Recording):
        stored, channel = source.source, source.channel if channel is None else channel
    else:
        stored = open_source(source)
    if channel is not None and not (
        isinstance(channel, Integral) and 1 <= channel <= stored.channels
    ):
        raise PhonoscopeError(
            f"{stored.name} has no channel {channel!r}: it has {stored.channels}, counted from 1."
        )
    return Recording(stored, channel)


def load_audio(source: AudioInput | Recording, *, channel: int | None = None) -> Samples:
    """The whole of `source` as mono 16 kHz samples."""
    return open_audio(source, channel=channel).load()


def _mix(blocks: Iterator[Samples], channels: int) -> Iterator[Samples]:
    """Average the channels, inverting any that would cancel the loudest."""
    covariance = np.zeros((channels, channels))
    for block in blocks:
        with np.errstate(all="ignore"):  # NaN is reported downstream
            sample = block[::_PHASE_STRIDE].T.astype(np.float64, order="C")
            sample -= sample.mean(axis=1, keepdims=True)
            covariance += np.einsum("it,jt->ij", sample, sample)
            power = covariance.diagonal()
            loudest = power.argmax()
            inverted = covariance[loudest] < _OPPOSITE_PHASE * np.sqrt(power * power[loudest])
            mono = block[:, 0].copy()
            for index in range(1, channels):
                combine = np.add if inverted[index] == inverted[0] else np.subtract
                combine(mono, block[:, index], out=mono)
            mono /= channels
        yield mono


def _centre(blocks: Iterator[Samples], source: Source) -> Iterator[Samples]:
    """Subtract the DC offset. Its sum also finds NaN, at no further cost."""
    offset, longest, done = 0.0, 0, 0
    for block in blocks:
        with np.errstate(all="ignore"):
            mean = float(block.sum()) / len(block)
        if not math.isfinite(mean):
            time = (done + int(np.isfinite(block).argmin())) / source.rate
            raise PhonoscopeError(f"{source.name} holds NaN or infinite samples at {time:.2f} s.")
        # The mean of a short last block is sound, not offset.
        longest = max(longest, len(block))
        offset += (mean - offset) * len(block) / longest
        done += len(block)
        yield block - np.float32(offset)


def _resample(blocks: Iterator[Samples], source: Source) -> Iterator[Samples]:
    import soxr

    resampler = soxr.ResampleStream(source.rate, SAMPLE_RATE, 1, dtype="float32")
    done = 0
    try:
        for block in blocks:
            done += len(block)
            resampled = resampler.resample_chunk(block, last=done == source.length)
            if len(resampled):
                yield resampled
    finally:
        del resampler  # if a traceback keeps it until exit, its binding reports a leak at length

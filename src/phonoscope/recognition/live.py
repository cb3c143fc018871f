"""Recognition of audio as it arrives: the last few seconds are heard again at every hop."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from phonoscope.annotation import Chunk, Segment, to_chunks
from phonoscope.audio import SAMPLE_RATE, Samples
from phonoscope.audio.live import LiveAudio
from phonoscope.recognition.clock import FRAME_SAMPLES
from phonoscope.recognition.search.hypothesis import TIME_DIGITS

HOP_SAMPLES = 6 * FRAME_SAMPLES
WINDOW_SAMPLES = 25 * HOP_SAMPLES
LOOKAHEAD_SECONDS = 0.4  # heard after a phone before it is final
DRIFT_SECONDS = 0.04  # how far a boundary may move from one hop to the next


class Listener:
    """Gives each phone once, when it is final. How the audio is cut into blocks changes nothing."""

    def __init__(self, recognize: Callable[[Samples], list[Segment]], sampling_rate: int) -> None:
        self._recognize, self._audio = recognize, LiveAudio(sampling_rate)
        self._samples = np.zeros(0, np.float32)
        self._dropped = self._heard = 0  # samples since the start
        self._given = 0.0  # the time before which all is final
        self._opened: float | None = None  # the start of the first phone that is not

    def feed(self, samples: Any) -> list[Chunk]:
        """The chunks that this block has made final."""
        return self._hops(self._audio.convert(samples))

    def finish(self) -> list[Chunk]:
        """The rest, once the audio has ended."""
        chunks = self._hops(self._audio.convert([], last=True))
        self._heard = self._dropped + len(self._samples)
        return chunks + (self._final(0) if len(self._samples) >= FRAME_SAMPLES else [])

    def _hops(self, samples: Samples) -> list[Chunk]:
        self._samples, chunks = np.concatenate([self._samples, samples]), []
        while self._heard + HOP_SAMPLES <= self._dropped + len(self._samples):
            self._heard += HOP_SAMPLES
            if self._heard - self._dropped > WINDOW_SAMPLES:
                self._samples = self._samples[HOP_SAMPLES:]
                self._dropped += HOP_SAMPLES
            chunks += self._final(LOOKAHEAD_SECONDS)
        return chunks

    def _final(self, lookahead: float) -> list[Chunk]:
        offset, horizon = self._dropped / SAMPLE_RATE, self._heard / SAMPLE_RATE - lookahead
        final: list[Segment] = []
        opened, self._opened, before = self._opened, None, -1.0
        for phone in self._recognize(self._samples[: self._heard - self._dropped]):
            start, end = (round(time + offset, TIME_DIGITS) for time in (phone.start, phone.end))
            follows, before = start == before, end
            if (start + end) / 2 <= self._given:
                continue
            if start < self._given + DRIFT_SECONDS * (self._given > 0) or follows:
                start = self._given
            if opened is not None and phone.start < lookahead and not final:
                start = min(start, opened)  # a held vowel may outlast the window
            if lookahead and end > horizon:
                self._opened = start
                break
            final.append(replace(phone, start=start, end=end))
            self._given = end
        return to_chunks(final)

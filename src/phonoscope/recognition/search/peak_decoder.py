"""The paper's decoder: boundaries at peaks of seven signals, then a phone for each segment."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from phonoscope.recognition.channels import (
    CLOSURE,
    RELEASE,
    SILENCE,
    SILENCE_CHANNEL,
    channel_vectors,
)
from phonoscope.recognition.clock import FRAME_SECONDS, TICKS_PER_FRAME
from phonoscope.recognition.frame_scores import Array, FrameScores, sigmoid
from phonoscope.recognition.search.hypothesis import Hypothesis, Times, inside
from phonoscope.recognition.settings import Settings

SIGNALS = ("delta1", "delta2", "delta3", "beta1", "beta2", "beta3", "spectrum")
PROMINENCE = 0.001
SILENCE_REACH = 2  # frames
LOWEST_BETA = -2

Frames = NDArray[np.integer]


class PeakDecoder:
    def __init__(self, settings: Settings, signals: Collection[str] = SIGNALS) -> None:
        self.channels, self.phones = tuple(settings.channels), tuple(settings.phones)
        self.signals = signals

    def recognize(
        self,
        frame_scores: FrameScores,
        *,
        inventory: tuple[str, ...] | None = None,
        boundaries: Times | None = None,
    ) -> Hypothesis:
        frames = max(1, int(frame_scores.duration / FRAME_SECONDS + 1e-6))  # not a padded last one
        frame_scores = replace(
            frame_scores,
            activations=frame_scores.activations[:frames],
            previous_activations=frame_scores.previous_activations[:frames],
            filter_bank=frame_scores.filter_bank[: TICKS_PER_FRAME * frames],
        )
        if boundaries is None:
            cuts = np.concatenate([[0], self._boundaries(frame_scores), [frames]])
            edges = inside(cuts * FRAME_SECONDS, frame_scores.duration)
            middles = (cuts[:-1] + cuts[1:]) // 2
        else:
            edges = boundaries
            middles = ((edges[:-1] + edges[1:]) / 2 / FRAME_SECONDS).astype(int)
        labels = (SILENCE, *(inventory or self.phones))
        heard = sigmoid(frame_scores.activations.take(middles, 0, mode="clip"))
        parts = (_templates(labels, self.channels, part) for part in (CLOSURE, RELEASE))
        matches = np.maximum(*(heard @ templates.T for templates in parts))
        best = matches.max(1).clip(1e-4, 1 - 1e-4)
        margin = best - np.partition(matches, -2, axis=1)[:, -2]
        cues = np.stack([np.log(best / (1 - best)), margin, np.log(np.diff(edges) + 0.01)], axis=1)
        return Hypothesis([labels[index] for index in matches.argmax(1)], edges, cues)

    def _boundaries(self, frame_scores: FrameScores) -> Frames:
        from scipy.signal import find_peaks

        signals = boundary_signals(frame_scores)
        product = np.prod([signals[name] for name in self.signals], axis=0)
        product[:2] = product[-1:] = 0
        peaks = find_peaks(product, prominence=PROMINENCE)[0]
        channel = dict(zip(self.channels, frame_scores.activations.T, strict=True))
        if "closure+" in channel and "release+" in channel:
            bursts = (channel["closure+"][peaks - 1] > 0.5) & (channel["release+"][peaks] > 0.5)
            peaks = peaks[~bursts]
        if SILENCE_CHANNEL not in channel:
            return peaks
        return settle_around_silence(peaks, channel[SILENCE_CHANNEL] > 0)


def boundary_signals(frame_scores: FrameScores) -> dict[str, Array]:
    """Each of `SIGNALS` at the start of each frame, less its lowest possible value."""
    now, before, bank = (
        _unit(each)
        for each in (
            frame_scores.activations,
            frame_scores.previous_activations,
            frame_scores.filter_bank,
        )
    )
    time = np.arange(len(now))

    def distance(first: Array, at: Frames, second: Array, other: Frames) -> Array:
        return 1 - (first.take(at, 0, mode="clip") * second.take(other, 0, mode="clip")).sum(1)

    def contrast(lag: int, at: Frames) -> Array:
        return distance(before, at, now, at) - distance(before, at, now, at - lag) - LOWEST_BETA

    spectrum = distance(bank, 2 * time - 2, bank, 2 * time + 1)
    values = (
        distance(now, time - 1, now, time),
        distance(now, time - 1, now, time + 1),
        distance(now, time - 2, now, time + 1),
        contrast(1, time),
        contrast(2, time + 1),
        contrast(3, time + 1),
        (spectrum - spectrum.min()) / max(float(np.ptp(spectrum)), 1e-12),
    )
    return dict(zip(SIGNALS, values, strict=True))


def settle_around_silence(peaks: Frames, silent: NDArray[np.bool_]) -> Frames:
    """Drop the peaks inside each silence, and leave exactly one at each of its edges."""
    silent = silent.copy()
    silent[1:-1] |= silent[:-2] & silent[2:]
    changes = np.flatnonzero(np.diff(silent, prepend=False, append=False))
    is_peak = np.zeros(len(silent) + 1, bool)
    is_peak[peaks] = True
    kept, chosen = is_peak.copy(), []
    for start, end in changes.reshape(-1, 2):
        kept[start : end + 1] = False
        for edge, pick in ((start, 0), (end, -1)):
            if 0 < edge < len(silent):
                near = slice(max(edge - SILENCE_REACH, 0), edge + SILENCE_REACH + 1)
                found = np.flatnonzero(is_peak[near]) + near.start
                kept[near] = False
                chosen.append(found[pick] if len(found) else edge)
    kept[chosen] = True
    return np.flatnonzero(kept)


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


@lru_cache(16)
def _templates(labels: tuple[str, ...], channels: tuple[str, ...], part: tuple[int, ...]) -> Array:
    vectors = channel_vectors(labels, channels, part)
    return vectors / vectors.sum(1, keepdims=True).clip(min=1e-12)

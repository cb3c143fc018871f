"""A pitch tracker: autocorrelation peaks joined by a best path, after Boersma (1993)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from phonoscope.audio import SAMPLE_RATE, Samples

Array = NDArray[np.floating]

HOP = SAMPLE_RATE // 100
LOWEST_HERTZ, HIGHEST_HERTZ = 60, 500
WINDOW, FFT_SIZE = 720, 1024
CANDIDATES = 6
VOICING_THRESHOLD = 0.45
QUIET_SHARE = 0.04  # of the loudest frame's amplitude; below it, hum passes for a voice
OCTAVE_JUMP_COST, VOICING_CHANGE_COST = 0.7, 0.25


def track_pitch(waveform: Samples, *, usual_octaves: float = 0.6) -> Array:
    """Hertz for each 10 ms frame, and 0 where the voice is off. Frame k is centred on k * HOP.

    A pitch more than `usual_octaves` from the speaker's median needs more evidence.
    """
    frames = sliding_window_view(np.pad(waveform, WINDOW // 2), WINDOW)[::HOP]
    frames = frames[: len(waveform) // HOP]
    frames = frames - frames.mean(1, keepdims=True)
    hertz, strengths = _candidates(frames)
    level = frames[:, WINDOW // 2 - HOP : WINDOW // 2 + HOP].std(1)
    quietness = (1 - level / (QUIET_SHARE * level.max() + 1e-9)).clip(min=0)
    unvoiced = VOICING_THRESHOLD + quietness

    # A multiple of the period correlates as well as the period: prefer the speaker's usual octave.
    octaves, rows = np.log2(hertz), np.arange(len(frames))
    strengths = strengths + 0.02 * (octaves - np.log2(LOWEST_HERTZ))
    clear = strengths.max(1) > unvoiced + 0.2
    if clear.any():
        usual = np.quantile(octaves[rows, strengths.argmax(1)][clear], 0.5, method="lower")
        strengths = strengths - 0.4 * (np.abs(octaves - usual) - usual_octaves).clip(min=0)

    path = _best_path(octaves, np.column_stack([strengths, unvoiced]))
    return np.pad(hertz, [(0, 0), (0, 1)])[rows, path].astype(np.float32)


def strongest_periods(power: Array, shortest: int, longest: int) -> tuple[NDArray[np.intp], Array]:
    """For each power spectrum on its own, the lag in samples that repeats best, and how well."""
    correlation = _autocorrelation(power, shortest, longest)
    return shortest + correlation.argmax(-1), correlation.max(-1)


def _autocorrelation(power: Array, shortest: int, longest: int) -> Array:
    correlation = np.fft.irfft(power)
    return correlation[..., shortest:longest] / (correlation[..., :1] + 1e-12)


def _candidates(frames: Array) -> tuple[Array, Array]:
    window = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
    power = np.square(np.abs(np.fft.rfft(np.vstack([frames * window, window]), FFT_SIZE)))
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
    power[:-1] *= (hertz > LOWEST_HERTZ * 0.8) / (1 + (hertz / 1500) ** 4)
    shortest, longest = SAMPLE_RATE // HIGHEST_HERTZ, SAMPLE_RATE // LOWEST_HERTZ
    correlation = _autocorrelation(power, shortest - 1, longest + 2)
    correlation = correlation[:-1] / correlation[-1]

    before, here, after = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
    is_peak = (here > before) & (here >= after)
    shift = (after - before) / np.where(is_peak, 2 * (2 * here - before - after) + 1e-9, np.inf)
    heights = np.where(is_peak, (here + shift * (after - before) / 4).clip(max=1), -1)
    lags = np.argsort(-heights, stable=True)[:, :CANDIDATES]
    periods = shortest + lags + np.take_along_axis(shift, lags, 1)
    return SAMPLE_RATE / periods, np.take_along_axis(heights, lags, 1)


def _best_path(octaves: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """The candidate taken in each frame; the last column of `strengths` stands for unvoiced."""
    costs = np.full((len(octaves), CANDIDATES + 1, CANDIDATES + 1), VOICING_CHANGE_COST)
    costs[1:, :-1, :-1] = OCTAVE_JUMP_COST * np.abs(octaves[1:, :, None] - octaves[:-1, None])
    costs[:, -1, -1] = 0
    totals = strengths.astype(np.float64)
    for frame in range(1, len(totals)):
        totals[frame] += (totals[frame - 1] - costs[frame]).max(1)
    path = totals.argmax(1)
    for frame in range(len(totals) - 1, 0, -1):
        path[frame - 1] = (totals[frame - 1] - costs[frame, path[frame]]).argmax()
    return path

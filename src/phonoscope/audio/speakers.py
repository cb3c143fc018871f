"""Which channels of a recording hold different speech, and when each holds only crosstalk."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from phonoscope.audio.source import Seconds, Source

Levels = NDArray[np.float32]  # decibels
Owns = Callable[[Seconds, Seconds], bool]

STEP_SECONDS = 0.05
STEPS_AT_ONCE = 200
BAND_EDGES = np.geomspace(200, 3400, 9)
PEAK_STEPS = 4  # a channel's peak is the level that this many steps reach
LOUD_BELOW_PEAK, LOUD_ABOVE_FLOOR = 15, 15
LEAST_LEAD = 10
FEWEST_LEADING_CELLS, LEAST_LEADING_SHARE = 12, 0.01
CROSSTALK_MARGIN = 6


def find_speakers(source: Source) -> dict[int, Owns]:
    """Channels, counted from 1, with a test of whether a stretch is their own speaker's.

    It is empty if all hold one signal, whatever their gain, colour, delay, phase or noise.
    """
    if source.channels == 1 or source.duration < 2 * PEAK_STEPS * STEP_SECONDS:
        return {}
    power = _band_power(source)
    levels = _relative_levels(power)
    pairs = combinations(range(source.channels), 2)
    different = {(a, b) for a, b in pairs if _leads(levels, a, b) and _leads(levels, b, a)}
    kept: list[int] = []
    for channel in sorted({channel for pair in different for channel in pair}):
        if all((other, channel) in different for other in kept):
            kept.append(channel)
    totals = 10 * np.log10(power[kept].sum(2))
    return {channel + 1: partial(_owns, _own_steps(totals, i)) for i, channel in enumerate(kept)}


def _band_power(source: Source) -> Levels:
    """`(channels, steps, bands)`, from the first 20 ms or so of each step."""
    step = round(STEP_SECONDS * source.rate)
    size = 2 ** int(np.log2(step * 0.7))
    hertz = np.fft.rfftfreq(size, 1 / source.rate)
    hertz = hertz[hertz < BAND_EDGES[-1]]
    bands = (hertz[:, None] >= BAND_EDGES[:-1]) & (hertz[:, None] < BAND_EDGES[1:])
    window, parts = np.hanning(size).astype(np.float32), []
    for block in source.read(step * max(1, STEPS_AT_ONCE // source.channels)):
        steps = block[: len(block) // step * step].reshape(-1, step, source.channels)
        with np.errstate(all="ignore"):  # NaN is reported when the recording is read
            spectra = np.fft.rfft(steps[:, :size].transpose(2, 0, 1) * window)[..., : len(hertz)]
            parts.append(np.square(np.abs(spectra)) @ bands.astype(np.float32))
    return np.concatenate(parts, axis=1) + np.float32(1e-12)


def _relative_levels(power: Levels) -> Levels:
    """Below each band's own peak, which takes away a microphone's gain and colour."""
    peaks = np.partition(power, -PEAK_STEPS, axis=1)[:, -PEAK_STEPS, None]
    return 10 * np.log10(power / peaks)


def _leads(levels: Levels, channel: int, other: int) -> bool:
    """Whether a channel is often loud where the other, even a moment before or after, is not."""
    own, floor = levels[channel], np.quantile(levels[channel], 0.1, axis=0)
    loud = (own > -LOUD_BELOW_PEAK) & (own > floor + LOUD_ABOVE_FLOOR)
    leading = np.count_nonzero(loud & (own > _spread(levels[other]) + LEAST_LEAD))
    return bool(leading >= max(FEWEST_LEADING_CELLS, LEAST_LEADING_SHARE * loud.sum()))


def _own_steps(totals: Levels, channel: int) -> NDArray[np.bool_]:
    """Where a channel is louder than the other speakers alone would make it."""
    own = np.ones(totals.shape[1], bool)
    for other in np.delete(totals, channel, axis=0):
        lead = _spread(totals[channel]) - _spread(other)
        # Its usual lead while each of the two is talking.
        leak, talking = (
            np.quantile(lead[each > np.sort(each)[-PEAK_STEPS] - LOUD_BELOW_PEAK], share)
            for each, share in ((other, 0.25), (totals[channel], 0.75))
        )
        is_talking = _spread(other) > np.quantile(other, 0.1) + LOUD_ABOVE_FLOOR / 2
        own &= ~is_talking | (lead > leak + min(CROSSTALK_MARGIN, (talking - leak) / 3))
    return own


def _owns(own_steps: NDArray[np.bool_], start: Seconds, end: Seconds) -> bool:
    steps = own_steps[
        min(int(start / STEP_SECONDS), len(own_steps) - 1) : int(end / STEP_SECONDS) + 1
    ]
    return bool(steps.mean() > 0.5)


def _spread(levels: Levels) -> Levels:
    """The loudest of each step and its two neighbours."""
    padded = np.concatenate([levels[:1], levels, levels[-1:]])
    return np.maximum.reduce([padded[:-2], levels, padded[2:]])

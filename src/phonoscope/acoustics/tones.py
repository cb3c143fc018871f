"""A vowel's pitch shape in Chao's five levels, which divide its speaker's range evenly."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics.pitch import HOP, Array, track_pitch
from phonoscope.audio import Recording

PitchRange = tuple[float, float]  # hertz

LEVELS = 5
RANGE_QUANTILES = (0.03, 0.97)
NARROWEST_OCTAVES = 0.5  # or a monotone would be stretched over all five levels
WIDEST_OCTAVES = 1.1  # from the middle of the range: tones go further than intonation does
FEWEST_FRAMES = 4
ONSET_SHARE = 0.12  # left out, since the consonant before it bends the pitch
SMOOTHED_FRAMES = 3
LEAST_TURN = 0.75  # levels past both ends, for a dip or a peak to be written
CREAK_FRAMES, MOST_FADED_FRAMES = 4, 10


def pitch_of(recording: Recording, wanted: NDArray[np.bool_]) -> Array:
    """Hertz or 0 for every 10 ms, with all but the `wanted` ones muted: hum has a pitch too."""
    track, rest, done = np.zeros(len(wanted), np.float32), np.zeros(0, np.float32), 0
    for block in recording.blocks():
        rest = np.concatenate([rest, block])
        heard = wanted[done : done + len(rest) // HOP]
        if heard.any():
            muted = rest[: len(heard) * HOP] * heard.repeat(HOP)
            track[done : done + len(heard)] = track_pitch(muted, usual_octaves=WIDEST_OCTAVES)
        rest, done = rest[len(rest) // HOP * HOP :], done + len(heard)
    return track


def pitch_range(tracks: Iterable[Array]) -> PitchRange | None:
    """Of one speaker. None if nothing is voiced."""
    hertz = np.concatenate([np.zeros(0), *tracks])
    if not hertz.any():
        return None
    low, high = np.quantile(np.log2(hertz[hertz > 0]), RANGE_QUANTILES)
    spare = max(0, NARROWEST_OCTAVES - (high - low)) / 2
    return float(2 ** (low - spare)), float(2 ** (high + spare))


def chao_shape(hertz: Array, speaker: PitchRange) -> str:
    """Two digits, or three for a dip or a peak: 55, 35, 214. Empty if too little is voiced."""
    if len(voiced := np.flatnonzero(hertz)) < FEWEST_FRAMES:
        return ""
    faded = min(len(hertz) - 1 - voiced[-1], MOST_FADED_FRAMES)
    hertz, (low, high) = hertz[voiced[0] : voiced[-1] + 1], speaker
    levels = np.log(hertz.clip(min=low) / low) / np.log(high / low) * LEVELS + 0.5
    if np.count_nonzero(hertz == 0) < CREAK_FRAMES:  # a longer break is creak, the lowest voice
        levels = levels[hertz > 0]
    levels = levels[round(ONSET_SHARE * len(levels)) :]
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(levels, SMOOTHED_FRAMES), axis=1)
    # A falling voice fades into creak, where no pitch is found, and goes on falling there.
    fall = min(0, (smooth[-1] - smooth[-FEWEST_FRAMES:][0]) / (FEWEST_FRAMES - 1))
    first, last = smooth[0], smooth[-1] + fall * (faded + SMOOTHED_FRAMES)
    dip, peak = min(first, last) - smooth.min(), smooth.max() - max(first, last)
    turn = [smooth.min() if dip > peak else smooth.max()] * bool(max(dip, peak) >= LEAST_TURN)
    return "".join(str(round(np.clip(level, 1, LEVELS))) for level in (first, *turn, last))

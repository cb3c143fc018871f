"""Sustained and sung vowels, which no corpus of words holds, made from spoken ones by PSOLA."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics.pitch import strongest_periods
from phonoscope.audio import SAMPLE_RATE
from phonoscope.phonology import segments
from phonoscope.recognition.channels import is_vowel
from phonoscope.spam.clips import Clip, Spans

Signal = NDArray[np.floating]

SHORTEST_VOWEL_SECONDS = 0.08
SHORTEST_PERIOD, LONGEST_PERIOD = 32, 220  # samples: 500 Hz and 73 Hz
LEAST_PERIODICITY = 0.7


def with_held_vowel(clip: Clip, random: np.random.Generator) -> Clip:
    """One vowel drawn out for up to five seconds, in its word or alone. If none suits, `clip`."""
    lasting = np.flatnonzero(np.diff(clip.spans)[:, 0] >= SHORTEST_VOWEL_SECONDS)
    vowels = [i for i in lasting if is_vowel(clip.phones[i]) and len(segments(clip.phones[i])) == 1]
    if not vowels:
        return clip
    index = random.choice(vowels)
    samples = clip.samples.astype(np.float32)
    middle = int(clip.spans[index].mean() * SAMPLE_RATE)
    period = _period(samples[middle - 2 * LONGEST_PERIOD : middle + 2 * LONGEST_PERIOD])
    if not period or not 4 * period < middle < len(samples) - 4 * period:
        return clip
    middle += int(np.abs(samples[middle : middle + period]).argmax())
    seconds, is_alone = 0.3 * 2 ** random.uniform(0, 4), random.random() < 0.5
    pitch = 2 ** random.uniform(-0.2, 0.8) if is_alone and random.random() < 0.4 else 1
    held = _sustained(samples, middle, period, seconds, pitch, random)
    seconds = len(held) / SAMPLE_RATE
    if is_alone:
        alone, span = _alone(held, random)
        return replace(clip, samples=alone, phones=(clip.phones[index],), spans=span)
    spans = clip.spans + seconds * (clip.spans > clip.spans[index].mean())
    joined = np.concatenate([samples[:middle], held, samples[middle:]])
    return replace(clip, samples=joined.astype(np.float16), spans=spans)


def _period(samples: Signal) -> int:
    """The lag at which the samples best repeat, or 0 if they do not."""
    if len(samples) < 2 * LONGEST_PERIOD:
        return 0
    power = np.square(np.abs(np.fft.rfft(samples, 2 * len(samples))))
    best, likeness = strongest_periods(power, SHORTEST_PERIOD, LONGEST_PERIOD)
    return int(best) * bool(likeness > LEAST_PERIODICITY * (1 - best / len(samples)))


def _sustained(
    samples: Signal,
    centre: int,
    period: int,
    seconds: float,
    pitch: float,
    random: np.random.Generator,
) -> Signal:
    """Periods near `centre`, laid end to end: as steady as a machine, or wavering as a voice."""
    count = int(seconds * SAMPLE_RATE * pitch / period)
    time, unsteady = np.linspace(0, seconds, count), (random.random() < 0.8) * random.random()

    def drift(spread: float) -> Signal:
        knots = random.normal(0, spread, 2 + int(2 * seconds))
        return np.interp(time, np.linspace(0, seconds, len(knots)), knots)

    vibrato = 0.05 * (random.random() < 0.3) * np.sin(2 * np.pi * random.uniform(4, 7) * time)
    wavering = unsteady * (drift(0.04) + vibrato + random.normal(0, 0.01, count))
    pulses = np.cumsum([0, *(period / pitch * np.exp(wavering))]).astype(int)
    gains = np.exp(unsteady * (drift(0.2) + random.normal(0, 0.05, count)))
    neighbours = np.rint(unsteady * random.normal(0, 0.8, count)).clip(-2, 2).astype(int)
    window, held = np.hanning(2 * period), np.zeros(pulses[-1] + 2 * period)
    for pulse, gain, neighbour in zip(pulses, [*gains, 1], [*neighbours, 0], strict=True):
        start = centre + (neighbour - 1) * period
        held[pulse : pulse + 2 * period] += gain * window * samples[start : start + 2 * period]
    breath = unsteady * 10 ** random.uniform(-3, -1.3) * np.abs(held)
    return (held + breath * random.normal(size=len(held)))[period:-period]


def _alone(held: Signal, random: np.random.Generator) -> tuple[NDArray[np.float16], Spans]:
    """The samples and the span of a vowel that fades in and out between pauses."""
    time = np.arange(len(held)) / SAMPLE_RATE
    fade = np.minimum(time / random.uniform(0.005, 0.05), time[::-1] / random.uniform(0.005, 0.08))
    before, after = (random.uniform(0.1, 0.6, 2) * SAMPLE_RATE).astype(int)
    samples = np.pad(held * fade.clip(max=1), (before, after))
    span = np.array([[before, before + len(held)]]) / SAMPLE_RATE
    return (samples / np.abs(samples).max()).astype(np.float16), span

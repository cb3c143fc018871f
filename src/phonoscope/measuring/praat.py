"""Praat's own measurements, through Parselmouth, at settings that suit each speaker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonoscope.audio import Recording, Seconds
from phonoscope.errors import PhonoscopeError

Array = NDArray[np.float64]

QUANTITIES = ("f0", "f1", "f2", "f3", "intensity")
TIME_STEP = 0.01
PIECE_SECONDS, MARGIN_SECONDS = 30, 1
SHORTEST_SECONDS = 0.15  # the longest of Praat's windows must fit
WIDEST_PITCH = (50, 700)
CEILING_STEPS = (0, -250, 250, -500, 500)
FEWEST_VOWELS = 30  # for their spread to show the best ceiling


@dataclass(frozen=True)
class Settings:
    """In hertz. All others are Praat's standard ones, with a time step of `TIME_STEP`."""

    pitch_floor: int = 75
    pitch_ceiling: int = 600
    formant_ceiling: int = 5500


def sounds(recording: Recording) -> Iterator[tuple[Any, Seconds]]:
    """Overlapping Praat sounds on the recording's clock, each with the time up to which it counts.

    They are cut by whole time steps from each end, so their frames fall where the whole's would.
    """
    source, sound = recording.source, _parselmouth().Sound
    margin, spare = MARGIN_SECONDS * source.rate, source.length % round(TIME_STEP * source.rate)
    kept, first = np.zeros(0), 0
    for block in source.read(PIECE_SECONDS * source.rate):
        mono = block[:, recording.channel - 1] if recording.channel else block.mean(1)
        kept = np.concatenate([kept, mono])
        if first + len(kept) == source.length:
            yield sound(kept, source.rate, first / source.rate), np.inf
        else:
            piece = kept[: len(kept) - margin + spare]
            end = first + len(kept) - 2 * margin
            yield sound(piece, source.rate, first / source.rate), end / source.rate
            kept, first = kept[-3 * margin :], end - margin


def values_at(sound: Any, times: Array, settings: Settings) -> Array:
    """`(times, QUANTITIES)`, NaN where Praat has no value."""
    if sound.duration < SHORTEST_SECONDS or not len(times):
        return np.full((len(times), len(QUANTITIES)), np.nan)
    pitch = sound.to_pitch(TIME_STEP, settings.pitch_floor, settings.pitch_ceiling)
    formants = _formants(sound, settings.formant_ceiling)
    intensity = sound.to_intensity(settings.pitch_floor, TIME_STEP)
    values = np.array(
        [
            [
                pitch.get_value_at_time(time),
                *(formants.get_value_at_time(number, time) for number in (1, 2, 3)),
                intensity.get_value(time),
            ]
            for time in times.tolist()
        ]
    )
    return np.where(values > 0, values, np.nan)  # digital silence is -300 dB


def settings_for(vowels: Sequence[tuple[str, Any]]) -> Settings:
    """From a speaker's vowels, each a label and a short sound centred on it.

    The pitch limits follow De Looze and Hirst (2008), widened for tones. The formant ceiling is the
    one under which each vowel's F1 and F2 vary least (Escudero et al., 2009).
    """
    tracks = (sound.to_pitch(2 * TIME_STEP, *WIDEST_PITCH) for _, sound in vowels)
    hertz = np.concatenate([[], *(each.selected_array["frequency"] for each in tracks)])
    if not hertz.any():
        return Settings()
    low, middle, high = np.quantile(hertz[hertz > 0], (0.25, 0.5, 0.75))
    usual = 5000 if middle < 165 else 5500 if middle < 260 else 6000
    steps = CEILING_STEPS if len(vowels) >= FEWEST_VOWELS else (0,)
    ceiling = min((usual + step for step in steps), key=lambda each: _spread(vowels, each))
    return Settings(max(WIDEST_PITCH[0], round(0.6 * low)), round(1.9 * high), ceiling)


def _spread(vowels: Sequence[tuple[str, Any]], ceiling: int) -> float:
    found: dict[str, list[list[float]]] = {}
    for label, sound in vowels:
        formants = _formants(
            sound.extract_part(sound.centre_time - 0.04, sound.centre_time + 0.04), ceiling
        )
        pair = [formants.get_value_at_time(number, formants.centre_time) for number in (1, 2)]
        found.setdefault(label, []).append(pair)
    logs = [np.log(np.nan_to_num(each, nan=ceiling)) for each in found.values()]
    return sum(float(np.abs(each - np.median(each, axis=0)).sum()) for each in logs)


def _formants(sound: Any, ceiling: int) -> Any:
    return sound.to_formant_burg(TIME_STEP, 5, ceiling)


def _parselmouth() -> Any:
    try:
        import parselmouth
    except ImportError:
        raise PhonoscopeError(
            "Measuring needs Parselmouth, which is under the GPL: pip install praat-parselmouth"
        ) from None
    return parselmouth

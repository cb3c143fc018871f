"""Tones on Mandarin syllables, and `measure` against Praat on whole files.

python -m benchmarks.measuring ../shared/data
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import parselmouth
import soundfile

from benchmarks.accuracy import joined
from benchmarks.tables import print_table
from phonoscope import load_recognizer, load_timit, measure
from phonoscope.annotation import write_labels
from phonoscope.audio import SAMPLE_RATE, find_audio
from phonoscope.measuring.praat import QUANTITIES, TIME_STEP

SHAPES = ("55", "35", "214", "51")


def nearest_tone(shape: str) -> int:
    def curve(digits: str) -> np.ndarray:
        return np.interp(np.linspace(0, 1, 9), np.linspace(0, 1, len(digits)), [*map(int, digits)])

    return 1 + int(np.argmin([np.square(curve(shape) - curve(each)).sum() for each in SHAPES]))


def tones(folder: Path) -> None:
    """A syllable's shape is that of its longest entry. One without any is wrong."""
    files, recognizer, table = find_audio(folder), load_recognizer(), []
    shared = recognizer.pitch_range(files)
    for name, option in {"--one-speaker": shared, "Each file alone": True}.items():
        right = {tone: [] for tone in range(1, 5)}
        for file, result in zip(files, recognizer.stream(files, tones=option), strict=True):
            found = max(result["tones"], key=lambda c: np.diff(c["timestamp"]), default=None)
            tone = int(file.stem[-1])
            right[tone].append(bool(found) and nearest_tone(found["text"]) == tone)
        table.append(
            [name, *map(np.mean, right.values()), np.concatenate([*right.values()]).mean()]
        )
    print_table(["Pitch range from", *SHAPES, "All"], table)


def against_praat(rows: list[dict], folder: Path) -> None:
    whole = joined(rows, np.random.default_rng(0))
    seconds = len(whole["audio"]) / SAMPLE_RATE
    soundfile.write(folder / "long.wav", whole["audio"], SAMPLE_RATE)
    write_labels(folder / "long.TextGrid", whole, format="textgrid", duration=seconds)
    measure(folder)
    started = time.perf_counter()
    found = measure(folder).rows
    speed = seconds / (time.perf_counter() - started)
    print(f"{seconds / 60:.0f} minutes at {speed:.0f} times real time")
    sound, first = parselmouth.Sound(str(folder / "long.wav")), found[0]
    pitch = sound.to_pitch(TIME_STEP, first["pitch_floor"], first["pitch_ceiling"])
    formants = sound.to_formant_burg(TIME_STEP, 5, first["formant_ceiling"])
    intensity = sound.to_intensity(first["pitch_floor"], TIME_STEP)
    theirs = [
        [
            pitch.get_value_at_time(t),
            *(formants.get_value_at_time(n, t) for n in (1, 2, 3)),
            intensity.get_value(t),
        ]
        for t in ((row["start"] + row["end"]) / 2 for row in found)
    ]
    errors = np.abs(np.array([[r[name] for name in QUANTITIES] for r in found], float) / theirs - 1)
    table = [
        [name, (e[~np.isnan(e)] <= 0.01).mean()]
        for name, e in zip(QUANTITIES, errors.T, strict=True)
    ]
    print_table(["Column", "Within 1% of Praat's"], table)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    tones(data / "mandarin" / "test")
    with tempfile.TemporaryDirectory() as folder:
        against_praat(list(load_timit(data / "timit" / "test")), Path(folder))


if __name__ == "__main__":
    main()

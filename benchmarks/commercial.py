"""What `spam-large` scores if it learns only from corpora that allow commercial use.

python -m benchmarks.commercial DATA WORK

None of those has timed phones, so it starts flat: phones spread evenly over the speech, then rounds
of training and forced alignment. No other phone model takes part.
"""

import argparse
import json
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.spam_data import load_rows
from benchmarks.tables import print_table
from phonoscope.audio import SAMPLE_RATE, load_audio
from phonoscope.recognition.evaluation import evaluate
from phonoscope.spam.clips import Clip, phones_of
from phonoscope.spam.fitting.batches import Source
from phonoscope.spam.fitting.starting import new_model, with_phones
from phonoscope.spam.fitting.training import count_phones, train_network
from phonoscope.spam.inference import recognizer_for
from phonoscope.training import Schedule
from recipes.spam import LARGE

ROUNDS = (150, 150, 200, 300, 800)  # steps
LONGEST_SECONDS = 7
SCORES = ("r_value", "pfer", "per")


def transcripts(data: Path, saved: Path) -> list[list]:
    """Each recording's path, speaker and phones."""
    if not saved.exists():
        from recipes import spam_phones

        found = [
            *spam_phones.from_common_voice(data / "commonvoice" / "train"),
            *spam_phones.from_speechocean(data / "speechocean" / "train"),
            *spam_phones.from_amharic(data / "amharic" / "train"),
        ]
        rows = [
            [str(p.relative_to(data)), who, asked["phones"]] for p, who, asked in found if asked
        ]
        saved.write_text(json.dumps(rows))
    return json.loads(saved.read_bytes())


def flat(path: Path, speaker: str, words: list[str]) -> Clip:
    samples, phones = load_audio(path), tuple(phone for phone in words if phone != "|")
    level = np.sqrt(np.convolve(samples**2, np.ones(320), "same"))
    loud = np.flatnonzero(level > 0.1 * level.max())
    edges = np.linspace(loud[0], loud[-1], len(phones) + 1) / SAMPLE_RATE
    scaled = (samples / np.abs(samples).max()).astype(np.float16)
    return Clip(scaled, phones, np.column_stack([edges[:-1], edges[1:]]), speaker)


def realigned(model, said: list[tuple[Clip, list[str]]]) -> list[Clip]:
    inputs = [{"audio": clip.recording, "phones": words} for clip, words in said]
    return [
        replace(clip, spans=np.array([chunk["timestamp"] for chunk in result["chunks"]]))
        if isinstance(result, dict)
        else clip
        for (clip, _), result in zip(said, recognizer_for(model).stream(inputs), strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # of stretches that fit badly
    rows = transcripts(options.data, options.work / "transcripts.json")
    with ThreadPoolExecutor(4) as readers:
        clips = readers.map(lambda row: flat(options.data / row[0], *row[1:]), rows)
    said = [(c, row[2]) for c, row in zip(clips, rows, strict=True) if c.duration < LONGEST_SECONDS]
    clips = [clip for clip, _ in said]
    model = with_phones(new_model(clips, **LARGE), phones_of(clips))
    for number, steps in enumerate(ROUNDS):
        clips = realigned(model, said) if number else clips
        sources = [Source(clips, marks_optional=True)]
        count_phones(model.heads.phone_vectors, sources)
        model.requires_grad_(True).backbone.requires_grad_(False)
        schedule = Schedule(steps, 2e-3, weight_decay=0.05, seed=number)
        train_network(model, sources, schedule, batch_seconds=100, workers=2)
    tests = load_rows(options.data, "test")
    found = {name: evaluate(recognizer_for(model), rows) for name, rows in tests.items()}
    table = [[name, *(each[key] for key in SCORES)] for name, each in found.items()]
    print_table(["Corpus", "R-value", "PFER", "PER"], table)


if __name__ == "__main__":
    main()

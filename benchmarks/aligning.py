"""Aligning ordinary spelling: word times against the corpora's own, and on a long reading.

python -m benchmarks.aligning ../shared/data [--model M] [--only griko joined timit reading]
"""

import argparse
import random
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from benchmarks.tables import print_table
from phonoscope.annotation import (
    Annotation,
    Segment,
    Tier,
    read_annotation,
    read_utterances,
    write_annotation,
)
from phonoscope.audio import SAMPLE_RATE, load_audio
from phonoscope.corpora.librispeech import read_librispeech
from phonoscope.loading import load_recognizer

READING_SECONDS = 1800
SLIP_SHARE = 0.05


def griko(data: Path) -> list[tuple[Path, str, list[Segment]]]:
    rows = []
    for path in sorted((data / "griko" / "test").glob("*.opus")):
        (tier,) = read_annotation(data / "griko" / "word-times" / f"{path.stem}.TextGrid").tiers
        text = path.with_suffix(".txt").read_text("utf-8")
        rows.append((path, text, [word for word in tier.entries if word.text]))
    return rows


def onset_errors(found: list[Segment], reference: list[Segment]) -> list[float]:
    """Every word of an utterance that is refused, or has other words, counts as a miss."""
    if len(found) != len(reference):
        return [np.inf] * len(reference)
    return [abs(mine.start - theirs.start) for mine, theirs in zip(found, reference, strict=True)]


def words_of(result) -> list[Segment]:
    chunks = [] if isinstance(result, Exception) else result.get("words", [])
    return [Segment(chunk["text"], *chunk["timestamp"]) for chunk in chunks]


def shares(errors: list[float], *limits: float) -> list[float]:
    return [float(np.mean(np.array(errors) <= limit + 1e-9)) for limit in limits]


def griko_files(recognizer, data: Path) -> list:
    rows = griko(data)
    _, results = recognizer.align_corpus([{"audio": path, "text": text} for path, text, _ in rows])
    pairs = zip(results, rows, strict=True)
    errors = [onset_errors(words_of(result), row[2]) for result, row in pairs]
    refused = sum(np.inf in each for each in errors)
    flat = [error for each in errors for error in each]
    return [f"Griko onsets ({refused} refused)", *shares(flat, 0.025, 0.05, 0.1)]


def griko_joined(recognizer, data: Path) -> list:
    """One recording, and an ELAN file in which two speakers take turns."""
    parts, entries, words, start = [], ([], []), ([], []), 0.0
    for number, (path, text, reference) in enumerate(griko(data)):
        parts.append(load_audio(path))
        end = start + len(parts[-1]) / SAMPLE_RATE
        entries[number % 2].append(Segment(text.strip(), start, end))
        words[number % 2].append(
            [Segment(w.text, w.start + start, w.end + start) for w in reference]
        )
        start = end
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "joined.eaf")
        write_annotation(file, Annotation([Tier("A", entries[0]), Tier("B", entries[1])], 0, start))
        result = recognizer(np.concatenate(parts), tiers=read_utterances(file), notation="text")
    errors = [
        error
        for tier, own, reference in zip(result["tiers"], entries, words, strict=True)
        for entry, said in zip(own, reference, strict=True)
        for error in onset_errors(
            [w for w in words_of(tier) if entry.start <= (w.start + w.end) / 2 < entry.end], said
        )
    ]
    return ["Griko onsets, as one ELAN file", *shares(errors, 0.025, 0.05, 0.1)]


def timit(recognizer, data: Path) -> list:
    errors = []
    for path in sorted((data / "timit" / "test").glob("*/*/*.wav")):
        text = path.with_suffix(".txt").read_text().split(maxsplit=2)[2]
        text = text.replace("-", " ")  # as its word times have compounds
        lines = map(str.split, path.with_suffix(".wrd").read_text().splitlines())
        reference = np.array([line[:2] for line in lines], float) / SAMPLE_RATE
        found = [word["timestamp"] for word in recognizer(path, text=text, language="eng")["words"]]
        errors += np.abs((found if len(found) == len(reference) else np.inf) - reference).flat
    return ["TIMIT word boundaries", *shares(errors, 0.025, 0.05, 0.1)]


def reading(recognizer, data: Path, folder: str = "test-clean", **options) -> list:
    """LibriSpeech sentences in a row, whose first has no text, against each aligned alone.

    Of the slips, a third each are a wrong word, a word left out and a word put in.
    """
    options = options or {"language": "eng"}
    parts, reference, start = [], [], 0.0
    for each in read_librispeech(data / "librispeech" / folder):
        parts.append(load_audio(each.path))
        if start:
            found = words_of(recognizer(parts[-1], text=each.text, language="eng"))
            reference += [Segment(w.text, w.start + start, w.end + start) for w in found]
        if (start := start + len(parts[-1]) / SAMPLE_RATE) > READING_SECONDS:
            break
    chance, written = random.Random(0), []
    for word in reference:
        other = (chance.choice(reference).text, None)
        slips = [[other], [], [other, (word.text, word)]]
        written += chance.choice(slips) if chance.random() < SLIP_SHARE else [(word.text, word)]
    began = time.perf_counter()
    result = recognizer(np.concatenate(parts), text=" ".join(w for w, _ in written), **options)
    pace = start / (time.perf_counter() - began)
    pairs = [(m, t) for m, (_, t) in zip(words_of(result), written, strict=True) if t]
    errors = [max(abs(m.start - t.start), abs(m.end - t.end)) for m, t in pairs]
    onsets = shares([abs(m.start - t.start) for m, t in pairs], 0.1)[0]
    name = f"A reading: both edges ({pace:.0f} times real time; onsets at 100 ms {onsets:.1%})"
    return [name, *shares(errors, 0.025, 0.05, 0.1)]


def main():
    measures = {"griko": griko_files, "joined": griko_joined, "timit": timit, "reading": reading}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    recognizer = load_recognizer(options.model)
    rows = [measures[name](recognizer, options.data) for name in options.only]
    print_table(["Within", "25 ms", "50 ms", "100 ms"], rows)


if __name__ == "__main__":
    main()

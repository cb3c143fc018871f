"""`assess` against experts' scores of learners, and on near vowels planted in native speech.

python -m benchmarks.learners ../shared/data [--model M]
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np

from benchmarks.spam_data import load_rows
from benchmarks.tables import print_table
from phonoscope import load_recognizer
from phonoscope.audio import open_audio

OLDEST_CHILD = 15
NEAR = {a: b for pair in ("ɪi", "ɛæ", "ʊu", "ʌɑ") for a, b in (pair, pair[::-1])}


def agreement(rows: list[dict], results: list[dict]) -> list:
    experts = [np.array(row["scores"].split(), float) for row in rows]
    ours = [np.array([chunk["score"] for chunk in result["chunks"]]) for result in results]
    is_flagged = np.array([not c["correct"] for result in results for c in result["chunks"]])
    is_wrong = np.concatenate(experts) < 1
    whole = np.corrcoef(np.concatenate(ours), np.concatenate(experts))[0, 1]
    within = np.corrcoef(
        *(np.concatenate([x - x.mean() for x in side]) for side in (ours, experts))
    )
    hits = (is_flagged & is_wrong).sum()
    f1 = 2 * hits / (is_flagged.sum() + is_wrong.sum())
    return [
        f"{whole:.2f}",
        f"{within[0, 1]:.2f}",
        f"{f1:.2f}",
        is_flagged[np.concatenate(experts) == 2].mean(),
    ]


def learners(recognizer, folder: Path) -> None:
    with (folder / "metadata.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    files = [folder / row["file_name"] for row in rows]
    inputs = [
        {"audio": file, "phones": row["phones"]} for file, row in zip(files, rows, strict=True)
    ]
    results, table = recognizer.assess(inputs, notation="arpabet"), []
    for name, ages in {
        "All": (0, 99),
        "Children": (0, OLDEST_CHILD),
        "Adults": (OLDEST_CHILD + 1, 99),
    }.items():
        own = [
            pair
            for pair in zip(rows, results, strict=True)
            if ages[0] <= int(pair[0]["age"]) <= ages[1]
        ]
        table.append([name, *agreement(*zip(*own, strict=True))])
    print_table(["Learners", "Correlation", "Within sentences", "F1", "Right but flagged"], table)

    table = []
    for name, shift in {"Their own text": 0, "Another's text": 23}.items():
        texts = [{"audio": f, "text": rows[n - shift]["text"]} for n, f in enumerate(files)]
        started = time.perf_counter()
        results = [*recognizer.stream(texts, assess=True, language="eng")]
        speed = sum(open_audio(f).duration for f in files) / (time.perf_counter() - started)
        table.append([name, np.mean([bool(result["note"]) for result in results]), round(speed)])
    print_table(["Given", "Told that it is not the sentence", "Times real time"], table)


def near_vowels(recognizer, rows: list[dict]) -> None:
    found, false = [], []
    for row in rows:
        said = [chunk["text"] for chunk in row["chunks"]]
        places = [place for place, phone in enumerate(said) if phone in NEAR]
        changed = [[*said[:place], NEAR[said[place]], *said[place + 1 :]] for place in places]
        inputs = [{"audio": row["audio"], "phones": phones} for phones in (said, *changed)]
        plain, *planted = (result["chunks"] for result in recognizer.assess(inputs))
        false += [not plain[place]["correct"] for place in places]
        found += [
            not chunks[place]["correct"] for place, chunks in zip(places, planted, strict=True)
        ]
    print_table(
        ["Near vowels", "Found", "False alarms"], [[len(found), np.mean(found), np.mean(false)]]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    options = parser.parse_args()
    recognizer = load_recognizer(options.model)
    learners(recognizer, options.data / "speechocean" / "test")
    near_vowels(recognizer, load_rows(options.data, "test")["timit"])


if __name__ == "__main__":
    main()

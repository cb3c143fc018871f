"""The default model on the test folders, through the pipeline.

python -m benchmarks.accuracy ../shared/data [--model M] [--only scores,adaptation]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy import signal
from transformers import pipeline

from benchmarks.spam_data import load_rows
from benchmarks.tables import print_table
from phonoscope import PhonoscopeError, bundled, fit
from phonoscope.audio import SAMPLE_RATE, load_audio
from phonoscope.metrics.contrasts import contrast_scores
from phonoscope.recognition.evaluation import evaluate, scores

SCORES = ("r_value", "precision", "recall", "pfer", "per")
TITLES = ["R-value", "Precision", "Recall", "PFER", "PER"]
PAIRS = ["VoxAngeles R", "PFER", "TIMIT R", "PFER"]
SIMILAR = {"s": "ʃ", "ʃ": "s", "t": "k", "k": "t", "m": "n", "n": "m"}
ADAPTATION_WORDS = 20


def by_language(rows):
    languages = sorted({row["language"] for row in rows})
    return {name: [row for row in rows if row["language"] == name] for name in languages}


def phones(row):
    return [chunk["text"] for chunk in row["chunks"]]


def scored(pipe, rows, inputs=None):
    found = [result["chunks"] for result in pipe(inputs or [row["audio"] for row in rows])]
    return scores(found, [row["chunks"] for row in rows])


def headline(pipe, corpora):
    plain = pipeline("phone-recognition", model=pipe.model, tuned=False)
    table, languages = [], {}
    for name, rows in corpora.items():
        found = evaluate(pipe, rows)
        languages |= found["languages"]
        edges = [sorted({t for c in row["chunks"] for t in c["timestamp"]}) for row in rows]
        spoken = by_language(rows)
        known = {key: {p for row in each for p in phones(row)} for key, each in spoken.items()}
        conditions = {
            "default": found,
            "plain float32": scored(plain, rows),
            "given each language's phones": scored(
                pipe, rows, [row | {"inventory": sorted(known[row["language"]])} for row in rows]
            ),
            "given true boundaries": scored(
                pipe, rows, [row | {"boundaries": e} for row, e in zip(rows, edges, strict=True)]
            ),
        }
        table += [[name, key, *(each[s] for s in SCORES)] for key, each in conditions.items()]
    print_table(["Corpus", "Condition", *TITLES], table)
    print_table(["Language", *TITLES], [[k, *(v[s] for s in SCORES)] for k, v in languages.items()])


def contrasts(pipe, corpora):
    rows, table = corpora["voxangeles"], []
    known = {
        k: sorted({p for r in each for p in phones(r)}) for k, each in by_language(rows).items()
    }
    for name, inventories in {"Free": {}, "Given each language's phones": known}.items():
        inputs = [{"audio": r["audio"], "inventory": inventories.get(r["language"])} for r in rows]
        found = contrast_scores([x["chunks"] for x in pipe(inputs)], [r["chunks"] for r in rows])
        marked = {contrast: each for contrast, each in found.items() if each["count"]}
        f1 = [each["f1"] for each in marked.values()]
        table.append([name, *f1, np.mean(f1)])
    print_table(["F1", *(f"{x} ({found[x]['count']})" for x in marked), "Mean"], table)


def joined(rows, random):
    """One recording of all the words, each followed by up to two seconds of its room tone."""
    pieces, chunks, offset = [], [], 0.0
    for row in rows:
        audio = load_audio(row["audio"])
        tail = audio[-SAMPLE_RATE // 10 :]
        pause = np.resize([*tail[::-1], *tail], int(random.uniform(0.2, 2) * SAMPLE_RATE))
        chunks += [
            c | {"timestamp": np.add(c["timestamp"], offset).tolist()} for c in row["chunks"]
        ]
        pieces += [audio, pause]
        offset += (len(audio) + len(pause)) / SAMPLE_RATE
    return {"audio": np.concatenate(pieces), "chunks": chunks}


def recordings(pipe, corpora):
    random = np.random.default_rng(0)

    def noisy(decibels):
        return lambda x: x + random.normal(size=len(x)) * x.std() * 10 ** (-decibels / 20)

    def reverberant(x):
        time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
        tail = random.normal(size=len(time)) * 10 ** (-3 * time / 0.5)
        return x + signal.fftconvolve(x, 0.5 * tail / np.linalg.norm(tail))[: len(x)]

    band = signal.butter(6, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos")
    changes = {
        "As recorded": lambda x: x,
        "40 dB quieter, 16 bits": lambda x: np.round(x * 327.68) / 32768,
        "Telephone band": lambda x: signal.sosfiltfilt(band, x),
        "Reverberation, 0.5 s, 6 dB down": reverberant,
        "White noise, 20 dB down": noisy(20),
        "White noise, 10 dB down": noisy(10),
    }
    table = {}
    for rows in corpora.values():
        audio = [load_audio(row["audio"]) for row in rows]
        found = {name: scored(pipe, rows, list(map(f, audio))) for name, f in changes.items()}
        long = [joined(each, random) for each in by_language(rows).values()]
        found["Joined by pauses, a recording a language"] = scored(pipe, long)
        for name, each in found.items():
            table.setdefault(name, [name]).extend([each["r_value"], each["pfer"]])
    print_table(["Audio", *PAIRS], list(table.values()))

    noise = random.normal(size=20 * SAMPLE_RATE)
    hum = sum(
        np.sin(2 * np.pi * 50 * k * np.arange(len(noise)) / SAMPLE_RATE) / k for k in (1, 2, 3)
    )
    speechless = {"zeros": 0 * noise, "hiss": 0.01 * noise, "hum": 0.05 * hum}
    print_table(["20 s of", "Phones"], [[k, len(pipe(v)["chunks"])] for k, v in speechless.items()])


def calibration(pipe, corpora):
    table = []
    for name, rows in corpora.items():
        pairs = []
        for row, result in zip(rows, pipe([row["audio"] for row in rows]), strict=True):
            spans = np.array([chunk["timestamp"] for chunk in row["chunks"]])
            for chunk in result["chunks"]:
                start, end = chunk["timestamp"]
                overlaps = np.minimum(end, spans[:, 1]) - np.maximum(start, spans[:, 0])
                right = overlaps.max() > 0 and phones(row)[overlaps.argmax()] == chunk["text"]
                pairs.append((chunk["score"], right))
        score, right = np.array(pairs, float).T
        error = np.abs(np.bincount((score * 10).astype(int), score - right)).sum() / len(score)
        table.append([name, score.mean(), right.mean(), f"{error:.3f}"])
    print_table(["Corpus", "Mean score", "Right", "Expected calibration error"], table)


def known_phones(pipe, corpora):
    random, table = np.random.default_rng(0), []
    for name, rows in corpora.items():
        hits, refused, flagged, found = [], 0, [], []
        aligned = pipe.stream(row | {"phones": phones(row)} for row in rows)
        for row, result in zip(rows, aligned, strict=True):
            if isinstance(result, PhonoscopeError):
                refused, hits = refused + 1, hits + [False] * len(row["chunks"])
            else:
                pairs = zip(result["chunks"], row["chunks"], strict=True)
                hits += [abs(a["timestamp"][0] - b["timestamp"][0]) <= 0.020001 for a, b in pairs]
            said = phones(row)
            flagged += [not c["correct"] for c in pipe.assess(row["audio"], said)["chunks"]]
            places = random.permutation([i for i, p in enumerate(said) if p in SIMILAR])[:3]
            for place in places:
                planted = [*said[:place], SIMILAR[said[place]], *said[place + 1 :]]
                found.append(not pipe.assess(row["audio"], planted)["chunks"][place]["correct"])
        table.append([name, np.mean(hits), refused, np.mean(found), np.mean(flagged)])
    titles = ["Onsets within 20 ms", "Refused", "Substitutions found", "Correct phones flagged"]
    print_table(["Corpus", *titles], table)


def adaptation(pipe, corpora):
    random, table, pooled = np.random.default_rng(0), [], ([], [], [])
    for language, rows in by_language(corpora["voxangeles"]).items():
        if len(rows) < ADAPTATION_WORDS + 5:
            continue
        rows = [rows[number] for number in random.permutation(len(rows))]
        given, others = rows[:ADAPTATION_WORDS], rows[ADAPTATION_WORDS:]
        started = time.perf_counter()
        model = fit(given, start_from=pipe.model).model
        seconds = time.perf_counter() - started
        adapted = pipeline("phone-recognition", model=model, tuned=False)
        found = [
            [r["chunks"] for r in each([o["audio"] for o in others])] for each in (pipe, adapted)
        ]
        parts = (*found, [row["chunks"] for row in others])
        for whole, part in zip(pooled, parts, strict=True):
            whole += part
        table.append([language, len(others), *_before_and_after(*parts), round(seconds)])
    table.append(["all", len(pooled[0]), *_before_and_after(*pooled), ""])
    titles = ["PER before", "after", "R-value before", "after", "PFER before", "after"]
    print_table(["Language", "Other words", *titles, "Seconds"], table)


def _before_and_after(before, after, references):
    both = scores(before, references), scores(after, references)
    return [each[name] for name in ("per", "r_value", "pfer") for each in both]


PARTS = {
    "scores": headline,
    "contrasts": contrasts,
    "recordings": recordings,
    "calibration": calibration,
    "known-phones": known_phones,
    "adaptation": adaptation,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=bundled("spam"))
    parser.add_argument("--only", default=",".join(PARTS))
    options = parser.parse_args()
    pipe = pipeline("phone-recognition", model=options.model)
    corpora = load_rows(options.data, "test")
    for name in options.only.split(","):
        PARTS[name](pipe, corpora)


if __name__ == "__main__":
    main()

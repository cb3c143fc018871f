"""`fit` on transcripts without times, scored on the test folders.

python -m benchmarks.learning_spelling ../shared/data [--only "mboshi, ten minutes"]
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.tables import print_table
from phonoscope import fit, load_transcripts
from phonoscope.audio import open_audio
from phonoscope.recognition.spelling.evaluation import evaluate_text
from phonoscope.spam.inference import recognizer_for

RUNS = {"mboshi, ten minutes": ("mboshi", 10), "amharic": ("amharic", 99), "mboshi": ("mboshi", 99)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", choices=RUNS)
    options, table = parser.parse_args(), []
    for name in options.only or RUNS:
        corpus, minutes = RUNS[name]
        rows = load_transcripts(options.data / corpus / "train").shuffle(0)
        ends = np.cumsum([open_audio(row["audio"]).duration / 60 for row in rows])
        with tempfile.TemporaryDirectory() as cache:
            os.environ["PHONOSCOPE_CACHE"], started = cache, time.perf_counter()
            model = fit(rows.select(np.flatnonzero(ends <= minutes))).model
            spent = (time.perf_counter() - started) / 60
            tested = load_transcripts(options.data / corpus / "test")
            found = evaluate_text(recognizer_for(model), tested)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        rates = (found.get(key, "") for key in ("cer", "wer", "tone_error_rate"))
        table.append([name, *rates, f"{spent:.1f}", peak])
        print(*table[-1], file=sys.stderr)  # The whole table takes half an hour.
    print_table(["Fitted on", "Characters", "Words", "Tones", "Minutes", "Peak MB"], table)


if __name__ == "__main__":
    main()

"""The whole job on Griko, from audio and spelling to TextGrids, beside the Montreal Forced Aligner.

micromamba create -p MFA -c conda-forge montreal-forced-aligner
python -m benchmarks.beside_mfa ../shared/data MFA

MFA trains on the corpus, as one speaker and with its letters as phones. Both get the same WAV and
.lab files and all the cores, so run it on an idle machine. An utterance that gets other words than
the reference has, as where MFA splits at an apostrophe, is not scored.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import unicodedata
from pathlib import Path

from benchmarks.aligning import griko, onset_errors, shares
from benchmarks.tables import print_table
from phonoscope import bundled
from phonoscope.annotation import read_annotation
from phonoscope.audio import load_audio, write_wav


def lay_out(rows, corpus: Path, dictionary: Path) -> None:
    words = set()
    for path, text, _ in rows:
        write_wav(wav := corpus / "griko" / f"{path.stem}.wav", load_audio(path))
        wav.with_suffix(".lab").write_text(text, "utf-8")
        words |= set(text.lower().split())
    spelled = {w: [c for c in unicodedata.normalize("NFD", w) if c.isalpha()] for w in words}
    dictionary.write_text(
        "".join(f"{w}\t{' '.join(s)}\n" for w, s in spelled.items() if s), "utf-8"
    )


def measured(name: str, command: list, output: Path, rows, environment) -> list:
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=False, stdout=sys.stderr)  # misses count
    seconds, errors = time.perf_counter() - start, []
    for path, _, reference in rows:
        grid = output / "griko" / f"{path.stem}.TextGrid"
        entries = read_annotation(grid).tiers[0].entries if grid.exists() else []
        errors += onset_errors([word for word in entries if word.text], reference)
    matched = [error for error in errors if error < float("inf")]
    return [name, *shares(matched, 0.05, 0.1), len(errors) - len(matched), round(seconds)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("mfa", type=Path, help="The conda environment.")
    parser.add_argument("--model", default=bundled("spam"))
    options = parser.parse_args()
    rows = griko(options.data)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus, dictionary = folder / "corpus", folder / "letters.dict"
        lay_out(rows, corpus, dictionary)
        ours = [sys.executable, "-m", "phonoscope_cli", "align", corpus, "-o", folder / "ours"]
        ours += ["--model", options.model]
        theirs = [options.mfa / "bin" / "mfa", "train", corpus, dictionary, folder / "model.zip"]
        theirs += ["--output_directory", folder / "mfa", "--single_speaker", "--quiet"]
        theirs += ["--num_jobs", str(os.cpu_count())]
        path = f"{options.mfa / 'bin'}{os.pathsep}{os.environ['PATH']}"
        conda = os.environ | {"PATH": path, "MFA_ROOT_DIR": str(folder / "root")}
        table = [
            measured("Phonoscope", ours, folder / "ours", rows, os.environ),
            measured("MFA", theirs, folder / "mfa", rows, conda),
        ]
    print_table(["", "Onsets within 50 ms", "100 ms", "Words not matched", "Seconds"], table)


if __name__ == "__main__":
    main()

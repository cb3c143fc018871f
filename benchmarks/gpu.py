"""The CUDA path against the CPU's, and its speed beside the authors' package.

python -m benchmarks.gpu DATA [--model M] [--peer-python PEERS/bin/python]
"""

import argparse
import sys
from pathlib import Path

from transformers import pipeline

from benchmarks.beside_phonespam import fit_peer, run_peer, timed
from benchmarks.spam_data import load_rows
from benchmarks.tables import print_table
from phonoscope import bundled
from phonoscope.audio import open_audio
from phonoscope.recognition.evaluation import scores

LEAST_R_VALUE, MOST_PFER = 0.98, 0.015  # of one device's result against another's


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=bundled("spam"))
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--peer-python", help="a Python that has phonespam")
    options = parser.parse_args()
    gpu = pipeline("phone-recognition", model=options.model, device=options.device)
    cpu = pipeline("phone-recognition", model=options.model, device="cpu", tuned=False)
    table, agrees = [], True
    for name, rows in load_rows(options.data, "test").items():
        files = [row["audio"]["path"] for row in rows]
        said = [
            {"audio": row["audio"], "phones": [c["text"] for c in row["chunks"]]} for row in rows
        ]
        for task, inputs in {"transcribe": files, "align": said}.items():
            both = scores(*([result["chunks"] for result in pipe(inputs)] for pipe in (gpu, cpu)))
            agrees &= both["r_value"] >= LEAST_R_VALUE and both["pfer"] <= MOST_PFER
            table.append([name, task, both["r_value"], both["pfer"]])
    print_table(["Corpus", "Task", "R-value against the CPU", "PFER"], table)

    seconds = {"Phonoscope": timed(gpu, files)}
    if python := options.peer_python:
        peer = fit_peer(python, options.data.resolve(), options.device)
        seconds["phonespam"] = run_peer(python, peer, files, options.device)[0]
    audio = sum(open_audio(path).duration for path in files)
    print_table([name, "Times real time"], [[k, f"{audio / v:.0f}"] for k, v in seconds.items()])
    if not agrees:
        sys.exit("The GPU's results differ from the CPU's.")


if __name__ == "__main__":
    main()

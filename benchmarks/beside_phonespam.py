"""Speed and the paper's method beside the authors' package, in one run.

python -m benchmarks.beside_phonespam ../shared/data --peer-python PEERS/bin/python
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

import torch
from transformers import pipeline

from benchmarks.spam_data import load_rows
from benchmarks.tables import print_table
from phonoscope import fit, load_timit
from phonoscope.audio import SAMPLE_RATE, find_audio, load_audio, open_audio
from phonoscope.files import cache_folder
from phonoscope.phonology import is_silence
from phonoscope.recognition.evaluation import evaluate, scores

BACKBONE, LAYER = "facebook/wav2vec2-base-960h", 4
LONG_FILES = 20


def fit_peer(python: str, data: Path, device: str = "cpu") -> Path:
    """phonespam fitted on `timit/train`, by the three commands of its README."""
    folder = cache_folder("phonespam")
    commands = [
        f"prepare_datasets --dataset_type timit --output_dir . --dataset_path {data / 'timit'}",
        f"extract_features --model {BACKBONE} --layer_index {LAYER} --pool center --split train "
        f"--dataset_csv timit-raw.csv --device {device} --output_path features.pkl",
        "train --features_pkl features.pkl --output_dir model",
    ]
    for command in [] if (folder / "model").exists() else commands:
        module, *arguments = command.split()
        call = [python, "-m", f"phonespam.training.{module}", *arguments]
        subprocess.run(call, cwd=folder, check=True, capture_output=True)
    return folder / "model"


def run_peer(python: str, model: Path, files: list[str], device: str) -> tuple[float, list]:
    job = json.dumps({"model": str(model), "files": files, "device": device})
    call = [python, Path(__file__).with_name("peer_spam.py")]
    done = subprocess.run(call, input=job, text=True, stdout=subprocess.PIPE, check=True)
    answer = json.loads(done.stdout.splitlines()[-1])
    return answer["seconds"], [
        [{"text": text, "timestamp": span} for text, *span in each if not is_silence(text)]
        for each in answer["segments"]
    ]


def timed(function, *arguments) -> float:
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


@torch.inference_mode()
def run_backbone(pipe, waveforms) -> None:
    for waveform in waveforms:
        for piece in torch.from_numpy(waveform).to(pipe.device).split(30 * SAMPLE_RATE):
            pipe.model.backbone(piece[None]).cpu()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer-python", required=True, help="a Python that has phonespam")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--skip-paper", action="store_true")
    options = parser.parse_args()
    data, corpora = options.data.resolve(), load_rows(options.data, "test")
    peer_model = fit_peer(options.peer_python, data)
    files = {name: [row["audio"]["path"] for row in rows] for name, rows in corpora.items()}
    files["librispeech"] = [
        str(path) for path in find_audio(data / "librispeech")[::97][:LONG_FILES]
    ]

    pipe = pipeline("phone-recognition", device=options.device)
    plain = pipeline("phone-recognition", device=options.device, tuned=False)
    pipe(files["timit"][0]), plain(files["timit"][0])
    table, theirs = [], {}
    for name, paths in files.items():
        audio = sum(open_audio(path).duration for path in paths)
        peer, theirs[name] = run_peer(options.peer_python, peer_model, paths, options.device)
        ours, bare = timed(pipe, paths), timed(run_backbone, pipe, list(map(load_audio, paths)))
        speeds = (f"{audio / seconds:.0f}" for seconds in (peer, ours, timed(plain, paths), bare))
        table.append([f"{name}, {len(paths)} files", *speeds, f"{peer / ours:.1f}"])
    titles = ["phonespam", "Phonoscope", "In float32", "Backbone alone, float32", "Ratio"]
    print_table(["Times real time", *titles], table)
    if options.skip_paper:
        return

    training = load_timit(data / "timit" / "train")
    model = fit(training, method="paper", backbone=BACKBONE, layer=LAYER).model
    paper, table = pipeline("phone-recognition", model=model, device=options.device), []
    for name, rows in corpora.items():
        both = scores(theirs[name], [row["chunks"] for row in rows]), evaluate(paper, rows)
        table.append([name, *(each[key] for key in ("r_value", "pfer") for each in both)])
    print_table(["Corpus", "R-value, phonespam", "ours", "PFER, phonespam", "ours"], table)


if __name__ == "__main__":
    main()

"""Rebuild the bundled SPAM model, in about two hours of one CPU core that has bfloat16.

python -m recipes.spam ../shared/data WORK OUTPUT

WORK keeps labels and training states, so that the same command resumes. The text-only corpora are
aligned by `--aligner`, which is by default the model of release 0.2.0.
"""

import argparse
import warnings
from pathlib import Path

import torch
from transformers import pipeline

from benchmarks.spam_data import Corpora, load_rows, load_split, validate
from phonoscope.files import atomic_folder, refuse_existing
from phonoscope.loading import load_model
from phonoscope.recognition.evaluation import evaluate
from phonoscope.spam.clips import Clip, phones_of
from phonoscope.spam.fitting.batches import Source
from phonoscope.spam.fitting.starting import new_model, with_phones
from phonoscope.spam.fitting.training import count_phones, train_network
from phonoscope.spam.inference import recognizer_for
from phonoscope.training import Schedule
from recipes import spam_labels as labels
from recipes.spam_scorer import add_scorer
from recipes.spam_tuning import tune

BATCH_SECONDS = 24
SCHEDULE = Schedule(6500, 2e-3, weight_decay=0.05, precision="bf16")
ALIGNER = str(Path(__file__).parents[1] / "tests" / "spam" / "released" / "format-1")
TRAINING_DATA = [
    "VoxAngeles: train",
    "TIMIT: train",
    "Common Voice: train",
    "LibriSpeech: dev-clean",
    "speechocean762: train",
]


def label(data: Path, work: Path, aligner: str) -> dict[str, list[Clip]]:
    pipe = pipeline("phone-recognition", model=aligner)
    corpora = {
        "commonvoice": labels.from_common_voice(data / "commonvoice" / "train"),
        "librispeech": labels.from_librispeech(data / "librispeech" / "dev-clean"),
        "speechocean": labels.from_speechocean(data / "speechocean" / "train"),
    }
    with warnings.catch_warnings(action="ignore"):  # of stretches that fit badly
        return {k: labels.aligned(pipe, v, work / f"{k}.json") for k, v in corpora.items()}


def sources(timed: Corpora, labelled: dict[str, list[Clip]]) -> list[Source]:
    return [
        Source(timed.voxangeles, 0.5, marks_optional=True),
        Source(timed.timit, 0.09),
        Source(labelled["commonvoice"], 0.21, marks_optional=True),
        Source(labelled["librispeech"], 0.14, convention=1, marks_optional=True),
        Source(labelled["speechocean"], 0.06, convention=1, marks_optional=True),
    ]


def train(model, sources: list[Source], schedule: Schedule, state: Path):
    """The whole encoder learns, at a twentieth of the heads' rate."""

    def report(status) -> None:
        if status.step % 100 == 0:
            print(status.step, {k: round(v, 2) for k, v in status.losses.items()}, flush=True)

    model = with_phones(model, phones_of([clip for each in sources for clip in each.clips]))
    count_phones(model.heads.phone_vectors, sources)
    model.requires_grad_(True).keep_backbone()
    model.backbone.encoder.embed_positions.requires_grad_(False)
    train_network(
        model, sources, schedule, batch_seconds=BATCH_SECONDS, state_file=state, progress=report
    )
    return model.requires_grad_(False)


def save(model, data: Path, output: Path) -> None:
    """In float16, with what its card says. The test folders are only scored."""
    config = model.config
    config.license, config.training_data = "cc-by-nc-sa-4.0", TRAINING_DATA
    recognizer = recognizer_for(model.half().float())
    for corpus, rows in load_rows(data, "test").items():
        found = evaluate(recognizer, rows)
        config.scores |= {f"{corpus}/test/{k}": round(found[k], 6) for k in ("r_value", "pfer")}
    with atomic_folder(output) as folder:
        model.half().save_pretrained(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--aligner", default=ALIGNER)
    options = parser.parse_args()
    refuse_existing(options.output, overwrite=False)
    options.work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    training, validation = load_split(options.data)
    labelled = label(options.data, options.work, options.aligner)
    for name, clips in labelled.items():
        print(name, len(clips), "clips,", round(sum(c.duration for c in clips) / 60), "minutes")

    if not (first := options.work / "first").exists():
        model = new_model(training.clips[::8], segment_size=0)
        model = train(model, sources(training, labelled), SCHEDULE, options.work / "first.state")
        model.save_pretrained(first)
    model = load_model("phone-recognition", first)
    print("Validation R-value and PFER, VoxAngeles then TIMIT:", validate(model, validation))
    model.config.decoding, model.config.calibration = tune(model, validation)
    add_scorer(model, options.data)
    save(model, options.data, options.output)


if __name__ == "__main__":
    main()

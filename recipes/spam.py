"""Rebuild the bundled SPAM models, in about a quarter of an hour of one H100.

python -m recipes.spam_labels DATA WORK
python -m recipes.spam DATA WORK STAGE

Each stage saves WORK/STAGE. In order, they are:

large-validated    adapters and heads on Whisper-small, without the validation languages
large              the same, with them
default-validated  a small model distilled from large-validated
default            that model, distilled further from large, still without their recordings
bundle             both finished models, with settings chosen on the validation languages
"""

import argparse
import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from benchmarks.spam_data import Corpora, load_rows, load_split
from phonoscope.files import atomic_folder, refuse_existing
from phonoscope.loading import load_model
from phonoscope.recognition.evaluation import evaluate
from phonoscope.spam.clips import phones_of
from phonoscope.spam.fitting.batches import Source
from phonoscope.spam.fitting.starting import new_model, with_phones
from phonoscope.spam.fitting.training import count_phones, train_network
from phonoscope.spam.inference import recognizer_for
from phonoscope.training import Schedule
from recipes.deadline import TimedSchedule, reporter, wait_for
from recipes.spam_distilling import Distillation, narrow, take_phones
from recipes.spam_labels import CORPORA, read_labelled
from recipes.spam_scorer import add_scorer
from recipes.spam_tuning import tune

TASK = "phone-recognition"
LARGE = {"backbone": "openai/whisper-small", "layer": 8, "adapter_rank": 32, "head_size": 256}
DEFAULT = {"backbone": "openai/whisper-tiny", "layer": 3, "head_size": 160, "head_blocks": 5}
FEED_FORWARD_SIZE = 1024
OWN_PRIORS = 0.9
STUDENT_BACKBONE_RATE = 0.25
LARGE_SCHEDULE = TimedSchedule(3000, 2e-3, weight_decay=0.05)
SCHEDULES = {  # and the seconds of audio in a batch
    "large-validated": (LARGE_SCHEDULE, 100),
    "large": (LARGE_SCHEDULE, 100),
    "default-validated": (TimedSchedule(12_000, 2e-3, weight_decay=0.05, muon=True), 200),
    "default": (TimedSchedule(8000, 1e-3, weight_decay=0.05, muon=True, seed=1), 200),
}
TRAINING_DATA = [
    "VoxAngeles: train",
    "TIMIT: train",
    "Common Voice: train",
    "ALFFA Amharic: train",
    "LibriSpeech",
    "speechocean762: train",
    "VCTK",
]


def sources(timed: Corpora, labelled: dict, *, distilling: bool) -> list[Source]:
    """A student has its teacher for English, and for speech whose phones are not known."""
    world, learners, books = (
        labelled["commonvoice"][0] + labelled["amharic"][0],
        labelled["speechocean"][0],
        labelled["librispeech"][0],
    )
    varied = partial(Source, marks_optional=True, own_priors=OWN_PRIORS)
    if not distilling:
        english = partial(Source, convention=1, marks_optional=True)
        found = [varied(timed.voxangeles, 0.48), Source(timed.timit, 0.08), varied(world, 0.3)]
        return [*found, english(books, 0.09), english(learners, 0.05)]
    unknown = {"commonvoice": 0.15, "librispeech": 0.12, "speechocean": 0.07, "vctk": 0.03}
    clips = {name: labelled[name][1] for name in unknown}
    clips |= {
        "librispeech": clips["librispeech"] + books,
        "speechocean": clips["speechocean"] + learners,
    }
    found = [varied(timed.voxangeles, 0.3), Source(timed.timit, 0.04), varied(world, 0.29)]
    return found + [Source(clips[name], share, weight=0) for name, share in unknown.items()]


def train(model, sources: list[Source], schedule: Schedule, **options):
    train_network(model, sources, schedule, progress=reporter("step"), **options)
    return model.requires_grad_(False)


def train_large(timed: Corpora, sources: list[Source], schedule: Schedule, shape=LARGE, **options):
    """Adapters and heads learn. The backbone stays as it is downloaded."""
    model = new_model(timed.clips[::16], **shape)
    model = with_phones(model, phones_of([clip for each in sources for clip in each.clips]))
    count_phones(model.heads.phone_vectors, sources)
    model.requires_grad_(True).backbone.requires_grad_(False)
    return train(model, sources, schedule, **options)


def new_student(timed: Corpora, teacher, shape=DEFAULT, size=FEED_FORWARD_SIZE):
    model = new_model(timed.clips[::16], **shape)
    heard = [torch.from_numpy(clip.samples).to(model.device).float() for clip in timed.clips[::8]]
    narrow(model.backbone, size, heard)
    model.config.channels = teacher.config.channels
    model.activation_map = torch.nn.Linear(model.config.hidden_size, len(model.config.channels))
    model.heads = type(model.heads)(model.config, model.spectrogram.bands)
    take_phones(model, teacher)
    model.keep_backbone()
    return model


def distil(model, teacher, sources: list[Source], schedule: Schedule, **options):
    """The whole of the student learns."""
    model = with_phones(model, phones_of([clip for each in sources for clip in each.clips]))
    count_phones(model.heads.phone_vectors, sources)
    model.requires_grad_(True).backbone.encoder.embed_positions.requires_grad_(False)
    objective = partial(Distillation, teacher=teacher)
    return train(model, sources, schedule, objective_of=objective, **options)


def trained(stage: str, data: Path, work: Path, deadline: float, **options):
    timed, validation = load_split(data)
    if stage == "large":
        timed += validation
    labelled = {corpus: read_labelled(data, work, corpus) for corpus in CORPORA}
    schedule, options["batch_seconds"] = SCHEDULES[stage]
    schedule = replace(schedule, deadline=deadline)
    if stage.startswith("large"):
        return train_large(timed, sources(timed, labelled, distilling=False), schedule, **options)
    wait_for(taught_by := work / stage.replace("default", "large"))
    teacher = load_model(TASK, taught_by)
    if stage == "default":
        wait_for(work / "default-validated")
        student = load_model(TASK, work / "default-validated")
    else:
        student = new_student(timed, teacher)
    heard = sources(timed, labelled, distilling=True)
    return distil(student, teacher, heard, schedule, backbone_rate=STUDENT_BACKBONE_RATE, **options)


def bundle(name: str, data: Path, work: Path, output: Path) -> None:
    """With what its card says. The test folders are only scored."""
    model = load_model(TASK, work / name)
    twin = load_model(TASK, work / "large-validated") if name == "large" else model
    config = model.config
    config.decoding, config.calibration = tune(twin, load_split(data)[1])
    if name == "default":
        add_scorer(model, data)
    config.license, config.training_data = "cc-by-nc-sa-4.0", TRAINING_DATA
    recognizer = recognizer_for(model)
    for corpus, rows in load_rows(data, "test").items():
        found = evaluate(recognizer, rows)
        config.scores |= {f"{corpus}/test/{k}": round(found[k], 5) for k in ("r_value", "pfer")}
    # The large model's graph would hold its backbone, so it is exported where it is used.
    save(model, output, with_graph=name == "default")


def save(model, output: Path, *, with_graph: bool = False) -> None:
    with atomic_folder(output) as folder:
        model.cpu().half()
        model.save_pretrained(folder, state_dict=None if with_graph else model.state_dict())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("stage", choices=[*SCHEDULES, "bundle"])
    parser.add_argument("--workers", type=int, default=3, help="processes that make batches")
    parser.add_argument("--deadline", type=float, default=math.inf, help="a Unix time to end by")
    options = parser.parse_args()
    data, work, stage = options.data, options.work, options.stage
    refuse_existing(work / stage, overwrite=False)
    torch.manual_seed(0)
    if stage == "bundle":
        bundle("default", data, work, work / stage / "spam")
        bundle("large", data, work, work / stage / "spam-large")
    else:
        save(trained(stage, data, work, options.deadline, workers=options.workers), work / stage)


if __name__ == "__main__":
    main()

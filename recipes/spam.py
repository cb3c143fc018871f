"""Rebuild the bundled SPAM model, in about two hours of one CPU core that has bfloat16.

python -m recipes.spam ../shared/data WORK OUTPUT

WORK keeps labels and training states, so that the same command resumes. The text-only corpora are
aligned by `--aligner`, which is by default the model of release 0.2.0.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import torch

from benchmarks.spam_data import Corpora, hear, load_rows, load_split, validate
from phonoscope.files import atomic_folder, refuse_existing
from phonoscope.loading import load_model
from phonoscope.recognition.evaluation import evaluate
from phonoscope.spam.clips import Clip, phones_of
from phonoscope.spam.fitting.batches import Source
from phonoscope.spam.fitting.calibration import calibrate
from phonoscope.spam.fitting.starting import new_model, with_phones
from phonoscope.spam.fitting.training import count_phones, train_network
from phonoscope.spam.inference import recognizer_for
from phonoscope.training import Schedule
from recipes.spam_distilling import Distillation, narrow, take_phones

LARGE = {"backbone": "openai/whisper-small", "layer": 8, "adapter_rank": 32, "head_size": 256}
DEFAULT = {"backbone": "openai/whisper-tiny", "layer": 4, "head_size": 128}
FEED_FORWARD_SIZE = 768
OWN_PRIORS = 0.9
TRAINING_DATA = [
    "VoxAngeles: train",
    "TIMIT: train",
    "Common Voice: train",
    "LibriSpeech: dev-clean",
    "speechocean762: train",
]


def sources(timed: Corpora, labelled: dict, *, distilling: bool, own=OWN_PRIORS) -> list[Source]:
    """A student has its teacher for English, and for speech whose phones are not known."""
    world, learners, books = (
        labelled["commonvoice"][0] + labelled["amharic"][0],
        labelled["speechocean"][0],
        labelled["librispeech"][0],
    )
    varied = partial(Source, marks_optional=True, own_priors=own)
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
    def report(status) -> None:
        if status.step % 250 == 0:
            losses = {name: round(value, 2) for name, value in status.losses.items()}
            print(time.strftime("%X"), status.step, losses, flush=True)

    train_network(model, sources, schedule, progress=report, **options)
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


def calibrated(model, validation: Corpora):
    model.config.decoding = DECODING
    decoder = recognizer_for(model, tuned=False).decoder
    found = [decoder.recognize(scores) for scores in hear(model, validation.clips)]
    model.config.calibration = calibrate(found, validation.clips)
    return model


def save(model, data: Path, output: Path) -> None:
    """In float16, with what its card says. The test folders are only scored."""
    config = model.config
    config.license, config.training_data = "cc-by-nc-sa-4.0", TRAINING_DATA
    recognizer = recognizer_for(model.half().float())
    for corpus, rows in load_rows(data, "test").items():
        found = evaluate(recognizer, rows)
        config.scores |= {f"{corpus}/test/{k}": round(found[k], 5) for k in ("r_value", "pfer")}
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
        model = new_model(training.clips[::8])
        model = train(model, sources(training, labelled), SCHEDULE, options.work / "first.state")
        model.save_pretrained(first)
    model = load_model("phone-recognition", first)
    print("Validation R-value and PFER, VoxAngeles then TIMIT:", validate(model, validation))
    save(calibrated(model, validation), options.data, options.output)


if __name__ == "__main__":
    main()

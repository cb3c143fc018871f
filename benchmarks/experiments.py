"""The paper's experiments, on languages and speakers held out of the `train` folders.

python -m benchmarks.experiments ../shared/data [--only layers,signals] [--images docs/images]
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from benchmarks.baselines import baseline_scores
from benchmarks.spam_data import Corpora, decoded_scores, hear, load_split, validate
from benchmarks.tables import print_table
from phonoscope.recognition.search.peak_decoder import SIGNALS, PeakDecoder
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder
from phonoscope.spam.clips import phones_of
from phonoscope.spam.configuration_spam import BACKBONES
from phonoscope.spam.fitting.batches import Source
from phonoscope.spam.fitting.starting import new_model
from phonoscope.spam.fitting.training import count_phones, train_network
from phonoscope.training import Schedule

COLUMNS = ["VoxAngeles R", "PFER", "TIMIT R", "PFER"]
LAYERS = {
    "openai/whisper-tiny": (2, 4),
    "openai/whisper-base": (2, 3, 4, 6),
    "openai/whisper-small": (4, 8),
    "facebook/wav2vec2-base-960h": (4, 10),
}
LEARNED_LAYERS = [("openai/whisper-base", 3), ("openai/whisper-small", 6)]
LEFT_OUT = ("ʃ", "ŋ", "f", "ɡ", "ɔ")


def learned(sources: list[Source], steps: int, **settings):
    """Heads on a frozen backbone, as `phonoscope fit` trains them."""
    torch.manual_seed(0)
    clips = [clip for source in sources for clip in source.clips]
    model = new_model(clips[:: 1 + len(clips) // 100], phones=phones_of(clips), **settings)
    count_phones(model.heads.phone_vectors, sources)
    train_network(
        model, sources, Schedule(steps, 2e-3, weight_decay=0.05, precision="bf16"), batch_seconds=16
    )
    return model


def plot(curves: dict[str, list[list]], axis: str, path: Path, scale: str = "linear") -> None:
    figure = Figure((11, 2.9), layout="constrained")
    titles = ["VoxAngeles R-value", "VoxAngeles PFER", "TIMIT R-value", "TIMIT PFER"]
    for column, (axes, title) in enumerate(zip(figure.subplots(1, 4), titles, strict=True), 1):
        for name, rows in curves.items():
            axes.plot([r[0] for r in rows], [100 * r[column] for r in rows], "o-", label=name)
        axes.set(title=title, xlabel=axis, xscale=scale)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=90)


def layers(training: Corpora, validation: Corpora, options) -> None:
    clips = training.timit[::2] + training.voxangeles[::8]
    smaller = Corpora(validation.voxangeles[::2], validation.timit)
    curves = {
        name: [
            [
                layer,
                *validate(new_model(clips, method="paper", backbone=name, layer=layer), smaller),
            ]
            for layer in chosen
        ]
        for name, chosen in LAYERS.items()
    }
    print_table(["Backbone", "Layer", *COLUMNS], [[k, *r] for k, v in curves.items() for r in v])
    plot(curves, "layer", options.images / "layers.png")


def backbones(training: Corpora, validation: Corpora, options) -> None:
    sources = [Source(training.voxangeles, 0.6), Source(training.timit, 0.4)]
    table = [
        [
            name,
            layer,
            *validate(learned(sources, options.steps, backbone=name, layer=layer), validation),
        ]
        for name, layer in LEARNED_LAYERS
    ]
    print_table(["Backbone", "Layer", *COLUMNS], table)


def signals(training: Corpora, validation: Corpora, options) -> None:
    model = new_model(training.timit + training.voxangeles[::4], method="paper")
    heard = [(hear(model, clips), clips) for clips in (validation.voxangeles, validation.timit)]
    table = []
    for name in ("none", *SIGNALS):
        decoder = PeakDecoder(model.search_settings(), [each for each in SIGNALS if each != name])
        both = [decoded_scores(decoder, *pair) for pair in heard]
        table.append([name, *(each[key] for each in both for key in ("r_value", "pfer"))])
    print_table(["Signal left out", *COLUMNS], table)


def sizes(training: Corpora, validation: Corpora, options) -> None:
    order = np.random.default_rng(0).permutation(len(training.timit))
    curves: dict[str, list[list]] = {"paper": [], "learned": []}
    for count in (4, 18, len(order)):
        clips = [training.timit[number] for number in order[:count]]
        curves["paper"].append(
            [
                count,
                *validate(
                    new_model(clips, method="paper", backbone=BACKBONES["learned"]), validation
                ),
            ]
        )
        model = learned([Source(clips)], options.steps // 2)
        curves["learned"].append([count, *validate(model, validation)])
    rows = [[name, *row] for name, each in curves.items() for row in each]
    print_table(["Method", "TIMIT sentences", *COLUMNS], rows)
    plot(curves, "TIMIT sentences fitted on", options.images / "sizes.png", "log")


def baselines(training: Corpora, validation: Corpora, options) -> None:
    model = learned([Source(training.voxangeles, 0.6), Source(training.timit, 0.4)], options.steps)
    # CTC is slow to start, so the baselines get more steps.
    found = baseline_scores(model.backbone, training, validation, 6 * options.steps)
    found["Learned heads and segmental search"] = validate(model, validation)
    print_table(["Head", *COLUMNS], [[name, *row] for name, row in found.items()])


def unseen(training: Corpora, validation: Corpora, options) -> None:
    """Every clip with one of a few phones is left out. They are then named in the inventory."""
    letters = set(LEFT_OUT)
    kept = [clip for clip in training.clips if not letters & set("".join(clip.phones))]
    model = learned([Source(kept)], options.steps)
    decoder, outcomes = SegmentalDecoder(model.search_settings()), {}
    for clip, frame_scores in zip(validation.clips, hear(model, validation.clips), strict=True):
        same = [other for other in validation.clips if other.speaker == clip.speaker]
        found = decoder.recognize(frame_scores, inventory=tuple(phones_of(same)))
        for phone, middle in zip(clip.phones, clip.spans.mean(1), strict=True):
            heard = found.labels[np.searchsorted(found.edges, middle) - 1]
            group = (
                phone if phone in letters else "fitted" if phone in model.config.phones else None
            )
            outcomes.setdefault(group, []).append(heard == phone)
    outcomes["all left out"] = [each for phone in LEFT_OUT for each in outcomes[phone]]
    names = [*LEFT_OUT, "all left out", "fitted"]
    print_table(
        ["Phone", "Times", "Found"], [[n, len(outcomes[n]), np.mean(outcomes[n])] for n in names]
    )


PARTS = {part.__name__: part for part in (layers, backbones, signals, sizes, baselines, unseen)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default=",".join(PARTS))
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--images", type=Path, default=Path("docs/images"))
    options = parser.parse_args()
    training, validation = load_split(options.data)
    for name in options.only.split(","):
        PARTS[name](training, validation, options)


if __name__ == "__main__":
    main()

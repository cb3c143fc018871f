"""Rebuild the bundled SPARCLE encoder, or with `--preset context-free` its baseline.

python -m recipes.sparcle LIBRISPEECH OUTPUT
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from phonoscope.corpora.librispeech import read_librispeech
from phonoscope.corpora.utterances import Utterance
from phonoscope.files import atomic_folder, cache_folder, refuse_existing
from phonoscope.sparcle import SparcleTokenizer
from phonoscope.sparcle.pretraining.extraction import TargetExtractor
from phonoscope.sparcle.pretraining.procedure import Recipe, fit
from phonoscope.sparcle.pretraining.targets import AcousticTargets
from phonoscope.training import Schedule, Status, start_accelerator
from recipes.timbre import TEST_SPEAKERS, VALIDATION_SPEAKERS

RECIPE = Recipe(
    Schedule(
        2600,
        2e-3,
        warmup_steps=75,
        weight_decay=0.1,
        muon=True,
        validate_every=250,
        precision="bf16",
    ),
    batch_characters=2048,
)


def short_sample(utterances: list[Utterance], speakers: tuple[str, ...]) -> list[Utterance]:
    """Up to ten utterances of each speaker."""
    short = [each for each in utterances if 40 < len(each.text) < 140]
    return [u for name in speakers for u in [u for u in short if u.speaker == name][::2][:10]]


def build(targets: AcousticTargets, recipe: Recipe, output: Path) -> dict[str, float]:
    """Train, save in float16, and return the figures of the run."""
    tokenizer = SparcleTokenizer.english()
    training = np.flatnonzero(~np.isin(targets.speakers, VALIDATION_SPEAKERS + TEST_SPEAKERS))
    validation = np.flatnonzero(np.isin(targets.speakers, VALIDATION_SPEAKERS))

    def show(status: Status) -> None:
        if status.validation:
            print(status, flush=True)

    result = fit(targets, training, validation, len(tokenizer), recipe, progress=show)
    config, report = result.pair.encoder.config, result.report
    config.training_data, config.license = ["LibriSpeech"], "cc-by-4.0"
    with atomic_folder(output) as folder:
        result.pair.save(folder, torch.float16, head=recipe.has_head)
        tokenizer.save_pretrained(folder)
    return report.validation | {
        "utterances": len(training),
        "characters": int(targets.lengths[training].sum()),
        "skipped": len(targets.skipped),
        "steps": report.steps,
        "seconds": report.seconds,
        "characters_per_second": result.characters_per_second,
        "share_waiting": report.waiting_seconds / report.seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--preset", default="small")
    arguments = parser.parse_args()
    refuse_existing(arguments.output, overwrite=False)
    cache, device = cache_folder("sparcle-targets"), start_accelerator().device
    extractor = TargetExtractor(SparcleTokenizer.english(), RECIPE.targets, cache, device)
    everything = read_librispeech(arguments.corpus)
    allowed = [u for u in everything if u.speaker not in VALIDATION_SPEAKERS + TEST_SPEAKERS]
    targets = AcousticTargets(
        extractor.extract(allowed + short_sample(everything, VALIDATION_SPEAKERS))
    )
    figures = build(targets, replace(RECIPE, preset=arguments.preset), arguments.output)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()

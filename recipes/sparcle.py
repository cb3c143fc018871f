"""Rebuild the bundled SPARCLE encoder as WORK/sparcle, after `recipes.speech`.

    python -m recipes.sparcle DATA WORK RELEASED

It starts from the English encoder in RELEASED, the `checkpoints` folder of release 0.2.0, and takes
about an hour of one core. The same command resumes.
"""

from pathlib import Path

import numpy as np
import torch

from phonoscope.files import atomic_folder, refuse_existing
from phonoscope.sparcle.pretraining.procedure import Recipe, fit
from phonoscope.sparcle.pretraining.targets import AcousticTargets
from phonoscope.training import Schedule, quickest_precision
from recipes import speech
from recipes.warm_start import start_sparcle

STEPS, RATE, BATCH_CHARACTERS = 1500, 1.2e-3, 2048


def main() -> None:
    parser = speech.arguments_parser(__doc__, [])
    parser.add_argument("released", type=Path)
    arguments = parser.parse_args()
    refuse_existing(output := arguments.work / "sparcle", overwrite=False)
    aligned = speech.load_alignments(arguments.data, arguments.work)
    tokenizer = speech.tokenizer_of(aligned)
    targets = AcousticTargets(speech.shards(arguments.work, "targets"))
    held = np.isin(targets.ids, [each.id for each in aligned if speech.is_held_back(each)])

    schedule = Schedule(
        STEPS, RATE, 30, weight_decay=0.1, muon=True, save_every=200, precision=quickest_precision()
    )
    recipe = Recipe(schedule, batch_characters=BATCH_CHARACTERS)
    result = fit(
        targets,
        np.flatnonzero(~held),
        np.flatnonzero(held),
        len(tokenizer),
        recipe,
        state_file=arguments.work / "sparcle.state",
        progress=speech.report,
        initialize=lambda pair: start_sparcle(pair, tokenizer, arguments.released),
    )
    config = result.pair.encoder.config
    config.training_data, config.license = speech.CREDITS, "cc-by-4.0"
    with atomic_folder(output) as folder:
        result.pair.save(folder, torch.float16, head=recipe.has_head)
        tokenizer.save_pretrained(folder)
    print(result.report)


if __name__ == "__main__":
    main()

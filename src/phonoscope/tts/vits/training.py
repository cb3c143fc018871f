"""Training the VITS back end. Unlike Parrot's vocoder, all of it is held to the budget."""

from collections.abc import Callable
from functools import lru_cache
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from phonoscope.training import Report, train
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.data.analysis import AnalyzedUtterance
from phonoscope.tts.data.sounds import cleaned, read_sound
from phonoscope.tts.modeling_tts import SparcleForTextToSpeech
from phonoscope.tts.runs import Run, parameter_groups
from phonoscope.tts.text_encoder import pad_rows
from phonoscope.tts.vits.backend import Vits
from phonoscope.tts.vits.objective import EXCERPT_FRAMES, Batch, VitsObjective

STEPS, RATE = 5000, 1.5e-3
ADAPTING_STEPS, ADAPTING_RATE = 500, 3e-4
BATCH_SIZE = 8
UTTERANCES_IN_MEMORY = 2000


def train_vits(model: SparcleForTextToSpeech, run: Run) -> Report:
    steps, rate = (ADAPTING_STEPS, ADAPTING_RATE) if run.adapting else (STEPS, RATE)
    schedule = run.schedule(run.steps or steps, rate, betas=(0.8, 0.99), max_gradient_norm=100)
    torch.manual_seed(run.seed)
    objective = VitsObjective(model.text_encoder, cast(Vits, model.backend))
    generator = nn.ModuleList([model.text_encoder, model.backend])
    parts = [objective.discriminators.parameters(), parameter_groups(model, generator, rate)]
    options = run.loop_options("VITS model")
    return train(objective, batches(model.config, run), objective, schedule, parts=parts, **options)


def batches(config: SparcleTtsConfig, run: Run) -> Callable[[np.random.Generator], Batch]:
    @lru_cache(UTTERANCES_IN_MEMORY)
    def waveform(analyzed: AnalyzedUtterance) -> Tensor:
        """`[frames, samples]`."""
        sound = read_sound(analyzed.utterance.path, config.sampling_rate)
        return cleaned(torch.from_numpy(sound.samples)[None], config).view(sound.units, -1)

    size = run.batch_size or BATCH_SIZE

    def draw(rng: np.random.Generator) -> Batch:
        chosen = rng.choice(len(run.spans), size, replace=len(run.spans) < size)
        spans = [run.spans[index] for index in chosen]
        lengths = np.array([span.edges[-1] - span.edges[0] for span in spans])
        sounds = [waveform(span.analyzed)[span.extent].numpy() for span in spans]
        # Few shapes, since a GPU plans its convolutions anew for each.
        frames = _round_up(lengths.max(), EXCERPT_FRAMES)
        symbols = _round_up(max(len(span.spelling.ids) for span in spans), 16)
        # Drawn past the ends and pulled back, so that starts and ends are decoded often enough.
        firsts = rng.integers(0, lengths) - EXCERPT_FRAMES // 2
        firsts = firsts.clip(0, np.maximum(0, lengths - EXCERPT_FRAMES))
        return Batch(
            ids=pad_rows([span.spelling.ids for span in spans], symbols),
            gaps=pad_rows([span.spelling.gaps for span in spans], symbols),
            edges=pad_rows([span.edges - span.edges[0] for span in spans], symbols + 1),
            voices=torch.stack([run.voices[span.analyzed.utterance.speaker] for span in spans]),
            waveforms=pad_rows(sounds, frames).flatten(1),
            lengths=torch.from_numpy(lengths),
            excerpts=torch.from_numpy(firsts[:, None] + np.arange(EXCERPT_FRAMES)),
        )

    return draw


def _round_up(count: int, multiple: int) -> int:
    return -(-int(count) // multiple) * multiple

"""Training the Parrot-style back end: the vocoder from audio, and text to units from the budget."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from phonoscope.training import Report, Schedule, start_accelerator, train
from phonoscope.tts.data.analysis import AnalyzedUtterance
from phonoscope.tts.data.spans import Span, retime
from phonoscope.tts.frontend.text_encoder import pad_rows
from phonoscope.tts.modeling_tts import SparcleForTextToSpeech
from phonoscope.tts.parrot.backend import FRAMES_PER_UNIT, Parrot, contour_of
from phonoscope.tts.parrot.objectives import TextObjective, VocoderObjective
from phonoscope.tts.runs import Run, parameter_groups
from phonoscope.tts.voices import PROFILE_SIZE, measure_profile

TEXT_EPOCHS, TEXT_RATE = 25, 3e-3
FEWEST_TEXT_STEPS, MOST_TEXT_STEPS = 300, 50_000
ADAPTING_STEPS, ADAPTING_RATE = 300, 6e-4
FRESH_VOCODER_STEPS, FRESH_VOCODER_RATE = 5000, 3e-3
BATCH_SIZE, WEIGHT_DECAY = 16, 0.05
TEXT_EXCERPT, VOCODER_EXCERPT = 192, 96  # units
SILENT_MARGIN = 10  # units
OWN_PROFILE_SHARE = (
    0.3  # An utterance stands in for its speaker, as a short reference recording will.
)

Batch = tuple[Tensor, ...]
Draw = Callable[[np.random.Generator], Batch]


def train_parrot(model: SparcleForTextToSpeech, run: Run) -> None:
    if run.vocoder_steps != 0:
        train_vocoder(cast(Parrot, model.backend), run)
    train_text_to_units(model, replace(run, spans=retime(run.spans)))


def train_vocoder(backend: Parrot, run: Run, *, adversarial: bool = True) -> Report:
    fresh = run.fresh_vocoder
    steps = run.vocoder_steps or (FRESH_VOCODER_STEPS if fresh else ADAPTING_STEPS)
    torch.manual_seed(run.seed)
    objective = VocoderObjective(backend, adversarial=adversarial)
    rate = FRESH_VOCODER_RATE if fresh else ADAPTING_RATE
    schedule = run.schedule(steps, rate, weight_decay=WEIGHT_DECAY, betas=(0.8, 0.98))
    return _train(objective, _vocoder_batches(run), schedule, run.loop_options("vocoder"))


def train_text_to_units(model: SparcleForTextToSpeech, run: Run) -> Report:
    backend = cast(Parrot, model.backend)
    steps = TEXT_EPOCHS * len(run.spans) // (run.batch_size or BATCH_SIZE)
    steps = min(max(steps, FEWEST_TEXT_STEPS), MOST_TEXT_STEPS)
    rate = ADAPTING_RATE if run.adapting else TEXT_RATE
    objective = TextObjective(model.text_encoder, backend)
    options = run.loop_options("text-to-unit model")
    options["parts"] = [parameter_groups(model, objective, rate)]
    schedule = run.schedule(run.steps or steps, rate, weight_decay=WEIGHT_DECAY)
    return _train(objective, text_batches(backend, run), schedule, options)


def _train(objective: nn.Module, draw: Draw, schedule: Schedule, options: dict[str, Any]) -> Report:
    device = start_accelerator().device
    objective.to(device).train()
    if _replays_graphs() and schedule.precision in ("auto", "bf16"):
        sample = tuple(each.to(device) for each in draw(np.random.default_rng(0)))
        with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
            torch.cuda.make_graphed_callables(objective, sample, allow_unused_input=True)

    def losses(batch: Batch) -> dict[str, Tensor]:
        return dict(zip(cast(Any, objective).names, objective(*batch), strict=False))

    return train(objective, draw, losses, schedule, **options)


def _replays_graphs() -> bool:
    """Launching kernels costs small models more than running them. Graphs need fixed shapes."""
    return start_accelerator().device.type == "cuda" and torch.cuda.is_bf16_supported(False)


def text_batches(backend: Parrot, run: Run) -> Draw:
    spans = sorted(run.spans, key=lambda span: len(span.spelling.ids))
    size, fixed = run.batch_size or BATCH_SIZE, _replays_graphs()
    scale = backend.unit_decoder.scale.cpu()

    def contour(span: Span) -> np.ndarray:
        mean = run.voices[span.analyzed.utterance.speaker][: len(scale)]
        return contour_of(((span.analyzed.frames - mean) / scale)[None])[0, span.extent].numpy()

    contours = [contour(span) for span in spans]
    latents = [span.latents.numpy() for span in spans]
    centroids = backend.codebook.centroids
    units = [backend.codebook.nearest(p.latents.to(centroids)).cpu().numpy() for p in spans]
    durations = [np.diff(span.edges) for span in spans]

    def draw(rng: np.random.Generator) -> Batch:
        pool = np.arange(len(spans))
        if not fixed:  # Pieces of like length waste less on padding.
            reach = min(len(spans), max(2 * size, len(spans) // 4))
            lowest = int(rng.integers(1 - reach, len(spans)))
            pool = pool[max(0, lowest) : lowest + reach]
        chosen = rng.choice(pool, size, replace=len(pool) < size)
        symbols = len(spans[-1].spelling.ids) if fixed else None
        length = TEXT_EXCERPT if fixed else min(TEXT_EXCERPT, max(len(units[i]) for i in chosen))
        firsts = np.array([_excerpt_start(rng, len(units[i]), length) for i in chosen])
        excerpts = [(i, slice(f, f + length)) for i, f in zip(chosen, firsts, strict=True)]
        return (
            pad_rows([spans[i].spelling.ids for i in chosen], symbols),
            pad_rows([spans[i].spelling.gaps for i in chosen], symbols),
            pad_rows([durations[i] for i in chosen], symbols),
            torch.stack([run.voices[spans[i].analyzed.utterance.speaker] for i in chosen]),
            torch.from_numpy(firsts[:, None] + np.arange(length)),
            pad_rows([latents[i][part] for i, part in excerpts], length),
            pad_rows([units[i][part] for i, part in excerpts], length),
            pad_rows([contours[i][part] for i, part in excerpts], length),
        )

    return draw


def _excerpt_start(rng: np.random.Generator, total: int, length: int) -> int:
    """Drawn past the ends and pulled back, so that starts and ends of sentences are seen enough."""
    spare = max(0, total - length)
    return min(spare, max(0, int(rng.integers(-length // 2, spare + length // 2))))


def _vocoder_batches(run: Run) -> Draw:
    def spoken(analyzed: AnalyzedUtterance) -> tuple[np.ndarray, np.ndarray]:
        first, end = (
            max(0, int(analyzed.edges[0]) - SILENT_MARGIN),
            int(analyzed.edges[-1]) + SILENT_MARGIN,
        )
        frames = analyzed.frames[FRAMES_PER_UNIT * first : FRAMES_PER_UNIT * end]
        return analyzed.latents[first:end].numpy(), frames.numpy()

    latents, frames = zip(*map(spoken, run.analyses), strict=True)
    own = [measure_profile([analyzed.frames]) for analyzed in run.analyses]
    usual = [run.voices[analyzed.utterance.speaker][:PROFILE_SIZE] for analyzed in run.analyses]
    lengths = np.array([len(each) for each in latents])
    size = run.batch_size or BATCH_SIZE

    def draw(rng: np.random.Generator) -> Batch:
        chosen = rng.choice(len(latents), size, p=lengths / lengths.sum())
        firsts = [_excerpt_start(rng, lengths[i], VOCODER_EXCERPT) for i in chosen]
        times = np.array(firsts)[:, None] + np.arange(VOCODER_EXCERPT)
        # Past its end an utterance repeats its last latent and frame, which the mask hides.
        rows = list(zip(chosen, times, strict=True))
        ticks = np.arange(FRAMES_PER_UNIT * VOCODER_EXCERPT)
        excerpts = [frames[i].take(FRAMES_PER_UNIT * t[0] + ticks, 0, mode="clip") for i, t in rows]
        return (
            torch.from_numpy(np.stack([latents[i].take(t, 0, mode="clip") for i, t in rows])),
            torch.from_numpy(times < lengths[chosen, None]),
            torch.from_numpy(np.stack(excerpts)),
            torch.stack([(own if rng.random() < OWN_PROFILE_SHARE else usual)[i] for i in chosen]),
        )

    return draw

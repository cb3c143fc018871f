"""Training the Parrot-style back end: the vocoder from audio, and text to units from the budget."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from phonoscope.training import Report, Schedule, start_accelerator, train
from phonoscope.tts.modeling_tts import SparcleForTextToSpeech
from phonoscope.tts.objectives import TextObjective, VocoderObjective
from phonoscope.tts.parrot import FRAMES_PER_UNIT, Parrot, melody_of
from phonoscope.tts.pieces import Piece, retime
from phonoscope.tts.runs import Run, parameter_groups
from phonoscope.tts.takes import Take
from phonoscope.tts.text_encoder import pad_rows
from phonoscope.tts.voices import PROFILE_SIZE, measure_profile

TEXT_EPOCHS, TEXT_RATE = 25, 3e-3
FEWEST_TEXT_STEPS, MOST_TEXT_STEPS = 300, 50_000
ADAPTING_STEPS, ADAPTING_RATE = 300, 6e-4
FRESH_VOCODER_STEPS, FRESH_VOCODER_RATE = 5000, 3e-3
BATCH_SIZE, WEIGHT_DECAY = 16, 0.05
TEXT_EXCERPT, VOCODER_EXCERPT = 192, 96  # units
SILENT_MARGIN = 10  # units
OWN_PROFILE_SHARE = 0.3  # A take stands in for its speaker, as a short reference recording will.

Batch = tuple[Tensor, ...]
Draw = Callable[[np.random.Generator], Batch]


def train_parrot(model: SparcleForTextToSpeech, run: Run) -> None:
    if run.vocoder_steps != 0:
        train_vocoder(cast(Parrot, model.backend), run)
    train_text_to_units(model, replace(run, pieces=retime(run.pieces)))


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
    steps = TEXT_EPOCHS * len(run.pieces) // (run.batch_size or BATCH_SIZE)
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
    pieces = sorted(run.pieces, key=lambda piece: len(piece.spelling.ids))
    size, fixed = run.batch_size or BATCH_SIZE, _replays_graphs()
    scale = backend.unit_decoder.scale.cpu()

    def melody(piece: Piece) -> np.ndarray:
        mean = run.voices[piece.take.utterance.speaker][: len(scale)]
        return melody_of(((piece.take.frames - mean) / scale)[None])[0, piece.span].numpy()

    melodies = [melody(piece) for piece in pieces]
    points = [piece.points.numpy() for piece in pieces]
    centroids = backend.codebook.centroids
    units = [backend.codebook.nearest(p.points.to(centroids)).cpu().numpy() for p in pieces]
    durations = [np.diff(piece.edges) for piece in pieces]

    def draw(rng: np.random.Generator) -> Batch:
        pool = np.arange(len(pieces))
        if not fixed:  # Pieces of like length waste less on padding.
            reach = min(len(pieces), max(2 * size, len(pieces) // 4))
            lowest = int(rng.integers(1 - reach, len(pieces)))
            pool = pool[max(0, lowest) : lowest + reach]
        chosen = rng.choice(pool, size, replace=len(pool) < size)
        symbols = len(pieces[-1].spelling.ids) if fixed else None
        length = TEXT_EXCERPT if fixed else min(TEXT_EXCERPT, max(len(units[i]) for i in chosen))
        firsts = np.array([_excerpt_start(rng, len(units[i]), length) for i in chosen])
        excerpts = [(i, slice(f, f + length)) for i, f in zip(chosen, firsts, strict=True)]
        return (
            pad_rows([pieces[i].spelling.ids for i in chosen], symbols),
            pad_rows([pieces[i].spelling.gaps for i in chosen], symbols),
            pad_rows([durations[i] for i in chosen], symbols),
            torch.stack([run.voices[pieces[i].take.utterance.speaker] for i in chosen]),
            torch.from_numpy(firsts[:, None] + np.arange(length)),
            pad_rows([points[i][span] for i, span in excerpts], length),
            pad_rows([units[i][span] for i, span in excerpts], length),
            pad_rows([melodies[i][span] for i, span in excerpts], length),
        )

    return draw


def _excerpt_start(rng: np.random.Generator, total: int, length: int) -> int:
    """Drawn past the ends and pulled back, so that starts and ends of sentences are seen enough."""
    spare = max(0, total - length)
    return min(spare, max(0, int(rng.integers(-length // 2, spare + length // 2))))


def _vocoder_batches(run: Run) -> Draw:
    def spoken(take: Take) -> tuple[np.ndarray, np.ndarray]:
        first, end = max(0, int(take.edges[0]) - SILENT_MARGIN), int(take.edges[-1]) + SILENT_MARGIN
        frames = take.frames[FRAMES_PER_UNIT * first : FRAMES_PER_UNIT * end]
        return take.points[first:end].numpy(), frames.numpy()

    points, frames = zip(*map(spoken, run.takes), strict=True)
    own = [measure_profile([take.frames]) for take in run.takes]
    usual = [run.voices[take.utterance.speaker][:PROFILE_SIZE] for take in run.takes]
    lengths = np.array([len(each) for each in points])
    size = run.batch_size or BATCH_SIZE

    def draw(rng: np.random.Generator) -> Batch:
        chosen = rng.choice(len(points), size, p=lengths / lengths.sum())
        firsts = [_excerpt_start(rng, lengths[i], VOCODER_EXCERPT) for i in chosen]
        times = np.array(firsts)[:, None] + np.arange(VOCODER_EXCERPT)
        # Past its end a take repeats its last point and frame, which the mask hides.
        rows = list(zip(chosen, times, strict=True))
        ticks = np.arange(FRAMES_PER_UNIT * VOCODER_EXCERPT)
        excerpts = [frames[i].take(FRAMES_PER_UNIT * t[0] + ticks, 0, mode="clip") for i, t in rows]
        return (
            torch.from_numpy(np.stack([points[i].take(t, 0, mode="clip") for i, t in rows])),
            torch.from_numpy(times < lengths[chosen, None]),
            torch.from_numpy(np.stack(excerpts)),
            torch.stack([(own if rng.random() < OWN_PROFILE_SHARE else usual)[i] for i in chosen]),
        )

    return draw

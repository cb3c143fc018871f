"""Training the Parrot-style back end: the vocoder from audio, and text to units from the budget."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import cast

import numpy as np
import torch
from torch import Tensor

from phonoscope.training import Report
from phonoscope.tts.data.analysis import AnalyzedUtterance
from phonoscope.tts.data.spans import Span
from phonoscope.tts.modeling_tts import SparcleForTextToSpeech
from phonoscope.tts.parrot.backend import FRAMES_PER_UNIT, Parrot, contour_of
from phonoscope.tts.parrot.objectives import DecoderObjective, TextObjective
from phonoscope.tts.runs import SPARCLE_RATE_SHARE, Run, parameter_groups
from phonoscope.tts.stepping import Batch, Draw, train_objective
from phonoscope.tts.text_encoder import pad_rows
from phonoscope.tts.voices import FRAME_SCALE, PROFILE_SIZE, mean_frame, measure_profile

TEXT_EPOCHS, TEXT_RATE = 25, 3e-3
FEWEST_TEXT_STEPS, MOST_TEXT_STEPS = 300, 50_000
FEWEST_ADAPTING_TEXT_STEPS, ADAPTING_EPOCHS = 150, 15
ADAPTING_STEPS, ADAPTING_RATE = 300, 6e-4
NEW_LANGUAGE_RATE, NEW_LANGUAGE_SHARE = 1.5e-3, 0.5  # The share is SPARCLE's.
FRESH_VOCODER_STEPS, FRESH_VOCODER_RATE = 5000, 3e-3
BATCH_SIZE, WEIGHT_DECAY = 16, 0.05
TEXT_EXCERPT, VOCODER_EXCERPT = 192, 96  # units
SILENT_MARGIN = 10  # units
OWN_PROFILE_SHARE = 0.3  # An utterance stands in for its speaker, as a short reference will.
SPANS_AT_ONCE = 32


def train_parrot(model: SparcleForTextToSpeech, run: Run) -> None:
    if run.adapting and not model.config.is_english:
        model.config.language_id = nearest_language(model, run)
        run = replace(
            run, spans=[replace(s, language_id=model.config.language_id) for s in run.spans]
        )
    train_text_to_units(model, run)
    if run.vocoder_steps != 0:
        analyses = [*run.analyses, *as_predicted(model, run)]
        train_decoder(cast(Parrot, model.backend), replace(run, analyses=analyses))


@torch.no_grad()
def nearest_language(model: SparcleForTextToSpeech, run: Run) -> int:
    """Of those that SPARCLE knows, the one as which the text best predicts its own sound."""
    sparcle, device = model.eval().text_encoder.sparcle, model.device
    objective = TextObjective(model.text_encoder, cast(Parrot, model.backend))
    spelled = replace(run, spans=[span for span in run.spans if span.is_spelled])
    batch = [each.to(device) for each in text_batches(spelled)(np.random.default_rng(run.seed))]
    errors = [
        float(objective(*batch[:4], torch.full_like(batch[4], language), *batch[5:])[0])
        for language in range(1 + len(sparcle.config.languages if sparcle else ()))
    ]
    return int(np.argmin(errors))


def train_decoder(backend: Parrot, run: Run) -> Report:
    fresh = run.fresh_vocoder
    steps = run.vocoder_steps or (FRESH_VOCODER_STEPS if fresh else ADAPTING_STEPS)
    torch.manual_seed(run.seed)
    rate = FRESH_VOCODER_RATE if fresh else ADAPTING_RATE
    schedule = run.schedule(steps, rate, weight_decay=WEIGHT_DECAY, betas=(0.8, 0.98))
    options = run.loop_options("vocoder")
    return train_objective(DecoderObjective(backend), decoder_batches(run), schedule, **options)


def train_text_to_units(model: SparcleForTextToSpeech, run: Run) -> Report:
    spelled = sum(span.is_spelled for span in run.spans)
    epochs, fewest, rate, share = TEXT_EPOCHS, FEWEST_TEXT_STEPS, TEXT_RATE, SPARCLE_RATE_SHARE
    if run.adapting:
        epochs, fewest, rate = ADAPTING_EPOCHS, FEWEST_ADAPTING_TEXT_STEPS, ADAPTING_RATE
        if not model.config.is_english:
            rate, share = NEW_LANGUAGE_RATE, NEW_LANGUAGE_SHARE
    steps = min(max(epochs * spelled // (run.batch_size or BATCH_SIZE), fewest), MOST_TEXT_STEPS)
    objective = TextObjective(model.text_encoder, cast(Parrot, model.backend))
    options = run.loop_options("text-to-unit model")
    options["parts"] = [parameter_groups(model, objective, rate, share)]
    schedule = run.schedule(run.steps or steps, rate, weight_decay=WEIGHT_DECAY)
    return train_objective(objective, text_batches(run), schedule, **options)


@torch.no_grad()
def as_predicted(model: SparcleForTextToSpeech, run: Run) -> list[AnalyzedUtterance]:
    """The utterances with the latents that their text gives, which the decoder is to speak."""
    backend, device = cast(Parrot, model.eval().backend), model.device
    spans = sorted((s for s in run.spans if s.is_spelled), key=lambda span: len(span.latents))
    latents = {span.analyzed: span.analyzed.latents.clone() for span in spans}
    for first in range(0, len(spans), SPANS_AT_ONCE):
        chosen = spans[first : first + SPANS_AT_ONCE]
        ids, gaps, durations, voices, languages = (e.to(device) for e in _texts(chosen, run))
        vectors = model.text_encoder(ids, gaps, voices, languages)
        states, _ = backend.text_to_units.encode(vectors, ids != 0, voices[:, :PROFILE_SIZE])
        times = torch.arange(len(chosen[-1].latents), device=device).repeat(len(chosen), 1)
        made = backend.text_to_units.decode(states, durations, times)
        for span, row in zip(chosen, made.latents.cpu(), strict=True):
            latents[span.analyzed][span.extent] = row[: len(span.latents)]
    return [replace(analyzed, latents=each) for analyzed, each in latents.items()]


def _texts(spans: Sequence[Span], run: Run) -> Batch:
    return (
        pad_rows([span.spelling.ids for span in spans]),
        pad_rows([span.spelling.gaps for span in spans]),
        pad_rows([np.diff(span.edges) for span in spans]),
        torch.stack([run.voices[span.analyzed.utterance.speaker] for span in spans]),
        torch.tensor([span.language_id for span in spans]),
    )


def text_batches(run: Run) -> Draw:
    spans = sorted(run.spans, key=lambda span: len(span.spelling.ids))
    size = run.batch_size or BATCH_SIZE
    odds = np.cumsum([0, *(run.weight(span.analyzed) for span in spans)])

    @cache
    def targets(analyzed: AnalyzedUtterance) -> tuple[np.ndarray, np.ndarray]:
        mean = mean_frame(run.voices[analyzed.utterance.speaker])
        contour: Tensor = contour_of(((analyzed.frames - mean) / FRAME_SCALE)[None])[0]
        return analyzed.latents.numpy(), contour.numpy()

    def draw(rng: np.random.Generator) -> Batch:
        # Spans of like length waste less on padding.
        reach = min(len(spans), max(2 * size, len(spans) // 8))
        lowest = int(rng.integers(1 - reach, len(spans)))
        low, high = max(0, lowest), min(len(spans), lowest + reach)
        drawn = np.searchsorted(odds, rng.uniform(odds[low], odds[high], size), "right") - 1
        chosen = [spans[index] for index in drawn]
        lengths = [span.edges[-1] - span.edges[0] for span in chosen]
        length = min(TEXT_EXCERPT, max(lengths))
        firsts = np.array([_excerpt_start(rng, each, length) for each in lengths])
        excerpts = [
            [each[span.extent][first : first + length] for each in targets(span.analyzed)]
            for span, first in zip(chosen, firsts, strict=True)
        ]
        return (
            *_texts(chosen, run),
            torch.from_numpy(firsts[:, None] + np.arange(length)),
            *(pad_rows(column, length) for column in zip(*excerpts, strict=True)),
        )

    return draw


def _excerpt_start(rng: np.random.Generator, total: int, length: int) -> int:
    """Drawn past the ends and pulled back, so that starts and ends of sentences are seen enough."""
    spare = max(0, total - length)
    return min(spare, max(0, int(rng.integers(-length // 2, spare + length // 2))))


def decoder_batches(run: Run) -> Draw:
    def spoken(analyzed: AnalyzedUtterance) -> tuple[np.ndarray, np.ndarray]:
        edges = analyzed.timed.edges
        first, end = max(0, edges[0] - SILENT_MARGIN), edges[-1] + SILENT_MARGIN
        frames = analyzed.frames[FRAMES_PER_UNIT * first : FRAMES_PER_UNIT * end]
        return analyzed.latents[first:end].numpy(), frames.numpy()

    latents, frames = zip(*map(spoken, run.analyses), strict=True)
    own = [measure_profile([analyzed.frames]) for analyzed in run.analyses]
    usual = [run.voices[analyzed.utterance.speaker][:PROFILE_SIZE] for analyzed in run.analyses]
    lengths = np.array([len(each) for each in latents])
    odds = lengths * [run.weight(analyzed) for analyzed in run.analyses]
    size = run.batch_size or BATCH_SIZE

    def draw(rng: np.random.Generator) -> Batch:
        chosen = rng.choice(len(latents), size, p=odds / odds.sum())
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

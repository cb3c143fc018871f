"""The whole of `phonoscope fit`: hold back a part, train, score and calibrate."""

import copy
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from phonoscope.annotation import to_chunks
from phonoscope.corpora.splits import without_held_out
from phonoscope.errors import PhonoscopeError
from phonoscope.loading import load_model
from phonoscope.recognition.evaluation import margins, scores
from phonoscope.recognition.results import raised
from phonoscope.recognition.search.hypothesis import Hypothesis
from phonoscope.spam.clips import Clip, phones_of, read_clips
from phonoscope.spam.configuration_spam import DEFAULT_LAYER
from phonoscope.spam.fitting.batches import Source
from phonoscope.spam.fitting.calibration import calibrate
from phonoscope.spam.fitting.rounds import add_round
from phonoscope.spam.fitting.starting import new_model, with_phones
from phonoscope.spam.fitting.training import count_phones, train_network
from phonoscope.spam.inference import recognizer_for
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation
from phonoscope.spam.spelling.procedure import Learned, fit_speller
from phonoscope.training import Schedule, quickest_precision

Model = SpamForPhoneSegmentation
Scores = dict[str, float]

HELD_BACK_SHARE = 0.2
MOST_HELD_BACK = 200
# Under this much audio every clip counts, so the scored model is trained again on them all.
SCARCE_SECONDS = 120
BATCH_SECONDS = 14
UNNAMED = "an unnamed corpus"


@dataclass(frozen=True)
class FitResult:
    """`before` and `after` are scores on `held_back` clips, or None if none could be spared.

    `margins` has half the 95% interval of each score, under "before" and "after".
    `spelling` tells of the transcripts without times, if there were any.
    """

    model: Model
    before: Scores | None
    after: Scores | None
    held_back: int
    margins: dict[str, Scores]
    spelling: Learned | None = None


def fit(
    datasets: Any,
    *,
    start_from: str | Path | Model | None = None,
    method: str = "learned",
    backbone: str | None = None,
    layer: int | None = None,
    steps: int | None = None,
    unfreeze: int = 0,
    seed: int = 0,
    notation: str = "ipa",
    state_file: Path | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> FitResult:
    """Fit a model to one data set or a list: of timed phones, of transcripts, or of both.

    Args:
        start_from: A model to adapt, its folder or Hub id, or `"default"`. It is left unchanged.
        steps: Training steps. By default they follow the size of the corpus.
        unfreeze: How many of the backbone's top layers to train too. They are then saved with it.
        notation: Of the transcripts. `text` is ordinary spelling, which is also told by its look.
        state_file: Keeps the learning of transcripts, so that the same call resumes it.
        overwrite: Start afresh if that file is of another call.
    """
    several = isinstance(datasets, list | tuple) and not any(
        isinstance(d, Mapping) for d in datasets
    )
    corpora = datasets if several else [datasets]
    rows = [without_held_out(list(each), lambda row: str(row.get("id"))) for each in corpora]
    untimed = [row for each in rows for row in each if "chunks" not in row and "text" in row]
    clips = [
        *read_clips(row for each in rows for row in each if "chunks" in row or "text" not in row)
    ]
    if not (clips or untimed):
        raise PhonoscopeError("The corpus has no labelled phones.")
    if untimed and (method == "paper" or (not clips and (backbone or layer or unfreeze))):
        raise PhonoscopeError(
            "Transcripts without times are learned on a fitted model, which times them. So they "
            "take no --method paper, and with no timed labels no --backbone, --layer or --unfreeze."
        )
    if untimed and not (backbone or layer):
        start_from = start_from or "default"
    earlier = _earlier_model(start_from, method, backbone, layer)
    if earlier and earlier.speller and unfreeze and not untimed:
        raise PhonoscopeError(
            "Unfreezing would spoil this model's spelling. Give its transcripts too."
        )
    if clips or not earlier:
        result = _fit_phones(
            clips, earlier, method, backbone, layer, steps, unfreeze, seed, progress
        )
    else:
        result = FitResult(copy.deepcopy(earlier), None, None, 0, {})
    config = result.model.config
    if untimed:
        running: dict[str, Any] = {
            "state_file": state_file,
            "overwrite": overwrite,
            "progress": progress,
        }
        learned = fit_speller(
            result.model, untimed, notation=notation, steps=steps, seed=seed, **running
        )
        kept = {name: value for name, value in config.scores.items() if "held_back/" in name}
        config.scores = kept | {f"held_back/{k}": value for k, value in learned.scores.items()}
        config.format_version = config.latest_format_version
        result = replace(result, spelling=learned)
    names = [getattr(getattr(each, "info", None), "dataset_name", None) for each in corpora]
    config.training_data = [
        *config.training_data,
        *dict.fromkeys(name or UNNAMED for name in names),
    ]
    return result


def _fit_phones(
    clips: list[Clip],
    earlier: Model | None,
    method: str,
    backbone: str | None,
    layer: int | None,
    steps: int | None,
    unfreeze: int,
    seed: int,
    progress: Callable[[int, int], object] | None,
) -> FitResult:
    if method == "paper" and (steps or unfreeze):
        raise PhonoscopeError("The paper's method has no training, so no steps and no unfreezing.")
    if backbone and Path(backbone).is_dir():
        backbone = str(Path(backbone).resolve())
    settings: dict[str, Any] = {
        "method": method,
        "backbone": backbone,
        "layer": DEFAULT_LAYER if layer is None else layer,
    }
    depth = earlier.config.layer if earlier else settings["layer"]
    if unfreeze and not 0 < unfreeze <= depth:
        raise PhonoscopeError(f"Cannot unfreeze {unfreeze} layers of a backbone cut at {depth}.")

    order = np.random.default_rng(seed).permutation(len(clips))
    count = min(round(HELD_BACK_SHARE * len(clips)), MOST_HELD_BACK)
    count *= count > 1  # one clip cannot show how far its score may be off
    held_back, kept = ([clips[i] for i in part] for part in np.split(order, [count]))
    seconds = sum(clip.duration for clip in clips)
    again = bool(held_back) and (method == "paper" or seconds < SCARCE_SECONDS)
    rounds = [kept, clips] if again else [kept]
    schedule = _schedule(seconds, steps, seed, adapting=earlier is not None)
    total = sum(len(part) if method == "paper" else schedule.steps for part in rounds)
    done = itertools.count(1)

    def advance() -> None:
        if progress:
            progress(next(done), total)

    def trained(part: list[Clip]) -> Model:
        torch.manual_seed(seed)
        if method == "paper":
            return new_model(part, progress=advance, **settings)
        model = with_phones(earlier, phones_of(part)) if earlier else new_model(part, **settings)
        _train(model, part, schedule, unfreeze, advance, adapting=earlier is not None)
        add_round(model, earlier, sum(len(clip.phones) for clip in part))
        return model

    model = trained(kept)
    calibration = model.config.calibration
    stages = {"before": earlier, "after": model} if held_back else {}
    heard = {stage: _recognized(each, held_back) for stage, each in stages.items() if each}
    if held_back:
        calibration = calibrate(heard["after"], held_back, calibration)
    if again:
        model = trained(clips)
    references = [clip.chunks for clip in held_back]
    found = {s: [to_chunks(h.segments(None)) for h in each] for s, each in heard.items()}
    scored = {stage: scores(each, references) for stage, each in found.items()}
    doubts = {stage: margins(each, references) for stage, each in found.items()}

    config = model.config
    config.calibration = calibration
    config.scores = {f"held_back/{name}": value for name, value in scored.get("after", {}).items()}
    config.scores |= {f"held_back/{name}_margin": v for name, v in doubts.get("after", {}).items()}
    return FitResult(model, scored.get("before"), scored.get("after"), len(held_back), doubts)


def _earlier_model(
    start_from: str | Path | Model | None, method: str, backbone: str | None, layer: int | None
) -> Model | None:
    if start_from is None:
        return None
    if not isinstance(start_from, Model):
        name = None if start_from == "default" else str(start_from)
        start_from = load_model("phone-recognition", name)
    if "paper" in (method, start_from.config.method):
        raise PhonoscopeError("Only the learned method adapts. Fit the paper's method afresh.")
    if backbone not in (None, start_from.config.backbone) or layer not in (
        None,
        start_from.config.layer,
    ):
        raise PhonoscopeError("An adapted model keeps its backbone and layer, so name neither.")
    return start_from


def _schedule(seconds: float, steps: int | None, seed: int, *, adapting: bool) -> Schedule:
    if adapting:
        usual, rate = np.clip(11 * seconds**0.5, 50, 4000), 8e-4
    else:
        usual, rate = np.clip(20 * seconds**0.5, 150, 20_000), 2e-3
    return Schedule(
        int(usual) if steps is None else steps,
        rate,
        weight_decay=0.05,
        seed=seed,
        precision=quickest_precision(),
    )


def _train(
    model: Model,
    clips: list[Clip],
    schedule: Schedule,
    unfreeze: int,
    advance: Callable[[], None],
    *,
    adapting: bool,
) -> None:
    sources = [Source(clips)]
    count_phones(model.heads.phone_vectors, sources, blend=adapting)
    # Phones and marks are now as common as this corpus has them, and need no help.
    kept = model.config.decoding.items()
    model.config.decoding = {k: v for k, v in kept if k not in ("bonuses", "prior_power")}
    model.requires_grad_(True)
    model.backbone.requires_grad_(False)
    if model.adapters:
        # A backward pass through the backbone would double the time.
        model.adapters.requires_grad_(False)
    if unfreeze:
        model.backbone.layers[-unfreeze:].requires_grad_(True)
        model.keep_backbone()
        model.scorer, model.config.has_scorer = None, False  # it read the backbone as it was
    train_network(
        model, sources, schedule, batch_seconds=BATCH_SECONDS, progress=lambda _: advance()
    )
    model.backbone.requires_grad_(False)


def _recognized(model: Model, clips: Sequence[Clip]) -> list[Hypothesis]:
    recognizer = recognizer_for(model, tuned=False)
    heard = recognizer.inference(clip.recording for clip in clips)
    return [recognizer.decoder.recognize(raised(each)) for each in heard]

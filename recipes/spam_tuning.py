"""The search's weights and the calibration, chosen on languages that a model has not learned."""

from dataclasses import asdict, replace

import numpy as np

from benchmarks.spam_data import Corpora, hear, inventories, language_of
from phonoscope.annotation import to_chunks
from phonoscope.metrics.contrasts import CONTRASTS, contrast_scores
from phonoscope.recognition.evaluation import scores
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder, Weights
from phonoscope.spam.fitting.calibration import calibrate

TRIED = {
    "boundary_bonus": (-0.6, -0.3, 0, 0.3, 0.6),
    "tick": (0.05, 0.075, 0.1, 0.14),
    "duration": (0.25, 0.5, 0.8),
    "repeat_boundary": (0, 1, 2),
    "prior_power": (0.8, 1, 1.2, 1.4, 1.7),
}
BONUSES = (0, 0.5, 1, 1.5, 2, 3)
CONTRAST_WORTH = 0.3  # of a point of mean F1, in points of PER


def tune(model, validation: Corpora) -> tuple[dict, list[float]]:
    """One weight at a time."""
    clips, settings = validation.clips, model.search_settings()
    heard, references = hear(model, clips), [clip.chunks for clip in clips]
    known = inventories(clips)

    def hypotheses(decoding: dict, *, free: bool = True) -> list:
        decoder = SegmentalDecoder(replace(settings, decoding=decoding))
        return [
            decoder.recognize(each, inventory=None if free else known[language_of(clip)])
            for each, clip in zip(heard, clips, strict=True)
        ]

    def cost(decoding: dict, *, free: bool = True, worth: float = 0) -> float:
        found = [to_chunks(each.segments(None)) for each in hypotheses(decoding, free=free)]
        scored, contrasts = scores(found, references), contrast_scores(found, references)
        mean_f1 = np.mean([each["f1"] for each in contrasts.values()])
        return scored["per"] + 2 * scored["pfer"] - scored["r_value"] - worth * mean_f1

    best = {name: asdict(Weights())[name] for name in TRIED}
    for name, values in TRIED.items():
        best = min((best | {name: value} for value in values), key=cost)
    for key, free in (("bonuses", True), ("inventory_bonuses", False)):
        for contrast in CONTRASTS:
            tried = (best | {key: best.get(key, {}) | {contrast: bonus}} for bonus in BONUSES)
            best = min(tried, key=lambda each: cost(each, free=free, worth=CONTRAST_WORTH))
    return best, calibrate(hypotheses(best), clips)

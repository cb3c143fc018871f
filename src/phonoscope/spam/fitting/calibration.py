"""Making `score` a probability, from labels that a model has not learned."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.frame_scores import sigmoid
from phonoscope.recognition.search.hypothesis import Hypothesis
from phonoscope.spam.clips import Clip

# The starting weights count for about this many phones, which steadies a fit on a few words.
PRIOR_STRENGTH = 5.0
NEWTON_STEPS = 100


def is_right(hypothesis: Hypothesis, clip: Clip) -> NDArray[np.bool_]:
    """For each segment, whether the reference phone that overlaps it most has the same label."""
    starts, ends = hypothesis.edges[:-1, None], hypothesis.edges[1:, None]
    overlaps = np.minimum(ends, clip.spans[:, 1]) - np.maximum(starts, clip.spans[:, 0])
    nearest = np.array(clip.phones)[overlaps.argmax(1)]
    return (nearest == np.array(hypothesis.labels)) & (overlaps.max(1) > 0)


def calibrate(
    hypotheses: Sequence[Hypothesis], clips: Sequence[Clip], start: Sequence[float] | None = None
) -> list[float]:
    """Logistic regression from cues to being right, drawn towards `start`."""
    spoken = np.concatenate([np.array(each.labels) != SILENCE for each in hypotheses])
    right = np.concatenate([is_right(*pair) for pair in zip(hypotheses, clips, strict=True)])
    cues = np.concatenate([each.cues for each in hypotheses])
    inputs = np.hstack([cues, np.ones((len(cues), 1))])[spoken]
    prior = np.array(start) if start else 0.5 * np.eye(inputs.shape[1])[0]
    # This bound on the curvature makes every step an improvement.
    curvature = inputs.T @ inputs / 4 + PRIOR_STRENGTH * np.eye(len(prior))
    weights = prior.copy()
    for _ in range(NEWTON_STEPS):
        slope = inputs.T @ (right[spoken] - sigmoid(inputs @ weights))
        weights += np.linalg.solve(curvature, slope - PRIOR_STRENGTH * (weights - prior))
    return weights.round(4).tolist()

"""What a whole segment shows that no tick does: its length against the pace, and its release.

Training and recognition share this. `correction` takes NumPy arrays or torch tensors.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonoscope.recognition.channels import SILENCE, is_vowel
from phonoscope.recognition.frame_scores import Array

PAUSE, CONSONANT, VOWEL = KINDS = range(3)
AFTER_START, AFTER_END = (-2, 1), (-6, -4, -2, -1, 1, 3)  # the ticks that are probed
NEIGHBOURS = (-2, -1, 1, 2)
PROBES, CUES = len(AFTER_START + AFTER_END), 6 + len(NEIGHBOURS) * (len(KINDS) + 1)
PACE_REACH = 12  # segments on each side
USUAL_TICKS = 10


def kind_of(label: str) -> int:
    return PAUSE if label == SILENCE else VOWEL if is_vowel(label) else CONSONANT


def probes(cuts: NDArray[np.integer], ticks: int) -> NDArray[np.integer]:
    """`(segments, PROBES)` ticks around the edges of the segments between `cuts`."""
    around = np.hstack([cuts[:-1, None] + AFTER_START, cuts[1:, None] + AFTER_END])
    return around.clip(0, ticks - 1)


def timing_cues(cuts: NDArray[np.integer], kinds: NDArray[np.integer]) -> Array:
    """`(segments, CUES)`: each one's length, the pace of the others nearby, and its neighbours."""
    lengths = np.log(np.diff(cuts).clip(min=1) / USUAL_TICKS) * (kinds != PAUSE)
    is_kind = np.equal.outer(KINDS, kinds)

    def others(values: NDArray[Any]) -> NDArray[Any]:
        return np.convolve(values, np.ones(2 * PACE_REACH + 1))[PACE_REACH:-PACE_REACH] - values

    cues = [lengths, is_kind[VOWEL]]
    for members in is_kind[CONSONANT:]:
        count = others(members) + 1
        cues += [lengths - others(lengths * members) / count, 1 / count]
    reach = max(NEIGHBOURS)
    rows = np.zeros((len(KINDS) + 1, len(kinds) + 2 * reach))
    rows[PAUSE] = 1
    rows[:, reach:-reach] = [*is_kind, lengths]
    cues += [row for step in NEIGHBOURS for row in rows[:, reach + step :][:, : len(kinds)]]
    return np.array(cues, np.float32).T


def correction(weights: Mapping[str, Any], means: Any, probed: Any, cues: Any) -> Any:
    """`(segments, size)` to add to `means`, their embeddings'. `probed` has a row for each."""
    hidden = (
        means @ weights["from_mean.weight"].T
        + probed.reshape(len(means), weights["from_probes.weight"].shape[1])
        @ weights["from_probes.weight"].T
        + cues @ weights["from_cues.weight"].T
        + weights["from_cues.bias"]
    )
    return hidden.clip(min=0) @ weights["to_embedding.weight"].T

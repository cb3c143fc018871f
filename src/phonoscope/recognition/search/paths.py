"""The best segmentation of frame scores, free or held to a known sequence.

Phones and characters share this one search. It is a semi-Markov Viterbi: a segment earns the
scores of its frames, a score for how long it lasts, and a score for the boundary that opens it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.search.viterbi import best_path

# Sequences with more (step, unit) cells than this are pruned, so that memory grows with time alone.
EXACT_CELLS = 2_000_000
BEAM = 150.0
MOST_ACTIVE_UNITS = 400


class AlignmentError(PhonoscopeError):
    """No path takes the sequence through the frames."""


@dataclass(frozen=True)
class Path:
    """Segments that tile the steps. Segment i is `units[i]`, over `starts[i]:ends[i]`."""

    units: NDArray[np.int32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    score: float


@dataclass(frozen=True)
class Timing:
    """Where segments may meet, and what they earn beside their frames.

    Attributes:
        cuts: `(steps + 1,)` the frame at which each step starts, then the end. A step is a run of
            frames that is never split, and its row of scores is the sum of theirs.
        boundaries: `(steps + 1,)` earned by a segment that starts at each cut.
        durations: `(longest + 1, labels)` earned by a segment of that many frames. Longer segments
            earn the last row.
    """

    cuts: NDArray[np.integer]
    boundaries: NDArray[np.floating]
    durations: NDArray[np.floating]


def segment(scores: NDArray[np.floating], *, timing: Timing | None = None) -> Path:
    """The best path through `(steps, labels)` log scores when any label may follow any other."""
    labels = np.arange(scores.shape[1])
    return _search(scores, labels, np.zeros(len(labels), bool), timing, in_order=False)


def align(
    scores: NDArray[np.floating],
    labels: ArrayLike,
    *,
    optional: ArrayLike | None = None,
    timing: Timing | None = None,
) -> Path:
    """The best path through `(steps, labels)` log scores that visits `labels` in order.

    `units` of the result index into `labels`. Those marked `optional` may be skipped.
    """
    labels = np.asarray(labels)
    skippable = np.zeros(len(labels), bool) if optional is None else np.asarray(optional, bool)
    required = int(np.count_nonzero(~skippable))
    if required > len(scores) or not len(labels):
        raise AlignmentError(f"{required} symbols cannot be aligned to {len(scores)} frames")
    if labels.min() < 0 or labels.max() >= scores.shape[1]:
        raise IndexError(f"labels must index the {scores.shape[1]} columns of the scores")
    return _search(scores, labels, skippable, timing, in_order=True)


def _search(
    scores: NDArray[np.floating],
    labels: NDArray[np.integer],
    optional: NDArray[np.bool_],
    timing: Timing | None,
    *,
    in_order: bool,
) -> Path:
    steps, columns = scores.shape
    if timing is None:
        timing = Timing(np.arange(steps + 1), np.zeros(steps + 1), np.zeros((1, columns)))
    pruned = in_order and steps * len(labels) > EXACT_CELLS
    units, ends, score = best_path(
        np.ascontiguousarray(scores, np.float32),
        np.ascontiguousarray(labels, np.int64),
        np.ascontiguousarray(optional),
        np.ascontiguousarray(timing.cuts, np.int64),
        np.ascontiguousarray(timing.boundaries, np.float64),
        np.ascontiguousarray(timing.durations[:, labels], np.float32),
        in_order,
        BEAM if pruned else np.inf,
        MOST_ACTIVE_UNITS if pruned else len(labels),
    )
    if not np.isfinite(score):
        raise AlignmentError("the symbols could not be followed to the end of the audio")
    return Path(units, np.concatenate([np.zeros(1, np.int32), ends])[:-1], ends, score)

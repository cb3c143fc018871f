"""The best segmentation of frame scores, free or held to a graph of known sequences.

Phones and characters share this one search. It is a semi-Markov Viterbi: a segment earns the
scores of its frames, a score for how long it lasts, and a score for the boundary that opens it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.search.viterbi import best_path

SKIP = -1  # the label of an arc that takes no time
BEAM = 150.0


class Pruning(NamedTuple):
    """A search of more (step, arc) cells than `exact_cells` keeps near its best path."""

    exact_cells: int = 3_000_000
    most_active_arcs: int = 600


class AlignmentError(PhonoscopeError):
    """No path takes the sequence through the frames."""


@dataclass(frozen=True)
class Graph:
    """Arcs, each a segment of its label that earns its weight. Paths go from node 0 to the last.

    No arc leads to a lower node, and no `SKIP` to its own.
    """

    sources: NDArray[np.integer]
    targets: NDArray[np.integer]
    labels: NDArray[np.integer]
    weights: NDArray[np.floating]


@dataclass(frozen=True)
class Path:
    """Segments that tile the steps. Segment i is the arc `units[i]`, over `starts[i]:ends[i]`."""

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
    loops = Graph(0 * labels, 0 * labels, labels, np.zeros(len(labels)))
    return search(scores, loops, timing=timing, pruning=None)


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
    sources = np.append(np.arange(len(labels)), np.flatnonzero(skippable))
    arcs = np.append(labels, np.full(len(labels) - required, SKIP))
    return search(scores, Graph(sources, sources + 1, arcs, np.zeros(len(arcs))), timing=timing)


def search(
    scores: NDArray[np.floating],
    graph: Graph,
    *,
    timing: Timing | None = None,
    pruning: Pruning | None = Pruning(),  # noqa: B008 (it cannot be changed)
) -> Path:
    """The best path through `(steps, labels)` log scores that follows `graph`."""
    steps, columns = scores.shape
    if timing is None:
        timing = Timing(np.arange(steps + 1), np.zeros(steps + 1), np.zeros((1, columns)))
    order = np.argsort(graph.sources, kind="stable")
    is_pruned = pruning is not None and steps * len(order) > pruning.exact_cells
    arcs, ends, score = best_path(
        np.ascontiguousarray(scores, np.float32),
        *(each[order].astype(np.int64) for each in (graph.sources, graph.targets, graph.labels)),
        graph.weights[order].astype(np.float64),
        np.ascontiguousarray(timing.cuts, np.int64),
        np.ascontiguousarray(timing.boundaries, np.float64),
        np.ascontiguousarray(timing.durations[:, graph.labels[order]], np.float32),
        BEAM if is_pruned else np.inf,
        pruning.most_active_arcs if pruning else 0,
    )
    if not np.isfinite(score):
        raise AlignmentError("the symbols could not be followed to the end of the audio")
    starts = np.concatenate([np.zeros(1, np.int32), ends])[:-1]
    return Path(order[arcs].astype(np.int32), starts, ends, score)

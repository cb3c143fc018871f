import itertools

import numpy as np
import pytest

from phonoscope.recognition.search.paths import (
    SKIP,
    AlignmentError,
    Graph,
    Timing,
    align,
    search,
    segment,
)


def random_problem(seed, steps=6, columns=3):
    random = np.random.default_rng(seed)
    cuts = np.concatenate([[0], np.cumsum(random.integers(1, 4, steps))])
    durations = random.normal(size=(random.integers(1, 7), columns)).astype(np.float32)
    timing = Timing(cuts, random.normal(size=steps + 1), durations)
    return random, random.normal(size=(steps, columns)).astype(np.float32), timing


def earned(scores, timing, label, start, end):
    frames = min(timing.cuts[end] - timing.cuts[start], len(timing.durations) - 1)
    opening = timing.boundaries[start] if start else 0
    return scores[start:end, label].sum() + timing.durations[frames, label] + opening


def tilings(steps):
    for count in range(steps):
        for inner in itertools.combinations(range(1, steps), count):
            yield list(itertools.pairwise([0, *inner, steps]))


@pytest.mark.parametrize("seed", range(40))
def test_free_search_equals_exhaustive_search(seed):
    _, scores, timing = random_problem(seed)
    best = max(
        sum(max(earned(scores, timing, label, *span) for label in range(3)) for span in spans)
        for spans in tilings(len(scores))
    )
    path = segment(scores, timing=timing)
    found = zip(path.units, path.starts, path.ends, strict=True)
    assert sum(earned(scores, timing, *each) for each in found) == pytest.approx(best, abs=1e-4)
    assert path.score == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_alignment_equals_exhaustive_search(seed):
    random, scores, timing = random_problem(seed)
    labels, optional = random.integers(0, 3, 5), random.random(5) < 0.5
    best = max(
        sum(earned(scores, timing, labels[u], *span) for u, span in zip(kept, spans, strict=True))
        for spans in tilings(len(scores))
        for kept in itertools.combinations(range(5), len(spans))
        if set(np.flatnonzero(~optional)) <= set(kept)
    )
    path = align(scores, labels, optional=optional, timing=timing)
    found = zip(labels[path.units], path.starts, path.ends, strict=True)
    assert sum(earned(scores, timing, *each) for each in found) == pytest.approx(best, abs=1e-4)


def test_a_path_planted_in_a_long_sequence_survives_pruning():
    random = np.random.default_rng(0)
    labels = np.cumsum(random.integers(1, 20, 5000)) % 20
    lengths = random.integers(1, 12, len(labels))
    scores = random.normal(size=(lengths.sum(), 20)).astype(np.float32)
    scores[np.arange(len(scores)), np.repeat(labels, lengths)] += 9
    assert align(scores, labels).ends.tolist() == np.cumsum(lengths).tolist()


def test_more_symbols_than_frames_are_refused():
    with pytest.raises(AlignmentError, match="4 symbols cannot be aligned to 3 frames"):
        align(np.zeros((3, 2)), [0, 1, 0, 1])


def test_no_frames_give_no_segments():
    assert len(segment(np.zeros((0, 2))).units) == 0


def walks(graph, node, segments):
    """Every way from `node` to the last with that many segments: its arcs, and their weight."""
    if node == graph.targets.max() and not segments:
        yield [], 0.0
    for arc in np.flatnonzero(graph.sources == node):
        takes = int(graph.labels[arc] != SKIP)
        if takes <= segments:
            for arcs, weight in walks(graph, graph.targets[arc], segments - takes):
                yield [arc] * takes + arcs, weight + graph.weights[arc]


@pytest.mark.parametrize("seed", range(40))
def test_search_through_a_graph_equals_exhaustive_search(seed):
    random, scores, timing = random_problem(seed, steps=5)
    ends = np.sort([[0, 1], [1, 3], *random.integers(0, 4, (6, 2))], axis=1)
    labels = np.append([0, 1], random.integers(SKIP, 3, 6))
    labels[(ends[:, 0] == ends[:, 1]) & (labels == SKIP)] = 2
    graph = Graph(*ends.T, labels, random.normal(size=8))
    best = max(
        weight
        + sum(earned(scores, timing, labels[a], *s) for a, s in zip(arcs, spans, strict=True))
        for spans in tilings(len(scores))
        for arcs, weight in walks(graph, 0, len(spans))
    )
    path = search(scores, graph, timing=timing)
    found = zip(labels[path.units], path.starts, path.ends, strict=True)
    weight = max(w for arcs, w in walks(graph, 0, len(path.units)) if arcs == list(path.units))
    assert weight + sum(earned(scores, timing, *each) for each in found) == pytest.approx(
        best, abs=1e-4
    )
    assert path.score == pytest.approx(best, abs=1e-4)

"""The compiled inner loop of `paths`."""

import numpy as np
from numpy.typing import NDArray

from phonoscope.jit import compiled

ARC, END, PREVIOUS = range(3)


@compiled
def best_path(
    scores: NDArray[np.float32],
    sources: NDArray[np.int64],
    targets: NDArray[np.int64],
    labels: NDArray[np.int64],
    weights: NDArray[np.float64],
    cuts: NDArray[np.int64],
    boundaries: NDArray[np.float64],
    durations: NDArray[np.float32],
    beam: float,
    most_active: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], float]:
    """Each segment's arc and end step, and the path's score, which is -inf if there is none.

    Arcs are in the order of their sources, and only those from `low` to `high` are followed.
    """
    steps, count, longest = len(scores), len(labels), len(durations) - 1
    slots, final = longest + 2, targets.max()
    # A segment opened at a cut holds its score so far less its label's running total there, so
    # adding the running total at a later cut closes it. Segments past `longest` differ only by
    # that number, so the best of them is kept in one last slot.
    opened = np.full((slots + 1, count), -np.inf)
    opened_after = np.full((slots + 1, count), -1, np.int32)
    totals = np.zeros(scores.shape[1])
    closed, closed_after = np.empty(count), np.empty(count, np.int32)
    alive = np.empty(count)
    # The best path to each node at this cut, its last arc, and its last entry in the trail.
    reached, winners = np.full(final + 1, -np.inf), np.full(final + 1, -1)
    reached_after = np.full(final + 1, -1, np.int32)
    trail = np.empty((max(2 * steps, 8 * count) + 2, 3), np.int32)
    trail_length = 0
    low, high, oldest, leader, furthest = 0, 0, 0, 0, 0
    floor = -np.inf
    reached[0] = 0.0

    for cut in range(steps + 1):
        if cut:
            for column in range(len(totals)):
                totals[column] += scores[cut - 1, column]
            while oldest < cut and cuts[cut] - cuts[oldest] >= longest:
                slot = oldest % slots
                for arc in range(low, high):
                    if opened[slot, arc] > opened[slots, arc]:
                        opened[slots, arc] = opened[slot, arc]
                        opened_after[slots, arc] = opened_after[slot, arc]
                oldest += 1
            for arc in range(low, high):
                alive[arc] = opened[slots, arc]
                closed[arc] = opened[slots, arc] + durations[longest, arc]
                closed_after[arc] = opened_after[slots, arc]
            for start in range(oldest, cut):
                slot, frames = start % slots, cuts[cut] - cuts[start]
                _close(
                    opened[slot, low:high],
                    opened_after[slot, low:high],
                    durations[frames, low:high],
                    closed[low:high],
                    closed_after[low:high],
                    alive[low:high],
                )
            leader = low
            for arc in range(low, high):
                alive[arc] += totals[labels[arc]]
                closed[arc] += totals[labels[arc]]
                if alive[arc] > alive[leader]:
                    leader = arc
            floor = alive[leader] - beam

            first = sources[low]
            reached[first : furthest + 1] = -np.inf
            furthest = first
            for arc in range(low, high):
                if closed[arc] > max(reached[targets[arc]], floor):
                    reached[targets[arc]], winners[targets[arc]] = closed[arc], arc
                    furthest = max(furthest, targets[arc])
            for node in range(first, furthest + 1):
                if reached[node] > -np.inf:
                    trail[trail_length, ARC], trail[trail_length, END] = winners[node], cut
                    trail[trail_length, PREVIOUS] = closed_after[winners[node]]
                    reached_after[node] = trail_length
                    trail_length += 1

        arc, slot, earned = low, cut % slots, boundaries[cut] if cut else 0.0
        while arc < count and (arc < high or sources[arc] <= furthest):
            if arc >= high:
                opened[:, arc], alive[arc] = -np.inf, -np.inf
                high += 1
            entering = reached[sources[arc]] + weights[arc]
            if labels[arc] >= 0:
                opened[slot, arc] = entering + earned - totals[labels[arc]]
                opened_after[slot, arc] = reached_after[sources[arc]]
                if entering > floor:
                    alive[arc] = np.inf
            elif entering > max(reached[targets[arc]], floor):
                reached[targets[arc]] = entering
                reached_after[targets[arc]] = reached_after[sources[arc]]
                furthest = max(furthest, targets[arc])
            arc += 1
        if cut == steps:
            break

        if beam < np.inf:
            first_alive = low
            while first_alive < leader and (
                alive[first_alive] <= floor or leader - first_alive > most_active
            ):
                first_alive += 1
            while sources[low] < sources[first_alive]:  # a node keeps all its arcs, or none
                low += 1
            while high - 1 > leader and (alive[high - 1] <= floor or high - leader > most_active):
                high -= 1
        if trail_length + high - low > len(trail):  # each arc may add an entry
            trail_length = _compact(trail, trail_length, opened, opened_after, low, high)
            if 4 * trail_length > len(trail):
                trail = np.concatenate((trail, np.empty_like(trail)))

    length, last = 0, reached_after[final] if reached[final] > -np.inf else -1
    entry = last
    while entry >= 0:
        length, entry = length + 1, trail[entry, PREVIOUS]
    arcs, ends = np.empty(length, np.int32), np.empty(length, np.int32)
    for index in range(length - 1, -1, -1):
        arcs[index], ends[index], last = trail[last, ARC], trail[last, END], trail[last, PREVIOUS]
    return arcs, ends, reached[final]


@compiled
def _close(
    opened: NDArray[np.float64],
    opened_after: NDArray[np.int32],
    durations: NDArray[np.float32],
    closed: NDArray[np.float64],
    closed_after: NDArray[np.int32],
    alive: NDArray[np.float64],
) -> None:
    """Without branches, so that it is vectorised: most of the search's time is spent here."""
    for arc in range(len(opened)):
        alive[arc] = max(alive[arc], opened[arc])
        score, best = opened[arc] + durations[arc], closed[arc]
        after, best_after = opened_after[arc], closed_after[arc]
        closed_after[arc] = after if score > best else best_after
        closed[arc] = score if score > best else best


@compiled
def _compact(
    trail: NDArray[np.int32],
    length: int,
    opened: NDArray[np.float64],
    opened_after: NDArray[np.int32],
    low: int,
    high: int,
) -> int:
    """Drop the entries that no open segment descends from, and give the number left."""
    places = np.full(length + 1, -1, np.int32)  # the last stands for no entry
    for slot in range(len(opened)):
        for arc in range(low, high):
            if opened[slot, arc] == -np.inf:
                opened_after[slot, arc] = -1
            places[opened_after[slot, arc]] = 0
    for entry in range(length - 1, -1, -1):
        if places[entry] == 0:
            places[trail[entry, PREVIOUS]] = 0
    places[length], kept = -1, 0
    for entry in range(length):
        if places[entry] == 0:
            places[entry] = kept
            trail[kept, ARC], trail[kept, END] = trail[entry, ARC], trail[entry, END]
            trail[kept, PREVIOUS] = places[trail[entry, PREVIOUS]]
            kept += 1
    for slot in range(len(opened)):
        for arc in range(low, high):
            opened_after[slot, arc] = places[opened_after[slot, arc]]
    return kept

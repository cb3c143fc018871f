"""The compiled inner loop of `paths`."""

import numpy as np
from numpy.typing import NDArray

from phonoscope.jit import compiled

UNIT, END, PREVIOUS = range(3)


@compiled
def best_path(
    scores: NDArray[np.float32],
    labels: NDArray[np.int64],
    optional: NDArray[np.bool_],
    cuts: NDArray[np.int64],
    boundaries: NDArray[np.float64],
    durations: NDArray[np.float32],
    in_order: bool,
    beam: float,
    most_active: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], float]:
    """Each segment's unit and end step, and the path's score, which is -inf if there is none."""
    steps, count, longest = len(scores), len(labels), len(durations) - 1
    slots = longest + 2
    # A segment opened at a cut holds its score so far less its label's running total there, so
    # adding the running total at a later cut closes it. Segments past `longest` differ only by
    # that number, so the best of them is kept in one last slot.
    opened = np.full((slots + 1, count), -np.inf)
    opened_after = np.full((slots + 1, count), -1, np.int32)
    totals = np.zeros(scores.shape[1])
    closed, closed_after = np.empty(count), np.empty(count, np.int32)
    alive = np.empty(count)
    trail = np.empty((steps + count + 1, 3), np.int32)
    trail_length = 0
    low, high, oldest = 0, 0, 0
    best_end, best_node = (0.0 if steps == 0 else -np.inf), -1

    while high < count and (high == 0 or not in_order or optional[high - 1]):
        opened[0, high] = 0.0
        high += 1

    for cut in range(1, steps + 1):
        for column in range(len(totals)):
            totals[column] += scores[cut - 1, column]
        while oldest < cut and cuts[cut] - cuts[oldest] >= longest:
            slot = oldest % slots
            for unit in range(low, high):
                if opened[slot, unit] > opened[slots, unit]:
                    opened[slots, unit] = opened[slot, unit]
                    opened_after[slots, unit] = opened_after[slot, unit]
            oldest += 1

        for unit in range(low, high):
            alive[unit] = opened[slots, unit]
            closed[unit] = opened[slots, unit] + durations[longest, unit]
            closed_after[unit] = opened_after[slots, unit]
        for start in range(oldest, cut):
            slot, frames = start % slots, cuts[cut] - cuts[start]
            for unit in range(low, high):
                alive[unit] = max(alive[unit], opened[slot, unit])
                score = opened[slot, unit] + durations[frames, unit]
                if score > closed[unit]:
                    closed[unit], closed_after[unit] = score, opened_after[slot, unit]
        leader, winner = low, low
        for unit in range(low, high):
            alive[unit] += totals[labels[unit]]
            closed[unit] += totals[labels[unit]]
            if alive[unit] > alive[leader]:
                leader = unit
            if closed[unit] > closed[winner]:
                winner = unit
        floor = alive[leader] - beam

        if trail_length + high - low > len(trail):
            trail = np.concatenate((trail, np.empty_like(trail)))
        # What may open here: anything after the winner, or each unit after the one before it.
        slot = cut % slots
        best_end, best_node = -np.inf, -1
        if not in_order:
            trail[trail_length] = winner, cut, np.int64(closed_after[winner])
            best_end, best_node = closed[winner], trail_length
            trail_length += 1
        unit = low
        while unit < count and (unit < high or best_end > floor):
            if unit >= high:
                opened[:, unit] = -np.inf
                closed[unit], alive[unit] = -np.inf, np.inf
                high += 1
            opened[slot, unit] = best_end + boundaries[cut] - totals[labels[unit]]
            opened_after[slot, unit] = best_node
            if best_end > floor:
                alive[unit] = np.inf
            if in_order:
                if not optional[unit]:
                    best_end = -np.inf
                if closed[unit] > max(best_end, floor):
                    trail[trail_length] = unit, cut, np.int64(closed_after[unit])
                    best_end, best_node = closed[unit], trail_length
                    trail_length += 1
            unit += 1

        if in_order:
            while low < leader and (alive[low] <= floor or leader - low > most_active):
                low += 1
            while high - 1 > leader and (alive[high - 1] <= floor or high - leader > most_active):
                high -= 1

    length, node = 0, best_node
    while node >= 0:
        length, node = length + 1, trail[node, PREVIOUS]
    units, ends = np.empty(length, np.int32), np.empty(length, np.int32)
    node = best_node
    for index in range(length - 1, -1, -1):
        units[index], ends[index], node = trail[node, UNIT], trail[node, END], trail[node, PREVIOUS]
    return units, ends, best_end

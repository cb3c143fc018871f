"""Compiled edit distance between sequences of indices, with a cost for each pair of indices."""

import numpy as np
from numpy.typing import NDArray

from phonoscope.jit import compiled

Indices = NDArray[np.int64]
Costs = NDArray[np.int64]
Pair = tuple[int | None, int | None]

# Larger problems are halved, so that an hour of phones needs no table of a billion cells.
_MOST_CELLS = 2**22


@compiled
def cost_rows(first: Indices, second: Indices, swap: Costs, gap: Costs, keep: int) -> Costs:
    """The table of least costs between prefixes, with row i stored at i % `keep`."""
    rows = np.zeros((keep, len(second) + 1), np.int64)
    gaps = gap[second]
    rows[0, 1:] = np.cumsum(gaps)
    for i in range(len(first)):
        above, row = rows[i % keep], rows[(i + 1) % keep]
        swaps, skip = swap[first[i]], gap[first[i]]
        row[0] = above[0] + skip
        for j in range(len(second)):
            row[j + 1] = min(above[j] + swaps[second[j]], above[j + 1] + skip, row[j] + gaps[j])
    return rows


def prefix_costs(first: Indices, second: Indices, swap: Costs, gap: Costs) -> Costs:
    """The least cost between all of `first` and each prefix of `second`."""
    return cost_rows(first.copy(), second.copy(), swap, gap, 2)[len(first) % 2]


def cheapest_path(
    first: Indices, second: Indices, swap: Costs, gap: Costs, origin: tuple[int, int] = (0, 0)
) -> list[Pair]:
    """Pairs of positions, with None opposite an item that has no partner (Hirschberg's method)."""
    top, left = origin
    if len(first) > 1 and len(first) * len(second) > _MOST_CELLS:
        half = len(first) // 2
        before = prefix_costs(first[:half], second, swap, gap)
        after = prefix_costs(first[half:][::-1], second[::-1], swap, gap)[::-1]
        cut = int(np.argmin(before + after))
        head = cheapest_path(first[:half], second[:cut], swap, gap, origin)
        return head + cheapest_path(first[half:], second[cut:], swap, gap, (top + half, left + cut))

    rows = cost_rows(first, second, swap, gap, len(first) + 1)
    path: list[Pair] = []
    i, j = len(first), len(second)
    while i or j:
        if i and j and rows[i, j] == rows[i - 1, j - 1] + swap[first[i - 1], second[j - 1]]:
            i, j = i - 1, j - 1
            path.append((top + i, left + j))
        elif i and rows[i, j] == rows[i - 1, j] + gap[first[i - 1]]:
            i -= 1
            path.append((top + i, None))
        else:
            j -= 1
            path.append((None, left + j))
    return path[::-1]

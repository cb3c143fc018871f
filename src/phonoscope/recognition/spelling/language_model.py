"""A Kneser-Ney model of which letter comes next. Spaces are letters, so it knows words too."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

ORDER = 8
DISCOUNT = 0.85
START = 0  # the number of CTC's blank, which no text holds

Context = tuple[int, ...]


def count_grams(texts: Iterable[Sequence[int]]) -> NDArray[np.int32]:
    """Each run of `ORDER` letters, then how often it occurs."""
    padded = ((START,) * (ORDER - 1) + tuple(text) for text in texts)
    counts = Counter(x[n : n + ORDER] for x in padded for n in range(len(x) - ORDER + 1))
    return np.array([(*gram, count) for gram, count in counts.items()], np.int32)


class LanguageModel:
    def __init__(self, grams: NDArray[np.integer], letters: int) -> None:
        self._letters = letters
        self._followers: dict[Context, dict[int, int]] = defaultdict(dict)
        counts = {tuple(row[:-1]): row[-1] for row in grams.tolist()}
        for _ in range(ORDER):
            for gram, count in counts.items():
                self._followers[gram[:-1]][gram[-1]] = count
            counts = Counter(gram[1:] for gram in counts)
        self._chances = lru_cache(2**14)(self._chances_after)
        self.log_chances = lru_cache(2**14)(lambda context: np.log(self._chances(context)).tolist())

    def _chances_after(self, context: Context) -> NDArray[np.float64]:
        shorter = (
            self._chances(context[1:]) if context else np.full(self._letters, 1 / self._letters)
        )
        if not (followers := self._followers.get(context)):
            return shorter
        chances = shorter * DISCOUNT * len(followers)
        for letter, count in followers.items():
            chances[letter] += count - DISCOUNT
        return chances / sum(followers.values())

"""Sharing out the time of a word's phones among its letters, in any script."""

import math
import unicodedata
from functools import lru_cache

import numpy as np

from phonoscope.phonology import features
from phonoscope.text.g2p.letters import guess

FEATURE_COST, RARITY_COST = 0.08, 0.1
NO_SOUND_COST = 0.5  # for a letter, such as an accent, that suggests no phone
SHARING_COST = 0.1


@lru_cache(2**16)
def letter_places(word: str, phones: tuple[str, ...]) -> tuple[float, ...]:
    """Where each letter starts, counted in phones. Letters that spell one phone split it evenly."""
    path = _warping_path([[_cost(letter, phone) for phone in phones] for letter in word])
    places: dict[int, float] = {}
    for letter, phone in path:
        sharers = [each for each, other in path if other == phone]
        places.setdefault(letter, phone + sharers.index(letter) / len(sharers))
    return tuple(places.values())


def _warping_path(costs: list[list[float]]) -> list[tuple[int, int]]:
    """Dynamic time warping: the cheapest pairs of letter and phone that cover both in order."""
    best: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(-1, -1): (0.0, (-1, -1))}
    for i, row in enumerate(costs):
        for j, cost in enumerate(row):
            steps = ((i - 1, j - 1), 0.0), ((i - 1, j), SHARING_COST), ((i, j - 1), SHARING_COST)
            best[i, j] = min((best[at][0] + cost + more, at) for at, more in steps if at in best)
    path = [(len(costs) - 1, len(costs[0]) - 1)]
    while path[-1] != (0, 0):
        path.append(best[path[-1]][1])
    return path[::-1]


@lru_cache(2**16)
def _cost(letter: str, phone: str) -> float:
    heard = features(phone)[:, None]
    costs = (
        FEATURE_COST * np.abs(heard - features(sound.label)).sum(-1).min()
        - RARITY_COST * math.log(probability)
        for sounds, probability in guess(unicodedata.normalize("NFD", letter.lower())[0])
        for sound in sounds
    )
    return float(min(costs, default=NO_SOUND_COST))

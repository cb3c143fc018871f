"""CTC prefix beam search, with a language model."""

import math
from heapq import nlargest
from typing import Any

import numpy as np

from phonoscope.recognition.frame_scores import Array
from phonoscope.recognition.spelling.language_model import ORDER, START, Context, LanguageModel

BLANK = 0
BEAM = 24
LANGUAGE_WEIGHT = 0.6
LETTER_BONUS = 1.0  # makes up for what each letter costs in the language model
UNLIKELY = -8.0  # a letter that a frame scores lower is not tried there


def best_letters(log_probabilities: Array, language: LanguageModel) -> list[int]:
    """From `(frames, letters)`.

    Texts that end alike score alike from there on, so they share a place in the beam, and the time
    taken grows only with the frames.
    """
    # For each ending: its chance with a blank last, without, the best route's, and that route.
    beam: dict[Context, list[Any]] = {(START,) * (ORDER - 1): [1.0, 0.0, 0.0, None]}
    for row in log_probabilities:
        tried = [(int(n), math.exp(row[n])) for n in np.flatnonzero(row > UNLIKELY) if n != BLANK]
        blank, following = math.exp(row[BLANK]), dict[Context, list[Any]]()
        for ending, (closed, open_, _, route) in beam.items():
            held = open_ * math.exp(row[ending[-1]])
            _add(following, ending, (closed + open_) * blank, held, route)
            expected = language.log_chances(ending) if tried else ()
            for letter, chance in tried:
                chance *= closed if letter == ending[-1] else closed + open_
                chance *= math.exp(LANGUAGE_WEIGHT * expected[letter] + LETTER_BONUS)
                _add(following, (*ending[1:], letter), 0.0, chance, (route, letter))
        kept = nlargest(BEAM, following.items(), key=lambda each: each[1][0] + each[1][1])
        top = kept[0][1][0] + kept[0][1][1] or 1.0
        beam = {ending: [a / top, b / top, 0.0, route] for ending, (a, b, _, route) in kept}
    route, letters = next(iter(beam.values()))[3], []
    while route:
        route, letter = route
        letters.append(letter)
    return letters[::-1]


def _add(
    beam: dict[Context, list[Any]], ending: Context, closed: float, open_: float, route: Any
) -> None:
    entry = beam.setdefault(ending, [0.0, 0.0, -1.0, None])
    entry[0] += closed
    entry[1] += open_
    if closed + open_ > entry[2]:
        entry[2:] = closed + open_, route

"""Feature vectors for any letter with any marks, whether or not PanPhon lists the combination."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from phonoscope.phonology.ipa import CACHED_LABELS, Letter, segment_letters
from phonoscope.phonology.symbols import MARKS, STAND_INS, TIE
from phonoscope.phonology.table import table, table_features


@lru_cache(CACHED_LABELS)
def features(label: str) -> NDArray[np.int8]:
    """Read-only values of 1, 0 or -1, of shape (segments, 24), in the order of `FEATURE_NAMES`."""
    rows = [table_features(label)] if label in table() else map(_compose, segment_letters(label))
    vectors = np.array([list(row.values()) for row in rows], dtype=np.int8)
    vectors.flags.writeable = False
    return vectors


def _compose(letters: tuple[Letter, ...]) -> dict[str, int]:
    letters = tuple(replace(letter, tone="") for letter in letters)
    if (whole := TIE.join(map(str, letters))) in table():
        return table_features(whole)
    marks = "".join(letter.leading + letter.marks for letter in letters)
    if (base := TIE.join(letter.base for letter in letters)) in table():
        values = table_features(base)
    else:
        stand_in = STAND_INS.get(letters[-1].base)
        values = table_features(stand_in[0] if stand_in else letters[-1].base)
        marks = (stand_in or "")[1:] + marks
        if len(letters) == 2:  # an affricate is its fricative with a closure
            values |= {"cont": -1, "delrel": 1}
    for mark in marks:
        values |= MARKS[mark]
    return values

"""A set of labels as the search needs them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from phonoscope.phonology import segments, without_tone
from phonoscope.phonology.symbols import MARKS
from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.frame_scores import Array
from phonoscope.recognition.search.segment_cues import kind_of
from phonoscope.recognition.settings import Settings, describe, matching

LONGEST_TICKS = 30  # durations past this all score alike
DURATION_SPREAD = 0.6  # of log duration: wide, since speaking rates differ as much as phones
SHORTEST_PAUSE_TICKS = 12
UNHEARD_BONUS = 1.0  # makes up for the residual that a phone gets only by being heard


@dataclass(frozen=True)
class Vocabulary:
    """Silence, then phones.

    Attributes:
        vectors: `(size, labels)`. An embedding times this is each label's log likelihood.
        shares: `(labels,)` of the ticks heard in fitting; 0 for a phone never heard.
        durations: `(LONGEST_TICKS + 1, labels)` log scores of lasting that many ticks.
    """

    labels: tuple[str, ...]
    vectors: Array
    shares: Array
    durations: Array

    @cached_property
    def kinds(self) -> NDArray[np.integer]:
        return np.array([kind_of(label) for label in self.labels])

    @cached_property
    def letters(self) -> NDArray[np.integer]:
        """A number that is the same for labels that differ only in their marks."""
        bare = ["".join(x for x in label if x not in MARKS) for label in self.labels]
        return np.unique(bare, return_inverse=True)[1]

    def log_priors(self, floor: float = 0.0) -> Array:
        return np.log(self.shares + np.float32(floor)) + np.float32(UNHEARD_BONUS) * (
            self.shares == 0
        )


class Vocabularies:
    """Builds vocabularies, working out each label only once."""

    def __init__(self, settings: Settings) -> None:
        self._labels, self._weights = [SILENCE, *settings.phones], settings.phone_weights
        self._columns: dict[str, Array] = {}
        self.fitted = self.vocabulary(settings.phones)
        self.units = lru_cache(4096)(self._units)

    def vocabulary(self, phones: Sequence[str]) -> Vocabulary:
        labels = (SILENCE, *phones)
        if new := [label for label in labels if label not in self._columns]:
            self._columns |= dict(zip(new, self._work_out(new), strict=True))
        table = np.array([self._columns[label] for label in labels]).T.copy()
        durations, shares, vectors = np.split(table, [LONGEST_TICKS + 1, LONGEST_TICKS + 2])
        return Vocabulary(labels, vectors, shares[0], durations)

    @cached_property
    def traits(self) -> Array:
        """Of the fitted labels."""
        return describe(self._labels, self._labels[:1]).traits

    def unheard_vectors(self, phones: Sequence[str], traits: Array) -> Array:
        """`(size, phones)`: a quick way to the vectors of thousands that were never fitted."""
        letters, numbers = np.unique([phone[0] for phone in phones], return_inverse=True)
        residuals = matching(letters.tolist(), [label[:1] for label in self._labels])
        residuals = residuals @ self._weights["letter_residuals.weight"].T
        return (traits @ self._weights["composition.weight"].T + residuals[numbers]).T

    def _units(self, phone: str) -> Sequence[str]:
        """A run that was never fitted, such as `stɹ`, is aligned segment by segment."""
        return segments(phone) if {phone, without_tone(phone)}.isdisjoint(self._labels) else [phone]

    def _work_out(self, labels: list[str]) -> Array:
        weights = self._weights
        traits, same_letter, same_label = describe(labels, self._labels)
        ticks = np.log(np.arange(LONGEST_TICKS + 1).clip(min=1))
        usual = traits @ weights["duration_weights"]
        durations = -0.5 * ((ticks - usual[:, None]) / DURATION_SPREAD) ** 2
        if labels[0] == SILENCE:
            too_short = (ticks - np.log(SHORTEST_PAUSE_TICKS)).clip(max=0)
            durations[0] = -0.5 * (too_short / DURATION_SPREAD) ** 2
        shares = same_label @ (weights["ticks"] / weights["ticks"].sum())
        vectors = (
            traits @ weights["composition.weight"].T
            + same_letter @ weights["letter_residuals.weight"].T
            + same_label @ weights["label_residuals.weight"].T
        )
        return np.hstack([durations, shares[:, None], vectors], dtype=np.float32)

"""A set of labels as the search needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from phonoscope.phonology import segments, without_tone
from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.frame_scores import Array
from phonoscope.recognition.settings import Settings, describe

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

    def sharpened(self, power: float) -> "Vocabulary":
        """With the phones' shares raised to `power`. Silence keeps its own."""
        phones = self.shares[1:] ** power
        phones *= self.shares[1:].sum() / phones.sum()
        return replace(self, shares=np.append(self.shares[:1], phones))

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

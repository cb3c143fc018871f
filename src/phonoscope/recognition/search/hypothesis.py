"""What either decoder finds, before it is scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from phonoscope.annotation import Segment
from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.frame_scores import FrameScores, sigmoid

Times = NDArray[np.float64]
TIME_DIGITS = 4


@dataclass(frozen=True)
class Hypothesis:
    """Segments that meet at `edges`, silence included.

    Attributes:
        cues: `(segments, cues)`, what is known of each label's reliability. The first is its
            log odds, and stands as it is in a model that has no calibration.
    """

    labels: list[str]
    edges: Times
    cues: NDArray[np.floating]

    def spelled(self, spellings: Mapping[str, str]) -> "Hypothesis":
        return replace(self, labels=[spellings.get(label, label) for label in self.labels])

    def segments(self, calibration: Sequence[float] | None) -> list[Segment]:
        """The phones, each with the probability that its label is right."""
        odds = self.cues @ calibration[:-1] + calibration[-1] if calibration else self.cues[:, 0]
        times, scores = self.edges.tolist(), sigmoid(odds).astype(float).round(4).tolist()
        return [
            Segment(label, times[index], times[index + 1], scores[index])
            for index, label in enumerate(self.labels)
            if label != SILENCE
        ]


def inside(edges: Times, duration: float) -> Times:
    """Tidy times that stay inside the recording, whose last frame may be padding."""
    return np.minimum(edges.round(TIME_DIGITS), duration)


class Decoder(Protocol):
    def recognize(
        self,
        frame_scores: FrameScores,
        *,
        inventory: tuple[str, ...] | None = None,
        boundaries: Times | None = None,
    ) -> Hypothesis:
        """Phones from `inventory`, or else the fitted ones, between `boundaries` if given."""
        ...

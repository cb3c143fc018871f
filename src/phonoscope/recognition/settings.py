"""What recognition needs of a checkpoint, beside its network."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from phonoscope.phonology import normalize, without_tone
from phonoscope.recognition.channels import FEATURE_CHANNELS, SILENCE, feature_bits
from phonoscope.recognition.frame_scores import Array

LATEST_FORMAT_VERSION = 2
PHONE_WEIGHTS_PREFIX = "heads.phone_vectors."
# The features of the first segment and of the last, whether it is a run, and a constant.
TRAITS = 2 * len(FEATURE_CHANNELS) + 2


@dataclass(frozen=True)
class Settings:
    """Fields of `SpamConfig`, and the weights of `PhoneVectors` by name, if the method has any."""

    method: str
    channels: Sequence[str]
    phones: Sequence[str]
    decoding: Mapping[str, float]
    calibration: Sequence[float] | None
    phone_weights: Mapping[str, Array]

    @classmethod
    def from_config(cls, config: Mapping[str, Any], phone_weights: Mapping[str, Array]) -> Self:
        fields = ("method", "channels", "phones", "decoding", "calibration")
        return cls(**{name: config[name] for name in fields}, phone_weights=phone_weights)


class Description(NamedTuple):
    """Labels as a model reads them. Each array or tensor has a row for each label."""

    traits: Any
    same_letter: Any  # the fitted labels that share its first letter, each as 1 / their number
    same_label: Any  # the fitted label that it is, or else that it is but for its tone


def describe(labels: Sequence[str], fitted: Sequence[str]) -> Description:
    known = [label and normalize(label) for label in fitted]  # as this release spells them
    wanted = [label and normalize(label) for label in labels]
    wanted = [label if label in known else without_tone(label) for label in wanted]

    def matches(length: int | None) -> Array:
        found = np.equal.outer(*([label[:length] for label in each] for each in (wanted, known)))
        return (found / found.sum(1, keepdims=True).clip(min=1)).astype(np.float32)

    traits = np.array([_traits(label) for label in labels], np.float32)
    return Description(traits, matches(1), matches(None))


def _traits(label: str) -> np.ndarray:
    if label == SILENCE:
        return np.zeros(TRAITS)
    bits = feature_bits(label)
    return np.concatenate([bits[0] / math.sqrt(2), bits[-1] / math.sqrt(2), [len(bits) > 1, 1]])

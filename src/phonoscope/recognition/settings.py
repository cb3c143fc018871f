"""What recognition needs of a checkpoint, beside its network."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from phonoscope.phonology import normalize, without_tone
from phonoscope.phonology.table import table
from phonoscope.recognition.channels import FEATURE_CHANNELS, SILENCE, feature_bits
from phonoscope.recognition.frame_scores import Array
from phonoscope.recognition.spelling.writing import Writing

LATEST_FORMAT_VERSION = 2
SEARCH_MODULES = (
    "heads.phone_vectors.",
    "heads.segment_scorer.",
    "speller.grams",
    "scorer.phones.",
)
# The features of the first segment and of the last, whether it is a run, and a constant.
TRAITS = 2 * len(FEATURE_CHANNELS) + 2


@dataclass(frozen=True)
class Settings:
    """Fields of `SpamConfig`, and the weights of the `SEARCH_MODULES`, named as within those."""

    method: str
    channels: Sequence[str]
    phones: Sequence[str]
    decoding: Mapping[str, Any]
    calibration: Sequence[float] | None
    phone_weights: Mapping[str, Array]
    writing: Writing | None = None

    @classmethod
    def from_config(cls, config: Mapping[str, Any], weights: Mapping[str, Array]) -> Self:
        fields = ("method", "channels", "phones", "decoding", "calibration")
        inner = {name.split(".", 2)[-1]: each for name, each in weights.items()}
        writing = Writing(**config["writing"]) if config.get("writing") else None
        return cls(**{name: config[name] for name in fields}, phone_weights=inner, writing=writing)


class Description(NamedTuple):
    """Labels as a model reads them. Each array or tensor has a row for each label."""

    traits: Any
    same_letter: Any  # the fitted labels that share its first letter, each as 1 / their number
    same_label: Any  # the fitted label that it is, or else that it is but for its tone


def describe(labels: Sequence[str], fitted: Sequence[str]) -> Description:
    known = [label and normalize(label) for label in fitted]  # as this release spells them
    wanted = [label and normalize(label) for label in labels]
    heard = set(known)
    wanted = [label if label in heard else without_tone(label) for label in wanted]

    traits = np.array([_traits(label) for label in labels], np.float32)
    letters = ([label[:1] for label in each] for each in (wanted, known))
    return Description(traits, matching(*letters), matching(wanted, known))


def matching(wanted: Sequence[str], known: Sequence[str]) -> Array:
    """`(wanted, known)`: 1 / their number for each of those that are equal, and otherwise 0."""
    numbers = {name: number for number, name in enumerate([*wanted, *known])}
    found = np.equal.outer(*([numbers[name] for name in each] for each in (wanted, known)))
    return found / found.sum(1, keepdims=True, dtype=np.float32).clip(min=1)


@lru_cache(4096)
def _traits(label: str) -> np.ndarray:
    if label == SILENCE:
        return np.zeros(TRAITS)
    bits = feature_bits(label)
    return _joined(bits[:1], bits[-1:], is_run=len(bits) > 1)[0]


def table_traits() -> tuple[list[str], Array]:
    """Every segment of PanPhon's table, and its traits."""
    signs = np.frombuffer(",".join(table().values()).encode(), "S1")[::2].reshape(len(table()), -1)
    bits = np.stack([signs == b"+", signs == b"-"], axis=-1).reshape(len(signs), -1)
    return list(table()), _joined(bits, bits, is_run=False).astype(np.float32)


def _joined(first: np.ndarray, last: np.ndarray, *, is_run: bool) -> np.ndarray:
    return np.hstack([first / math.sqrt(2), last / math.sqrt(2), [[is_run, 1]] * len(first)])

"""The ways in which a written word may be said."""

import heapq
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from phonoscope.phonology import normalize

SPOKEN_NOISE = "spn"  # the label that Kaldi and MFA give to speech whose phones are not known


class Phone(NamedTuple):
    """`label` is what gets written. It stands for one of `sounds`, in canonical IPA."""

    label: str
    sounds: tuple[str, ...]


class Variant(NamedTuple):
    """One without phones is a letter's being silent."""

    phones: tuple[Phone, ...]
    probability: float = 1.0


Variants = tuple[Variant, ...]


class Part(NamedTuple):
    """A letter, a few letters or a whole word."""

    letters: str
    variants: Variants


class Word(NamedTuple):
    """
    Attributes:
        parts: Said one after another. Without any, the word may sound like anything.
        is_optional: It may take no time at all, as a transcriber's note does.
        is_unknown: What the user gave lacks it, so its parts are a guess.
        is_labelled: Whether its phones are written out, or else `SPOKEN_NOISE`.
    """

    text: str
    parts: tuple[Part, ...] = ()
    is_optional: bool = False
    is_unknown: bool = False
    is_labelled: bool = True


def ipa_phone(label: str) -> Phone:
    return Phone(label, (normalize(label),))


def in_sequence(parts: Iterable[Part], most: int) -> Variants:
    """The `most` likeliest ways to say all the parts."""
    found = [Variant(())]
    for part in parts:
        longer = (
            Variant(head.phones + tail.phones, head.probability * tail.probability)
            for head in found
            for tail in part.variants
        )
        found = heapq.nlargest(most, longer, key=attrgetter("probability"))
    return merged(found)


def merged(variants: Iterable[Variant]) -> Variants:
    """Each once, the likeliest first, with probabilities that add up to 1."""
    weights: dict[tuple[Phone, ...], float] = {}
    for phones, probability in variants:
        weights[phones] = weights.get(phones, 0) + probability
    total = sum(weights.values())
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    return tuple(Variant(phones, weights[phones] / total) for phones in ranked)

"""The second pass of recognition: each segment judged whole, against every phone there is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from phonoscope.metrics.contrasts import CONTRASTS, contrasts_of
from phonoscope.phonology import normalize
from phonoscope.recognition.frame_scores import Array
from phonoscope.recognition.search.vocabulary import Vocabularies, Vocabulary
from phonoscope.recognition.settings import table_traits

RAREST_LETTER = 3e-4  # the share that a letter is given if fitting had less of it
RAREST_MARK = 1e-3


@dataclass(frozen=True)
class Candidates:
    """Phones, without silence. An embedding times `vectors`, plus `biases`, scores them."""

    labels: Sequence[str]
    vectors: Array
    biases: Array
    shares: Array

    @classmethod
    def of(cls, vocabulary: Vocabulary, log_priors: Array, bonuses: Mapping[str, float]) -> Self:
        labels = vocabulary.labels[1:]
        biases = log_priors[1:] + _earned(labels, bonuses)
        return cls(labels, vocabulary.vectors[:, 1:], biases, vocabulary.shares[1:])


def all_phones(
    vocabularies: Vocabularies, *, power: float, unheard: float, bonuses: Mapping[str, float]
) -> Candidates:
    """The fitted phones, then those of PanPhon's that differ from them in letter or features.

    One never heard is as common as its letter times its marks, times the odds `unheard`.
    """
    fitted = vocabularies.fitted
    shares = Counter[str]()
    for label, share in zip(fitted.labels[1:], fitted.shares[1:].tolist(), strict=True):
        shares.update(dict.fromkeys(label, share))
    spellings, traits = table_traits()
    taken = {
        (x[:1], row.tobytes()) for x, row in zip(fitted.labels, vocabularies.traits, strict=True)
    }
    priors = np.array([_usual_share(spelling, shares) for spelling in spellings], np.float32)
    kept = []
    for number in np.argsort(-priors, kind="stable").tolist():
        if (key := (spellings[number][0], traits[number].tobytes())) not in taken:
            taken.add(key)
            kept.append(number)
    new = [spellings[number] for number in kept]
    labels = [*fitted.labels[1:], *new]
    vectors = np.hstack([fitted.vectors[:, 1:], vocabularies.unheard_vectors(new, traits[kept])])
    biases = power * np.log(np.append(fitted.shares[1:], unheard * priors[kept]))
    heard = np.pad(fitted.shares[1:], (0, len(new)))
    return Candidates(labels, vectors, biases.astype(np.float32) + _earned(labels, bonuses), heard)


def relabel(candidates: Candidates, embeddings: Array) -> tuple[list[str], Array]:
    """The best label for each segment, and `(segments, 3)` cues to its being right.

    They are its log odds, how far the chances are gathered on few labels, and its log frequency.
    """
    scores = embeddings @ candidates.vectors
    scores += candidates.biases
    best = scores.argmax(1)
    scores -= scores[np.arange(len(best)), best, None]
    odds = np.exp(np.maximum(scores, -30, out=scores), out=scores)
    total = odds.sum(1)
    cues = [
        -np.log((total - 1).clip(1e-4, 1e4)),
        np.einsum("ij,ij->i", odds, odds) / total**2,
        np.log(candidates.shares[best] + 1e-4),
    ]
    labels = [candidates.labels[number] for number in best]
    labels = [
        x if candidates.shares[n] else normalize(x) for x, n in zip(labels, best, strict=True)
    ]
    return labels, np.column_stack(cues)


def _usual_share(spelling: str, shares: Mapping[str, float]) -> float:
    share = max(shares[spelling[0]], RAREST_LETTER)
    for mark in spelling[1:]:
        share *= max(shares[mark], RAREST_MARK)
    return share


def _earned(labels: Sequence[str], bonuses: Mapping[str, float]) -> Array:
    amounts = np.array([bonuses.get(name, 0) for name in CONTRASTS], np.float32)
    return np.array([contrasts_of(label) for label in labels]) @ amounts

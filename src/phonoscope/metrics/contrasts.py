"""How well the contrasts that a phonetician listens for are heard."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from phonoscope.metrics.utterances import Utterances, expecting_chunks, paired
from phonoscope.phonology import is_silence, normalize
from phonoscope.phonology.ipa import CACHED_LABELS

CONTRASTS = {
    "length": re.compile("ː"),
    "aspiration": re.compile("ʰ"),
    "ejectives": re.compile("ʼ"),
    "nasalisation": re.compile("\u0303"),
    "affricates": re.compile("[tdʈɖ][\u0300-\u036f]*\u0361[szʃʒɕʑʂʐ]"),
}


def contrast_scores(predictions: Utterances, references: Utterances) -> dict[str, dict[str, float]]:
    """`precision`, `recall`, `f1` and `count` for each contrast that either side marks.

    Each reference phone is paired with the chunk that overlaps it most.
    """
    pairs = []
    with expecting_chunks():
        for found, wanted in zip(*paired(predictions, references), strict=True):
            starts, ends = np.reshape([chunk["timestamp"] for chunk in found], (-1, 2)).T
            for chunk in wanted:
                start, end = chunk["timestamp"]
                overlaps = np.append(0, np.minimum(ends, end) - np.maximum(starts, start))
                nearest = int(overlaps.argmax())
                pairs.append((found[nearest - 1]["text"] if nearest else "", chunk["text"]))
    marked = np.reshape([[*map(_marked, pair)] for pair in pairs], (-1, 2, len(CONTRASTS)))
    counts = zip(CONTRASTS, marked.all(1).sum(0).tolist(), *marked.sum(0).tolist(), strict=True)
    return {
        name: {
            "precision": both / max(written, 1),
            "recall": both / max(count, 1),
            "f1": 2 * both / (written + count),
            "count": count,
        }
        for name, both, written, count in counts
        if written or count
    }


def contrasts_of(label: str) -> list[bool]:
    """Which of `CONTRASTS` a canonical label has."""
    return [bool(pattern.search(label)) for pattern in CONTRASTS.values()]


@lru_cache(CACHED_LABELS)
def _marked(label: str) -> NDArray[np.bool_]:
    return np.array(contrasts_of("" if is_silence(label) else normalize(label)))

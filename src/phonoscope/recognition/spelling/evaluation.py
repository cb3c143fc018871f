"""Scoring a recogniser on transcripts that have no times."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from phonoscope.annotation import Segment, Tier
from phonoscope.errors import PhonoscopeError, naming
from phonoscope.metrics.spelling import spelling_scores
from phonoscope.recognition.request import TEXT
from phonoscope.recognition.results import raised
from phonoscope.recognition.spelling.writing import notation_of, written_words


def evaluate_text(
    recognizer: Any,
    dataset: Iterable[Mapping[str, Any]],
    *,
    notation: str = "ipa",
    progress: Callable[[int, int], object] | None = None,
) -> dict[str, float]:
    """`metrics.spelling.spelling_scores`, for rows from `load_transcripts`."""
    rows, writing = list(dataset), recognizer.settings.writing
    if writing and not writing.is_phonetic:
        notation = TEXT
    elif (notation := notation_of([row["text"] for row in rows], notation)) == TEXT:
        raise PhonoscopeError(
            "The transcripts are in ordinary spelling, but this model writes IPA. Fit it on "
            "transcripts in that spelling first."
        )
    recordings = defaultdict(list)
    for row in rows:
        recordings[row["audio"]["path"]].append(row)
    inputs = ({"audio": path, "within": _tiers(own)} for path, own in recordings.items())
    heard, said = [], []
    for (path, own), result in zip(recordings.items(), recognizer.stream(inputs), strict=True):
        for row, part in zip(own, raised(result).get("tiers") or [result], strict=True):
            with naming(path):
                said.append(" ".join(map("".join, written_words(row["text"], notation))))
            words = " ".join(word["text"] for word in part.get("words", ()))
            heard.append(part["text"] if notation == TEXT else words or part["text"])
        if progress:
            progress(len(said), len(rows))
    has_words = writing and writing.has_words
    return {k: v for k, v in spelling_scores(heard, said).items() if has_words or k != "wer"}


def _tiers(rows: list[Mapping[str, Any]]) -> list[Tier] | None:
    spans = [row["span"] for row in rows if row.get("span")]
    return [Tier(str(n), [Segment("?", *span)]) for n, span in enumerate(spans)] or None

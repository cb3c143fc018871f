"""Scoring a recogniser or a pipeline on a labelled corpus."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from phonoscope.annotation import Chunk
from phonoscope.metrics import boundary_scores, confusions, contrast_scores, phone_scores
from phonoscope.recognition.references import read_reference
from phonoscope.recognition.results import raised

Chunks = Sequence[list[Chunk]]
COMMONEST = 10
JACKKNIFE_GROUPS = 20


def scores(predictions: Chunks, references: Chunks) -> dict[str, float]:
    """R-value, precision, recall, PFER and PER, as fractions."""
    return boundary_scores(predictions, references) | phone_scores(predictions, references)


def margins(predictions: Chunks, references: Chunks) -> dict[str, float]:
    """Half the 95% interval of each score, by the jackknife over two or more recordings."""
    from scipy.special import stdtrit

    count = min(len(references), JACKKNIFE_GROUPS)
    without = [
        scores(
            *(
                [c for n, c in enumerate(each) if n % count != group]
                for each in (predictions, references)
            )
        )
        for group in range(count)
    ]
    factor = stdtrit(count - 1, 0.975) * np.sqrt(count - 1)
    return {name: float(factor * np.std([each[name] for each in without])) for name in without[0]}


def evaluate(
    recognizer: Any,
    dataset: Iterable[Mapping[str, Any]],
    *,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """`scores`, the same under `languages` for each language, `contrasts` and `confusions`."""
    rows = list(dataset)
    labelled = [read_reference(row) for row in rows]
    # All channels are heard, as when transcribing, since each tells what is crosstalk in another.
    inputs = [replace(recording, channel=None) for recording, _ in labelled]
    predictions: list[list[Chunk]] = []
    for result in recognizer.stream(inputs, **options):
        recording, _ = labelled[len(predictions)]
        channels = {each["channel"]: each for each in raised(result).get("channels", [])}
        if recording.channel and recording.channel not in channels:
            result = recognizer(recording, **options)
        predictions.append(channels.get(recording.channel, result)["chunks"])
        if progress:
            progress(len(predictions), len(rows))
    references = [chunks for _, chunks in labelled]
    languages: dict[str, list[int]] = {}
    for number, row in enumerate(rows):
        languages.setdefault(row["language"], []).append(number)
    return scores(predictions, references) | {
        "languages": {
            language: scores([predictions[n] for n in numbers], [references[n] for n in numbers])
            for language, numbers in sorted(languages.items())
            if any(references[number] for number in numbers)
        },
        "contrasts": contrast_scores(predictions, references),
        "confusions": confusions(predictions, references)[:COMMONEST],
    }

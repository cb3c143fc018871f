"""A pronunciation, phone by phone: substitutions, deletions and insertions."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from phonoscope.annotation import Chunk, Segment, to_chunks
from phonoscope.metrics import edit_path
from phonoscope.phonology import Transcript, describe_difference, segments
from phonoscope.recognition.alignment.forced import Alignment
from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.pronunciation.goodness import Goodness

# An extra phone is reported if it lasts this long, since glides and releases come and go.
SHORTEST_INSERTION_SECONDS = 0.05
LONGEST_DELETION_SECONDS = 0.035


def assess(
    transcript: Transcript,
    alignment: Alignment,
    goodness: Goodness,
    heard: list[Segment],
    spellings: Mapping[str, str],
) -> dict[str, Any]:
    """`heard` is free recognition of the same audio, which shows what is missing or extra."""
    phones = to_chunks(goodness.phones(alignment, transcript.tokens))
    homes = alignment.locate(heard)
    is_absent = np.bincount(homes, minlength=len(alignment.labels)) == 0
    is_absent &= np.diff(alignment.edges) <= LONGEST_DELETION_SECONDS
    said = [
        label if score >= 0.5 else SILENCE if absent else rival
        for label, score, absent, rival in zip(
            alignment.labels, goodness.scores, is_absent, goodness.rivals, strict=True
        )
    ]
    chunks = []
    for chunk, expected, part in zip(phones, transcript.phones, alignment.parts(), strict=True):
        if said[part] == alignment.labels[part]:
            chunks.append(chunk | _finding(chunk["text"], True, [], ""))
        elif instead := "".join(said[part]):
            difference = describe_difference(instead, expected)
            chunks.append(chunk | _finding(spellings.get(instead, instead), False, *difference))
        else:
            chunks.append(chunk | _finding("", False, [], "left out"))
    inserted = [
        replace(phone, text=spellings.get(phone.text, phone.text))
        for home, group in groupby(zip(homes, heard, strict=True), key=itemgetter(0))
        for phone in _extra([phone for _, phone in group], alignment.labels[home])
        if phone.end - phone.start >= SHORTEST_INSERTION_SECONDS
    ]
    return {
        "text": " ".join(transcript.tokens),
        "chunks": chunks,
        "insertions": to_chunks(inserted),
    }


def _finding(heard: str, correct: bool, features: list[str], comment: str) -> Chunk:
    return {"heard": heard, "correct": correct, "features": features, "comment": comment}


def _extra(heard: list[Segment], expected: str) -> list[Segment]:
    """Of the phones heard within one aligned segment, those that its label does not account for."""
    if expected == SILENCE:
        return heard
    pairs = edit_path([phone.text for phone in heard], segments(expected))
    unpaired = (heard[i] for i, j in pairs if i is not None and j is None)
    return [phone for phone in unpaired if phone.text != expected]  # not a long phone heard as two

"""Tiers of timed labels, and the files that hold them."""

from phonoscope.annotation.formats import (
    SUFFIXES,
    read_annotation,
    read_labels,
    write_annotation,
    write_labels,
)
from phonoscope.annotation.phones import Labels
from phonoscope.annotation.segment import Chunk, Segment, from_chunks, to_chunks
from phonoscope.annotation.tiers import Annotation, Tier
from phonoscope.annotation.utterances import read_utterances

__all__ = [
    "SUFFIXES",
    "Annotation",
    "Chunk",
    "Labels",
    "Segment",
    "Tier",
    "from_chunks",
    "read_annotation",
    "read_labels",
    "read_utterances",
    "to_chunks",
    "write_annotation",
    "write_labels",
]

"""Times for known phones: the segmental search, held to a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phonoscope.annotation import Segment
from phonoscope.phonology import Transcript, segments, without_tone
from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.frame_scores import Array, FrameScores
from phonoscope.recognition.search.hypothesis import Times
from phonoscope.recognition.search.paths import AlignmentError, Timing, align
from phonoscope.recognition.search.segmental_decoder import (
    SegmentalDecoder,
    cut_times,
    log_scores,
    whole_ticks,
)
from phonoscope.recognition.search.vocabulary import Vocabulary

PAUSE = -1
MISMATCH_SLOPE = 0.05
TICKS_AT_ONCE = 4096


@dataclass(frozen=True)
class Alignment:
    """Segments that meet at `edges`.

    Attributes:
        tokens: The number of the transcript's token that each belongs to, or `PAUSE`. A run that
            was never fitted, such as `stɹ`, has one segment for each of its parts.
    """

    tokens: NDArray[np.integer]
    labels: list[str]
    edges: Times

    def parts(self) -> list[slice]:
        """The segments of each token."""
        spoken = np.flatnonzero(self.tokens != PAUSE)
        firsts = np.flatnonzero(np.diff(self.tokens[spoken], prepend=PAUSE))
        lasts = np.append(firsts[1:], len(spoken)) - 1
        return list(map(slice, spoken[firsts].tolist(), (spoken[lasts] + 1).tolist()))

    def locate(self, phones: Sequence[Segment]) -> NDArray[np.integer]:
        """The segment that holds the middle of each of some other phones."""
        middles = [(phone.start + phone.end) / 2 for phone in phones]
        return np.searchsorted(self.edges[1:-1], middles)


def align_transcript(
    decoder: SegmentalDecoder, frame_scores: FrameScores, transcript: Transcript
) -> Alignment:
    """A pause may fall between any two words, or any two phones if no words are marked."""
    owners, labels = _units(transcript, set(decoder.vocabularies.fitted.labels))
    ticks, weights = whole_ticks(frame_scores), decoder.weights
    if np.count_nonzero(owners != PAUSE) > ticks:
        raise AlignmentError(
            f"{frame_scores.name} lasts {frame_scores.duration:.2f} s, too short for its "
            f"transcript of {len(transcript.phones)}: a phone needs at least 10 ms."
        )
    vocabulary = decoder.vocabularies.vocabulary(sorted(set(labels) - {SILENCE}))
    column = {label: number for number, label in enumerate(vocabulary.labels)}
    scores = np.empty((ticks, len(column)), np.float32)
    for start in range(0, ticks, TICKS_AT_ONCE):
        rows = slice(start, min(start + TICKS_AT_ONCE, ticks))
        scores[rows] = _tick_scores(decoder, vocabulary, frame_scores.embeddings[rows])
    cuts = np.arange(ticks + 1)
    openings = frame_scores.boundary_logits.take(cuts, mode="clip")
    timing = Timing(cuts, openings, weights.aligned_duration * vocabulary.durations)
    try:
        path = align(
            scores, [column[label] for label in labels], optional=owners == PAUSE, timing=timing
        )
    except AlignmentError as error:
        raise AlignmentError(
            f"The transcript does not fit {frame_scores.name}: the audio ends before it does."
        ) from error
    edges = cut_times(frame_scores, np.append(path.starts, ticks))
    return Alignment(owners[path.units], [labels[unit] for unit in path.units], edges)


def _tick_scores(decoder: SegmentalDecoder, vocabulary: Vocabulary, embeddings: Array) -> Array:
    """Each label's score below the best of all, with bad mismatches made nearly equal.

    Otherwise a mistaken phone is squeezed into one tick, and a neighbour takes its sound.
    """
    weights, ones = decoder.weights, np.ones(len(embeddings), int)
    scores = log_scores(vocabulary, embeddings, ones, floor=weights.inventory_floor)
    scores -= log_scores(decoder.vocabularies.fitted, embeddings, ones).max(1, keepdims=True)
    softened = MISMATCH_SLOPE * (scores + weights.worst_mismatch) - weights.worst_mismatch
    return np.multiply(weights.aligned_tick, np.maximum(scores, softened), dtype=np.float32)


def _units(transcript: Transcript, fitted: set[str]) -> tuple[np.ndarray, list[str]]:
    """Each unit's token and label."""
    word_ends = {end for _, end in transcript.words}
    owners, labels = [PAUSE], [SILENCE]
    for number, phone in enumerate(transcript.phones):
        for part in [phone] if {phone, without_tone(phone)} & fitted else segments(phone):
            owners.append(number)
            labels.append(part)
        if not word_ends or number + 1 in word_ends:
            owners.append(PAUSE)
            labels.append(SILENCE)
    return np.array(owners), labels

"""Times for known phones: the segmental search, held to a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from phonoscope.annotation import Segment
from phonoscope.phonology import Transcript
from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.frame_scores import Array, FrameScores
from phonoscope.recognition.search.hypothesis import Times
from phonoscope.recognition.search.paths import AlignmentError, Path, Timing, align
from phonoscope.recognition.search.segmental_decoder import (
    SegmentalDecoder,
    cut_times,
    log_scores,
    whole_ticks,
)
from phonoscope.recognition.search.vocabulary import Vocabulary

PAUSE = -1
ANY_SPEECH = "*"  # the label of a filler, which fits all speech equally
# A filler before or after the whole text. It earns a little more on each tick, so that a short
# first word is not found by chance in an untranscribed opening.
OUTER_SPEECH, OUTER_BONUS = "**", 0.3
MISMATCH_SLOPE = 0.05
TICKS_AT_ONCE = 4096


@dataclass(frozen=True)
class Alignment:
    """Segments that meet at `edges`.

    Attributes:
        tokens: The number of the transcript's token that each belongs to, or `PAUSE`. A run that
            was never fitted, such as `stɹ`, has one segment for each of its parts.
        costs: How far each falls short of a perfect fit, in its sound, length and opening.
        speech: How many ticks of each sound like speech.
    """

    tokens: NDArray[np.integer]
    labels: list[str]
    edges: Times
    costs: Array
    speech: NDArray[np.integer]

    def parts(self) -> list[slice]:
        """The segments of each token."""
        spoken = np.flatnonzero(self.tokens != PAUSE)
        if not len(spoken):
            return []
        firsts = np.flatnonzero(np.diff(self.tokens[spoken], prepend=PAUSE))
        lasts = np.append(firsts[1:], len(spoken)) - 1
        return list(map(slice, spoken[firsts].tolist(), (spoken[lasts] + 1).tolist()))

    def locate(self, phones: Sequence[Segment]) -> NDArray[np.integer]:
        """The segment that holds the middle of each of some other phones."""
        middles = [(phone.start + phone.end) / 2 for phone in phones]
        return np.searchsorted(self.edges[1:-1], middles)


@dataclass(frozen=True)
class TickScores:
    """What each of some labels earns on each tick, as the search takes it."""

    frame_scores: FrameScores
    columns: dict[str, int]
    scores: Array
    timing: Timing
    is_speech: NDArray[np.bool_]

    @classmethod
    def of(cls, decoder: SegmentalDecoder, frame_scores: FrameScores, labels: set[str]) -> Self:
        fillers = [ANY_SPEECH, OUTER_SPEECH]
        vocabulary = decoder.vocabularies.vocabulary(sorted(labels - {SILENCE, *fillers}))
        columns = {label: number for number, label in enumerate([*vocabulary.labels, *fillers])}
        ticks = whole_ticks(frame_scores)
        scores, is_speech = np.empty((ticks, len(columns)), np.float32), np.empty(ticks, bool)
        for start in range(0, ticks, TICKS_AT_ONCE):
            rows = slice(start, min(start + TICKS_AT_ONCE, ticks))
            embeddings = frame_scores.embeddings[rows]
            scores[rows], is_speech[rows] = _tick_scores(decoder, vocabulary, embeddings)
        cuts = np.arange(ticks + 1)
        openings = frame_scores.boundary_logits.take(cuts, mode="clip")
        durations = np.pad(vocabulary.durations, ((0, 0), (0, 2)))  # a filler may last any time
        timing = Timing(cuts, openings, decoder.weights.aligned_duration * durations)
        return cls(frame_scores, columns, scores, timing, is_speech)

    def alignment(self, path: Path, tokens: NDArray[np.integer], labels: list[str]) -> Alignment:
        columns = np.array([self.columns[label] for label in labels])
        sizes = path.ends - path.starts
        earned = self.scores[np.arange(len(self.scores)), np.repeat(columns, sizes)]
        durations = self.timing.durations[sizes.clip(max=len(self.timing.durations) - 1), columns]
        costs = -np.add.reduceat(earned, path.starts) - durations
        costs[1:] -= self.timing.boundaries[path.starts[1:]].clip(max=0)
        speech = np.add.reduceat(self.is_speech.astype(int), path.starts)
        edges = cut_times(self.frame_scores, np.append(path.starts, len(self.scores)))
        return Alignment(tokens, labels, edges, costs, speech)


def align_transcript(
    decoder: SegmentalDecoder, frame_scores: FrameScores, transcript: Transcript
) -> Alignment:
    """A pause may fall between any two words, or any two phones if no words are marked."""
    owners, labels = _units(decoder, transcript)
    refuse_crowding(frame_scores, int((owners != PAUSE).sum()))
    table = TickScores.of(decoder, frame_scores, set(labels))
    columns = [table.columns[label] for label in labels]
    try:
        path = align(table.scores, columns, optional=owners == PAUSE, timing=table.timing)
    except AlignmentError as error:
        raise AlignmentError(
            f"The transcript does not fit {frame_scores.name}: the audio ends before it does."
        ) from error
    return table.alignment(path, owners[path.units], [labels[unit] for unit in path.units])


def refuse_crowding(frame_scores: FrameScores, phones: int) -> None:
    if max(phones, 1) > whole_ticks(frame_scores):
        raise AlignmentError(
            f"{frame_scores.name} lasts {frame_scores.duration:.2f} s, too short for its "
            f"transcript of {phones}: a phone needs at least 10 ms."
        )


def _tick_scores(
    decoder: SegmentalDecoder, vocabulary: Vocabulary, embeddings: Array
) -> tuple[Array, NDArray[np.bool_]]:
    """Each label's score below the best of all, then the fillers'; and whether each tick is speech.

    Bad mismatches are made nearly equal. Otherwise a mistaken phone is squeezed into one tick, and
    a neighbour takes its sound.
    """
    weights, ones = decoder.weights, np.ones(len(embeddings), int)
    free = log_scores(decoder.vocabularies.fitted, embeddings, ones)
    speech = free[:, 1:].max(1)
    known = log_scores(vocabulary, embeddings, ones, floor=weights.inventory_floor)
    filler = speech - weights.filler_mismatch
    scores = np.column_stack([known, filler, filler + OUTER_BONUS])
    scores -= np.maximum(speech, free[:, 0])[:, None]
    softened = MISMATCH_SLOPE * (scores + weights.worst_mismatch) - weights.worst_mismatch
    return np.maximum(scores, softened) * np.float32(weights.aligned_tick), speech > free[:, 0]


def _units(decoder: SegmentalDecoder, transcript: Transcript) -> tuple[np.ndarray, list[str]]:
    """Each unit's token and label."""
    word_ends = {end for _, end in transcript.words}
    owners, labels = [PAUSE], [SILENCE]
    for number, phone in enumerate(transcript.phones):
        for part in decoder.vocabularies.units(phone):
            owners.append(number)
            labels.append(part)
        if not word_ends or number + 1 in word_ends:
            owners.append(PAUSE)
            labels.append(SILENCE)
    return np.array(owners), labels

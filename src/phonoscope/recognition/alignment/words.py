"""Times for words and their phones, in a text of any length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from phonoscope.recognition.alignment.anchors import Anchor, find_anchors
from phonoscope.recognition.alignment.forced import (
    ANY_SPEECH,
    OUTER_SPEECH,
    PAUSE,
    Alignment,
    TickScores,
    refuse_crowding,
)
from phonoscope.recognition.alignment.word_graph import Token, WordGraph
from phonoscope.recognition.clock import TICK_SECONDS
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.search.paths import AlignmentError, Pruning, search
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder, whole_ticks
from phonoscope.text.g2p import Word

LONGEST_WHOLE_TICKS = 2000
LONGEST_UNANCHORED_WORDS = 300
# An anchor may be a little off, so the words just before it are aligned again with the next piece.
FEWEST_REDONE_WORDS, MOST_REDONE_WORDS = 3, 12
PRUNING = Pruning(exact_cells=100_000_000, most_active_arcs=4000)


@dataclass(frozen=True)
class Piece:
    """Some words, aligned to `frame_scores`, which start `offset` ticks into those of the text.

    Attributes:
        tokens: What the numbers in `alignment.tokens` stand for.
    """

    words: Sequence[Word]
    frame_scores: FrameScores
    offset: int
    alignment: Alignment
    tokens: list[Token]


def align_words(
    decoder: SegmentalDecoder, frame_scores: FrameScores, words: Sequence[Word]
) -> Iterator[Piece]:
    """Pieces that tile the words and the audio. A short recording is one piece."""
    refuse_crowding(frame_scores, sum(not word.is_optional for word in words))
    end = Anchor(len(words), whole_ticks(frame_scores))
    anchors = []
    if end.tick > LONGEST_WHOLE_TICKS:
        anchors = find_anchors(words, decoder.recognize(frame_scores).segments(None))
        if not anchors and len(words) > LONGEST_UNANCHORED_WORDS:
            raise AlignmentError(
                f"The transcript does not fit {frame_scores.name}: no passage of it is heard there."
            )
    start = Anchor(0, 0)
    for anchor in anchors:
        piece = _aligned(decoder, frame_scores, words, start, anchor)
        if kept := _before_the_end(piece):
            yield kept
            start = Anchor(
                start.word + len(kept.words), start.tick + whole_ticks(kept.frame_scores)
            )
    yield _aligned(decoder, frame_scores, words, start, end)


def _aligned(
    decoder: SegmentalDecoder, whole: FrameScores, text: Sequence[Word], start: Anchor, end: Anchor
) -> Piece:
    is_last = end.tick == whole_ticks(whole)
    frame_scores = whole if is_last and not start.tick else whole.excerpt(start.tick, end.tick)
    words = text[start.word : end.word]
    network = WordGraph(words, decoder.vocabularies.units)
    table = TickScores.of(decoder, frame_scores, set(network.sounds) - {None})
    path = search(table.scores, network.graph(table.columns), timing=table.timing, pruning=PRUNING)
    labels = [network.sounds[arc].replace(OUTER_SPEECH, ANY_SPEECH) for arc in path.units]
    alignment = table.alignment(path, network.owners[path.units], labels)
    return Piece(words, frame_scores, start.tick, alignment, network.tokens)


def _before_the_end(piece: Piece) -> Piece | None:
    """Up to the end of one of its last words: that with the longest pause after it."""
    alignment, count = piece.alignment, len(piece.words)
    spoken = np.flatnonzero(alignment.tokens != PAUSE)
    words = np.array([piece.tokens[token].word for token in alignment.tokens[spoken]], int)
    lasts = np.flatnonzero(np.diff(words) > 0)
    lasts = lasts[words[lasts] < count - FEWEST_REDONE_WORDS][-MOST_REDONE_WORDS:]
    if not len(lasts):
        return None
    pauses = alignment.edges[spoken[lasts + 1]] - alignment.edges[spoken[lasts] + 1]
    last = lasts[::-1][pauses[::-1].argmax()]
    size = spoken[last] + 1
    ticks = round(alignment.edges[size] / TICK_SECONDS)
    kept = Alignment(
        alignment.tokens[:size],
        alignment.labels[:size],
        np.append(alignment.edges[:size], ticks * TICK_SECONDS),
        alignment.costs[:size],
        alignment.speech[:size],
    )
    frame_scores = piece.frame_scores.excerpt(0, ticks)
    return Piece(piece.words[: words[last] + 1], frame_scores, piece.offset, kept, piece.tokens)

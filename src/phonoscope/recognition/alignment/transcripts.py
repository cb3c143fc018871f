"""A whole transcript, of phones or in ordinary spelling, timed and judged."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from statistics import fmean

import numpy as np

from phonoscope.annotation import Segment
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import Transcript
from phonoscope.recognition.alignment.forced import ANY_SPEECH, PAUSE, Alignment, align_transcript
from phonoscope.recognition.alignment.words import Piece, align_words
from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.clock import TICK_SECONDS
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.pronunciation.goodness import score_pronunciation
from phonoscope.recognition.pronunciation.misfit import Mismatch, report_misfit
from phonoscope.recognition.search.hypothesis import TIME_DIGITS
from phonoscope.recognition.search.paths import AlignmentError
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder
from phonoscope.text.g2p import SPOKEN_NOISE, Lexicon, Word

SHORTEST_UNTRANSCRIBED_TICKS = 50
POOR_FIT = "the transcript does not fit well"


@dataclass(frozen=True)
class Utterance:
    """A stretch of a transcript. The segment's score is how well it fits, from 0 to 1."""

    segment: Segment
    note: str = ""
    is_aligned: bool = True


@dataclass
class Timed:
    """What is found in one speaker's speech.

    `unknown` are words whose phones were guessed. `phrases` are a speller's text between pauses.
    """

    phones: list[Segment] = field(default_factory=list)
    words: list[Segment] = field(default_factory=list)
    utterances: list[Utterance] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    phrases: list[Segment] = field(default_factory=list)

    def add(self, other: "Timed", times: dict[float, float], offset: float) -> None:
        """Append `other`, whose clock starts at `offset`. Its `times` go to exact places."""

        def moved(segment: Segment) -> Segment:
            edges = segment.start, segment.end
            start, end = (times.get(t, round(t + offset, TIME_DIGITS)) for t in edges)
            return Segment(segment.text, start, end, segment.score)

        self.phones += map(moved, other.phones)
        self.words += map(moved, other.words)
        self.utterances += (replace(u, segment=moved(u.segment)) for u in other.utterances)
        self.phrases += map(moved, other.phrases)
        self.unknown += other.unknown


def time_phones(decoder: SegmentalDecoder, scores: FrameScores, transcript: Transcript) -> Timed:
    alignment = align_transcript(decoder, scores, transcript)
    heard = decoder.recognize(scores).segments(decoder.calibration)
    goodness = score_pronunciation(decoder, scores, alignment)
    report_misfit(scores.name, alignment, goodness, heard)
    phones = goodness.phones(alignment, transcript.tokens)
    words = [
        Segment("".join(transcript.tokens[first:end]), phones[first].start, phones[end - 1].end)
        for first, end in transcript.words
    ]
    fit = Mismatch.of(alignment).fit
    whole = Segment(" ".join(transcript.tokens), phones[0].start, phones[-1].end, fit)
    return Timed(phones, words, [Utterance(whole)])


def time_text(decoder: SegmentalDecoder, scores: FrameScores, text: str, lexicon: Lexicon) -> Timed:
    words = lexicon.words(text)
    if not words:
        raise PhonoscopeError(f"The transcript of {scores.name} holds no words.")
    pieces = list(align_words(decoder, scores, words))
    timed = _whole(decoder, scores, pieces)
    timed.unknown = [word.text for word in words if word.is_unknown]
    # A long recording may be of one part of its text.
    is_mostly_skipped = len(pieces) == 1 and 2 * len(timed.words) < sum(
        not w.is_optional for w in words
    )
    if is_mostly_skipped or sum(map(_mismatch, pieces), Mismatch()).is_hopeless:
        raise AlignmentError(
            f"The transcript does not fit {scores.name}: its words are not heard there."
        )
    return timed


def time_words(decoder: SegmentalDecoder, scores: FrameScores, words: list[Word]) -> Timed:
    """As `time_text`, however badly the words fit."""
    return _whole(decoder, scores, list(align_words(decoder, scores, words)))


def _whole(decoder: SegmentalDecoder, scores: FrameScores, pieces: list[Piece]) -> Timed:
    timed = Timed()
    for piece in pieces:
        exact = {piece.frame_scores.duration: scores.duration} if piece is pieces[-1] else {}
        timed.add(_timed(decoder, piece), exact, piece.offset * TICK_SECONDS)
    return timed


def _timed(decoder: SegmentalDecoder, piece: Piece) -> Timed:
    alignment, timed = piece.alignment, Timed()
    edges, said = alignment.edges.tolist(), set()
    is_filler = np.array(alignment.labels) == ANY_SPEECH
    plain = replace(alignment, labels=np.where(is_filler, SILENCE, alignment.labels).tolist())
    goodness = score_pronunciation(decoder, piece.frame_scores, plain).scores * ~is_filler
    scores = goodness.astype(float).round(4).tolist()
    parts = [(piece.tokens[alignment.tokens[part.start]], part) for part in alignment.parts()]
    for number, group in groupby(parts, key=lambda each: each[0].word):
        phones = [
            Segment(token.label, edges[part.start], edges[part.stop], min(scores[part]))
            for token, part in group
        ]
        word, score = piece.words[number], round(fmean(each.score or 0 for each in phones), 4)
        timed.words.append(whole := Segment(word.text, phones[0].start, phones[-1].end, score))
        timed.phones += phones if word.is_labelled else [replace(whole, text=SPOKEN_NOISE)]
        said.add(number)
    if timed.words:
        text, (first, last) = _joined(timed.words), (timed.words[0], timed.words[-1])
        mismatch = _mismatch(piece)
        note = POOR_FIT if mismatch.is_doubtful else ""
        timed.utterances.append(Utterance(Segment(text, first.start, last.end, mismatch.fit), note))
    unsaid = [w for n, w in enumerate(piece.words) if n not in said and not w.is_optional]
    if unsaid:
        skipped = Segment(" ".join(word.text for word in unsaid), edges[0], edges[-1], 0.0)
        timed.utterances.append(Utterance(skipped, "these words are not heard", is_aligned=False))
    timed.utterances += _untranscribed(alignment)
    return timed


def _mismatch(piece: Piece) -> Mismatch:
    """Of the words that have phones. Notes and untranscribed speech are no fault."""
    words = [
        None if t == PAUSE else piece.words[piece.tokens[t].word] for t in piece.alignment.tokens
    ]
    return Mismatch.of(piece.alignment, np.array([bool(word and word.parts) for word in words]))


def _untranscribed(alignment: Alignment) -> Iterator[Utterance]:
    """Stretches between words that hold a good deal of speech."""
    for is_gap, run in groupby(
        range(len(alignment.labels)), lambda i: alignment.tokens[i] == PAUSE
    ):
        fillers = [index for index in run if alignment.labels[index] == ANY_SPEECH]
        if is_gap and alignment.speech[fillers].sum() >= SHORTEST_UNTRANSCRIBED_TICKS:
            start, end = alignment.edges[[fillers[0], fillers[-1] + 1]].tolist()
            yield Utterance(Segment("", start, end, 0.0), "speech that is not in the transcript")


def _joined(words: list[Segment]) -> str:
    return " ".join(word.text for word in words)

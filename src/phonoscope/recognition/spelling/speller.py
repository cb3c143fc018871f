"""Text from a speller's scores, and then its times from the aligner."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

import numpy as np

from phonoscope.annotation import Segment
from phonoscope.audio.speakers import Owns
from phonoscope.recognition.alignment.transcripts import Timed, time_words
from phonoscope.recognition.clock import TICK_SECONDS, TICKS_PER_FRAME
from phonoscope.recognition.frame_scores import Array, FrameScores
from phonoscope.recognition.search.paths import AlignmentError
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder, whole_ticks
from phonoscope.recognition.spelling.beam_search import best_letters
from phonoscope.recognition.spelling.language_model import LanguageModel
from phonoscope.recognition.spelling.syllables import in_syllables
from phonoscope.recognition.spelling.writing import SPACE, Writing

PAUSE_FRAMES = 25  # of silence, that end a phrase
LONGEST_PHRASE_FRAMES = 750
MARGIN_FRAMES = 10


class Speller:
    def __init__(self, writing: Writing, grams: np.ndarray, aligner: SegmentalDecoder) -> None:
        self.writing, self._aligner = writing, aligner
        self._letters = ["", *writing.letters]
        self._language = LanguageModel(grams.astype(int), len(self._letters))

    def words(self, letter_scores: Array) -> list[list[str]]:
        letters = [self._letters[number] for number in best_letters(letter_scores, self._language)]
        letters = list(in_syllables(letters, self.writing.syllables))
        return [list(word) for is_space, word in groupby(letters, SPACE.__eq__) if not is_space]

    def transcribe(self, scores: FrameScores, owns: Owns | None = None) -> Timed:
        """With `owns`, only the phrases that are this channel's own, and no crosstalk."""
        timed = Timed()
        for first, end in _phrases(scores):
            first, end = first * TICKS_PER_FRAME, min(end * TICKS_PER_FRAME, whole_ticks(scores))
            excerpt, found = scores.excerpt(first, end), Timed()
            spelled = self.words(excerpt.letter_scores)
            words = [word for letters in spelled for word in self.writing.words(letters)]
            if not words or (owns and not owns(first * TICK_SECONDS, end * TICK_SECONDS)):
                continue
            with suppress(AlignmentError):  # the text still stands
                found = time_words(self._aligner, excerpt, words)
            placed = found.words or [Segment("", 0, excerpt.duration)]
            phrase = Segment(" ".join(word.text for word in words), placed[0].start, placed[-1].end)
            found = Timed(found.phones, found.words * self.writing.has_words, phrases=[phrase])
            timed.add(found, {}, first * TICK_SECONDS)
        return timed


def _phrases(scores: FrameScores) -> Iterator[tuple[int, int]]:
    """Frames between pauses. A speller that never heard long silence would write in it."""
    if not len(scores.activations) or not len(
        spoken := np.flatnonzero(scores.activations[:, 0] < 0)
    ):
        return
    for run in np.split(spoken, np.flatnonzero(np.diff(spoken) > PAUSE_FRAMES) + 1):
        first, end = max(0, int(run[0]) - MARGIN_FRAMES), int(run[-1]) + 1 + MARGIN_FRAMES
        while min(end, len(scores.activations)) - first > LONGEST_PHRASE_FRAMES:
            middle = first + LONGEST_PHRASE_FRAMES // 2
            later = slice(middle, first + LONGEST_PHRASE_FRAMES - MARGIN_FRAMES)
            cut = middle + int(scores.activations[later, 0].argmax())
            yield first, cut
            first = cut
        yield first, end

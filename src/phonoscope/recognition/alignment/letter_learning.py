"""What the letters of an unknown spelling sound like, learned from transcribed speech."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from phonoscope.recognition.alignment.forced import PAUSE
from phonoscope.recognition.alignment.words import Piece, align_words
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.search.paths import AlignmentError
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder
from phonoscope.text.g2p import Lexicon, Phone, Spelling, Variant
from phonoscope.text.g2p.letters import guess
from phonoscope.text.g2p.pronunciations import Variants, merged

PASSES = 2
MOST_SECONDS = 1200  # of speech; more teaches the letters little
PRIOR_STRENGTH = 5.0  # the first guess counts for this many occurrences
LEAST_SHARE, LEAST_SILENT_SHARE = 0.08, 0.02

Counts = dict[str, Counter[tuple[Phone, ...]]]


def learn_letters(
    decoder: SegmentalDecoder, lexicon: Lexicon, utterances: Sequence[tuple[FrameScores, str]]
) -> Lexicon:
    """Viterbi training of how often each letter has each of the sounds that it may have."""
    for _ in range(PASSES):
        counts: Counts = defaultdict(Counter)
        for piece in _pieces(decoder, lexicon, utterances):
            _count(piece, counts)
        table = {
            each: _estimated(each, found) for each, found in counts.items() if _is_letter(each)
        }
        lexicon = replace(lexicon, learned=Spelling(table))
    return lexicon


def _pieces(
    decoder: SegmentalDecoder, lexicon: Lexicon, utterances: Sequence[tuple[FrameScores, str]]
) -> Iterator[Piece]:
    seconds = 0.0
    for frame_scores, text in utterances:
        with suppress(AlignmentError):  # reported when the utterance is aligned in earnest
            for piece in align_words(decoder, frame_scores, lexicon.words(text)):
                yield piece
                if (seconds := seconds + piece.frame_scores.duration) > MOST_SECONDS:
                    return


def _count(piece: Piece, counts: Counts) -> None:
    tokens = [piece.tokens[number] for number in piece.alignment.tokens if number != PAUSE]
    chosen = {(token.word, token.part): token.variant for token in tokens if token.part is not None}
    for number in {word for word, _ in chosen}:
        for place, part in enumerate(piece.words[number].parts):
            variant = chosen.get((number, place))
            counts[part.letters][() if variant is None else part.variants[variant].phones] += 1


def _estimated(grapheme: str, counts: Counter[tuple[Phone, ...]]) -> Variants:
    prior = [Variant(phones, PRIOR_STRENGTH * share) for phones, share in guess(grapheme)]
    variants = merged([*prior, *(Variant(*each) for each in counts.items())])
    return tuple(
        Variant(phones, round(share, 2))
        for rank, (phones, share) in enumerate(variants)
        if rank == 0 or share >= (LEAST_SHARE if phones else LEAST_SILENT_SHARE)
    )


def _is_letter(grapheme: str) -> bool:
    return unicodedata.category(grapheme[0])[0] in "LM" or grapheme in "'7"

"""What was to be said, as phones in words."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import Transcript
from phonoscope.recognition.alignment.words import align_words
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder
from phonoscope.text.g2p import Lexicon


@dataclass(frozen=True)
class Expected:
    """`words` has the text of each of the transcript's."""

    transcript: Transcript
    words: list[str]

    @classmethod
    def of_phones(cls, transcript: Transcript) -> Self:
        return cls(transcript, ["".join(transcript.tokens[a:b]) for a, b in transcript.words])

    @classmethod
    def of_text(
        cls, decoder: SegmentalDecoder, scores: FrameScores, text: str, lexicon: Lexicon
    ) -> Self:
        """Of a word's pronunciations, the one that the speaker came nearest to."""
        words = [word for word in lexicon.words(text) if not word.is_optional]
        if not words:
            raise PhonoscopeError(f"The text for {scores.name} holds no words.")
        chosen, first = dict[tuple[int, int | None], int | None](), 0
        for piece in align_words(decoder, scores, words):
            tokens = (piece.tokens[number] for number in piece.alignment.tokens if number >= 0)
            chosen |= {(first + each.word, each.part): each.variant for each in tokens}
            first += len(piece.words)
        phones = [
            [
                p
                for n, part in enumerate(word.parts)
                for p in part.variants[chosen.get((w, n)) or 0].phones
            ]
            for w, word in enumerate(words)
        ]
        for word, own in zip(words, phones, strict=True):
            if not own or not all(phone.sounds for phone in own):
                raise PhonoscopeError(
                    f"{scores.name}: how {word.text!r} should sound is not known. Write it out, or "
                    "give it in a dictionary."
                )
        flat = [phone for own in phones for phone in own]
        spans = list(pairwise(accumulate(map(len, phones), initial=0)))
        transcript = Transcript([p.label for p in flat], [p.sounds[0] for p in flat], spans)
        return cls(transcript, [word.text for word in words])

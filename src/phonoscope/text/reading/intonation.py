"""The tune of a sentence, which minutes of read speech hold too few questions to teach."""

from collections.abc import Sequence

from anyascii import anyascii

from phonoscope.text.alphabet import SPACE
from phonoscope.text.reading.ipa_words import PRIMARY
from phonoscope.text.reading.sentences import Gap, Sentence

QUESTION_WORDS = {"WHAT", "WHY", "WHO", "WHOM", "WHOSE", "WHERE", "WHEN", "WHICH", "HOW"}
LEAD_INS = {"AND", "BUT", "SO", "THEN", "WELL", "IN", "TO", "FOR", "AT", "BY", "ON", "WITH", "FROM"}
AUXILIARIES = {
    "AM", "IS", "ARE", "WAS", "WERE", "DO", "DOES", "DID", "HAVE", "HAS", "HAD", "CAN", "COULD",
    "WILL", "WOULD", "SHALL", "SHOULD", "MAY", "MIGHT", "MUST", "WON'T", "CAN'T",
}  # fmt: skip
SONOROUS = "aeiouymnlrw"
VOICELESS_SHARE = 0.1  # No rise is heard in an S, so it takes little of one.
LETTERS_OF_A_RISE = 5  # in a word whose stress is not written


def rises(sentence: Sentence, *, is_english: bool) -> bool:
    """Questions do, except English ones that ask with a word such as why."""
    if sentence.gaps[-1] != Gap.QUESTION or not is_english:
        return sentence.gaps[-1] == Gap.QUESTION
    rising = True
    for index, word in enumerate(sentence.words):
        if index == 0 or sentence.gaps[index] or sentence.words[index - 1] in LEAD_INS:
            opens = index < 2 or any(sentence.gaps[index - 1 : index + 1])
            if opens and word.partition("'")[0] in QUESTION_WORDS:
                rising = False
            elif opens and (word in AUXILIARIES or word.removesuffix("N'T") in AUXILIARIES):
                rising = True
    return rising


def shares_of_rise(symbols: Sequence[str]) -> list[float]:
    """How fast the pitch climbs during each symbol: from the last word's stress to its end."""
    end = len(symbols) - 1
    word = end - symbols[end - 1 :: -1].index(SPACE)
    stresses = [index for index in range(word, end) if symbols[index] == PRIMARY]
    start = stresses[-1] if stresses else max(word, end - LETTERS_OF_A_RISE)
    return [_sonority(each) * (start <= index < end) for index, each in enumerate(symbols)]


def _sonority(symbol: str) -> float:
    is_sonorous = any(letter in SONOROUS for letter in anyascii(symbol).lower()) or symbol in "ə˞ːʌ"
    return 1.0 if is_sonorous else VOICELESS_SHARE

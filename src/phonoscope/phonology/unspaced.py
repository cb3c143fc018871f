"""IPA typed without spaces, cut into phones that keep their spelling."""

import re
import unicodedata
from itertools import pairwise

from phonoscope.phonology.ipa import Letter, segment_letters
from phonoscope.phonology.notations import is_readable

_GLIDES = "jwɥɰɹ"
_OFFGLIDES = "ɪʊʏ"
_NON_SYLLABIC = "\u032f"
_OPENS_A_SYLLABLE = re.compile("[ˈˌ.]")
_TIES = "\u0361\u035c"


def is_syllable(token: str) -> bool:
    """Whether a token holds a vowel and a consonant, and so is more than one phone.

    `aɪ`, `aw`, `w͡a`, `tʃ` and `ŋ͡m` do not.
    """
    letters = [letter for segment in segment_letters(token) for letter in segment]
    return any(
        not first.tied
        and first.has("syl") != second.has("syl")
        and not (second.base in _GLIDES and second is letters[-1])
        for first, second in pairwise(letters)
    )


def split_phones(word: str) -> list[str]:
    """Affricates, tied letters and diphthongs such as `aɪ` and `ai̯` stay whole."""
    pieces = [""]
    for symbol in word:
        last = pieces[-1].strip(_TIES)
        opens = _is_letter(symbol) or _OPENS_A_SYLLABLE.match(symbol) or _is_stress(symbol, last)
        if opens and is_readable(last) and any(map(_is_letter, last)):
            pieces.append("")
        pieces[-1] += symbol
    phones = pieces[:1]
    for piece in pieces[1:]:
        if not any(map(_is_letter, piece)) or _are_one_phone(phones[-1], piece):
            phones[-1] += piece
        else:
            phones.append(piece)
    return phones


def _is_letter(symbol: str) -> bool:
    return (symbol == "!" or unicodedata.category(symbol) in ("Ll", "Lo")) and is_readable(symbol)


def _is_stress(symbol: str, before: str) -> bool:
    """After a vowel, an apostrophe is no ejective."""
    return symbol in "'’" and any(map(_is_letter, before)) and _last_letter(before).has("syl")


def _last_letter(piece: str) -> Letter:
    return segment_letters(piece.strip(_TIES))[-1][-1]


def _are_one_phone(first: str, second: str) -> bool:
    if first[-1] in _TIES:
        return True
    if not _is_letter(second[0]):
        return False
    before, after = _last_letter(first), _last_letter(second)
    if before.has("syl") and after.has("syl"):
        return after.base in _OFFGLIDES or _NON_SYLLABIC in after.marks
    letters = [each for segment in segment_letters(first + second.strip(_TIES)) for each in segment]
    return len(letters) == 2 and letters[0].tied

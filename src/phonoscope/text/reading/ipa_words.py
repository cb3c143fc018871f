"""Words in IPA, as the text models read them: one symbol a code point, beside words in capitals."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import FEATURE_NAMES, features, normalize, segments, without_tone
from phonoscope.phonology.arpabet import looks_like_arpabet
from phonoscope.phonology.unspaced import split_phones
from phonoscope.text.alphabet import IPA_LETTERS

PRIMARY, SECONDARY = "ˈ", "ˌ"
STRESSES = PRIMARY + SECONDARY
_STRESS_OF_DIGIT = {"1": PRIMARY, "2": SECONDARY}
_TIES = str.maketrans("", "", "\u0361\u035c")
# Where PanPhon's features would choose another, or cannot tell.
_STAND_INS = {
    "ɐ": "a", "ɒ": "ɑ", "ç": "x", "χ": "x", "ʀ": "ʁ", "œ": "ø", "ʏ": "y", "ʉ": "u", "ɫ": "l",
    "ʍ": "w", "ɦ": "h", "ʋ": "v", "ʲ": "j", "ʷ": "w",
}  # fmt: skip
_AMERICAN = (
    ("[ːʰ]", ""), ("r", "ɹ"), ("ɾ", "t"), ("əʊ|o(?!ʊ)", "oʊ"), ("e(?!ɪ)", "ɛ"), ("a(?![ɪʊ])", "ɑ"),
    ("ɜ[ɹ˞]?", "ɜ˞"), ("ˈəɹ", "ˈɜ˞"), ("əɹ", "ə˞"), ("ˈə", "ˈʌ"), ("ɨ", "ɪ"),
)  # fmt: skip


def ipa_symbols(phone: str) -> str:
    """A canonical phone without its tie. Marks are symbols of their own, but ç is one letter."""
    return unicodedata.normalize("NFD", phone).translate(_TIES).replace("c\u0327", "ç")


def stressed_phones(arpabet: Iterable[str]) -> list[str]:
    """The symbols of each phone. Stress stands before its vowel, so syllables need no finding."""
    return [
        _STRESS_OF_DIGIT.get(each[-1], "") + ipa_symbols(normalize(each, "arpabet"))
        for each in arpabet
    ]


def is_ipa(word: str) -> bool:
    """Spelled words are in capitals, or in a script that has none."""
    return any(symbol.islower() for symbol in word)


def typed_symbols(typed: str, *, is_english: bool) -> str:
    """IPA as people type it, in the symbols that the models learned. Spaces divide words.

    If every piece between spaces is one phone, as in a dictionary, they are one word. ARPAbet is
    read too. A phone that the models lack becomes the nearest that they have.
    """
    pieces = typed.split()
    if len(pieces) > 1 and typed.isupper() and looks_like_arpabet(set(pieces)):
        return "".join(stressed_phones(pieces))
    if all(len(split_phones(piece.strip(STRESSES) or "a")) == 1 for piece in pieces):
        pieces = ["".join(pieces)]
    words = [_word(piece) for piece in pieces]
    if not all(words):
        raise PhonoscopeError(f"{typed!r} holds no phones.")
    return " ".join(map(_american, words) if is_english else words)


def _word(typed: str) -> str:
    word, stress = "", ""
    for part in re.split(f"([{STRESSES}])", typed.replace("'", PRIMARY)):
        if part in (PRIMARY, SECONDARY):
            stress = part
            continue
        for run in filter(None, re.split("[.‿-]", part)):
            for segment in segments(without_tone(normalize(run))):
                if stress and features(segment)[0, FEATURE_NAMES.index("syl")] > 0:
                    word, stress = word + stress, ""
                symbols = ipa_symbols(segment)
                word += "ə" * ("\u0329" in symbols) + "".join(map(_learned, symbols))
    return word


@cache
def _learned(symbol: str) -> str:
    if symbol in IPA_LETTERS or symbol in _STAND_INS:
        return _STAND_INS.get(symbol, symbol)
    if unicodedata.category(symbol) not in ("Ll", "Lo"):  # a mark
        return ""
    letters = [each for each in IPA_LETTERS if unicodedata.category(each) in ("Ll", "Lo")]
    return min(letters, key=lambda each: np.abs(features(each) - features(symbol)[0]).sum())


def _american(word: str) -> str:
    """English was learned in CMUdict's symbols, and always with its stress."""
    for pattern, symbols in _AMERICAN:
        word = re.sub(pattern, symbols, word)
    return word if PRIMARY in word else re.sub("(?=[aeiouæɑɔɛɜɪʊʌ])", PRIMARY, word, count=1)

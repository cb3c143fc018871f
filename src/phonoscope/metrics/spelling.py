"""Error rates of written text: characters, words and tones."""

import unicodedata
from collections.abc import Sequence

import regex
from anyascii import anyascii

from phonoscope.metrics.wer import word_error_rate
from phonoscope.phonology.symbols import TONE_ACCENTS, TONE_LETTERS

_ACCENT = regex.compile(f"[{''.join(TONE_ACCENTS)}]")
# Digits are tones only after a letter. A 7 is more often a glottal stop.
_LETTERED = regex.compile(rf"(?<=[\p{{L}}\p{{M}}])(?:[{''.join(TONE_LETTERS)}]+|[0-6]+)")
_IPA_VOWELS = "əɤɨʉɯɵɘɞʌøœɶ"


def spelling_scores(predictions: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """`cer`, without spaces or tones; `wer`, with tones; and `tone_error_rate`, if any are marked.

    Tones are a sequence: of numbers or Chao letters, or else of each vowel's accent or lack of one.
    """
    texts = [
        [unicodedata.normalize("NFD", x).casefold() for x in side]
        for side in (predictions, references)
    ]
    found = {"cer": word_error_rate(*([*map(_letters, side)] for side in texts))}
    found["wer"] = word_error_rate(*texts)
    lettered, accented = (sum(len(p.findall(x)) for x in texts[1]) for p in (_LETTERED, _ACCENT))
    if lettered or accented:
        tones = _LETTERED.findall if lettered > accented else _accents
        found["tone_error_rate"] = word_error_rate(*([*map(tones, side)] for side in texts))
    return found


def _letters(text: str) -> list[str]:
    return regex.findall(r"(?!\s)\X", _ACCENT.sub("", _LETTERED.sub("", text)))


def _accents(text: str) -> list[str]:
    marked = ((each[0], "".join(_ACCENT.findall(each))) for each in regex.findall(r"\X", text))
    return [accents for letter, accents in marked if accents or _is_vowel(letter)]


def _is_vowel(letter: str) -> bool:
    return letter in _IPA_VOWELS or anyascii(letter)[:1] in tuple("aeiou")

"""English words as IPA, from CMUdict. Those that it lacks stay in letters, for SPARCLE to read."""

from dataclasses import replace

from phonoscope.text.g2p.cmudict import listed
from phonoscope.text.reading.homographs import pronunciation_in
from phonoscope.text.reading.ipa_words import is_ipa, stressed_phones
from phonoscope.text.reading.sentences import Sentence

# How far these are reduced depends on their neighbours, which the model learned from their letters.
WEAK_WORDS = {
    "A", "AN", "AND", "ARE", "AS", "AT", "BEEN", "BUT", "CAN", "COULD", "FOR", "FROM", "HAD", "HAS",
    "HAVE", "HER", "HIM", "HIS", "IN", "IS", "IT", "OF", "OR", "SHOULD", "THAN", "THAT", "THE",
    "THEM", "TO", "WAS", "WERE", "WILL", "WITH", "WOULD", "YOUR",
}  # fmt: skip
UNLISTED = {"AITCH": "EY1 CH", "EIGH": "EY1", "EFF": "EH1 F", "ESS": "EH1 S", "MIZ": "M IH1 Z"}


def from_dictionary(sentence: Sentence) -> Sentence:
    return replace(sentence, words=tuple(_said(sentence, i) for i in range(len(sentence.words))))


def with_s(symbols: str) -> str:
    """The plural or possessive of a word in IPA."""
    return symbols + ("ɪz" if symbols[-1] in "szʃʒ" else "s" if symbols[-1] in "ptkfθ" else "z")


def _said(sentence: Sentence, index: int) -> str:
    word = sentence.words[index]
    if word in WEAK_WORDS or is_ipa(word):
        return word
    if phones := pronunciation_in(sentence, index) or _listed(word):
        return "".join(stressed_phones(phones))
    stem = word.removesuffix("S").removesuffix("'")
    is_long_enough = len(stem) > 3 or word.endswith("'S")
    if stem != word and is_long_enough and (phones := _listed(stem)):
        return with_s("".join(stressed_phones(phones)))
    return word


def _listed(word: str) -> list[str]:
    found = listed(word.lower()) or listed(word.lower().strip("'")) or [[]]
    return UNLISTED[word].split() if word in UNLISTED else found[0]

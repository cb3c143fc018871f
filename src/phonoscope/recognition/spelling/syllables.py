"""A syllabary's characters as consonants and vowels, which take far less speech to learn."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

Syllables = Sequence[Sequence[str]]  # a character, its consonant and its vowel; commonest first

# Unicode names them by their sound, as in ETHIOPIC SYLLABLE TU.
_NAME = re.compile(
    r"(?:(?:ETHIOPIC|VAI) SYLLABLE|CANADIAN SYLLABICS|(?:CHEROKEE|HIRAGANA|KATAKANA).* LETTER)"
    r" (.+?)([AEIOU]+)"
)


def syllables_of(letters: Iterable[str]) -> Syllables:
    """Of two characters that would have the same parts, the rarer stays whole."""
    owners: dict[tuple[str, str], str] = {}
    for letter, _ in Counter(letters).most_common():
        if len(letter) == 1 and (name := _NAME.fullmatch(unicodedata.name(letter, ""))):
            owners.setdefault((f"{name[1].lower()}-", f"-{name[2].lower()}"), letter)
    return [[letter, *parts] for parts, letter in owners.items()]


def in_parts(letters: Iterable[str], syllables: Syllables) -> list[str]:
    parts = {letter: own for letter, *own in syllables}
    return [part for letter in letters for part in parts.get(letter, [letter])]


def in_syllables(parts: Sequence[str], syllables: Syllables) -> Iterator[str]:
    """A consonant that lacks a vowel of its own takes its commonest. A stray vowel is dropped."""
    whole = {(consonant, vowel): letter for letter, consonant, vowel in syllables}
    commonest = {consonant: letter for letter, consonant, _ in reversed(syllables)}
    vowels = {vowel for _, vowel in whole}
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        if part not in vowels:
            yield whole.get((part, following)) or commonest.get(part, part)

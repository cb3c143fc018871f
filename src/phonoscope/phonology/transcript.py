"""A known sequence of phones, as typed for alignment or assessment."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology.arpabet import looks_like_arpabet
from phonoscope.phonology.ipa import UnknownPhoneError, is_prosody, is_tone, segment_letters
from phonoscope.phonology.notations import (
    is_readable,
    is_silence,
    normalize,
    notation_hint,
    settle_notation,
)
from phonoscope.phonology.unspaced import is_syllable, split_phones

# A bar before a backslash is an X-SAMPA click, h# is TIMIT's silence, and _/ an X-SAMPA tone.
_TOKEN = re.compile(r"(?:\bh#|\|\\|_/|[^\s|‖#/\[\],;\ufeff])+|[|‖#]")
_WORD_MARKS = frozenset("|‖#")
# No word ends in a click.
_FINAL_PUNCTUATION = re.compile(r"[!?.]*[!?](?=[ \t/\]]*(?:[|‖#\r\n]|$))")
_BRACKETED = re.compile(r"\W*(/.*/|\[.*\])\W*", re.DOTALL)
_PLAIN = re.compile(r"[-\d'’.A-Za-z\u0300-\u0308\u030c\u0327]+")  # with everyday accents
_ENOUGH_CHARACTERS = 500
_LETTERS_IN_A_PHONE = 2.5  # at most, on average
_LONGEST_RUN = 2  # segments, in a token that holds both a vowel and a consonant


class OrdinarySpellingError(UnknownPhoneError):
    """Words in ordinary spelling, where phones were expected."""


@dataclass(frozen=True)
class Transcript:
    tokens: list[str]  # as given
    phones: list[str]  # canonical IPA, one for each token
    words: list[tuple[int, int]]  # slices of the tokens; empty without word marks


def parse_transcript(text: str | Sequence[str], notation: str = "ipa") -> Transcript:
    """Read phones separated by spaces, and words separated by `|` or `#`.

    IPA typed without spaces is split into phones, and its spaces then divide words. The items of
    a list are never split. Brackets, slashes and commas only separate. Pause labels and lone
    stress marks are no tokens, and a lone tone mark joins the token before it.
    """
    joined = _joined(text)
    is_typed = isinstance(text, str) and notation == "ipa"
    items = _TOKEN.findall(_FINAL_PUNCTUATION.sub("", joined) if is_typed else joined)
    if is_typed:
        _refuse_spelling(joined, items)
    notation = settle_notation(items, notation)
    if is_typed and notation == "ipa":
        items = _spaced(items)
        _refuse_doubtful_clicks(items)
    tokens: list[str] = []
    edges = []
    for item in items:
        if item in _WORD_MARKS:
            edges.append(len(tokens))
        elif notation == "ipa" and is_tone(item) and tokens:
            tokens[-1] += item
        elif not is_silence(item, notation) and not is_prosody(item):
            tokens.append(item)
    if not tokens:
        raise PhonoscopeError("The transcript holds no phones")

    phones = []
    for number, token in enumerate(tokens, 1):
        try:
            phones.append(normalize(token, notation))
        except UnknownPhoneError as error:
            hint = notation_hint(set(tokens), notation)
            raise UnknownPhoneError(f"Phone {number} of the transcript: {error}{hint}") from None
    edges = sorted({0, *edges, len(tokens)}) if edges else []
    return Transcript(tokens, phones, list(pairwise(edges)))


def is_ordinary_spelling(text: str) -> bool:
    """Whether a transcript is words, and not phones in any notation, even with a slip."""
    try:
        parse_transcript(text := text[:_ENOUGH_CHARACTERS])
    except OrdinarySpellingError:
        return True
    except UnknownPhoneError:
        letters = [each for each in text if unicodedata.category(each) in ("Ll", "Lu", "Lo")]
        foreign = sum(not is_readable(each) and ord(each) > 0x36F for each in letters)
        is_long = len(letters) > _LETTERS_IN_A_PHONE * len(text.split()) and " | " not in text
        has_capital = re.search(r"\b[A-Z][a-z]{3}", text) and " | " not in text
        return is_long or bool(has_capital) or 2 * foreign > len(letters)
    except PhonoscopeError:
        pass
    return False


def _joined(text: str | Sequence[str]) -> str:
    try:
        return text if isinstance(text, str) else " ".join(text)
    except TypeError:
        raise PhonoscopeError(
            f"A transcript is a string or a list of strings, not {text!r:.60}"
        ) from None


def _refuse_spelling(text: str, items: list[str]) -> None:
    """Words of plain letters are also valid IPA, and would be aligned as the wrong sounds."""
    words = [item.strip("!?.'\"") for item in items if not is_silence(item)]
    letters = [word for word in words if any(map(str.isalpha, word))]
    is_plain = all(_PLAIN.fullmatch(unicodedata.normalize("NFD", word)) for word in letters)
    if not is_plain or _BRACKETED.fullmatch(text) or looks_like_arpabet(set(letters)):
        return
    if _are_words([word.lower().replace("-", "") for word in letters]):
        raise OrdinarySpellingError(
            f"'{' '.join(text.split())[:40]}' looks like ordinary spelling, not phones. Align it "
            "as text (--text, or --notation text). If it is IPA, put spaces between its phones, "
            "or slashes around it"
        )


def _are_words(items: list[str]) -> bool:
    """Whether tokens that are syllables or more hold at least half of the sounds."""
    sizes = [(len(segment_letters(i)), is_syllable(i)) for i in items if _is_phonetic(i)]
    return 0 < sum(size for size, _ in sizes) <= 2 * sum(size for size, is_word in sizes if is_word)


def _spaced(items: list[str]) -> list[str]:
    are_words, spaced = _are_words(items), []
    is_marked = not _WORD_MARKS.isdisjoint(items)
    for item in items:
        is_long = _is_phonetic(item) and len(segment_letters(item)) > _LONGEST_RUN
        if _is_phonetic(item) and (are_words or (is_long and is_syllable(item))):
            spaced += [*split_phones(item), *["|"] * (are_words and not is_marked)]
        else:
            spaced.append(item)
    return spaced


def _is_phonetic(item: str) -> bool:
    return not is_silence(item) and is_readable(item)


def _refuse_doubtful_clicks(items: list[str]) -> None:
    for item, following in pairwise(items):
        is_vowel = _is_phonetic(following) and segment_letters(following)[0][0].has("syl")
        if item == "!" and not is_vowel:
            raise UnknownPhoneError(
                f"The '!' before '{following}' may be punctuation or a click. Leave it out, or "
                "write the click as ǃ (U+01C3)"
            )

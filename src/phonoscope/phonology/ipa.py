"""Reading one IPA token: its letters, their marks, and the segments that they form."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology.symbols import (
    LEADING_MARKS,
    MARK_ORDER,
    MARKS,
    PROSODY,
    RESPELLINGS,
    STAND_INS,
    TIE,
    TONE_ACCENTS,
    TONE_LETTERS,
    WITHIN_TONES,
)
from phonoscope.phonology.table import table, table_features

CACHED_LABELS = 2**14
MAX_LABEL_LENGTH = 200

_RESPELLING = re.compile("|".join(map(re.escape, RESPELLINGS)))
_SYMBOL = re.compile("c\u0327|.", re.DOTALL)  # NFD splits ç, which is a letter of its own
_SPACE_UNDER_ACCENT = re.compile(" +(?=[\u0300-\u036f])")
_RETRACTED = "\u0320"
# Pairs that are one sound even when typed without a tie bar.
USUALLY_TIED = frozenset(
    unicodedata.normalize(
        "NFD",
        "ts dz tʃ dʒ tɕ dʑ ʈʂ ɖʐ tʂ dʐ tɬ dɮ tθ dð pf bv pɸ bβ cç ɟʝ kx ɡɣ qχ ɢʁ kp ɡb ŋm",
    ).split()
)


class UnknownPhoneError(PhonoscopeError):
    """A label that is not a phone in the notation asked for."""


@dataclass(frozen=True)
class Letter:
    base: str
    leading: str = ""
    marks: str = ""
    tied: bool = False  # to the next letter
    tone: str = ""

    def __str__(self) -> str:
        marks = sorted(dict.fromkeys(self.marks), key=MARK_ORDER.find)
        marks = sorted([*marks, *self.tone], key=_is_spacing)  # accents sit on the letter
        return unicodedata.normalize("NFD", self.leading + self.base + "".join(marks))

    def has(self, feature: str) -> bool:
        """Whether the bare letter has the feature."""
        return table_features(STAND_INS.get(self.base, self.base)[0])[feature] > 0


def canonical_ipa(token: str) -> str:
    """The token in NFD with standard symbols and tied affricates, without stress."""
    return "".join(f"{letter}{TIE * letter.tied}" for letter in _letters(token))


def without_tone(label: str) -> str:
    """The canonical label, less any tone marks. Silence, which is blank, stays so."""
    letters = _letters(label) if label else ()
    return "".join(f"{replace(letter, tone='')}{TIE * letter.tied}" for letter in letters)


def segments(label: str) -> tuple[str, ...]:
    """The segments of a label. As in PanPhon, `t͡ʃ` is one, while `aɪ` and `ŋ͡m` are two."""
    return tuple(TIE.join(map(str, letters)) for letters in segment_letters(label))


def segment_letters(label: str) -> list[tuple[Letter, ...]]:
    """The one or two letters of each segment."""
    groups: list[tuple[Letter, ...]] = []
    for letter in _letters(label):
        if groups and len(groups[-1]) == 1 and _is_one_segment(groups[-1][0], letter):
            groups[-1] += (letter,)
        else:
            groups.append((letter,))
    return groups


def table_segments(label: str) -> tuple[str, ...]:
    """The label as PanPhon reads it: the longest rows of its table, without the marks left over."""
    text = "".join(STAND_INS.get(symbol, symbol) for symbol in without_tone(label))
    found, start = [], 0
    while start < len(text):
        ends = (end for end in range(len(text), start, -1) if text[start:end] in table())
        if end := next(ends, None):
            found.append(text[start:end])
        start = end or start + 1
    return tuple(found)


def is_prosody(token: str) -> bool:
    """Whether the token holds stress, tone or syllable marks and nothing else."""
    rest = "".join(symbol for symbol in token if symbol not in PROSODY and symbol not in "'◌")
    return not rest or is_tone(rest)


def is_tone(token: str) -> bool:
    marks = TONE_LETTERS | TONE_ACCENTS
    return token[:1] in marks and set(token) <= marks | WITHIN_TONES


@lru_cache(CACHED_LABELS)
def _letters(token: str) -> tuple[Letter, ...]:
    if len(token) > MAX_LABEL_LENGTH:
        raise UnknownPhoneError(
            f"'{token[:20]}...' is too long for a phone (over {MAX_LABEL_LENGTH} characters)"
        )
    refusal = f"{_quoted(token)} is not an IPA phone"
    text = unicodedata.normalize("NFD", _SPACE_UNDER_ACCENT.sub("", token.strip()))
    symbols = _SYMBOL.findall(_RESPELLING.sub(lambda match: RESPELLINGS[match[0]], text))
    letters: list[Letter] = []
    leading = early_tone = ""
    for position, symbol in enumerate(symbols, 1):
        last = letters[-1] if letters else None
        if symbol in table() or symbol in STAND_INS:
            letters.append(Letter(symbol, leading, tone=early_tone))
            leading = early_tone = ""
        elif last and _is_tonal(symbol, last):
            letters[-1] = replace(last, tone=last.tone + symbol)
        elif symbol in TONE_LETTERS:
            early_tone += symbol
        elif _is_prosodic(symbol, last, is_final=position == len(symbols)):
            continue
        elif last and symbol == TIE:
            letters[-1] = replace(last, tied=True)
        elif last and symbol in MARKS:
            letters[-1] = replace(last, marks=last.marks + symbol)
        elif symbol in LEADING_MARKS:
            leading += symbol
        else:
            raise UnknownPhoneError(f"{refusal}: {_complaint(symbol)}")
    if not letters or letters[-1].tied:
        cause = "a tie bar joins two letters" if letters else "it has no letter"
        raise UnknownPhoneError(f"{refusal}: {cause}")
    return _settle_ties(letters)


def _is_prosodic(symbol: str, last: Letter | None, *, is_final: bool) -> bool:
    if symbol == "ʼ":  # an apostrophe that opens a syllable is a stress mark
        return last is None or (last.has("syl") and not is_final)
    return symbol in PROSODY


def _is_tonal(symbol: str, last: Letter) -> bool:
    if symbol in WITHIN_TONES:
        return any(map(_is_spacing, last.tone))
    if symbol in TONE_ACCENTS or symbol in "0123456789":
        # On other letters these are spelling, such as ś or ř.
        return not last.has("cons") or last.has("nas") or "\u0329" in last.marks
    return symbol in TONE_LETTERS


def _settle_ties(letters: list[Letter]) -> tuple[Letter, ...]:
    for index in range(len(letters) - 1):
        first, second = letters[index : index + 2]
        if first.has("syl") and second.has("syl"):
            letters[index] = replace(first, tied=False)
        elif first.base + second.base in USUALLY_TIED and not any(map(_is_spacing, first.marks)):
            # PHOIBLE's t̠ʃ is everyone else's t͡ʃ.
            marks = first.marks.replace(_RETRACTED, "") if second.base in "ʃʒ" else first.marks
            letters[index] = replace(first, marks=marks, tied=True)
    return tuple(letters)


def _is_one_segment(first: Letter, second: Letter) -> bool:
    is_stop = not first.has("son") and not first.has("cont")
    is_fricative = not second.has("son") and second.has("cont")
    in_table = first.base + TIE + second.base in table()
    return first.tied and (in_table or (is_stop and is_fricative))


def _is_spacing(mark: str) -> bool:
    return not unicodedata.combining(mark)


def _quoted(token: str) -> str:
    """Control characters are escaped, but not the backslashes of X-SAMPA read as IPA."""
    return f"'{token}'" if token.isprintable() else repr(token)


def _complaint(symbol: str) -> str:
    if symbol.isspace():
        return "it holds a space, and a label is one phone"
    name = f"U+{ord(symbol):04X} {unicodedata.name(symbol, '')}".strip()
    shown = symbol if _is_spacing(symbol) else "◌" + symbol
    cause = "needs a letter before it" if symbol in MARKS else "is not understood"
    return f"{shown!r} ({name}) {cause}"

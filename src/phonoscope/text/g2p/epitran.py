"""Epitran's spelling rules (Mortensen, Dalmia and Littell), as `recipes/tables.py` packs them."""

import json
import lzma
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

import regex

RULES_FILE = Path(__file__).with_name("data") / "epitran.json.xz"

_HANGUL_SYLLABLE = regex.compile("[\uac00-\ud7a3]")


@cache
def rule_sets() -> dict[str, Any]:
    """By mode, which is a language in one of its scripts, such as `srp-Cyrl`."""
    return json.loads(lzma.decompress(RULES_FILE.read_bytes()))


def transliterate(word: str, mode: str) -> str:
    """IPA in NFC. Letters that the rules do not know are passed through."""
    rules = rule_sets()[mode]
    word = unicodedata.normalize("NFD", _HANGUL_SYLLABLE.sub(_hangul_letters, word.lower()))
    word = _rewritten("".join(c for c in word if c not in rules["ignored"]), rules["before"])
    ipa = _graphemes(mode).sub(lambda found: rules["graphemes"].get(found[0], found[0]), word)
    return unicodedata.normalize("NFC", _rewritten(ipa, rules["after"]))


def _rewritten(text: str, rewrites: list[list[str]]) -> str:
    for pattern, replacement in rewrites:
        text = _compiled(pattern).sub(replacement, text)
    return text


_compiled = cache(regex.compile)


@cache
def _graphemes(mode: str) -> regex.Pattern[str]:
    longest_first = sorted(rule_sets()[mode]["graphemes"], key=len, reverse=True)
    return regex.compile("|".join(longest_first), regex.IGNORECASE)


def _hangul_letters(syllable: regex.Match[str]) -> str:
    """The Korean rules are written in letters that are the same anywhere in a syllable."""
    names = map(unicodedata.name, unicodedata.normalize("NFD", syllable[0]))
    return "".join(unicodedata.lookup(f"HANGUL LETTER {name.split()[-1]}") for name in names)

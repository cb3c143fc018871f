"""Epitran's spelling rules for a language, which need no network."""

import logging
import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import regex

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import language_codes
from phonoscope.phonology.notations import is_readable
from phonoscope.phonology.unspaced import split_phones
from phonoscope.text.g2p.pronunciations import Variant, Variants, ipa_phone

# Rules for Arabic and the like give no vowel where none is written, so letters do better.
_MODE = re.compile(r"(?!ara|fas|urd|pbu|aii)[a-z]{3}-[A-Z][a-z]{3}(-bab)?")
_DOTLESS = str.maketrans("Iİ", "ıi")


def codes_of(language: str) -> list[str]:
    """The ISO 639-3 codes that a code or an English name may mean."""
    import langcodes

    if codes := language_codes(language):
        return codes
    try:
        found = langcodes.find(language, language="en")
    except LookupError:
        raise PhonoscopeError(
            f"No language is called {language!r}. Give an ISO 639 code, such as sw or swa, or "
            "leave it out and the letters are learned from the recordings."
        ) from None
    return language_codes(found.language or "")


def short_code(code: str) -> str:
    import langcodes

    return langcodes.standardize_tag(code, macro=True)


def modes_of(codes: list[str]) -> list[str]:
    """Epitran's names for a language in each of its scripts, such as `srp-Cyrl`."""
    return [mode for mode in _modes() if mode[:3] in codes]


@lru_cache(2**16)
def by_rule(word: str, mode: str) -> Variants:
    """Empty if the word is in another script, or has letters that the rules do not read."""
    if not regex.fullmatch(rf"[\p{{Script_Extensions={mode[4:8]}}}\p{{M}}\p{{Lm}}'’]+", word):
        return ()
    word = word.translate(_DOTLESS) if mode[:3] in ("tur", "aze") else word
    ipa = _epitran(mode).transliterate(word.lower()).replace("'", "").replace("’", "")
    if not ipa or not is_readable(ipa):
        return ()
    labels = [label for label in split_phones(ipa) if is_readable(label)]
    return (Variant(tuple(map(ipa_phone, labels))),)


@cache
def _modes() -> list[str]:
    package = Path(find_spec("epitran").origin).parent  # type: ignore[arg-type,union-attr]
    names = (path.stem for path in (package / "data" / "map").iterdir())
    return sorted(name for name in names if _MODE.fullmatch(name))


@cache
def _epitran(mode: str) -> Any:
    # The general class downloads dictionaries for some languages. This one reads only its tables.
    # Importing it would silence the program's logging, unless that has a handler already.
    logging.root.addHandler(placeholder := logging.NullHandler())
    try:
        from epitran.simple import SimpleEpitran
    finally:
        logging.root.removeHandler(placeholder)
    return SimpleEpitran(mode)

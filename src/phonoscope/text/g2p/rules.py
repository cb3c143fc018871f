"""Epitran's spelling rules for a language, which need no network."""

from functools import lru_cache

import regex

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import language_codes
from phonoscope.phonology.notations import is_readable
from phonoscope.phonology.unspaced import split_phones
from phonoscope.text.g2p.epitran import rule_sets, transliterate
from phonoscope.text.g2p.pronunciations import Variant, Variants, ipa_phone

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
    return [mode for mode in rule_sets() if mode[:3] in codes]


@lru_cache(2**16)
def by_rule(word: str, mode: str) -> Variants:
    """Empty if the word is in another script, or has letters that the rules do not read."""
    if not regex.fullmatch(rf"[\p{{Script_Extensions={mode[4:8]}}}\p{{M}}\p{{Lm}}'’]+", word):
        return ()
    word = word.translate(_DOTLESS) if mode[:3] in ("tur", "aze") else word
    ipa = transliterate(word, mode).replace("'", "").replace("’", "")
    if not ipa or not is_readable(ipa):
        return ()
    labels = [label for label in split_phones(ipa) if is_readable(label)]
    return (Variant(tuple(map(ipa_phone, labels))),)

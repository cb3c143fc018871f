"""Text as people write it, reduced to capital letters, spaces and a few marks."""

import re
import unicodedata
from collections.abc import Container

from anyascii import anyascii

from phonoscope.errors import PhonoscopeError
from phonoscope.text.alphabet import MARKS
from phonoscope.text.everyday import in_words
from phonoscope.text.layout import on_one_line
from phonoscope.text.numbers import is_english, spell_out

MARK_OF_CATEGORY = {"Ps": "(", "Pe": ")", "Pi": '"', "Pf": '"', "Pd": " - "}
PLAIN_FORMS = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ`´′", "'")
    | dict.fromkeys("„″*", '"')  # Asterisks set off emphasis, much as quotation marks do.
    | dict.fromkeys("‐‑-", "-")
    | dict.fromkeys("।॥።۔։", ".")
    | {"•": " - ", "|": ",", "¿": '"', "¡": '"', "\u200b": " "}
    | {fraction: f" {fraction}" for fraction in "¼½¾⅓⅔⅛⅜⅝⅞"}
)


def normalize(text: str, language: str | None, *, dotless_i: bool = False) -> str:
    """Spell out numbers, capitalise, and unify marks and spaces. Only invisible characters go.

    With `dotless_i`, as in Turkish, the capital of i is İ, and I is that of ı.
    """
    plain = unicodedata.normalize("NFKC", on_one_line(text).translate(PLAIN_FORMS)).translate(
        PLAIN_FORMS
    )
    plain = " ".join(plain.split())
    plain = "".join(each for each in plain if unicodedata.category(each) not in ("Cf", "Cc"))
    plain = in_words(plain) if is_english(language) else plain
    plain = spell_out(plain.replace("_", " "), language).replace("i", "İ" if dotless_i else "i")
    plain = "".join(map(_plain_mark, plain.upper()))
    plain = re.sub(r"(?<!\w)'(\w(?:[^']|\b'\b){0,500}?)'(?!\w)", r'"\1"', plain)
    plain = unicodedata.normalize("NFC", " ".join(plain.split()))
    if not any(each.isalpha() or unicodedata.category(each) == "Co" for each in plain):
        raise PhonoscopeError(
            f"The text {text[:40]!r} has no letters or numbers to read."
            if text.strip()
            else "The text is empty."
        )
    return plain


def fit_to_alphabet(text: str, alphabet: Container[str]) -> str:
    """Take off accents that the alphabet lacks, and refuse any other character that it lacks."""
    forms = {each: _known_form(each, alphabet) for each in text if each not in alphabet}
    if unknown := [each for each, form in forms.items() if form is None]:
        listed = ", ".join(
            f"{each!r} ({unicodedata.name(each, 'unnamed')})" for each in unknown[:5]
        )
        more = f" or {len(unknown) - 5} other characters of the text" if unknown[5:] else ""
        raise PhonoscopeError(
            f"This model's alphabet has no {listed}{more}. "
            "Write them another way, or use a model trained on that script."
        )
    return text.translate({ord(each): form for each, form in forms.items()})


def is_letter(character: str) -> bool:
    """Letters of any script, their vowel signs and accents, and the apostrophe."""
    return unicodedata.category(character)[0] in "LM" or character == "'"


def _plain_mark(character: str) -> str:
    category = unicodedata.category(character)
    if character in MARKS or character == "'" or not category.startswith("P"):
        return character
    ascii_form = anyascii(character)
    is_mark = ascii_form != "" and ascii_form in MARKS
    return MARK_OF_CATEGORY.get(category, ascii_form if is_mark else character)


def _known_form(character: str, alphabet: Container[str]) -> str | None:
    decomposed = unicodedata.normalize("NFD", character)
    forms = [decomposed, re.sub("[\u0300-\u036f]", "", decomposed)]
    if unicodedata.name(character, "").startswith("LATIN"):
        forms.append(anyascii(character).upper() or character)  # Ø, Æ and Ł do not decompose.
    return next((form for form in forms if all(each in alphabet for each in form)), None)

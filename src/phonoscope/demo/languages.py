"""What was typed under Language, as a code for the recogniser and a name for the visitor."""

import langcodes

from phonoscope.phonology.phoible import identify_language
from phonoscope.text.g2p.rules import codes_of

SUGGESTED = {
    "Czech": "ces",
    "English": "eng",
    "French": "fra",
    "German": "deu",
    "Hindi": "hin",
    "Indonesian": "ind",
    "Japanese": "jpn",
    "Mandarin": "cmn",
    "Spanish": "spa",
    "Turkish": "tur",
}
_ANY = ("", "any", "any language")  # though `any` is also the code of Anyin


def language_of_phones(typed: str) -> tuple[str | None, str]:
    if (wanted := chosen_language(typed)) is None:
        return None, "any language"
    name, code = identify_language(wanted)
    return wanted, f"{name} ({code})"


def language_of_spelling(typed: str) -> tuple[str | None, str]:
    if (wanted := chosen_language(typed)) is None or not (codes := codes_of(wanted)):
        return None, "English if they look it, and otherwise letter by letter"
    return wanted, f"{langcodes.get(codes[0]).language_name()} ({codes[0]})"


def chosen_language(typed: str) -> str | None:
    """None for any language."""
    typed = typed.strip()
    return None if typed.lower() in _ANY else SUGGESTED.get(typed.capitalize(), typed)

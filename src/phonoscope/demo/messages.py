"""The library's messages, for someone who has only the page."""

import re

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology.phoible import PhoibleUnavailableError, UnknownLanguageError

_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z])")
# Advice that takes a command line, a program or another model.
_OUT_OF_REACH = re.compile(r'(?<![\w-])--[a-z]|\b[a-z_]+="|\b(use a|default) model|inventory', re.I)


def for_visitors(error: PhonoscopeError) -> str:
    if isinstance(error, PhoibleUnavailableError):
        return (
            "The table of the world's languages could not be fetched. Try again later, or empty "
            "the Language box to hear the phones of any language."
        )
    cause, *advice = _SENTENCE_END.split(str(error))
    kept = [cause, *(sentence for sentence in advice if not _OUT_OF_REACH.search(sentence))]
    if isinstance(error, UnknownLanguageError):
        kept[0] = cause.replace("PHOIBLE has", "Our table of languages, PHOIBLE, has", 1)
        kept.append("Type a name or a code, such as Czech or ces, or leave Language empty.")
    text = " ".join(kept)
    return text if text.endswith((".", "?")) or ": " in kept[-1] else f"{text}."

"""One label in any notation: which phone it is, or whether it is none."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology.arpabet import ARPABET_NOISES, arpabet_to_ipa, looks_like_arpabet
from phonoscope.phonology.ipa import CACHED_LABELS, UnknownPhoneError, canonical_ipa
from phonoscope.phonology.xsampa import xsampa_to_ipa

_TO_IPA: dict[str, Callable[[str], str]] = {
    "ipa": str,
    "arpabet": arpabet_to_ipa,
    "xsampa": xsampa_to_ipa,
}
NOTATIONS = tuple(_TO_IPA)

_DIGRAPH = re.compile("[cdgkpstwz]h|n[gy]|([a-z])\\1")
_SILENCE = re.compile(
    r"|_|#|h#|!?(sil|sp|spn|pau|epi|silence|pause|noise)(\d|_[beis]|[.,:])?|\(\.+\)|\.\.\.|…"
    r"|<[^<>\\]+>|\{[a-z_ ]{2,}\}|[\[(](sil|sp|silence|pause|noise)[\])]",
    re.IGNORECASE,
)


@lru_cache(CACHED_LABELS)
def normalize(label: str, notation: str = "ipa") -> str:
    """The canonical IPA of one token, which may be a run of segments such as `aɪ`."""
    check_notation(notation)
    return canonical_ipa(_TO_IPA[notation](label))


@lru_cache(CACHED_LABELS)
def is_silence(label: str, notation: str = "ipa") -> bool:
    """Whether a label marks a pause or a noise: blank, `sil`, `sp`, `h#`, `<p:>`, `{pause}`..."""
    label = label.strip()
    is_noise = notation == "arpabet" and label.lower() in ARPABET_NOISES
    return is_noise or _SILENCE.fullmatch(label) is not None


def check_notation(notation: str) -> None:
    if notation not in NOTATIONS:
        raise PhonoscopeError(f"Unknown notation '{notation}': choose {', '.join(NOTATIONS)}")


def settle_notation(labels: Collection[str], notation: str) -> str:
    """The notation to read labels in. Lower-case ARPAbet would pass for runs of IPA letters."""
    check_notation(notation)
    distinct = set(labels)
    phones = {label for label in distinct if not is_silence(label, "arpabet")} - set("|‖")
    is_timit = "h#" in distinct and all(is_readable(phone, "arpabet") for phone in phones)
    if notation != "ipa":
        return notation
    if is_timit or looks_like_arpabet(phones):
        return "arpabet"
    # Spellings write one sound with these, where IPA would mean two.
    if digraphs := sorted(phone for phone in phones if _DIGRAPH.fullmatch(phone)):
        raise UnknownPhoneError(
            f"Spelling is not IPA: {', '.join(map(repr, digraphs[:5]))}. Write the sound, "
            f"such as ʃ for sh, ŋ for ng, kʰ for kh or aː for aa{notation_hint(phones, notation)}"
        )
    return notation


def notation_hint(labels: Collection[str], notation: str) -> str:
    """A sentence naming another notation in which all the labels make sense, or nothing."""
    for other in NOTATIONS:
        if other != notation and all(is_readable(label, other) for label in labels):
            return f'. The labels may be {other}: try notation="{other}" (--notation {other})'
    return ""


def is_readable(label: str, notation: str = "ipa") -> bool:
    try:
        return is_silence(label, notation) or bool(normalize(label, notation))
    except UnknownPhoneError:
        return False

"""ARPAbet, as in the CMU dictionary and forced aligners, and TIMIT's extension of it."""

import re
from collections.abc import Collection

from phonoscope.phonology.ipa import UnknownPhoneError

# Each closure, and the releases that continue it.
TIMIT_CLOSURES = {
    **{"pcl": ("p",), "tcl": ("t", "ch"), "kcl": ("k",)},
    **{"bcl": ("b",), "dcl": ("d", "jh"), "gcl": ("g",)},
}
ARPABET = {
    **{"aa": "ɑ", "ae": "æ", "ah": "ʌ", "ao": "ɔ", "eh": "ɛ", "er": "ɜ˞", "ih": "ɪ", "iy": "i"},
    **{"uh": "ʊ", "uw": "u", "ax": "ə", "ax-h": "ə̥", "axr": "ə˞", "ix": "ɨ", "ux": "ʉ"},
    **{"aw": "aʊ", "ay": "aɪ", "ey": "eɪ", "ow": "oʊ", "oy": "ɔɪ"},
    **{"ch": "t͡ʃ", "jh": "d͡ʒ", "dh": "ð", "th": "θ", "sh": "ʃ", "zh": "ʒ", "hh": "h", "hv": "ɦ"},
    **{"g": "ɡ", "q": "ʔ", "r": "ɹ", "y": "j", "ng": "ŋ", "dx": "ɾ", "nx": "ɾ̃", "wh": "ʍ"},
    **{"el": "l̩", "em": "m̩", "en": "n̩", "eng": "ŋ̩"},
    **{letter: letter for letter in "bdfhklmnpstvwz"},
}
ARPABET |= {closure: ARPABET[releases[0]] for closure, releases in TIMIT_CLOSURES.items()}
# Aligners' labels for noise, laughter, coughs, breath and lip smacks.
ARPABET_NOISES = frozenset({"ns", "lg", "cg", "br", "ls"})

_UNSTRESSED = {"ah0": "ə", "er0": "ə˞"}
_SUFFIXES = re.compile(r"[012]?(_[beis])?$")  # stress, and Kaldi's position in the word
# The other symbols of several letters are also IPA diphthongs, or common in spelling.
_TELLING = frozenset(
    {
        *TIMIT_CLOSURES,
        "ah",
        "ax",
        "ax-h",
        "axr",
        "dx",
        "eh",
        "hh",
        "hv",
        "ih",
        "ix",
        "iy",
        "nx",
        "uh",
        "uw",
        "ux",
    }
)


def arpabet_to_ipa(label: str) -> str:
    if (phone := _lookup(label)) is None:
        raise UnknownPhoneError(f"'{label}' is not an ARPAbet phone")
    return phone


def looks_like_arpabet(phones: Collection[str]) -> bool:
    """Whether labels that only ARPAbet would use, such as `AA1` or `iy`, outnumber foreign ones."""
    known = {phone for phone in phones if _lookup(phone)}
    telling = [p for p in known if p in _TELLING or (len(p) > 1 and p not in ARPABET)]
    return len(telling) > len(set(phones) - known)


def _lookup(label: str) -> str | None:
    symbol = label.strip().lower()
    return _UNSTRESSED.get(symbol.split("_")[0]) or ARPABET.get(_SUFFIXES.sub("", symbol))

"""How two phones differ, in a phonetician's words."""

from phonoscope.phonology.ipa import segments
from phonoscope.phonology.table import FEATURE_NAMES
from phonoscope.phonology.vectors import features

Values = dict[str, int]

# PanPhon's features do not separate all of these, so letters decide.
_PLACES = {
    "bilabial": "pbmɸβɓʙʘ",
    "labiodental": "fvɱʋⱱ",
    "dental": "θðǀ",
    "alveolar": "tdnszrɾlɫɬɮɹɺɗǁǃ",
    "postalveolar": "ʃʒɧ",
    "alveolo-palatal": "ɕʑȶȡȵȴ",
    "retroflex": "ʈɖɳʂʐɽɻɭᶑꞎ",
    "palatal": "cɟɲʝjɥʎʄǂ",
    "labial-velar": "wʍ",
    "velar": "kɡŋxɣɰʟɠ",
    "uvular": "qɢɴχʁʀʛ",
    "pharyngeal": "ħʕʜʢʡ",
    "glottal": "hɦʔ",
}
_MANNERS = {
    "a trill": "rʀʙ",
    "a tap": "ɾɽɺⱱ",
    "a click": "ʘǀǃǂǁ",
    "an implosive": "ɓɗʄɠʛᶑ",
    "a stop": "ʔʡ",
    "a fricative": "hɦ",
}
HEIGHTS = {
    "close": "iyɨʉɯu",
    "near-close": "ɪʏʊ",
    "close-mid": "eøɘɵɤo",
    "mid": "əᴇ",
    "open-mid": "ɛœɜɞʌɔ",
    "near-open": "æɐ",
    "open": "aɶɑɒᴀ",
}
BACKNESS = {"front": "iyɪʏeøᴇɛœæaɶ", "central": "ɨʉɘɵəɜɞɐᴀ", "back": "ɯuʊɤoʌɔɑɒ"}
_SECONDARY = {"ʷ": "labialised", "ʲ": "palatalised", "ˠ": "velarised", "ˤ": "pharyngealised"}


def describe_difference(heard: str, expected: str) -> tuple[list[str], str]:
    """The PanPhon features that differ, and words such as "voiced, should be voiceless".

    Both are empty when the phones are the same. Runs such as `aɪ` are compared segment by segment.
    """
    found, wanted = segments(heard), segments(expected)
    if found == wanted:
        return [], ""
    length = max(len(found), len(wanted))
    pairs = [
        (found[min(i, len(found) - 1)], wanted[min(i, len(wanted) - 1)]) for i in range(length)
    ]
    names = [
        name
        for name in FEATURE_NAMES
        if any(_values(first)[name] != _values(second)[name] for first, second in pairs)
    ]
    comments = [comment for pair in pairs for comment in _comments(*pair)]
    if len(found) != len(wanted) or not comments:
        return names, f"{heard}, should be {expected}"
    return names, "; ".join(dict.fromkeys(comments))


def _values(segment: str) -> Values:
    return dict(zip(FEATURE_NAMES, features(segment)[0].tolist(), strict=True))


def _comments(heard: str, expected: str) -> list[str]:
    found, wanted = traits_of(heard), traits_of(expected)
    if found["class"] != wanted["class"]:
        return [f"{found['class']}, should be {wanted['class']}"]
    return [f"{found[key]}, should be {wanted[key]}" for key in found if found[key] != wanted[key]]


def traits_of(segment: str) -> dict[str, str]:
    has = {name: value > 0 for name, value in _values(segment).items()}
    traits = {
        "voice": "voiced" if has["voi"] else "voiceless",
        "length": "long" if has["long"] else "short",
        **{mark: word if mark in segment else f"not {word}" for mark, word in _SECONDARY.items()},
    }
    if height := _group(segment, HEIGHTS):
        return traits | {
            "class": "a vowel",
            "height": height,
            "backness": _group(segment, BACKNESS),
            "lips": "rounded" if _group(segment, {"yes": "yʏøœɶʉɵɞuʊoɔɒ"}) else "unrounded",
            "nose": "nasalised" if has["nas"] else "oral",
            "rhotic": "r-coloured" if "˞" in segment else "not r-coloured",
            "phonation": "breathy" if has["sg"] else "creaky" if has["cg"] else "modal",
        }
    manner = _group(segment, _MANNERS) or _manner(has)
    glottalised = has["cg"] and not _group(segment, {"yes": "ʔʡɓɗʄɠʛᶑ"})
    return traits | {
        "class": "a consonant",
        "place": _place(segment, has),
        "manner": manner,
        "aspiration": "aspirated" if has["sg"] else "unaspirated",
        "glottis": ("ejective" if "ʼ" in segment else "glottalised") if glottalised else "plain",
        "syllabic": "syllabic" if has["syl"] else "not syllabic",
    }


def _place(segment: str, has: dict[str, bool]) -> str:
    if segment.startswith(("k͡p", "ɡ͡b")):
        return "labial-velar"
    # An affricate is named for its release.
    place = _group(segment[::-1], _PLACES) or "alveolar"
    return "dental" if has["cor"] and "\u032a" in segment else place


def _manner(has: dict[str, bool]) -> str:
    if not has["cont"]:
        return "a nasal" if has["son"] else "an affricate" if has["delrel"] else "a stop"
    if has["lat"]:
        return "a lateral approximant" if has["son"] else "a lateral fricative"
    return "an approximant" if has["son"] else "a fricative"


def _group(segment: str, groups: dict[str, str]) -> str:
    """The name of the group that holds the segment's first listed letter, or nothing."""
    return next((name for letter in segment for name in groups if letter in groups[name]), "")

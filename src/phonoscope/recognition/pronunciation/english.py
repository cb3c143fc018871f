"""The ways in which fluent speakers of English say a phone, none of which is a mistake."""

from collections.abc import Iterable

from phonoscope.phonology.arpabet import ARPABET

VARIANTS = {
    "t": ("ɾ", "ʔ", "tʰ"),
    "p": ("pʰ",),
    "k": ("kʰ",),
    "d": ("ɾ",),
    "n": ("ɾ̃", "n̩"),
    "l": ("l̩", "ɫ"),
    "h": ("ɦ",),
    "r": ("ɹ",),
    "ə": ("ɨ", "ʌ", "ə̥"),
    "ʌ": ("ə",),
    "ɪ": ("ɨ",),
    "u": ("ʉ",),
    "ə˞": ("ɜ˞",),
    "ɜ˞": ("ə˞",),
    "e": ("ɛ",),  # as British dictionaries write them
    "ɒ": ("ɑ",),
    "əʊ": ("oʊ",),
    "iː": ("i",),
    "uː": ("u", "ʉ"),
    "ɑː": ("ɑ",),
    "ɔː": ("ɔ",),
    "ɜː": ("ɜ˞",),
}
_PHONES = frozenset({*ARPABET.values(), *VARIANTS})
# Of the sounds that learners most need told apart, each with a word that holds it.
KEYWORDS = dict(
    pair.split(":")
    for pair in [
        "i:see",
        "ɪ:sit",
        "ɛ:bed",
        "æ:cat",
        "ɑ:father",
        "ɔ:law",
        "ʊ:put",
        "u:too",
        "ʌ:cup",
        "ə:about",
        "ɜ˞:bird",
        "eɪ:day",
        "aɪ:my",
        "ɔɪ:boy",
        "aʊ:now",
        "oʊ:go",
        "θ:thin",
        "ð:this",
        "ʃ:she",
        "ʒ:measure",
        "t͡ʃ:chip",
        "d͡ʒ:jam",
        "ŋ:sing",
        "ɹ:red",
        "j:yes",
    ]
)


def could_be_english(phones: Iterable[str]) -> bool:
    return _PHONES.issuperset(phones)

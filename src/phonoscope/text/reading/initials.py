"""English words that are said letter by letter. Case is no guide, since the text has none."""

import re

from phonoscope.text.reading.sentences import Gap, Sentence

LETTER_NAMES = {
    "A": "EIGH", "B": "BEE", "C": "SEE", "D": "DEE", "E": "EE", "F": "EFF",
    "G": "GEE", "H": "AITCH", "I": "EYE", "J": "JAY", "K": "KAY", "L": "ELL",
    "M": "EM", "N": "EN", "O": "OH", "P": "PEA", "Q": "CUE", "R": "ARE",
    "S": "ESS", "T": "TEA", "U": "YOU", "V": "VEE", "W": "DOUBLE YOU", "X": "EX",
    "Y": "WHY", "Z": "ZED",
}  # fmt: skip
# The dictionary lists these under the letter itself, with the stress that "are" and "em" lack.
DICTIONARY_NAMES = {letter: letter for letter in "MNRZ"}
WITHOUT_A_VOWEL = "(?!(?:HM+|MM+|SH+|ST)$)[B-DF-HJ-NP-TV-XZ]+"
WELL_KNOWN = (
    "ABC|AI|API|ATM|CEO|CIA|CPU|DIY|DNA|EU|FAQ|FBI|GPU|HIV|IBM|ID|IPA|IQ|MRI|NBA|OK|UK|UN|URL|USA|"
    "USB|VIP"
)
INITIALS = re.compile(f"({WITHOUT_A_VOWEL}|{WELL_KNOWN}|[EOUY])('S)?")


def with_letter_names(sentence: Sentence, uses_dictionary: bool = False) -> Sentence:
    names = LETTER_NAMES | DICTIONARY_NAMES if uses_dictionary else LETTER_NAMES
    words, gaps, places = [], [sentence.gaps[0]], [0]
    for word, gap in zip(sentence.words, sentence.gaps[1:], strict=True):
        if found := INITIALS.fullmatch(word):
            word = " ".join(names[letter] for letter in found[1]) + (found[2] or "")
        words += word.split()
        gaps += [*[Gap.NONE] * word.count(" "), gap]
        places.append(len(words))
    marked = (sentence.exclamations, sentence.paragraphs)
    return Sentence(tuple(words), tuple(gaps), *(frozenset(places[i] for i in m) for m in marked))

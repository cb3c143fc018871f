"""English words that are said letter by letter. Case is no guide, since the text has none."""

import re

from phonoscope.tts.frontend.sentences import Gap, Sentence

LETTER_NAMES = {
    "A": "EIGH", "B": "BEE", "C": "SEE", "D": "DEE", "E": "EE", "F": "EFF",
    "G": "GEE", "H": "AITCH", "I": "EYE", "J": "JAY", "K": "KAY", "L": "ELL",
    "M": "EM", "N": "EN", "O": "OH", "P": "PEA", "Q": "CUE", "R": "ARE",
    "S": "ESS", "T": "TEA", "U": "YOU", "V": "VEE", "W": "DOUBLE YOU", "X": "EX",
    "Y": "WHY", "Z": "ZED",
}  # fmt: skip
WITHOUT_A_VOWEL = "(?!(?:HM+|MM+|SH+|ST)$)[B-DF-HJ-NP-TV-XZ]+"
WELL_KNOWN = (
    "ABC|AI|API|ATM|CEO|CIA|CPU|DIY|DNA|EU|FAQ|FBI|GPU|HIV|IBM|ID|IPA|IQ|MRI|NBA|OK|UK|UN|URL|USA|"
    "USB|VIP"
)
INITIALS = re.compile(f"({WITHOUT_A_VOWEL}|{WELL_KNOWN}|[EUY])('S)?")


def with_letter_names(sentence: Sentence) -> Sentence:
    words, gaps = [], [sentence.gaps[0]]
    for index, (word, gap) in enumerate(zip(sentence.words, sentence.gaps[1:], strict=True)):
        if found := INITIALS.fullmatch(word):
            word = " ".join(LETTER_NAMES[letter] for letter in found[1]) + (found[2] or "")
        elif word == "A" and _is_beside_a_letter(sentence, index):
            word = LETTER_NAMES[word]
        words += word.split()
        gaps += [*[Gap.NONE] * word.count(" "), gap]
    return Sentence(tuple(words), tuple(gaps))


def _is_beside_a_letter(sentence: Sentence, index: int) -> bool:
    """As in U.S.A. or a.m., where A is no article."""
    beside = (*sentence.words[max(0, index - 1) : index], *sentence.words[index + 1 : index + 2])
    return any(len(word) == 1 and word not in "AI" for word in beside)

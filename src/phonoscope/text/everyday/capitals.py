"""Words in capitals: Roman numerals, initials, acronyms, or only emphasis."""

import re

from phonoscope.text.everyday.context import Found, after, before, follows, letter_names
from phonoscope.text.g2p.cmudict import listed
from phonoscope.text.numbers import Rule, number_words

ROMAN = r"(?=[MDCLXVI])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"
VALUES = dict(zip("IVXLCDM", (1, 5, 10, 50, 100, 500, 1000), strict=True))
NUMBERED = (
    "chapter|part|act|scene|volume|book|section|article|title|phase|stage|type|class|level|grade"
    "|war|bowl|episode|appendix|table|figure|mark|tier|division|schedule|round|unit|psalm|canto"
)
RULERS = (
    "Henry|Edward|George|Charles|James|William|Richard|Elizabeth|Mary|Louis|Philip|Napoleon|Peter"
    "|Catherine|Alexander|Nicholas|Ivan|Frederick|Wilhelm|John|Paul|Pius|Leo|Benedict|Gregory"
    "|Francis|Ramesses|Ramses|Constantine|Ferdinand|Felipe|Gustav|Darius|Cleopatra|Clement"
    r"|(?:King|Queen|Pope|Emperor|Empress|Tsar|Prince|Sultan|Pharaoh) [A-Z]\w+"
)
NO_NUMERALS = {
    "CD", "DC", "MD", "MC", "CV", "MIX", "DIV", "XL", "MM", "CC", "CM", "MI", "LI", "DI", "CI",
    "CLI", "XXX",
}  # fmt: skip
# Spelled in capitals, though the dictionary knows them as words.
INITIALS = {
    "WHO", "IT", "US", "UN", "AI", "ID", "LA", "ER", "ADA", "AD", "ETA", "IRA", "EST", "SAT",
    "LED", "PA", "MA", "BA", "OS", "IP", "ERA", "DOE", "DUI", "UFO", "IOU", "CO", "AC", "UI", "GI",
    "MIT", "SOS", "EPA", "ASAP", "ISP", "EV", "UPS", "SEC", "DOA", "VAT", "ISO", "AP", "ET",
    "UCLA", "IEEE", "NAACP", "ACLU", "ADHD", "OECD", "IAEA", "USDA", "ESPN", "UAE",
}  # fmt: skip
SAID = {
    "JPEG": "J peg",
    "WWI": "World War one",
    "WWII": "World War two",
    "AAA": "triple eigh",
    "iOS": "I O S",
}
CONSONANT = "[B-DF-HJ-NP-TV-Z]"
ONSET = f"{CONSONANT}|[BCFGP][LR]|[DT]R|[CSTPW]H|S[CKLMNPTW]R?"
SYLLABLES = rf"(?:(?:{ONSET})?[AEIOUY]{{1,2}}(?:[LMNRSXC]|NG)?)+(?:{CONSONANT}S?)?"
LONGEST_INITIALS = 8


def _value(numeral: str) -> int:
    values = [VALUES[letter] for letter in numeral]
    return sum(-v if v < n else v for v, n in zip(values, [*values[1:], 0], strict=True))


def _numeral(found: Found) -> str:
    numeral, is_single = found[0], len(found[0]) == 1
    is_pronoun = numeral == "I" and not (
        follows(found, r"[A-Z]\w+", 0)
        and not re.match(r"'[mdlv]| (?:am|have|think|know)\b", after(found))
    )
    if is_pronoun or (is_single and (numeral not in "IVX" or _is_shouted(found))):
        return numeral
    if follows(found, NUMBERED):
        return number_words(_value(numeral))
    is_initial = is_single and re.match(r"\.? [A-Z]", after(found)) and numeral != "I"
    is_told = numeral == "I" and follows(found, r"(?:told|asked|tell|with|to|and|said) \w+")
    if follows(found, RULERS, 0) and numeral not in NO_NUMERALS and not (is_initial or is_told):
        return f"the {number_words(_value(numeral), to='ordinal')}"
    is_drip = numeral == "IV" and not follows(found, r"[A-Z]\w+", 0)
    if is_single or numeral in NO_NUMERALS or is_drip or _is_shouted(found):
        return numeral
    if follows(found, r"[A-Z][a-z]+ [A-Z][a-z]+", 0) and numeral == "III":
        return "the third"
    return number_words(_value(numeral), to="year" if _value(numeral) > 1000 else "cardinal")


def _is_shouted(found: Found) -> bool:
    """Among other words in capitals, so that its own say nothing."""
    earlier, later = (re.split(r"[.?!] ", side) for side in (before(found), after(found)))
    words = [word for word in f"{earlier[-1]} {later[0]}".split() if re.search("[A-Za-z]{2}", word)]
    beside = earlier[-1].split()[-1:] + later[0].split()[:1]
    is_word = any(each.isupper() and len(each) > 3 and listed(each.lower()) for each in beside)
    capitals = sum(map(str.isupper, words))
    return bool(words) and (capitals == len(words) or (is_word and 2 * capitals > len(words)))


def _capitals(found: Found) -> str:
    word, ending = found[1], found[2] or ""
    if word in SAID:
        return SAID[word] + ending
    if _is_shouted(found):
        return found[0]
    known = listed(word.lower())
    named = sum(len(listed(letter.lower())[-1]) for letter in word)
    is_listed_so = len(word) > 2 and any(len(phones) == named for phones in known[:1])
    is_sayable = bool(known) or (len(word) > 3 and re.fullmatch(SYLLABLES, word))
    is_spelled = (
        word in INITIALS or is_listed_so or not is_sayable or not re.search("[AEIOUY]", word)
    )
    if is_spelled or (
        len(word) == 2 and any(len(phones) == named for phones in known) and word != "AM"
    ):
        return letter_names(word) + ending.replace("s", "'s").replace("''", "'")
    return found[0]


RULES: list[Rule] = [
    (rf"(?<![\w'&-]){ROMAN}\b(?<=\w)(?![&-])", _numeral),
    (r"\b([A-Z]{1,2})&([A-Z])\b", lambda m: f"{letter_names(m[1])} and {letter_names(m[2])}"),
    (rf"(?<![A-Za-z'])([A-Z]{{2,{LONGEST_INITIALS}}}|iOS)('?s)?(?![A-Za-z]|'[A-Z])", _capitals),
    (r"\b(?:pH|YoY|QoQ)\b", lambda m: letter_names(m[0])),
    (r"\bA(?=\d|-[a-z]|:)", lambda found: "eigh"),
]

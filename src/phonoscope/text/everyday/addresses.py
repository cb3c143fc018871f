"""E-mail and web addresses, file names, telephone numbers and postal addresses."""

import re

from phonoscope.text.everyday.context import Found, follows, letter_names
from phonoscope.text.g2p.cmudict import listed
from phonoscope.text.numbers import Rule, cardinal, digit_words

ENDINGS = (
    "com|org|net|edu|gov|info|io|co|uk|ca|de|fr|au|eu|ai|dev|app|biz|tv|us|me|ly|nl|es|ch|nz|ie|int"
)
EXTENSIONS = "pdf|txt|docx?|xlsx?|pptx?|csv|json|html?|jpe?g|png|gif|wav|mp[34]|zip|exe|py|js|md"
MARKS = {
    ".": "dot", "/": "slash", "@": "at", "-": "dash", "_": "underscore", ":": "colon", "+": "plus",
    "?": "question mark", "=": "equals", "&": "and", "#": "hash", "%": "percent", "~": "tilde",
}  # fmt: skip
SPELLED = {"edu", "io", "uk", "ca", "de", "au", "eu", "ai", "us", "api", "faq", "exe", "py", "id"}
SAID = {"gmail": "G mail", "json": "jason", "jpg": "J peg", "jpeg": "J peg", "docx": "doc X"}
STATES = {
    "AL": "Alabama", "AK": "Alaska", "AZ": "Arizona", "AR": "Arkansas", "CA": "California",
    "CO": "Colorado", "CT": "Connecticut", "DE": "Delaware", "FL": "Florida", "GA": "Georgia",
    "HI": "Hawaii", "ID": "Idaho", "IL": "Illinois", "IN": "Indiana", "IA": "Iowa", "KS": "Kansas",
    "KY": "Kentucky", "LA": "Louisiana", "ME": "Maine", "MD": "Maryland", "MA": "Massachusetts",
    "MI": "Michigan", "MN": "Minnesota", "MS": "Mississippi", "MO": "Missouri", "MT": "Montana",
    "NE": "Nebraska", "NV": "Nevada", "NH": "New Hampshire", "NJ": "New Jersey", "NM": "New Mexico",
    "NY": "New York", "NC": "North Carolina", "ND": "North Dakota", "OH": "Ohio", "OK": "Oklahoma",
    "OR": "Oregon", "PA": "Pennsylvania", "RI": "Rhode Island", "SC": "South Carolina",
    "SD": "South Dakota", "TN": "Tennessee", "TX": "Texas", "UT": "Utah", "VT": "Vermont",
    "VA": "Virginia", "WA": "Washington", "WV": "West Virginia", "WI": "Wisconsin", "WY": "Wyoming",
}  # fmt: skip
ALSO_DEGREES_OR_WORDS = ("MD", "MA", "MS", "OK", "ID", "PA", "ME", "HI", "IN", "OR")
ROADS = "St|Street|Ave|Avenue|Rd|Road|Blvd|Boulevard|Dr|Drive|Ln|Lane|Way|Ct|Court|Pl|Place|Pkwy"
COMPASS = {"N": "North", "S": "South", "E": "East", "W": "West"}
SHORTEST_PART = 3


def _address(found: Found) -> str:
    text = re.sub(r"^https?://|/$", "", found[0], flags=re.I)
    return " ".join(map(_piece, re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+|.", text)))


def _piece(piece: str) -> str:
    piece = piece.lower()
    if piece.isdigit():
        return piece if len(piece) in (1, 2, 4) else digit_words(piece)
    if piece in SPELLED or len(piece) == 1 or not re.search("[aeiouy]", piece):
        return MARKS.get(piece) or SAID.get(piece) or letter_names(piece)
    return SAID.get(piece) or _run_together(piece)


def _run_together(letters: str) -> str:
    """As one word of the dictionary, or else the most even two, perhaps after an initial."""
    cuts = range(SHORTEST_PART, len(letters) - SHORTEST_PART + 1)
    for cut in () if listed(letters) else sorted(cuts, key=lambda at: abs(2 * at - len(letters))):
        if listed(letters[:cut]) and listed(letters[cut:]):
            return f"{letters[:cut]} {letters[cut:]}"
    has_initial = not listed(letters) and listed(letters[1:]) and letters[0] not in "aeiou"
    return f"{letters[0]} {letters[1:]}" if has_initial and len(letters) > 3 else letters


def _telephone(found: Found) -> str:
    groups = re.findall(r"\d+", found[0])
    if len(groups) < 4 and all(each.endswith("000") for each in groups[1:]):  # a range, or a sum
        return found[0]
    said = ("eight hundred" if each == "800" else digit_words(each) for each in groups)
    return "plus " * found[0].startswith("+") + ", ".join(said)


def in_pairs(number: str) -> str:
    """As houses, rooms and flights are numbered: four oh two, or twelve fifty."""
    head, tail = number[:-2], number[-2:]
    if len(number) not in (3, 4) or number.endswith("000") or number.startswith("0"):
        return digit_words(number) if len(number) > 4 else cardinal(number)
    last = "hundred" if tail == "00" else f"oh {cardinal(tail[1])}" if tail[0] == "0" else None
    return f"{cardinal(head)} {last or cardinal(tail)}"


def _state(found: Found) -> str:
    if found[2]:
        return f"{STATES.get(found[1], found[1])} {digit_words(found[2])}"
    return found[0] if found[1] in ALSO_DEGREES_OR_WORDS else STATES.get(found[1], found[1])


def _compass(found: Found) -> str:
    return " ".join(COMPASS[letter] for letter in found[1])


_PATH = r"(?::\d+)?(?:/(?:[^\s<>()\"]*[\w/])?)?"
RULES: list[Rule] = [
    (r"(?<![\w.+-])[\w.+-]{1,64}@\w[\w-]*(?:\.[\w-]+)+", _address),
    (rf"(?i:\b(?:https?://|www\.))[\w-]+(?:\.[\w-]+)*{_PATH}", _address),
    (
        rf"(?<![\w.-])(?:[\w-]{{1,64}}\.){{1,5}}(?:{ENDINGS}|{EXTENSIONS})\b(?!\.\w){_PATH}",
        _address,
    ),
    (r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)", _address),
    (r"(?<!\w)#(?=[A-Za-z]{2})", lambda found: "hashtag"),
    (r"(?<![\w+])\+\d{1,3}(?:[ .-]?\(?\d{1,5}\)?){2,5}(?<=\d{3})(?![\d%,]\d)", _telephone),
    (r"(?<![\w-])(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}\b", _telephone),
    (r"(?<![\w.,-])0\d{2,4}(?:[ -]\d{3,6}){1,2}\b|\b\d{3}-\d\d-\d{4}\b", _telephone),
    (r"(?<![\w$£€-])\d{3}-(?!\d\d00)\d{4}\b(?!-)", _telephone),
    (
        r"(?i)\b((?:call|dial|text)(?:ed|ing)? (?=[19]\d\d\b)|(?:zip|code|pin|extension|ext\.?)"
        r"(?: number)?(?: is|:)? ?|(?:order|account|tracking|serial) (?:number (?:is )?|#|no\. ))"
        r"(\d{3,})\b(?![,.]\d)",
        lambda found: f"{found[1].strip()} {digit_words(found[2])}",
    ),
    (r"(?<= [A-Z]{2} )(\d{5})-(\d{4})\b", lambda m: f"{m[1]}, {digit_words(m[2])}"),
    (
        r"\b([A-Z]{2}) ?(\d{3,4})\b(?<!19\d\d|20\d\d)",
        lambda m: f"{m[1]} {in_pairs(m[2])}" if follows(m, "flight") else m[0],
    ),
    (r"(?<=[a-z],) ([A-Z]{2})\b(?: (\d{5})\b|(?=[.,;)]|$| [a-z]))", lambda m: f" {_state(m)}"),
    (r"(?<=[a-z] )([A-Z]{2}) (\d{5})\b", _state),
    (
        rf"(?:(?<=\d )|(?<=\bon |\bat )|(?<=and ))([NSEW])\.?(?= (?:\w+ ){{1,2}}(?:{ROADS})\b)",
        _compass,
    ),
    (r"(?<=\bI-\d\d )([NSEW])\b", _compass),
    (r"(?:(?<= St| Rd)|(?<= Ave)|(?<=Street|Avenue))\.? ([NS][EW])\b", _compass),
    (
        rf"(?<![\w$£€,.:])(\d{{3,5}})([A-D]?)"
        rf"(?= (?:(?:[A-Z][a-z]+|\d+[a-z]{{2}}) ){{1,3}}(?:{ROADS})\b)",
        lambda found: f"{in_pairs(found[1])} {letter_names(found[2])}".strip(),
    ),
    (
        r"(?i)\b((?:room|rm\.|flight|suite|ste\.|apartment|apt\.?|route|highway|box|boeing) )"
        r"#?(\d{3,4})(?![\d,]\d|\d)",
        lambda found: found[1] + in_pairs(found[2]),
    ),
]

"""Numbers, and the symbols that go with them, as words."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from phonoscope.errors import PhonoscopeError

LONGEST_WHOLE_NUMBER = 15  # Digits. Longer runs are codes, and are read digit by digit.
NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*"
CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "¥": ("yen", "yen", "sen", "sen"),
}
SYMBOLS = {
    "%": "percent", "&": "and", "+": "plus", "=": "equals", "@": "at", "°": "degrees",
    "#": "number", "/": "slash", "\\": "backslash", "×": "times", "÷": "divided by",
    "−": "minus", "±": "plus or minus", "<": "less than", ">": "greater than", "~": "about",
    "§": "section", "©": "copyright", "®": "registered", "¢": "cents", "^": "to the power of",
} | {sign: names[1] for sign, names in CURRENCIES.items()}  # fmt: skip
TITLES = {"mr": "mister", "mrs": "missus", "ms": "miz", "dr": "doctor", "prof": "professor"}
PHRASES = {"e.g": "for example", "i.e": "that is", "vs": "versus", "etc": "et cetera"}
UNITS = {
    "km": "kilometer", "cm": "centimeter", "mm": "millimeter", "kg": "kilogram", "mg": "milligram",
    "ml": "milliliter", "lb": "pound", "lbs": "pound", "oz": "ounce", "ms": "millisecond",
    "kb": "kilobyte", "mb": "megabyte", "gb": "gigabyte",
}  # fmt: skip

Rule = tuple[str, Callable[[re.Match[str]], str]]  # a pattern, and what its match is read as


def is_english(language: str | None) -> bool:
    return bool(re.fullmatch(r"en(g|[-_].*)?", language or "", flags=re.I))


def spell_out(text: str, language: str | None) -> str:
    """Write the numbers of `text` in the words of `language`, a code that num2words2 knows."""
    if is_english(language):
        return rewritten(text, ENGLISH_RULES, re.I)
    if language is None and (number := re.search(r"\d+", text)):
        raise PhonoscopeError(
            f"The language is not set, so {number[0]} cannot be read. Write it in words."
        )
    return re.sub(r"\d+(?:[.,]\d+)?", lambda found: _spell_other(found[0], language or ""), text)


def readings(word: str, language: str) -> list[str]:
    """How a word with numbers in it may be said, in the words of `language`."""
    found = [spell_out(word, language)]
    if is_english(language):
        # 1984 may be no year, and Americans say no "and".
        found += [cardinal(word)] if re.fullmatch(NUMBER, word) else []
        found += [each.replace(" and ", " ") for each in found]
    return list(dict.fromkeys(found))


def number_words(number: int | str, language: str = "en", to: str = "cardinal") -> str:
    from num2words2 import num2words

    try:
        return re.sub(r"[-, ]+", " ", num2words(number, lang=_code(language), to=to))
    except (NotImplementedError, OverflowError) as error:
        raise PhonoscopeError(
            f"Cannot spell {number} in the language {language!r}. Write it in words."
        ) from error


def _code(language: str) -> str:
    """num2words2 falls back on two letters of a code, and so would read Kabyle as Georgian."""
    from langcodes import standardize_tag
    from num2words2._rust import supported_langs

    code = standardize_tag(language, macro=True) if re.fullmatch("[a-z]{3}", language) else language
    if len(code) == 3 and code not in supported_langs():
        raise NotImplementedError
    return "sr_Latn" if code == "sr" else code


def _spell_other(number: str, language: str) -> str:
    if re.search(r"[.,]\d{3}$", number):
        raise PhonoscopeError(
            f"{number} could hold a decimal mark or a thousands separator. Write it in words."
        )
    if len(number) > LONGEST_WHOLE_NUMBER:
        return " ".join(number_words(int(digit), language) for digit in re.findall(r"\d", number))
    return number_words(int(number) if number.isdigit() else number.replace(",", "."), language)


def digit_words(digits: str) -> str:
    return " ".join(number_words(int(digit)) for digit in digits)


def cardinal(number: str) -> str:
    whole, *fractions = number.replace(",", "").split(".")
    is_code = len(whole) > LONGEST_WHOLE_NUMBER or whole.startswith("0")
    spoken = digit_words(whole) if is_code else number_words(int(whole))
    return " point ".join([spoken, *map(digit_words, fractions)])


def _money(found: re.Match[str]) -> str:
    sign, amount, scale = found.groups()
    unit, units, cent, cents = CURRENCIES[sign]
    whole, _, fraction = amount.partition(".")
    if scale or len(fraction) != 2:
        scale = {"k": "thousand", "m": "million", "bn": "billion"}.get(str(scale).lower(), scale)
        name = unit if amount == "1" and not scale else units
        return f"{cardinal(amount)} {scale or ''} {name}"
    large = f"{cardinal(whole)} {unit if whole == '1' else units}"
    small = f"{number_words(int(fraction))} {cent if fraction == '01' else cents}"
    return large if fraction == "00" else small if whole == "0" else f"{large} {small}"


def _time(found: re.Match[str]) -> str:
    hour, minute = int(found[1]), int(found[2])
    past = "o'clock" if minute == 0 else ("oh " if minute < 10 else "") + number_words(minute)
    return f"{number_words(hour)} {past}"


def _fraction(found: re.Match[str]) -> str:
    above, below = int(found[1]), int(found[2])
    part = {2: "half", 4: "quarter"}.get(below) or number_words(below, to="ordinal")
    return f"{number_words(above)} {part if above == 1 else part.replace('half', 'halve') + 's'}"


def _decade(found: re.Match[str]) -> str:
    return re.sub("y$", "ie", number_words(int(found[1]), to="year")) + "s"


def _measure(found: re.Match[str]) -> str:
    return f"{cardinal(found[1])} {UNITS[found[2].lower()]}{'' if found[1] == '1' else 's'}"


ENGLISH_RULES: list[Rule] = [
    (
        r"\b(e\.g|i\.e|vs|etc)\b(?:(?<!etc)\.|\.(?!$| (?-i:[A-Z])))?",
        lambda m: PHRASES[m[1].lower()],
    ),
    (r"\b(?-i:St)\b\.?(?= (?-i:[A-Z]))", lambda found: "saint"),
    (r"\b(?-i:St)\b", lambda found: "street"),
    (r"\b(?-i:No)\.(?= ?\d)", lambda found: "number"),
    (r"\b(?:\d{3}-){1,2}\d{4}\b(?<!00)", lambda m: ", ".join(map(digit_words, m[0].split("-")))),
    (
        r"(?<!\d )\b(mrs?|ms|dr|prof)(?:\.|\b(?<!ms))(?= +\w)",
        lambda found: TITLES[found[1].lower()],
    ),
    (r"(?<=\d) ?am\b(?! I\b)", lambda found: "a m"),
    (r"(?<![\w,.)%])-(?=[$£€¥]?\d)", lambda found: "minus"),
    (r"(?<![\w.,!?)\"'])\.(\d+)", lambda found: f"point {digit_words(found[1])}"),
    (rf"(?<![\d.,])({NUMBER}) ?({'|'.join(UNITS)})\b", _measure),
    (rf"([$£€¥]) ?({NUMBER})(?: ?(thousand|million|billion|trillion|k|m|bn)\b)?", _money),
    (r"\b([01]?\d|2[0-3]):([0-5]\d)(?!\d)", _time),
    (r"(?<=\d) (?=\d{1,3}⁄)", lambda found: "and"),
    (r"(?<![\d/])(\d{1,3})⁄(\d{1,3})(?![\d/])", _fraction),
    (r"(?<![\d/])([1-3])/([2-48])(?![\d/])", _fraction),
    (
        r"\b(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:st|nd|rd|th)\b",
        lambda found: number_words(int(found[1].replace(",", "")), to="ordinal"),
    ),
    (r"'?\b((?:1\d|20)?[1-9]0|[12]\d00)'?s\b", _decade),
    (
        r"(?<!\d[.,])\b(1[1-9]\d\d|20\d\d)\b(?![.,]\d|%)",
        lambda m: number_words(int(m[1]), to="year"),
    ),
    (NUMBER, lambda found: cardinal(found[0])),
    (r"° ?([CF])\b", lambda m: "degrees " + ("Celsius" if m[1] in "Cc" else "Fahrenheit")),
    (f"[{re.escape(''.join(SYMBOLS))}]", lambda found: SYMBOLS[found[0]]),
]


def rewritten(text: str, rules: Iterable[Rule], flags: int = 0) -> str:
    gap = "\0"  # Becomes a space only beside a word, so that "3," does not turn into "three ,".

    def spaced(say: Callable[[re.Match[str]], str], found: re.Match[str]) -> str:
        return found[0] if (said := say(found)) == found[0] else f"{gap}{said}{gap}"

    for pattern, say in rules:
        text = re.sub(pattern, partial(spaced, say), text, flags=flags)
    return re.sub(rf"(?<=\w){gap}+(?=\w)", " ", text).replace(gap, "")

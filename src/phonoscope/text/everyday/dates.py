"""Dates, times of day, and telling years from counts."""

import re

from phonoscope.text.everyday.context import Found, after, follows, letter_names, stop
from phonoscope.text.numbers import Rule, cardinal, number_words

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTH = "|".join(MONTHS)
SHORT_MONTH, SHORT_DAY = (
    "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec",
    "Mon|Tues?|Wed|Thur?s?|Fri|Sat|Sun",
)
DAY, YEAR = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:1[0-9]|20)\d\d"
DASH = r"(?:-|\s?[–—]\s?)"
HALF_DAY = r"(?i:[ap]\.m\b\.?|[ap]m\b)"
BEFORE_A_YEAR = (
    "in|since|from|until|till|by|of|year|circa|early|late|mid|the|before|after|during|between"
    f"|{MONTH}"
)
BEFORE_A_COUNT = (
    "about|over|under|nearly|almost|than|only|some|least|most|exactly|all|page|total of"
)
PLURAL = (
    r" (?:[a-z]+ )??(?!(?:was|is|has|as|his|its|this|thus|us|plus|less|does|always|perhaps)\b)"
    r"(?:[a-z]+[^s\W]s|people|men|women|children|feet|staff|sheep|fish|percent)\b"
)
NO_ADJECTIVE = r" (?:the|a|an|and|or|but|when|by|in|on|to|for|with|he|she|it|we|they|was|is|as)\b"


def _in_full(found: Found, names: tuple[str, ...]) -> str:
    name = next(each for each in names if each.startswith(found[1][:3]))
    return name + stop(found, before_names=True)


def _ordinal(day: str) -> str:
    return number_words(int(day), to="ordinal")


def _year(year: str) -> str:
    return number_words(int(year), to="year") if len(year) == 4 else _past(year)


def _past(digits: str) -> str:
    return "oh " * digits.startswith("0") + cardinal(digits.lstrip("0") or "0")


def _date(month: str, day: str, year: str = "") -> str:
    """The month comes first, as in America, unless it cannot."""
    if int(month) > len(MONTHS):
        return f"the {_ordinal(month)} of {MONTHS[int(day) - 1]} {year and _year(year)}".strip()
    return f"{MONTHS[int(month) - 1]} {_ordinal(day)} {year and _year(year)}".strip()


def _numeric_date(found: Found) -> str:
    first, _, second, year = found.groups()
    return found[0] if min(int(first), int(second)) > len(MONTHS) else _date(first, second, year)


def _days(first: str, last: str | None, article: str = "") -> str:
    return " to ".join(f"{article}{_ordinal(day)}" for day in (first, last) if day)


def _clock(hour: str, minute: str | None) -> str:
    return cardinal(str(int(hour))) + ("" if minute in (None, "00") else f" {_past(str(minute))}")


def _time(found: Found) -> str:
    half = letter_names(found[3])
    return f"{_clock(found[1], found[2])} {half}{stop(found, before_names=True)}"


def _duration(found: Found) -> str:
    units = zip(map(int, found.groups()), ("hour", "minute", "second"), strict=True)
    return " ".join(f"{n} {unit}{'s' * (n != 1)}" for n, unit in units if n) or "zero"


def _year_or_count(found: Found) -> str:
    counts = re.match(PLURAL, after(found)) and not re.match(NO_ADJECTIVE, after(found))
    is_recent = 1800 <= int(found[0]) <= 2099
    is_count = follows(found, BEFORE_A_COUNT) or re.match(r" (?:more|fewer|of)\b", after(found))
    if (is_count and not follows(found, BEFORE_A_YEAR)) or (
        counts and not (is_recent and follows(found, BEFORE_A_YEAR))
    ):
        return cardinal(found[0])
    return _year(found[0]) if int(found[0]) >= 1100 or follows(found, BEFORE_A_YEAR) else found[0]


RULES: list[Rule] = [
    (rf"\b({SHORT_MONTH})\b\.?(?= ?\d|{DASH}(?:{SHORT_MONTH})\b)", lambda m: _in_full(m, MONTHS)),
    (
        rf"(?:(?<=\d )|(?<=\d[a-z][a-z] )|(?<=[-–]))({SHORT_MONTH})\b\.?",
        lambda m: _in_full(m, MONTHS),
    ),
    (
        r"\b(Jan(?=\.(?:,| [a-z]))|Feb|Apr|Aug|Sept?|Oct|Nov|Dec)\b\.?",
        lambda m: _in_full(m, MONTHS),
    ),
    (
        r"(?:(?<=\bin )|(?<=\bof )|(?<=since |until )|(?<=last |next ))(Jan|Mar|Jun|Jul)\.",
        lambda m: _in_full(m, MONTHS),
    ),
    (
        rf"\b({SHORT_DAY})\b\.?(?=,? (?:\d|{MONTH}|closed)|{DASH}(?:{SHORT_DAY})\b)",
        lambda m: _in_full(m, DAYS),
    ),
    (
        r"\b(Mon(?=\.)|Tues?|Wed(?=\.)|Thur?s?(?<!Thus)|Fri|(?<=day[-–])S(?:at|un))\b\.?",
        lambda m: _in_full(m, DAYS),
    ),
    (
        r"(?:(?<=\bon )|(?<=\bor )|(?<=and )|(?<=this |next |last ))"
        r"(Sat|Sun|Mon|Wed)\b(?! [A-Z])\.?",
        lambda m: _in_full(m, DAYS),
    ),
    (rf"\b({MONTH}|{'|'.join(DAYS)}){DASH}(?={MONTH}|{'|'.join(DAYS)})", lambda m: f"{m[1]} to"),
    (rf"\b({YEAR})-(0[1-9]|1[0-2])-({DAY})\b", lambda m: _date(m[2], m[3], m[1])),
    (rf"(?<![\w/.-])({DAY})([/.-])({DAY})\2({YEAR}|(?<=/)\d\d)\b", _numeric_date),
    (rf"(?i:(?<=\bon )|(?<=\bdue ))(1[0-2]|0?[1-9])/({DAY})\b(?!/)", lambda m: _date(m[1], m[2])),
    (
        rf"\b(?:[Tt]he )?(?<![\d.,:])({DAY})(?:{DASH}({DAY}))?(?:st|nd|rd|th)? "
        rf"({MONTH})\b(?! {DAY}\b)",
        lambda m: f"{_days(m[1], m[2], 'the ')} of {m[3]}",
    ),
    (
        rf"\b({MONTH}) ({DAY})(?:st|nd|rd|th)?(?:{DASH}({DAY})(?:st|nd|rd|th)?)?\b(?![:.,]\d)"
        rf"(?:(,?) ({YEAR})\b)?",
        lambda m: f"{m[1]} {_days(m[2], m[3])}" + (f"{m[4]} {_year(m[5])}" if m[5] else ""),
    ),
    (r"(?<![\d:])(\d\d?):([0-5]\d):([0-5]\d)\b", _duration),
    (rf"(\d ?{HALF_DAY}|\d:\d\d) ?[-–—] ?(?=\d\d?(?::\d\d| ?{HALF_DAY}))", lambda m: f"{m[1]} to"),
    (rf"\b(\d\d?){DASH}(?=\d\d?(?::\d\d| ?{HALF_DAY}))", lambda m: f"{m[1]} to"),
    (rf"(?<![\d:.,$£€])(1[0-2]|0?[1-9])(?:[:.]([0-5]\d))? ?({HALF_DAY})(?! I\b(?<=am I))", _time),
    (r"\b(1[3-9]|2[0-3]):00\b", lambda m: f"{cardinal(m[1])} hundred"),
    (r"(?<![\d:])(\d{1,3}):(\d)(?![\d:])", lambda m: f"{m[1]} to {m[2]}"),
    (
        rf"\b({YEAR})(?:{DASH}|/)({YEAR}|\d\d)\b(?![-/]|,\d|{PLURAL}(?<!ars))",
        lambda m: f"{_year(m[1])} to {_year(m[2])}",
    ),
    (r"(?<!\w)'(\d\d)\b(?!')", lambda m: _past(m[1])),
]
YEAR_RULES: list[Rule] = [(rf"(?<![\w.,$£€¥-]){YEAR}\b(?![.,]\d|%|'s)", _year_or_count)]

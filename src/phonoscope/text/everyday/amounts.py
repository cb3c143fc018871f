"""Money, measures, ranges and fractions."""

import re

from phonoscope.text.everyday.context import Found, after, before, follows, stop
from phonoscope.text.everyday.dates import DASH
from phonoscope.text.numbers import CURRENCIES, UNITS, Rule, cardinal, number_words

AMOUNT = r"(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,20})(?:\.\d+)?"
SCALES = {
    "k": "thousand", "m": "million", "mn": "million", "b": "billion", "bn": "billion",
    "t": "trillion", "tn": "trillion",
}  # fmt: skip
SCALE = r"(?:(?i:[kmbt]|[mbt]n)| (?:[KMB]|[mbt]n|thousand|million|billion|trillion))\b"
CODES = {"USD": "$", "GBP": "£", "EUR": "€", "JPY": "¥", "INR": "₹"}
NAMES = {sign: names[:2] for sign, names in CURRENCIES.items()} | {"₹": ("rupee", "rupees")}
SIGN = f"[{''.join(NAMES)}]"
MEASURES = UNITS | {
    "m": "meter", "g": "gram", "L": "liter", "l": "liter", "mL": "milliliter", "mi": "mile",
    "ft": "foot", "yd": "yard", "yds": "yard", "gal": "gallon", "qt": "quart", "tsp": "teaspoon",
    "tbsp": "tablespoon", "Tbsp": "tablespoon", "fl oz": "fluid ounce", "fl. oz": "fluid ounce",
    "nm": "nanometer", "μm": "micrometer", "μg": "microgram", "mcg": "microgram", "ha": "hectare",
    "h": "hour", "hr": "hour", "hrs": "hour", "min": "minute", "mins": "minute", "sec": "second",
    "secs": "second", "yr": "year", "yrs": "year", "mo": "month", "wk": "week", "wks": "week",
    "mph": "mile per hour", "MPH": "mile per hour", "kph": "kilometer per hour",
    "mpg": "mile per gallon", "rpm": "revolution per minute", "bpm": "beat per minute",
    "fps": "frame per second", "psi": "pound per square inch", "ppm": "part per million",
    "KB": "kilobyte", "kB": "kilobyte", "MB": "megabyte", "GB": "gigabyte", "TB": "terabyte",
    "kbps": "kilobit per second", "Mbps": "megabit per second", "Gbps": "gigabit per second",
    "Hz": "hertz", "kHz": "kilohertz", "MHz": "megahertz", "GHz": "gigahertz", "dB": "decibel",
    "W": "watt", "kW": "kilowatt", "MW": "megawatt", "GW": "gigawatt", "kWh": "kilowatt hour",
    "V": "volt", "kV": "kilovolt", "mAh": "milliamp hour", "hp": "horsepower", "cal": "calorie",
    "kcal": "kilocalorie", "MP": "megapixel", "px": "pixel", "pts": "point", "dL": "deciliter",
}  # fmt: skip
MEASURE = "|".join(map(re.escape, sorted(MEASURES, key=len, reverse=True)))
PERIODS = "hour|day|night|week|month|year|person|share|gallon|pound|liter|litre|user|head|s"
PLURALS = {"foot": "feet", "inch": "inches", "horsepower": "horsepower"}
TEMPERATURES = {"C": "Celsius", "F": "Fahrenheit"}
POWERS = {"2": "square", "3": "cubic", "sq": "square", "cu": "cubic"}
NO_NOUN = (
    r" (?:a|an|and|at|by|each|for|from|in|is|of|off|on|or|per|that|the|to|was|with|you|I|we|he"
    r"|she|they|more|less|last|this|every|when|if|but|ago|away|long|wide|tall|high|deep|old)\b"
)


def _is_attribute(found: Found) -> bool:
    """As in a $5 bill or a 10 km run, where the unit is singular."""
    has_noun = re.match(r"\.? [a-z]", after(found)) and not re.match(NO_NOUN, after(found))
    return bool(has_noun) and follows(found, "an?|my|your|his|our|their|its")


def _scale(written: str | None) -> str:
    name = (written or "").strip().lower()
    return name and f" {SCALES.get(name, name)}"


def _money(found: Found) -> str:
    sign, low, low_scale, high, scale = found.groups()
    is_plain = not (high or low_scale)
    if is_plain and sign in CURRENCIES and re.fullmatch(r".*\.(?!00)\d\d", low):
        return sign + low  # It has cents, which `numbers` reads.
    low = low.removesuffix(".00")
    amounts = (
        cardinal(low) + _scale(low_scale) + (f" to {cardinal(high)}{_scale(scale)}" if high else "")
    )
    return f"{amounts} {NAMES[sign][not ((is_plain and low == '1') or _is_attribute(found))]}"


def _decimal_point(sign: str, amount: str) -> str:
    """From 1.234,50 and 3,50, as most of Europe writes them."""
    is_european = re.fullmatch(r"\d+,\d\d?|\d{1,3}(\.\d{3})+,\d\d?|\d{1,3}(\.\d{3}){2,}", amount)
    if sign == "€" and not is_european:
        is_european = re.fullmatch(r"\d{1,3}\.\d{3}", amount)
    return amount.replace(".", "").replace(",", ".") if is_european else amount


def _plural(unit: str) -> str:
    head, per, rest = unit.partition(" per ")
    return (head if head.endswith("hertz") else PLURALS.get(head, f"{head}s")) + per + rest


def _measure(found: Found) -> str:
    amount, hyphen, shape, written, power, per = found.groups()
    unit = MEASURES.get(written, "inch")
    is_one = amount == "1" and not follows(found, "to")
    is_single = is_one or hyphen == "-" or _is_attribute(found)
    said = [cardinal(amount), POWERS.get(shape or power)]
    said.append(unit if is_single else _plural(unit))
    said.append(per and f"per {MEASURES.get(per, 'second' if per == 's' else per)}")
    return " ".join(filter(None, said)) + stop(found)


def _fraction(found: Found) -> str:
    whole, above, below = found[1], int(found[2]), int(found[3])
    if not 0 < above < below:
        return found[0]
    part = {2: "half", 4: "quarter"}.get(below) or number_words(below, to="ordinal")
    said = (
        f"{'a' + 'n' * (below == 8) if whole and above == 1 else above} {part}{'s' * (above > 1)}"
    )
    return f"{whole} and {said}" if whole else said


def _range(found: Found) -> str:
    is_sum = re.match(r"[\d.]+ ?=", after(found))
    return f"{found[1]} {'minus' if is_sum else 'to'}"


_SUM = r"\d(?:[\d.,]{0,25}\d)?"
RULES: list[Rule] = [
    (rf"\b({'|'.join(CODES)}) ?(?=\d)", lambda m: CODES[m[1]]),
    (r"\b(?:US|CA?|AU?|NZ|HK)(?=\$\d)", lambda found: ""),
    (
        rf"(?<![\w.,$£€¥₹])({_SUM}(?:{SCALE})?) ?({SIGN}(?! ?\d)|(?:{'|'.join(CODES)})\b)",
        lambda m: CODES.get(m[2], m[2]) + m[1],
    ),
    (rf"({SIGN})(?=\.\d)\.(\d+)", lambda m: f"{m[1]}0.{m[2]}"),
    (rf"({SIGN}) ?({_SUM})", lambda m: m[1] + _decimal_point(m[1], m[2])),
    (
        rf"({SIGN}{AMOUNT}(?:{SCALE})?) ?/ ?({MEASURE}|{PERIODS})\b\.?",
        lambda m: f"{m[1]} per {MEASURES.get(m[2], m[2])}{stop(m)}",
    ),
    (rf"(?<![\w,.)%])[-−](?={SIGN}\d)", lambda found: "minus"),
    (rf"({SIGN})({AMOUNT})({SCALE})?(?:{DASH}\1?({AMOUNT})({SCALE})?)?", _money),
    (r"(?<![\w.,])(\d\d?)p\b", lambda m: f"{m[1]} pence"),
    (r"(?<![\w.])(\d+ ?h) ?(\d\d?) ?m\b", lambda m: f"{m[1]} {m[2]} min"),
    (r"(\d ?ft\.? \d\d?) in\b", lambda m: f"{m[1]}in"),
    (
        r"(?<![\w./])(\d{2,3})/(\d\d)(?![\w/])(?<!/16|/32)",
        lambda m: (
            f"{m[1]} {'over' if int(m[1]) > int(m[2]) else 'out of'} {m[2]}"
            if m[1] != m[2]
            else f"{m[1]} {m[2]}"
        ),
    ),
    (r"\b24/7\b", lambda found: "twenty four seven"),
    (r"\b50-50\b", lambda found: "fifty fifty"),
    (r"\b9/11\b", lambda found: "nine eleven"),
    (r"\b401 ?\(?k\b\)?", lambda found: "four oh one K"),
    (
        r"(?<![\w/.])([\d.]{1,4})/(5|10|100)\b(?![/.]\d| of)(?<![1-3]/5)",
        lambda m: f"{m[1]} out of {m[2]}",
    ),
    (r"""(?<![\w'])(\d)' ?(\d\d?)(?:"|'')?(?!\w)""", lambda m: f"{m[1]} foot {m[2]}"),
    (r"(?<=\d)(?: ?[x×] ?)(?=\d)", lambda m: "times" if re.match(r"[\d.]+ ?=", after(m)) else "by"),
    (
        r'(?<![\w"])(\d[\d.]*)"(?= [a-z])',
        lambda m: m[0] if before(m).count('"') % 2 else f"{m[1]}in",
    ),
    (r"(?<![\w.,])1 ?° ?([CF]\b)?", lambda m: f"one degree {TEMPERATURES.get(m[1], '')}".strip()),
    (r"(?<=\d) ?c\.(?= [a-z])", lambda m: "cup" if follows(m, "1") else "cups"),
    (r"(?<=\d)x\b", lambda found: "times"),
    (r'(?<=\d) ?" ?(?=\d)', lambda m: "times" if re.match(r"[\d.]+ ?=", after(m)) else m[0]),
    (
        rf"(?<![\w.,–-])({AMOUNT}(?:%|°[CF]?|st|nd|rd|th|s)?)"
        rf"(?:{DASH}| - (?=[\d.]+ ?=))(?=\d[\d.,]*(?![\d.,]*-\d))",
        _range,
    ),
    (
        rf"(?<![\w.,/⁄])({AMOUNT})([-]| ?)(?:(sq|cu)\.? ?)?"
        rf"({MEASURE}|(?<=\d)in|in(?=\.,|\. [a-z]))([23])?"
        rf"(?:/({MEASURE}|{PERIODS}))?(?![\w'-])\.?",
        _measure,
    ),
    (r"(?<![\w/.,])(?:(\d{1,3})[ -])?(\d\d?)/(\d|1[026]|32)(?![\w/]|\.\d)", _fraction),
    (
        rf"(?:(?<=half)|(?<=quarter)|(?<=quarters)|(?<=third)|(?<=thirds)|(?<=⁄\d)) "
        rf"({MEASURE})\b\.?",
        lambda m: f" {'of a ' * before(m).endswith('s')}{MEASURES[m[1]]}{stop(m)}",
    ),
    (
        rf"(?<![\w.,])(?![48]K)({AMOUNT})([kK]|M|B(?<=\.\dB)|[mb]n)\b",
        lambda m: cardinal(m[1]) + _scale(m[2]),
    ),
    (
        r"\b(?:mph|kph|km/h)\b",
        lambda m: "miles per hour" if m[0] == "mph" else "kilometers per hour",
    ),
    (r"\bv(?=\d+\.\d)", lambda found: "version"),
    (r"(?<![\d.])(\d+)\.(\d+)\.(\d+)\b(?!\.\d)", lambda m: " point ".join(m.groups())),
]

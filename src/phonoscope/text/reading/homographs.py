"""English words that are spelled alike and said differently, told apart by their neighbours."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from phonoscope.text.reading.sentences import Gap, Sentence

TOPIC_REACH = 9  # words on each side
_HISSES, _VOICELESS = (" S", " Z", "SH", "CH", "JH"), (" P", " T", " K", " F", "TH")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.upper().split())


DETERMINERS = _words("a an the my your his its our their every each another no any some whose her")
POINTERS = _words("this that these those which what one")
PREPOSITIONS = _words(
    "of in on at by for with from into without under about over through against between during"
    " after before as like per"
)
MODALS = _words(
    "will would shall should can could may might must cannot do does did don't doesn't didn't"
    " won't wouldn't can't couldn't shouldn't mustn't i'll you'll he'll she'll we'll they'll"
    " let's please to i'd we'd you'd"
)
SUBJECTS = _words("i you we they who people")
THIRD_PERSONS = _words("he she it nobody everyone someone")
COPULAS = _words(
    "is are was were be been being am isn't wasn't aren't it's that's i'm"
    " seems seemed feel felt look looks looked"
)
PERFECTS = _words("have has had having i've you've we've they've haven't hasn't hadn't")
DEGREES = _words("very so too quite more most less fairly pretty rather how")
ADVERBS = _words(
    "not never always often also just still now then already ever usually"
    " sometimes all both first once even only really"
)
OBJECTS = _words(
    "me him us them it you this these those myself yourself himself herself"
    " themselves everything something anything"
)
CAUSATIVES = _words("let lets help helped helps make made makes")
ADJECTIVES = _words(
    "new old good bad big small great little strong cold warm high low long short last next main"
    " best own other same full large huge early heavy deep single final public whole real fresh"
    " nice poor serious recent second third two three many much few several such"
)
PAST_CUES = _words("yesterday ago last was were had said did earlier once when")


class Reading(NamedTuple):
    """`role` is v for a verb, p for its past, n for a noun or an adjective, or - for any."""

    phones: list[str]
    role: str
    prior: float
    cues: list[str]


def pronunciation_in(sentence: Sentence, index: int) -> list[str]:
    """The ARPAbet of word `index` if it is a homograph, and otherwise nothing."""
    if not (readings := _table().get(sentence.words[index])):
        return []
    before, after = _neighbours(sentence, index, Gap.PAUSE)
    near = {word for side in _neighbours(sentence, index, Gap.STOP) for word in side}
    verb = _verbness(sentence.words[index], before, after)
    past = _pastness(before, near, asks=sentence.gaps[-1] == Gap.QUESTION)
    roles = {"v": verb / 2, "n": -verb / 2, "p": past, "-": 0}
    beside = {f"{word}_" for word in before[:1]} | {f"_{word}" for word in after[:1] or ["."]}
    stems = near | {
        w.removesuffix(end) for w in near for end in ("S", "ES", "ED", "D", "ING", "'S")
    }

    def score(reading: Reading) -> float:
        cues = sum(5 if cue in beside else 3 * (cue in stems) for cue in reading.cues)
        return reading.prior + roles[reading.role] + cues

    return max(readings, key=score).phones


def _neighbours(sentence: Sentence, index: int, limit: Gap) -> tuple[list[str], list[str]]:
    """The words before and after, the nearest first, up to a gap as long as `limit`."""
    first, end = index, index + 1
    while index - first < TOPIC_REACH and sentence.gaps[first] < limit:
        first -= 1
    while end - index <= TOPIC_REACH and sentence.gaps[end] < limit:
        end += 1
    return [*sentence.words[first:index]][::-1], [*sentence.words[index + 1 : end]]


def _skipping_adverbs(words: list[str]) -> list[str]:
    while words and (words[0] in ADVERBS or (words[0].endswith("LY") and len(words[0]) > 5)):
        words = words[1:]
    return [*words, "", ""]


def _verbness(word: str, before: list[str], after: list[str]) -> float:
    """Above 0 for a verb, and below for a noun or an adjective."""
    (last, earlier, *_), following = _skipping_adverbs(before), (after or [""])[0]
    is_adjective = last in ADJECTIVES or last.endswith(("AL", "OUS", "FUL", "IVE", "IC", "EST"))
    is_inflected = word.endswith("S") and not word.endswith("SS")
    evidence = [
        (last in MODALS and not is_inflected, 5),
        (last in SUBJECTS or last in THIRD_PERSONS, 5),
        (earlier in CAUSATIVES and last in OBJECTS, 3),
        (last in DETERMINERS or (last.endswith("'S") and last not in MODALS), -7),
        (last in PREPOSITIONS or last in COPULAS or last in DEGREES or last in PERFECTS, -5),
        (is_adjective, -4),
        (last in POINTERS and not is_inflected, -2),
        (earlier in DETERMINERS and last.endswith("S") != is_inflected and not is_adjective, 1.5),
        (not earlier and (last.endswith("S") or last == "CHILDREN") and not is_inflected, 2),
        (
            earlier in ("A", "AN")
            or (earlier in DETERMINERS and not last.endswith("S") and not is_inflected),
            -2,
        ),
        (following in DETERMINERS or following in OBJECTS, 3.5),
        (following in COPULAS or following in PERFECTS or following == "OF", -3.5),
        (following in MODALS and following != "TO", -2),
    ]
    return sum(weight for holds, weight in evidence if holds)


def _pastness(before: list[str], near: set[str], *, asks: bool) -> float:
    last, earlier, *_ = _skipping_adverbs(before)
    if last in PERFECTS or last in COPULAS or earlier in PERFECTS:
        return -6 if last == "TO" else 6
    if last in MODALS or earlier in MODALS - {"TO"} or last in DETERMINERS or not last:
        return -6
    if last in THIRD_PERSONS:
        return 5
    is_told = near & PAST_CUES or any(word.endswith("ED") for word in near)
    is_plural = last in SUBJECTS or last in ("AND", "CHILDREN") or last.endswith("S")
    return 2 if is_told else -1 if is_plural or asks else 1.5


@cache
def _table() -> dict[str, list[Reading]]:
    table: dict[str, list[Reading]] = {}
    text = (files(__package__) / "homographs.txt").read_text(encoding="utf-8")
    for line in text.splitlines():
        if "|" in line:
            word, role, phones, cues = (cell.strip() for cell in f"{line}|".split("|")[:4])
            prior = 0.0 if word.upper() in table else 1.0
            reading = Reading(phones.split(), role[0], prior, cues.upper().split())
            table.setdefault(word.upper(), []).append(reading)
            if "s" in role:
                ending = (
                    "IH0 Z"
                    if phones.endswith(_HISSES)
                    else "S"
                    if phones.endswith(_VOICELESS)
                    else "Z"
                )
                plural = reading._replace(phones=f"{phones} {ending}".split())
                table.setdefault(f"{word.upper()}S", []).append(plural)
    return table

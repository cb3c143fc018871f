"""From the tiers of any label file to checked phones: choosing a tier and reading its labels."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from phonoscope.annotation.segment import Segment
from phonoscope.annotation.tiers import TEXT, Annotation, Tier
from phonoscope.annotation.trigraphs import expand_trigraphs
from phonoscope.errors import PhonoscopeError, naming
from phonoscope.phonology import UnknownPhoneError, is_silence, normalize, segments
from phonoscope.phonology.arpabet import TIMIT_CLOSURES, looks_like_arpabet
from phonoscope.phonology.notations import is_readable, notation_hint, settle_notation

# Editors leave neighbours a rounding error apart. This is less than one sample at 16 kHz.
TOUCHING_SECONDS = 5e-5

# From the surest name to the least sure. MAU is the phone tier of WebMAUS.
_PHONE_TIERS = (
    r"phones?( \d+)?",
    r"phonemes?|segments?|phonetic|phn|phon|ipa|mau",
    r".*\b(phones?|phonemes?|segments?)\b.*",
)
_WORD_TIER = r"words?|wrd|ort(-mau)?"
_LONGEST_PHONE = 3  # segments: a triphthong
_HOW_TO_CHOOSE = "Choose one by name or number, as in tier=1 (--tier 1)"


@dataclass(frozen=True)
class Labels:
    """One speaker's phones, in order and without silence, and what else their file tells."""

    phones: list[Segment]
    words: list[Segment] = field(default_factory=list)
    closures: list[tuple[float, float]] = field(default_factory=list)  # of stops, as in TIMIT
    channel: int | None = None


def labels_by_channel(
    path: Path, annotation: Annotation, *, tier: str | int | None, notation: str
) -> list[Labels]:
    """One speaker's labels, or those of each channel if every phone tier is named for its own."""
    found = _matching(annotation.tiers, _PHONE_TIERS[-1])
    channels = {each.channel for each in found} - {None}
    is_split = tier is None and 0 < len(channels) == len(found)
    names: Sequence[str | int | None] = [each.name for each in found] if is_split else [tier]
    return [labels_of(path, annotation, tier=name, notation=notation) for name in names]


def phone_tiers(
    path: Path, annotation: Annotation, *, tier: str | int | None, notation: str
) -> list[Tier]:
    """The tier asked for, or one for each speaker if they are named as in `Ada - phones`."""
    if tier is not None:
        return [find_tier(path, annotation.tiers, tier)]
    return _matching(annotation.tiers, ".+ - phones") or [
        _guess_tier(path, annotation.tiers, notation)
    ]


def holds_timed_phones(
    path: Path, annotation: Annotation, *, tier: str | int | None, notation: str
) -> bool:
    """Whether a tier is named or looks as if it did. Otherwise the file may hold utterances."""
    tiers = (
        annotation.tiers
        if tier is None
        else [find_tier(path, annotation.tiers, tier, symbolic=True)]
    )
    if any(each.name == TEXT for each in tiers):  # it is the text that people correct in a draft
        return False
    if any(_matching(tiers, pattern) for pattern in _PHONE_TIERS[::2]):
        return True
    named = _matching(tiers, _PHONE_TIERS[1]) or _matching(tiers, ".*")[: len(tiers) == 1]
    texts = [entry.text.split() for each in named for entry in each.entries if entry.text.strip()]
    is_short = [len(words) == 1 and len(words[0]) <= 2 * _LONGEST_PHONE for words in texts]
    return 2 * sum(is_short) > len(is_short)


def labels_of(
    path: Path, annotation: Annotation, *, tier: str | int | None, notation: str
) -> Labels:
    tiers = annotation.tiers
    chosen = _guess_tier(path, tiers, notation) if tier is None else find_tier(path, tiers, tier)
    if chosen.untimed:
        raise PhonoscopeError(
            f"{path}: in the tier {chosen.name!r}, {chosen.untimed}, has no time. "
            "In ELAN, drag that boundary to where it belongs"
        )
    own = [each for each in tiers if each.name == chosen.name.replace("phone", "word")]
    words = next(iter(_matching(own, ".*word.*") + _matching(tiers, _WORD_TIER)), Tier("", []))
    try:
        labels = _checked_labels(path, chosen.entries, notation)
    except UnknownPhoneError as error:
        raise UnknownPhoneError(f"{error}{annotation.remark}") from None
    spoken = [word for word in words.entries if not is_silence(word.text)]
    return replace(labels, words=spoken, channel=chosen.channel)


def _checked_labels(path: Path, entries: Sequence[Segment], notation: str) -> Labels:
    """The entries that are phones, in order and in canonical IPA. Anything doubtful is named."""
    entries = _spelled_out(entries, notation)
    texts = {entry.text.strip() for entry in entries}
    with naming(path):
        notation = settle_notation(texts, notation)
    entries = sorted(entries, key=lambda entry: entry.start)
    closures = []
    if notation == "arpabet":
        closures = [(e.start, e.end) for e in entries if e.text.lower() in TIMIT_CLOSURES]
        entries = _merge_closures(entries)
    phones: list[Segment] = []
    previous_end = 0.0
    for entry in entries:
        if is_silence(entry.text, notation):
            continue
        try:
            text = normalize(entry.text, notation)
        except UnknownPhoneError as error:
            hint = notation_hint(texts, notation)
            raise UnknownPhoneError(f"{path} at {entry.start:.3f} s: {error}{hint}") from None
        start = previous_end if abs(entry.start - previous_end) < TOUCHING_SECONDS else entry.start
        if not previous_end <= start < entry.end < math.inf:
            overlap = "overlaps the phone before it" if phones else "starts before the recording"
            cause = overlap if start < previous_end else f"ends at {entry.end:.3f} s"
            raise PhonoscopeError(f"{path} at {entry.start:.3f} s: '{entry.text}' {cause}")
        phones.append(Segment(text, start, entry.end, entry.score))
        previous_end = entry.end
    return Labels(phones, closures=closures)


def _spelled_out(entries: Sequence[Segment], notation: str) -> list[Segment]:
    """X-SAMPA has backslashes of its own."""
    is_ipa = notation == "ipa"
    return [
        replace(e, text=expand_trigraphs(e.text)) if is_ipa and "\\" in e.text else e
        for e in entries
    ]


def _merge_closures(entries: list[Segment]) -> list[Segment]:
    """A closure joins its own release. One that is never released stands for the stop."""
    merged: list[Segment] = []
    for entry in entries:
        if merged and entry.text.lower() in TIMIT_CLOSURES.get(merged[-1].text.lower(), ()):
            merged[-1] = replace(entry, start=merged[-1].start)
        else:
            merged.append(entry)
    return merged


def find_tier(
    path: Path, tiers: Sequence[Tier], wanted: str | int, *, symbolic: bool = False
) -> Tier:
    name = str(wanted).strip()
    found = (
        [tier for tier in tiers if tier.name == wanted]
        or [tier for number, tier in enumerate(tiers, 1) if name == str(number)]
        or [tier for tier in tiers if tier.name.strip().casefold() == name.casefold()]
    )
    usable = [t for t in found if t.kind == "intervals" or (symbolic and t.kind == "symbolic")]
    if len(usable) != 1:
        cause = "several tiers" if usable else "no interval tier"
        raise cannot_choose(path, tiers, f"has {cause} '{wanted}'")
    return usable[0]


def _guess_tier(path: Path, tiers: Sequence[Tier], notation: str) -> Tier:
    for pattern in _PHONE_TIERS:
        found = _matching(tiers, pattern)
        if len(found) > 1:
            raise cannot_choose(path, tiers, "has several phone tiers")
        if found:
            return found[0]
    found = _matching(tiers, ".*")
    if len(found) == 1 and not _matching(found, _WORD_TIER) and _holds_phones(found[0], notation):
        return found[0]
    raise cannot_choose(path, tiers, "has no tier named 'phones'")


def _matching(tiers: Sequence[Tier], pattern: str) -> list[Tier]:
    return [
        tier
        for tier in tiers
        if tier.kind == "intervals"
        and re.fullmatch(pattern, tier.name.replace("_", " ").strip().lower())
    ]


def _holds_phones(tier: Tier, notation: str) -> bool:
    texts = {entry.text.strip() for entry in _spelled_out(tier.entries, notation)}
    if notation == "ipa" and looks_like_arpabet(texts - {""}):
        notation = "arpabet"
    return all(
        is_readable(text, notation) and len(segments(normalize(text, notation))) <= _LONGEST_PHONE
        for text in texts
        if not is_silence(text, notation)
    )


def cannot_choose(path: Path, tiers: Sequence[Tier], cause: str) -> PhonoscopeError:
    if not tiers:
        return PhonoscopeError(f"{path} has no tiers")
    if len({tier.name for tier in tiers}) < len(tiers):
        cause += ", and its tiers share the same name"
    listing = ", ".join(
        f"{number} {tier.name!r}" + ("" if tier.kind == "intervals" else f" ({tier.kind})")
        for number, tier in enumerate(tiers, 1)
    )
    return PhonoscopeError(f"{path} {cause}. Its tiers are {listing}. {_HOW_TO_CHOOSE}")

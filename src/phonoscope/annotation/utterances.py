"""The tiers of a label file that hold what its speakers said, an utterance an entry."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from phonoscope.annotation.formats import read_annotation
from phonoscope.annotation.phones import cannot_choose, find_tier
from phonoscope.annotation.segment import Segment
from phonoscope.annotation.tiers import Annotation, Tier
from phonoscope.annotation.trigraphs import expand_trigraphs
from phonoscope.files import PathLike

# Words in tiers' names, as ELAN's templates, FLEx, Toolbox, SayMore and aligners give them.
_NOT_SPEECH = re.compile(
    r"\b(phones?|phonemes?|mau|kan|syllables?|morph\w*|mb|gloss\w*|gls|ge|pos|ps|tones?"
    r"|ft[a-z]?|free|lit|translations?|tradu\w+|übersetzung|notes?|nt|comments?|gestures?"
    r"|ref|id|segnum|title|noises?|events?)\b"
)
_WORDS = re.compile(r"\b(words?|wd|wrd)\b")
_TRANSCRIPTION = re.compile(r"\b(tx|txt|text|trs|transcri\w+|ortho?\w*|utterances?)\b")


def read_utterances(
    path: PathLike, tiers: Sequence[str | int] | str = (), *, audio: PathLike | None = None
) -> list[Tier]:
    """The named tiers of a TextGrid or an ELAN file, or else each speaker's transcription."""
    path, annotation = Path(path), read_annotation(path, audio=audio)
    names = [tiers] if isinstance(tiers, str | int) else tiers
    chosen = [find_tier(path, annotation.tiers, name, symbolic=True) for name in names]
    chosen = list({id(tier): tier for tier in chosen}.values()) or _found(path, annotation)
    if len({tier.name for tier in chosen}) < len(chosen):
        raise cannot_choose(path, annotation.tiers, "has several tiers of utterances")
    return [_with_times(annotation, tier) for tier in chosen]


def _found(path: Path, annotation: Annotation) -> list[Tier]:
    filled = [t for t in annotation.tiers if t.kind != "points" and _spans(t)]
    spoken = [tier for tier in filled if not _NOT_SPEECH.search(_name(tier))]
    utterances = [tier for tier in spoken if not _WORDS.search(_name(tier))]
    # A dependent tier holds the speech where its parent only numbers the utterances.
    found = [t for t in utterances if t.parent is None or _TRANSCRIPTION.search(_name(t))]
    found = found or [tier for tier in spoken if len(filled) == 1]
    if not found:
        raise cannot_choose(path, annotation.tiers, "has no tier of utterances")
    # Tiers with the same times say the same thing, as a translation does.
    ranked = sorted(found, key=lambda tier: not _TRANSCRIPTION.search(_name(tier)))
    best = {_spans(_with_times(annotation, tier)): tier for tier in reversed(ranked)}
    return [tier for tier in found if any(tier is each for each in best.values())]


def _with_times(annotation: Annotation, tier: Tier) -> Tier:
    """Entries with no times of their own are joined into that of the tier that they depend on."""
    if tier.kind != "symbolic":
        entries = [replace(each, text=expand_trigraphs(each.text)) for each in tier.entries]
        return replace(tier, entries=entries) if annotation.source is None else tier
    holders = sorted(annotation.timed(tier).entries, key=lambda entry: entry.start)

    def holder(entry: Segment) -> Segment:
        return holders[bisect_right(holders, entry.start, key=lambda each: each.start) - 1]

    groups = groupby(sorted(tier.entries, key=lambda entry: entry.start), holder)
    entries = [replace(each, text=" ".join(e.text for e in group)) for each, group in groups]
    return replace(tier, entries=entries)


def _spans(tier: Tier) -> tuple[tuple[float, float], ...]:
    return tuple((entry.start, entry.end) for entry in tier.entries if entry.text.strip())


def _name(tier: Tier) -> str:
    """In lower case, and without the speaker of `tx@Ada`, who may be called anything."""
    return tier.name.partition("@")[0].replace("_", " ").casefold()

"""What any label file holds: named tiers, with their parents and speakers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from phonoscope.annotation.segment import Segment, from_chunks
from phonoscope.errors import PhonoscopeError

PHONES, WORDS, TONES, TEXT = "phones", "words", "tones", "draft text"
VERDICTS = "verdicts"
BESIDE_PHONES = (WORDS, TONES, TEXT, VERDICTS)
_CHANNEL = re.compile(r"channel (\d+) - ")


class NotLabelsError(PhonoscopeError):
    """A file that is not of its format at all, as against one that is damaged."""


@dataclass(frozen=True)
class Tier:
    """
    Attributes:
        entries: As written, blanks included, in seconds of the recording. A point starts and ends
            at its time. ELAN's symbolic entries share out the time of those that they refer to.
        parent: The name of the tier that this one depends on.
        untimed: What in the file has no time of its own, so that entries hold an estimate.
        extent: Where a TextGrid's tier starts and ends.
    """

    name: str
    entries: list[Segment]
    kind: Literal["intervals", "points", "symbolic"] = "intervals"
    parent: str | None = None
    speaker: str | None = None
    untimed: str = ""
    extent: tuple[float, float] | None = field(default=None, compare=False)

    @property
    def channel(self) -> int | None:
        """Of the recording, if the tier is named for one."""
        match = _CHANNEL.match(self.name)
        return int(match[1]) if match else None


@dataclass(frozen=True)
class Annotation:
    """
    Attributes:
        source: What a format's reader keeps of its file, so that its writer can lose nothing.
        remark: How the file was read, where that may be the cause of a strange label.
    """

    tiers: list[Tier] = field(default_factory=list)
    start: float = 0.0
    end: float = 0.0
    source: Any = field(default=None, compare=False, repr=False)
    remark: str = field(default="", compare=False)

    def with_tiers(self, tiers: Sequence[Tier], *, end: float = 0.0) -> Self:
        """A copy with more tiers, which are numbered, as in `phones 2`, if a name is taken."""
        taken = {tier.name.casefold() for tier in self.tiers}
        suffixes = ["", *(f" {number}" for number in range(2, len(taken) + 3))]
        suffix = next(
            s for s in suffixes if taken.isdisjoint((t.name + s).casefold() for t in tiers)
        )
        names = {tier.name: tier.name + suffix for tier in tiers}
        own = {tier.name: tier for tier in self.tiers}
        added: dict[str, Tier] = {}
        for tier in sorted(tiers, key=lambda tier: tier.parent in names):
            if tier.parent in names:
                parent = added.get(tier.parent)
            else:
                parent = self.timed(own[tier.parent]) if tier.parent in own else None
            speaker = tier.speaker or (parent.speaker if parent else None)
            about = {"name": names[tier.name], "parent": parent and parent.name, "speaker": speaker}
            added[tier.name] = replace(tier, **about)  # type: ignore[arg-type]
        ends = (tier.entries[-1].end for tier in tiers if tier.entries)
        every = self.tiers + [added[tier.name] for tier in tiers]
        return replace(self, tiers=every, start=min(self.start, 0), end=max(self.end, end, *ends))

    def timed(self, tier: Tier) -> Tier:
        """The tier itself or, if it is symbolic, its nearest ancestor that has times."""
        waiting = {each.name: each for each in self.tiers}
        while tier.kind == "symbolic" and tier.parent in waiting:
            tier = waiting.pop(tier.parent)
        return tier

    def without_tiers(self, names: Iterable[str]) -> Self:
        gone = set(names)
        kept = [tier for tier in self.tiers if tier.name not in gone]
        if orphan := next((tier for tier in kept if tier.parent in gone), None):
            raise PhonoscopeError(f"its tier {orphan.name!r} depends on {orphan.parent!r}")
        return replace(self, tiers=kept)


def tiers_of(result: Mapping[str, Any]) -> list[Tier]:
    """A result of the pipeline as tiers."""
    if channels := result.get("channels"):
        return [
            replace(
                t, name=f"{who} - {t.name}", parent=t.parent and f"{who} - {t.parent}", speaker=who
            )
            for who, each in ((f"channel {each['channel']}", each) for each in channels)
            for t in _all(each)
        ]
    if "tiers" in result:
        return [tier for each in result["tiers"] for tier in _all(each, each["tier"])]
    if "insertions" in result:
        return [*_all(result), Tier(VERDICTS, from_chunks(map(_verdict, result["chunks"])))]
    # Text is aligned as by MFA, whose users' scripts count on words being the first tier.
    if "utterances" in result or "phrases" in result:
        return _all(result)
    return sorted(_all(result), key=lambda tier: tier.name != PHONES)


def _verdict(chunk: Mapping[str, Any]) -> dict[str, Any]:
    told = "ok" if chunk["correct"] else f"{chunk['heard']}: {chunk['comment']}".lstrip(": ")
    return {**chunk, "text": told}


def _all(result: Mapping[str, Any], parent: str | None = None) -> list[Tier]:
    prefix = f"{parent} - " if parent is not None else ""
    text, tones = (
        [Tier(prefix + name, from_chunks(result[key]), parent=parent)] if key in result else []
        for name, key in ((TEXT, "phrases"), (TONES, "tones"))
    )
    return [*text, *_pair(result, parent), *tones]


def _pair(result: Mapping[str, Any], parent: str | None = None) -> list[Tier]:
    """Words, if there are any, then their phones."""
    prefix = f"{parent} - " if parent is not None else ""
    phones = Tier(prefix + PHONES, from_chunks(result["chunks"]), parent=parent)
    if not (words := from_chunks(result.get("words", []))):
        return [phones]
    return [Tier(prefix + WORDS, words, parent=parent), replace(phones, parent=prefix + WORDS)]

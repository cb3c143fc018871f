"""What a caller asks of one recording, checked before any audio is decoded."""

import math
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from phonoscope.acoustics.tones import PitchRange
from phonoscope.annotation import Tier
from phonoscope.audio import Recording, open_audio
from phonoscope.audio.speakers import Owns, find_speakers
from phonoscope.errors import PhonoscopeError, naming
from phonoscope.phonology import (
    NOTATIONS,
    Transcript,
    indistinguishable,
    language_inventory,
    parse_inventory,
    parse_transcript,
)
from phonoscope.recognition.search.hypothesis import Times
from phonoscope.recognition.spelling.writing import TEXT
from phonoscope.text.g2p import Dictionary, Lexicon, Spelling
from phonoscope.text.g2p.loading import lexicon_for, load_dictionary, load_spelling

TASKS = ("phones", "text", "tiers", "within", "boundaries")
OPTIONS = (
    *TASKS,
    *("inventory", "language", "dictionary", "spelling"),
    *("notation", "channel", "return_activations", "tones", "assess"),
)
# `language` is not among them: a data set's rows have such a column, and it asks for nothing.
OPTIONS_OF_AN_INPUT = (*TASKS, "inventory", "channel")
OVERHANG_SECONDS = 0.02


@dataclass(frozen=True)
class Options:
    """`inventory` maps canonical phones to the caller's spellings."""

    inventory: dict[str, str] | None = None
    language: str | None = None
    transcript: Transcript | None = None
    text: str | None = None
    tiers: tuple[Tier, ...] | None = None
    within: tuple[Tier, ...] | None = None
    boundaries: Times | None = None
    dictionary: Dictionary | None = None
    spelling: Spelling | None = None
    notation: str = "ipa"
    channel: int | None = None
    return_activations: bool = False
    tones: bool | PitchRange = False
    assess: bool = False

    @property
    def is_text(self) -> bool:
        """Whether transcripts are in ordinary spelling."""
        is_spelled = self.tiers is not None and (self.dictionary or self.spelling or self.language)
        return self.notation == TEXT or self.text is not None or bool(is_spelled)

    @property
    def lexicon(self) -> Lexicon:
        return lexicon_for(self.dictionary, self.spelling, self.language)

    def phones(self, *, allophones: bool) -> dict[str, str]:
        """Those to choose among, if any. Allophones can be heard, but are no mistakes."""
        if self.language is None:
            return self.inventory or {}
        return {phone: phone for phone in language_inventory(self.language, allophones=allophones)}

    def updated(self, given: Mapping[str, Any]) -> "Options":
        # Code written for the stock speech pipeline asks for timestamps, which are always there.
        if (unit := given.get("return_timestamps")) not in (None, False, True, "char"):
            raise PhonoscopeError(
                f"return_timestamps={unit!r} cannot be met: chunks are phones. For the times of "
                "words, give the text."
            )
        given = {name: value for name, value in given.items() if name != "return_timestamps"}
        if unknown := [name for name in given if name not in OPTIONS]:
            raise PhonoscopeError(
                f"Unknown option {unknown[0]!r}. Choose from {', '.join(OPTIONS)}."
            )
        given = {name: value for name, value in given.items() if value is not None}
        if not given:
            return self
        notation = given.get("notation", self.notation)
        if notation not in (*NOTATIONS, TEXT):
            raise PhonoscopeError(
                f"Unknown notation {notation!r}. Choose from {', '.join([*NOTATIONS, TEXT])}."
            )
        if "inventory" in given and "language" in given:
            raise PhonoscopeError("Give an inventory or a language, not both.")
        if "language" in given:
            given["inventory"] = None
        elif "inventory" in given:
            given |= {"inventory": _inventory(given["inventory"], notation), "language": None}
        if "phones" in given and notation == TEXT:
            given["text"] = given.pop("phones")
        elif "phones" in given:
            given["transcript"] = parse_transcript(given.pop("phones"), notation)
        given |= {name: read(given[name]) for name, read in _READERS.items() if name in given}
        options = replace(self, **given)
        tasks = [
            n for n in TASKS if getattr(options, n.replace("phones", "transcript")) is not None
        ]
        if len(tasks) > 1:
            raise PhonoscopeError(f"Give {tasks[0]} or {tasks[1]}, not both.")
        return options


@dataclass(frozen=True)
class Request:
    """`speakers` are the channels that hold different speech, if those are to be told apart."""

    recording: Recording
    options: Options
    speakers: dict[int, Owns]

    @property
    def recordings(self) -> list[Recording]:
        channels = [open_audio(self.recording, channel=number) for number in self.speakers]
        return channels or [self.recording]


def make_request(audio: Any, options: Options) -> Request:
    """`audio` is any audio input, or a dict with one under `"audio"` and options of its own."""
    own = {}
    if isinstance(audio, Mapping):
        inner = audio.get("audio")
        if any(isinstance(x, Mapping) and x.get("stride") is not None for x in (audio, inner)):
            raise PhonoscopeError(
                "An input cannot have a 'stride'. Give a whole recording of any length, or use "
                "`live` for audio that is still arriving."
            )
        own = {name: audio[name] for name in OPTIONS_OF_AN_INPUT if audio.get(name) is not None}
        # A data set's rows have a text too, and other columns beside it.
        if options.notation != TEXT and not audio.keys() <= {"audio", *OPTIONS_OF_AN_INPUT}:
            own.pop("text", None)
        audio = audio.get("audio", audio)
    recording = open_audio(audio, channel=own.get("channel", options.channel))
    with naming(recording.name):
        options = options.updated(own)
    if options.boundaries is not None:
        edges, duration = options.boundaries, recording.duration
        if edges[-1] > duration + OVERHANG_SECONDS or edges[-2] >= duration:
            raise PhonoscopeError(
                f"{recording.name} lasts {duration:.3f} s, but a boundary is at {edges[-1]:g} s."
            )
        options = replace(options, boundaries=np.minimum(edges, duration))
    if options.notation == TEXT and options.text is None and options.tiers is None:
        raise PhonoscopeError(f"{recording.name} has no text to align.")
    is_free = options.transcript is None and options.text is None and options.boundaries is None
    is_mixed = recording.channel is None
    return Request(
        recording, options, find_speakers(recording.source) if is_free and is_mixed else {}
    )


def _inventory(source: Any, notation: str) -> dict[str, str]:
    inventory = parse_inventory(source, notation)
    if groups := indistinguishable(inventory):
        named = "; ".join(" = ".join(inventory[phone] for phone in group) for group in groups)
        warnings.warn(
            f"These phones have the same PanPhon features: {named}. The model tells them apart "
            "only if it was fitted on them.",
            stacklevel=2,
        )
    return inventory


def _boundaries(given: Any) -> Times:
    try:
        edges = np.array(given, float)
    except (TypeError, ValueError):
        edges = np.zeros(0)
    if edges.ndim != 1 or len(edges) < 2 or not (edges[0] >= 0 and (np.diff(edges) > 0).all()):
        raise PhonoscopeError(
            f"Boundaries are two or more increasing times in seconds, not {given!r:.60}."
        )
    return edges


def _text(given: Any) -> str:
    if not isinstance(given, str):
        raise PhonoscopeError(f"A text is one string, not {given!r:.60}.")
    return given


def _tiers(given: Any) -> tuple[Tier, ...]:
    tiers = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not tiers or not all(isinstance(tier, Tier) for tier in tiers):
        raise PhonoscopeError(
            f"Tiers come from phonoscope.annotation.read_utterances, unlike {given!r:.60}."
        )
    return tiers


def _tones(given: Any) -> bool | PitchRange:
    if isinstance(given, bool):
        return given
    with suppress(TypeError, ValueError):
        low, high = map(float, given)
        if 0 < low < high < math.inf:
            return low, high
    raise PhonoscopeError(f"tones is True, or a speaker's (low, high) in hertz, not {given!r:.60}.")


_READERS: dict[str, Callable[[Any], Any]] = {
    "boundaries": _boundaries,
    "text": _text,
    "tones": _tones,
    "tiers": _tiers,
    "within": _tiers,
    "dictionary": load_dictionary,
    "spelling": load_spelling,
}

"""What a caller asks of one recording, checked before any audio is decoded."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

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

CONSTRAINTS = ("inventory", "language", "phones", "boundaries")
OPTIONS = (*CONSTRAINTS, "notation", "channel", "return_activations")
# `language` is not among them: a data set's rows have such a column, and it asks for nothing.
OPTIONS_OF_AN_INPUT = ("inventory", "phones", "boundaries", "channel")
OVERHANG_SECONDS = 0.02


@dataclass(frozen=True)
class Options:
    """`inventory` maps canonical phones to the caller's spellings.

    `contrasts` are those of them that can be mistakes for one another, so not allophones.
    """

    inventory: dict[str, str] | None = None
    contrasts: dict[str, str] | None = None
    transcript: Transcript | None = None
    boundaries: Times | None = None
    notation: str = "ipa"
    channel: int | None = None
    return_activations: bool = False

    def updated(self, given: Mapping[str, Any]) -> "Options":
        # Code written for the stock speech pipeline asks for timestamps, which are always there.
        given = {name: value for name, value in given.items() if name != "return_timestamps"}
        if unknown := [name for name in given if name not in OPTIONS]:
            raise PhonoscopeError(
                f"Unknown option {unknown[0]!r}. Choose from {', '.join(OPTIONS)}."
            )
        given = {name: value for name, value in given.items() if value is not None}
        if not given:
            return self
        changes = {name: value for name, value in given.items() if name not in CONSTRAINTS}
        notation = changes.get("notation", self.notation)
        if notation not in NOTATIONS:
            raise PhonoscopeError(
                f"Unknown notation {notation!r}. Choose from {', '.join(NOTATIONS)}."
            )
        if "inventory" in given and "language" in given:
            raise PhonoscopeError("Give an inventory or a language, not both.")
        if "inventory" in given:
            changes["inventory"] = changes["contrasts"] = _inventory(given["inventory"], notation)
        if "language" in given:
            for name, allophones in (("inventory", True), ("contrasts", False)):
                phones = language_inventory(given["language"], allophones=allophones)
                changes[name] = dict(zip(phones, phones, strict=True))
        if "phones" in given:
            changes["transcript"] = parse_transcript(given["phones"], notation)
        if "boundaries" in given:
            changes["boundaries"] = _boundaries(given["boundaries"])
        options = replace(self, **changes)
        if options.transcript and options.boundaries is not None:
            raise PhonoscopeError("Give phones to find their times, or boundaries, not both.")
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
        own = {name: audio[name] for name in OPTIONS_OF_AN_INPUT if audio.get(name) is not None}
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
    is_free = options.transcript is None and options.boundaries is None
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

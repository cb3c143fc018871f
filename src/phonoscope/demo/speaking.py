"""Speaking a text, and telling the voices apart."""

from bisect import bisect
from typing import Any

import numpy as np

from phonoscope.acoustics.pitch import track_pitch
from phonoscope.audio import SAMPLE_RATE, encode_wav, load_audio
from phonoscope.demo import limits
from phonoscope.errors import PhonoscopeError
from phonoscope.examples import SENTENCE, TEXTS

_GOOD_VOICES = 6  # a model lists first those that it heard most
_PITCHES, _PITCH_EDGES = ("Deep", "Low", "Medium", "High", "Very high"), (105, 145, 185, 230)


def speak(speaker: Any, text: str, voice: str) -> bytes:
    """A WAV file."""
    if not text.strip():
        raise PhonoscopeError("Type a sentence first.")
    if len(text) > limits.SPOKEN_CHARACTERS:
        raise PhonoscopeError(
            f"That is {len(text)} characters, and this page speaks {limits.SPOKEN_CHARACTERS} at "
            "a time."
        )
    if voice not in speaker.model.config.voices:  # the model would take anything else for a path
        raise PhonoscopeError("Choose a voice from the list.")
    speech = speaker(text, forward_params={"voice": voice})
    return encode_wav(speech["audio"], speech["sampling_rate"])


def describe_voices(speaker: Any, *, every: bool) -> dict[str, str]:
    """The good voices, the default first, as they measure. With `every`, the rest by name."""
    names = speaker.model.config.voices
    described = {name: _describe(speaker, name) for name in names[:_GOOD_VOICES]}
    return {name: name for name in names if every} | described


def _describe(speaker: Any, voice: str) -> str:
    text = TEXTS[SENTENCE]
    try:
        samples = load_audio(speak(speaker, text, voice))
    except PhonoscopeError:  # its alphabet is another
        return voice
    if not (voiced := (pitch := track_pitch(samples))[pitch > 0]).size:
        return voice
    hertz = float(np.median(voiced))
    pace = 60 * len(text.split()) * SAMPLE_RATE / len(samples)
    height = _PITCHES[bisect(_PITCH_EDGES, hertz)]
    return f"{height}, {hertz:.0f} Hz, {round(pace, -1):.0f} words a minute ({voice})"

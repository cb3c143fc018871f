"""Transcribing, aligning or assessing one upload. Nothing of it is kept on the server."""

import math
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from phonoscope.annotation import write_labels
from phonoscope.audio import SAMPLE_RATE, Recording, Samples, Seconds, encode_wav, open_audio
from phonoscope.demo import limits, views
from phonoscope.demo.languages import chosen_language, language_of_phones, language_of_spelling
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology.transcript import is_ordinary_spelling
from phonoscope.recognition.recognizer import Recognizer
from phonoscope.recognition.results import Result

_LONGEST_SPACED_PHONE = 3  # characters, on average, with its space
_LEEWAY: Seconds = 0.1  # encoders pad, and a minute that a player shows must not be refused


@dataclass(frozen=True)
class Choices:
    task: str = "transcribe"
    language: str = ""
    transcript: str = ""
    start: Seconds = 0
    end: Seconds = math.inf

    @classmethod
    def from_form(cls, form: Mapping[str, Any]) -> Self:
        language, transcript = (str(form.get(n, "")).strip() for n in ("language", "transcript"))
        if len(language) + len(transcript) > limits.TYPED_CHARACTERS:
            raise PhonoscopeError(f"Type at most {limits.TYPED_CHARACTERS} characters.")
        try:
            start, end = float(form.get("start") or 0), float(form.get("end") or math.inf)
        except (TypeError, ValueError):
            raise PhonoscopeError("From and To are times in seconds, such as 1.5.") from None
        return cls(str(form.get("task", cls.task)), language, transcript, start, end)


def listen(recognizer: Recognizer, data: bytes, name: str, choices: Choices) -> str:
    """The result as HTML. Its times, and the TextGrid's, are those of the whole recording."""
    whole = open_audio({"bytes": data, "path": name})
    part = _chosen_part(whole, choices.start, choices.end)
    result, method = _recognize(recognizer, part, choices)
    if not result["chunks"]:
        raise PhonoscopeError(f"No speech was found in {name}.")
    result = _shifted(result, choices.start)
    span = views.Span(choices.start, choices.start + part.duration)
    where = name if part is whole else f"{name}, {span.start:g} to {span.end:.2f} s"
    grid = f"{Path(name).stem}.TextGrid", _textgrid(result, max(whole.duration, span.end))
    return views.transcription(part.load(), span, result, f"{where}. {method}", *grid)


def _chosen_part(recording: Recording, start: Seconds, end: Seconds) -> Recording:
    duration, end = recording.duration, min(end, recording.duration)
    if not 0 <= start < end:
        raise PhonoscopeError(
            f"From must come before To, and within the {duration:.1f} s of {recording.name}."
        )
    is_whole = end - start == duration
    if end - start > limits.SECONDS + _LEEWAY:
        raise PhonoscopeError(
            f"{recording.name if is_whole else 'That part'} lasts {end - start:.1f} s, and this "
            f"page takes {limits.SECONDS} s at a time. Choose a part with From and To."
        )
    if is_whole:
        return recording
    samples = _samples(recording, round(start * SAMPLE_RATE), round(end * SAMPLE_RATE))
    return open_audio({"bytes": encode_wav(samples), "path": recording.name})


def _samples(recording: Recording, first: int, last: int) -> Samples:
    """Block by block, since a small file may hold hours."""
    kept, position = [], 0
    for block in recording.blocks():
        kept.append(block[max(first - position, 0) : last - position].copy())
        if (position := position + len(block)) >= last:
            break
    return np.concatenate(kept)


def _recognize(recognizer: Recognizer, audio: Recording, choices: Choices) -> tuple[Result, str]:
    """The result, and a sentence on how it was made."""
    task, typed = choices.task, choices.transcript
    if task != "transcribe" and not typed:
        raise PhonoscopeError("Under “What is said”, type the words or phones, such as: h ə l oʊ")
    shown = {"assess": task == "assess", "return_activations": True}
    if task != "transcribe" and _is_text(typed, choices.language):
        code, name = language_of_spelling(choices.language)
        verb = "Assessed against" if task == "assess" else "Aligned to"
        return recognizer(
            audio, text=typed, language=code, **shown
        ), f"{verb} your words, read as {name}."
    if task == "align":
        return recognizer(
            audio, phones=typed, **shown
        ), "Aligned to your phones, which need no language."
    code, name = language_of_phones(choices.language)
    if task == "assess":
        result = recognizer(audio, phones=typed, language=code, **shown)
        return result, f"Assessed against your phones, among those of {name}."
    result = recognizer(audio, language=code, return_activations=True)
    return result, f"Transcribed with the phones of {name}."


def _is_text(typed: str, language: str) -> bool:
    """A language settles it, unless the phones stand apart: Ewe's spelling looks like IPA."""
    is_spaced = len(typed) < _LONGEST_SPACED_PHONE * len(typed.split())
    return is_ordinary_spelling(typed) or (bool(chosen_language(language)) and not is_spaced)


def _shifted(value: Any, by: Seconds) -> Any:
    if isinstance(value, list):
        return [_shifted(each, by) for each in value]
    if not isinstance(value, dict):
        return value
    moved = {key: _shifted(each, by) for key, each in value.items()}
    if "timestamp" in value:
        moved["timestamp"] = tuple(round(time + by, 6) for time in value["timestamp"])
    return moved


def _textgrid(result: Result, duration: Seconds) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "labels.TextGrid")
        write_labels(path, result, format="textgrid", duration=duration)
        return path.read_bytes()

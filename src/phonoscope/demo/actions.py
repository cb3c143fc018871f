"""What the buttons do. Each returns HTML with everything inside it.

Results are never stored on the server, so no visitor can be given another's.
"""

import tempfile
from pathlib import Path
from typing import Any

from phonoscope.annotation import write_labels
from phonoscope.audio import encode_wav, open_audio
from phonoscope.demo import views
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology.transcript import is_ordinary_spelling

MODES = ["Transcribe", "Align", "Assess"]
MAX_SECONDS = 60
MAX_MEGABYTES = 25
MAX_CHARACTERS = 500
_MAX_TYPED = 5000
_LONGEST_SPACED_PHONE = 3  # characters, on average, with its space


def listen(
    pipe: Any, audio: str | None, mode: str, language: str | None, phones: str | None
) -> str:
    if not audio:
        return views.problem("Record or upload some speech first, or pick an example.")
    language, phones = (language or "").strip(), (phones or "").strip()
    if mode != "Transcribe" and not phones:
        wanted = "words or phones" if mode == "Align" else "phones"
        return views.problem(f"Type the {wanted} that you expect, such as: h ə l oʊ")
    if len(language) + len(phones) > _MAX_TYPED:
        return views.problem(f"The demo takes up to {_MAX_TYPED} typed characters.")
    path = Path(audio)
    try:
        # By its bare name, so that no message shows a folder of the server.
        recording = open_audio({"bytes": path.read_bytes(), "path": path.name})
        if recording.duration > MAX_SECONDS:
            return views.problem(
                f"{path.name} lasts {recording.duration:.0f} s, and the demo takes up to "
                f"{MAX_SECONDS} s. Trim it, or use the command `phonoscope transcribe`."
            )
        samples = recording.load()
        if mode == "Transcribe":
            result = pipe(recording, language=language or None, return_activations=True)
        elif mode == "Align" and _is_text(phones, language):
            result = pipe(
                recording, text=phones, language=language or None, return_activations=True
            )
        elif mode == "Align":
            result = pipe(recording, phones=phones, return_activations=True)
        else:
            result = pipe.assess(
                recording, phones, language=language or None, return_activations=True
            )
        grid = _textgrid(result, recording.duration)
    except PhonoscopeError as error:
        return views.problem(str(error))
    except FileNotFoundError:
        return views.problem("The recording has expired. Upload it again.")
    return views.transcription(samples, result, grid, f"{path.stem}.TextGrid")


def speak(pipe: Any, text: str | None, voice: str) -> str:
    if not text or not text.strip():
        return views.problem("Type a sentence first.")
    if len(text) > MAX_CHARACTERS:
        return views.problem(f"The demo speaks up to {MAX_CHARACTERS} characters at a time.")
    if voice not in pipe.model.config.voices:  # the model would take anything else for a path
        return views.problem("Choose a voice from the list.")
    try:
        speech = pipe(text, forward_params={"voice": voice})
    except PhonoscopeError as error:
        return views.problem(str(error))
    return views.player(encode_wav(speech["audio"], speech["sampling_rate"]))


def _is_text(typed: str, language: str) -> bool:
    """A language settles it, unless the phones stand apart: Ewe's spelling looks like IPA."""
    is_spaced = len(typed) < _LONGEST_SPACED_PHONE * len(typed.split())
    return is_ordinary_spelling(typed) or (bool(language) and not is_spaced)


def _textgrid(result: dict[str, Any], duration: float) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "labels.TextGrid")
        write_labels(path, result, format="textgrid", duration=duration)
        return path.read_bytes()

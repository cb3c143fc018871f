"""Results as HTML. Every text passes through `escape`."""

import io
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from matplotlib.colors import Colormap
from PIL import Image

from phonoscope.audio import Samples, Seconds, encode_wav
from phonoscope.plot import panels
from phonoscope.recognition.pronunciation.feedback import summary
from phonoscope.recognition.results import speakers_of

_OVERVIEW_POINTS = 800


@dataclass(frozen=True)
class Span:
    """The part of the recording that is shown."""

    start: Seconds
    end: Seconds

    @property
    def duration(self) -> Seconds:
        return self.end - self.start

    def place(self, start: Seconds, end: Seconds) -> str:
        left, width = (start - self.start) / self.duration, (end - start) / self.duration
        return f"left: {left:.4%}; width: {width:.4%}"


def player(wav: bytes) -> str:
    address = _embedded(wav, "audio/wav")
    return (
        f'<div class="tools"><audio controls autoplay src="{address}"></audio>'
        f'<a download="speech.wav" href="{address}">Download WAV</a></div>'
    )


def transcription(
    samples: Samples, span: Span, result: Mapping[str, Any], caption: str, name: str, grid: bytes
) -> str:
    audible = samples * (0.8 / max(float(np.abs(samples).max()), 1e-9))
    hint = "differs from what was expected" if "insertions" in result else "is uncertain"
    return f"""
<div class="transcription" data-start="{span.start}" data-end="{span.end}"
     data-sound="{b64encode(encode_wav(audible)).decode()}">
  {_verdicts(result) if "insertions" in result else ""}
  <p class="caption">{escape(caption)}</p>
  {"" if "insertions" in result else "".join(map(_text, speakers_of(result)))}
  <div class="tools">
    <button class="play">Play all</button>
    <button class="zoom-in" aria-label="Zoom in">+</button>
    <button class="zoom-out" aria-label="Zoom out">&minus;</button>
    <button class="fit">Show all</button>
    <a download="{escape(name)}" href="{_embedded(grid, "text/plain")}">Download TextGrid</a>
  </div>
  {_overview(audible)}
  <p class="detail ipa">Choose a phone to hear it, and to see its times and score.</p>
  {_timeline(samples, span, result)}
  <p class="hint">An amber phone {hint}. Red features are present. On a keyboard, the arrows move
  from phone to phone, Enter plays and Escape stops.</p>
</div>"""


def _text(result: Mapping[str, Any]) -> str:
    whose = f"Channel {result['channel']}: " if "channel" in result else ""
    notes = dict.fromkeys(each["note"] for each in result.get("utterances", ()) if each["note"])
    remarks = "".join(f'<p class="problem">Check this: {escape(note)}.</p>' for note in notes)
    return f'<p class="ipa text">{whose}{escape(result["text"])}</p>{remarks}'


def _overview(samples: Samples) -> str:
    parts = np.array_split(np.abs(samples), _OVERVIEW_POINTS)
    peaks = (part.max(initial=0.01) for part in parts)
    bars = "".join(f"M{x + 0.5} {-peak:.2f}V{peak:.2f}" for x, peak in enumerate(peaks))
    return f"""
<div class="overview">
  <svg viewBox="0 -1 {_OVERVIEW_POINTS} 2" preserveAspectRatio="none" role="img"
       aria-label="The whole waveform"><path d="{bars}"/></svg>
  <div class="view"></div><div class="playhead" hidden></div>
</div>"""


def _timeline(samples: Samples, span: Span, result: Mapping[str, Any]) -> str:
    features = panels.feature_map(result["activations"], 0, span.duration)
    spectrogram = _image(panels.spectrogram(samples)[::-1], panels.SPECTROGRAM_COLOURS, "jpeg")
    activations = _image((features.values + 1) / 2, panels.FEATURE_COLOURS, "png")
    names = "".join(f"<div>{escape(name)}</div>" for name in features.names)
    tiers = {"words": result.get("words"), "phones": result["chunks"]}
    rows = {name: _tier(name, chunks, span) for name, chunks in tiers.items() if chunks}
    return f"""
<div class="timeline" style="--features: {len(features.names)}">
  <div class="names">
    <div class="ticks">seconds</div>
    {"".join(f'<div class="{name}">{name}</div>' for name in rows)}
    <div class="hertz"><span>8 kHz</span><span>4 kHz</span><span>0</span></div>
    <div class="features">{names}</div>
  </div>
  <div class="scroller">
    <div class="track">
      <div class="ticks"></div>
      {"".join(rows.values())}
      <img class="spectrogram" alt="Spectrogram" src="{spectrogram}">
      <img class="map" alt="Activation map" src="{activations}"
           style="{span.place(span.start + features.start, span.start + features.end)}">
      <div class="playhead" hidden></div>
    </div>
  </div>
</div>"""


def _tier(name: str, chunks: Sequence[Mapping[str, Any]], span: Span) -> str:
    """One stop for the Tab key, however many its chunks."""
    buttons = "".join(_button(chunk, span, is_first=chunk is chunks[0]) for chunk in chunks)
    return f'<div class="{name}" role="toolbar" aria-label="{name}">{buttons}</div>'


def _button(chunk: Mapping[str, Any], span: Span, *, is_first: bool) -> str:
    start, end = chunk["timestamp"]
    details = f"{chunk['text']}: {start:.3f} to {end:.3f} s"
    if "score" in chunk:
        details += f", score {chunk['score']:.2f}"
    return (
        f'<button class="ipa{" doubtful" if panels.is_doubtful(chunk) else ""}" '
        f'data-start="{start}" data-end="{end}" aria-label="{escape(details)}" '
        f'tabindex="{0 if is_first else -1}" style="{span.place(start, end)}">'
        f"{escape(chunk['text'])}</button>"
    )


def _verdicts(result: Mapping[str, Any]) -> str:
    if result["note"]:
        return f'<div class="verdicts"><p class="problem">{escape(result["note"])}</p></div>'
    words = "".join(
        _word(each, result["chunks"]) for each in result["words"] or [_unbroken(result)]
    )
    told = [chunk["feedback"] for chunk in result["chunks"] if chunk["feedback"]]
    told += [f"An extra /{chunk['text']}/ was heard." for chunk in result["insertions"]]
    return f"""
<div class="verdicts">
  <p><b>{escape(summary(result))}</b></p>
  <div class="sentence">{words}</div>
  <ul class="ipa">{"".join(f"<li>{escape(each)}</li>" for each in told)}</ul>
  <p class="hint">Press a word to hear how you said it.</p>
</div>"""


def _unbroken(result: Mapping[str, Any]) -> dict[str, Any]:
    first, last = result["chunks"][0], result["chunks"][-1]
    return {"text": "", "timestamp": (first["timestamp"][0], last["timestamp"][1])}


def _word(word: Mapping[str, Any], chunks: Sequence[Mapping[str, Any]]) -> str:
    start, end = word["timestamp"]
    sounds = " ".join(
        escape(chunk["text"]) if chunk["correct"] else f"<mark>{escape(chunk['text'])}</mark>"
        for chunk in chunks
        if start <= chunk["timestamp"][0] < end
    )
    return (
        f'<button data-start="{start}" data-end="{end}">{escape(word["text"])}'
        f'<small class="ipa">{sounds}</small></button>'
    )


def _image(values: np.ndarray, colours: Colormap, format: str) -> str:
    image = Image.fromarray((np.clip(values, 0, 1) * 255).astype(np.uint8))
    image.putpalette(colours(np.linspace(0, 1, 256), bytes=True)[:, :3].tobytes())
    encoded = io.BytesIO()
    image.convert("RGB").save(encoded, format, quality=80, compress_level=1)
    return _embedded(encoded.getvalue(), f"image/{format}")


def _embedded(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"

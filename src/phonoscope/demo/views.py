"""Results as HTML. Every text passes through `escape`."""

import io
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
from matplotlib.colors import Colormap
from PIL import Image

from phonoscope.audio import SAMPLE_RATE, Samples, Seconds, encode_wav
from phonoscope.plot import panels
from phonoscope.recognition.results import speakers_of

_PIXELS_PER_SECOND = 280
_TICK: Seconds = 0.5


def problem(message: str) -> str:
    return f'<p class="problem" role="alert">{escape(message)}</p>'


def player(wav: bytes) -> str:
    address = _embedded(wav, "audio/wav")
    return (
        f'<div class="tools"><audio controls autoplay src="{address}"></audio>'
        f'<a download="speech.wav" href="{address}">Download WAV</a></div>'
    )


def transcription(samples: Samples, result: Mapping[str, Any], grid: bytes, name: str) -> str:
    if not result["chunks"]:
        return problem("No speech was found in this recording.")
    duration = len(samples) / SAMPLE_RATE
    audible = samples * (0.8 / max(float(np.abs(samples).max()), 1e-9))
    hint = "differs from what was expected" if "insertions" in result else "is uncertain"
    return f"""
<div class="transcription" data-sound="{b64encode(encode_wav(audible)).decode()}">
  {"".join(map(_text, speakers_of(result)))}
  <div class="tools">
    <button data-start="0" data-end="{duration}">Play all</button>
    <a download="{escape(name)}" href="{_embedded(grid, "text/plain")}">Download TextGrid</a>
    <span>Click a phone to hear it. An amber one {hint}. Red features are present.</span>
  </div>
  {_timeline(samples, result, duration)}
  {_verdicts(result) if "insertions" in result else ""}
</div>"""


def _text(result: Mapping[str, Any]) -> str:
    whose = f"Channel {result['channel']}: " if "channel" in result else ""
    notes = [each["note"] for each in result.get("utterances", ()) if each["note"]]
    remarks = "".join(problem(f"Check this: {note}.") for note in dict.fromkeys(notes))
    return f'<p class="ipa text">{whose}{escape(result["text"])}</p>{remarks}'


def _timeline(samples: Samples, result: Mapping[str, Any], duration: Seconds) -> str:
    features = panels.feature_map(result["activations"], 0, duration)
    spectrogram = _image(panels.spectrogram(samples)[::-1], panels.SPECTROGRAM_COLOURS, "jpeg")
    activations = _image((features.values + 1) / 2, panels.FEATURE_COLOURS, "png")
    names = "".join(f"<div>{escape(name)}</div>" for name in features.names)
    phones = "".join(_button(chunk, duration) for chunk in result["chunks"])
    words = "".join(_button(chunk, duration) for chunk in result.get("words", []))
    ticks = "".join(
        f'<span style="{_place(time, min(time + _TICK, duration), duration)}">{time:g} s</span>'
        for time in np.arange(0, duration, _TICK).tolist()
    )
    return f"""
<div class="timeline" style="--features: {len(features.names)}">
  <div class="names">
    {'<div class="words">words</div>' if words else ""}
    <div class="phones">phones</div>
    <div class="hertz"><span>8 kHz</span><span>4 kHz</span><span>0</span></div>
    <div class="features">{names}</div>
  </div>
  <div class="scroller" tabindex="0">
    <div class="track" style="min-width: {duration * _PIXELS_PER_SECOND:.0f}px">
      {f'<div class="words">{words}</div>' if words else ""}
      <div class="phones">{phones}</div>
      <img class="spectrogram" alt="Spectrogram" src="{spectrogram}">
      <img class="map" alt="Activation map" src="{activations}"
           style="{_place(features.start, features.end, duration)}">
      <div class="ticks">{ticks}</div>
    </div>
  </div>
</div>"""


def _button(chunk: Mapping[str, Any], duration: Seconds) -> str:
    start, end = chunk["timestamp"]
    details = f"{chunk['text']}  {start:.3f} to {end:.3f} s"
    if "score" in chunk:
        details += f", score {chunk['score']:.2f}"
    return (
        f'<button class="ipa{" doubtful" if panels.is_doubtful(chunk) else ""}" '
        f'data-start="{start}" data-end="{end}" title="{escape(details)}" '
        f'style="{_place(start, end, duration)}"><b>{escape(chunk["text"])}</b></button>'
    )


def _verdicts(result: Mapping[str, Any]) -> str:
    expected = result["chunks"]
    wrong = [(c, c["text"], c["heard"], c["comment"]) for c in expected if not c["correct"]]
    summary = f"<p>{len(expected) - len(wrong)} of {len(expected)} phones are as expected.</p>"
    wrong += [(chunk, "", chunk["text"], "inserted") for chunk in result["insertions"]]
    rows = "".join(
        f'<tr><td>{chunk["timestamp"][0]:.2f}&nbsp;s</td><td class="ipa">{escape(wanted)}</td>'
        f'<td class="ipa">{escape(heard)}</td><td>{escape(comment)}</td></tr>'
        for chunk, wanted, heard, comment in sorted(wrong, key=lambda row: row[0]["timestamp"][0])
    )
    header = "<tr><th>Time</th><th>Expected</th><th>Heard</th><th>Difference</th></tr>"
    return summary + (f'<table class="verdicts">{header}{rows}</table>' if rows else "")


def _place(start: Seconds, end: Seconds, duration: Seconds) -> str:
    return f"left: {start / duration:.4%}; width: {(end - start) / duration:.4%}"


def _image(values: np.ndarray, colours: Colormap, format: str) -> str:
    image = Image.fromarray((np.clip(values, 0, 1) * 255).astype(np.uint8))
    image.putpalette(colours(np.linspace(0, 1, 256), bytes=True)[:, :3].tobytes())
    encoded = io.BytesIO()
    image.convert("RGB").save(encoded, format, quality=80, compress_level=1)
    return _embedded(encoded.getvalue(), f"image/{format}")


def _embedded(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"

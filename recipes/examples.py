"""Synthesise the bundled example recordings and the tests' samples.

    pip install piper-tts && python recipes/examples.py

The voice is Piper's en_US-ljspeech-medium, trained on the public-domain LJ Speech corpus. The
transcripts are dictionary pronunciations of the texts, not transcriptions of the sound.
"""

import json
from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from phonoscope.audio import SAMPLE_RATE, load_audio, write_wav

ROOT = Path(__file__).parents[1]
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
MARGIN = 0.2

EXAMPLES = {
    "sentence": (
        "She sells fresh fish on the beach.",
        "ʃ i | s ɛ l z | f ɹ ɛ ʃ | f ɪ ʃ | ɑ n | ð ə | b i t͡ʃ",
    ),
    "word": ("Hello.", "h ə l oʊ"),
}
SAMPLES = {
    "The cat sleeps in the sun.": "ð ə | k æ t | s l i p s | ɪ n | ð ə | s ʌ n",
    "We took a long walk.": "w i | t ʊ k | ə | l ɔ ŋ | w ɔ k",
    "Please shut the big gate.": "p l i z | ʃ ʌ t | ð ə | b ɪ ɡ | ɡ eɪ t",
    "My jam needs five lemons.": "m aɪ | d͡ʒ æ m | n i d z | f aɪ v | l ɛ m ə n z",
    "You can choose a red hat.": "j u | k ə n | t͡ʃ u z | ə | ɹ ɛ d | h æ t",
    "Thick fog hid the boats.": "θ ɪ k | f ɑ ɡ | h ɪ d | ð ə | b oʊ t s",
    "Six men pull the rope.": "s ɪ k s | m ɛ n | p ʊ l | ð ə | ɹ oʊ p",
    "A quick fox ran home.": "ə | k w ɪ k | f ɑ k s | ɹ æ n | h oʊ m",
}


def speak(voice, text):
    (chunk,) = voice.synthesize(text, SynthesisConfig(length_scale=1.1, volume=0.7))
    samples = load_audio({"array": chunk.audio_float_array, "sampling_rate": chunk.sample_rate})
    return np.pad(samples, round(MARGIN * SAMPLE_RATE))


def main():
    hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
    voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", VOICE))
    for name, (text, phones) in EXAMPLES.items():
        path = ROOT / "src/phonoscope/examples" / f"{name}.wav"
        write_wav(path, speak(voice, text), overwrite=True)
        path.with_suffix(".txt").write_text(f"{phones}\n", encoding="utf-8")
    index = []
    for number, (text, phones) in enumerate(SAMPLES.items(), 1):
        path = ROOT / "tests/samples" / f"take{number}.opus"
        soundfile.write(path, speak(voice, text), SAMPLE_RATE, "OPUS", format="OGG")
        index.append({"file": path.name, "text": text, "phones": phones})
    listing = json.dumps(index, ensure_ascii=False, indent=2)
    (ROOT / "tests/samples/index.json").write_text(f"{listing}\n", encoding="utf-8")


if __name__ == "__main__":
    main()

"""The bundled voice beside Piper: speed, word error rate and predicted opinion.

    pip install piper-tts && pip install --no-deps distillmos xls-r-sqa
    python benchmarks/tts_peers.py [DATA/vctk] [--measure speed wer opinion]

The default voice reads the test sentences of VCTK, or else the model-written `texts/sentences.txt`.
Speed is seconds of speech per second, from text, one sentence a call, taking turns.
"""

import argparse
import sys
import time
from pathlib import Path
from types import ModuleType

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import pipeline

from phonoscope import bundled, load_voice
from phonoscope.audio import load_audio
from phonoscope.corpora.recordings import read_transcribed
from phonoscope.metrics.wer import word_error_rate
from phonoscope.tts.data.selection import listed_for_testing
from phonoscope.tts.evaluation.judges import Recognizer

PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def speakers(model: str):
    """Each takes a text and gives something that `load_audio` reads."""
    from piper_tts import PiperVoice

    files = [hf_hub_download("rhasspy/piper-voices", PIPER_VOICE + end) for end in ("", ".json")]
    piper, ours = PiperVoice.load(*files), pipeline("text-to-speech", model=model, device="cpu")

    voice = load_voice(model)

    def piper_medium(text):
        samples = np.concatenate([chunk.audio_float_array for chunk in piper.synthesize(text)])
        return {"array": samples, "sampling_rate": piper.config.sample_rate}

    return {
        "phonoscope": lambda text: {"array": voice(text), "sampling_rate": voice.sampling_rate},
        "pipeline": lambda text: {
            "array": ours(text)["audio"],
            "sampling_rate": ours.sampling_rate,
        },
        "piper": piper_medium,
    }


def opinion_model():
    sys.modules["torchaudio"] = ModuleType("torchaudio")  # Only its command line needs that.
    import distillmos

    del sys.modules["torchaudio"]
    return distillmos.ConvTransformerSQAModel().eval()


def main() -> None:
    measures = ["speed", "wer", "opinion"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--model", default=bundled("tts"))
    parser.add_argument("--measure", nargs="+", choices=measures, default=measures)
    arguments = parser.parse_args()
    tested = (Path(__file__).with_name("texts") / "sentences.txt").read_text("utf-8").splitlines()
    if corpus := arguments.corpus:
        tested = [each.text for each in listed_for_testing(corpus, read_transcribed(corpus))]

    systems = speakers(arguments.model)
    if "speed" not in arguments.measure:
        del systems["pipeline"]
    spoken = {name: [] for name in systems}
    seconds = dict.fromkeys(systems, 0.0)
    for first in range(0, len(tested), 25):
        for name, speak in systems.items():
            speak(tested[first])  # Warms the caches, while the other's threads stop spinning.
            time.sleep(0.2)
            started = time.perf_counter()
            results = [speak(text) for text in tested[first : first + 25]]
            seconds[name] += time.perf_counter() - started
            spoken[name] += map(load_audio, results)

    if "speed" in arguments.measure:
        speeds = {name: sum(map(len, spoken[name])) / 16_000 / seconds[name] for name in systems}
        for name, speed in speeds.items():
            print(f"{name}: {speed:.0f} x real time, {speed / speeds['piper']:.2f} x Piper")
    spoken.pop("pipeline", None)  # It says the same.
    if "opinion" in arguments.measure:
        model = opinion_model().requires_grad_(False)
        for name, waveforms in spoken.items():
            scores = [model(torch.from_numpy(waveform)[None]).item() for waveform in waveforms]
            print(f"{name}: Distill-MOS {np.mean(scores):.2f}", flush=True)
    if "wer" in arguments.measure:
        recognition_model = Recognizer()
        said = [recognition_model.words(text) for text in tested]
        for name, waveforms in spoken.items():
            heard = [recognition_model.words(text) for text in recognition_model(waveforms)]
            print(f"{name}: WER {word_error_rate(heard, said):.1%}", flush=True)


if __name__ == "__main__":
    main()

"""Adapting the bundled voice to ten minutes of a new speaker: the time taken, and the result.

    pip install piper-tts && pip install --no-deps resemblyzer
    python benchmarks/tts_adapting.py DATA/vctk

The bundled voice has heard every speaker of whom the corpora hold ten minutes, so the new speaker
is a Piper voice that reads VCTK's sentences.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice

from phonoscope.audio import load_audio, write_wav
from phonoscope.corpora.recordings import read_transcribed
from phonoscope.loading import load_pipeline
from phonoscope.tts.data.selection import TEST_LIST, listed_for_testing, without_sentences_of
from phonoscope.tts.evaluation import judges
from phonoscope.tts.evaluation.procedure import Evaluator

PIPER_VOICE = "en/en_US/john/medium/en_US-john-medium.onnx"
SECONDS, TESTED = 600, 50


def record(vctk: Path, corpus: Path) -> None:
    files = [hf_hub_download("rhasspy/piper-voices", PIPER_VOICE + end) for end in ("", ".json")]
    piper, utterances = PiperVoice.load(*files), read_transcribed(vctk)
    listed = listed_for_testing(vctk, utterances)

    def say(name: str, text: str) -> float:
        text = text.capitalize()  # Piper spells out words in capitals.
        samples = np.concatenate([chunk.audio_float_array for chunk in piper.synthesize(text)])
        write_wav(corpus / f"{name}.wav", samples, piper.config.sample_rate)
        (corpus / f"{name}.txt").write_text(text, "utf-8")
        return len(samples) / piper.config.sample_rate

    for utterance in listed[:TESTED]:
        say(utterance.id, utterance.text)
    (corpus / TEST_LIST).write_text("\n".join(each.id for each in listed[:TESTED]), "utf-8")
    texts, seconds = dict.fromkeys(u.text for u in without_sentences_of(listed, utterances)), 0.0
    for number, text in enumerate(texts):
        if (seconds := seconds + say(str(number), text)) >= SECONDS:
            break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vctk", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        corpus, adapted = Path(folder, "john"), Path(folder, "adapted")
        record(parser.parse_args().vctk, corpus)
        command = ["tts", "train", corpus, "--from", "default", "--output", adapted]
        environment = os.environ | {"PHONOSCOPE_CACHE": str(Path(folder, "cache"))}
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "phonoscope_cli", *command], env=environment, check=True
        )
        print(f"Adapted in {(time.perf_counter() - started) / 60:.1f} minutes", flush=True)

        utterances = read_transcribed(corpus)
        tested = listed_for_testing(corpus, utterances)
        evaluator = Evaluator(tested, utterances, judges.Recognizer(), judges.Resemblyzer())
        print("the speaker", json.dumps(evaluator.likeness([load_audio(u.path) for u in tested])))
        for name, model in {"from a reference": None, "adapted": str(adapted)}.items():
            spoken = evaluator.speak(load_pipeline("text-to-speech", model))
            print(name, json.dumps(evaluator.score(spoken)), flush=True)


if __name__ == "__main__":
    main()

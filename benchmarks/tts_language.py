"""A voice from ten minutes of a language that the bundled models were not trained on.

    python -m benchmarks.tts_language DATA/voices/german WORK [--rows real default characters]

Every eighth sentence is tested, and those halfway between are for tuning (`--tuning`), but none
with digits. The ten minutes are drawn from the rest. Each row trains with default settings but for
its name.
"""

import argparse
import json
import random
import re
import shutil
import time
from pathlib import Path

import numpy as np
import soundfile

from phonoscope import bundled, load_voice
from phonoscope.audio import load_audio, write_wav
from phonoscope.corpora.recordings import read_transcribed
from phonoscope.corpora.utterances import Utterance
from phonoscope.metrics.wer import word_error_rate
from phonoscope.tts.assembly import Design
from phonoscope.tts.evaluation.judges import Recognizer
from phonoscope.tts.evaluation.procedure import heard
from phonoscope.tts.training import train_voice

SECONDS = 600
DESIGNS = {
    "default": Design(),
    "one-recording": Design(),
    "encoder-only": Design(sparcle=bundled("sparcle")),
    "characters": Design(text_encoder="characters"),
}


def write_corpora(utterances: list[Utterance], work: Path) -> None:
    """`sentences`, a file for each, and `one-recording`, the same end to end with one text."""
    pool = [each for number, each in enumerate(utterances) if number % 4]
    random.Random(0).shuffle(pool)
    chosen, left = [], SECONDS
    for each in pool:
        if (seconds := soundfile.info(each.path).duration) <= left:
            chosen.append(each)
            left -= seconds
    (work / "sentences").mkdir(parents=True)
    for each in chosen:
        Path(shutil.copy(each.path, work / "sentences")).with_suffix(".txt").write_text(
            each.text, "utf-8"
        )
    sounds = [soundfile.read(each.path) for each in chosen]
    story = work / "one-recording" / "story.wav"
    write_wav(story, np.concatenate([samples for samples, _ in sounds]), sounds[0][1])
    story.with_suffix(".txt").write_text(" ".join(each.text for each in chosen), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", nargs="+", choices=["real", *DESIGNS], default=["real", *DESIGNS])
    parser.add_argument("--language", default="de", help="Told only to the judge.")
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    utterances, work = read_transcribed(arguments.corpus), arguments.work
    tested = [u for u in utterances[4 * arguments.tuning :: 8] if not re.search(r"\d", u.text)][:50]
    if not (work / "sentences").exists():
        write_corpora(utterances, work)
    recognizer = Recognizer(language=arguments.language)
    for row in arguments.rows:
        figures, model = {"row": row}, work / f"voice-{row}"
        if row == "real":
            spoken = [load_audio(each.path) for each in tested]
        else:
            if not (model / "config.json").exists():
                started, used = time.perf_counter(), time.process_time()
                train_voice(
                    work / (row if row == "one-recording" else "sentences"), model, DESIGNS[row]
                )
                figures["minutes"] = round((time.perf_counter() - started) / 60, 1)
                figures["core minutes"] = round((time.process_time() - used) / 60, 1)
                print(json.dumps(figures), flush=True)
            voice = load_voice(model)
            spoken = [
                heard({"audio": voice(u.text), "sampling_rate": voice.sampling_rate})
                for u in tested
            ]
        found = [*map(recognizer.words, recognizer(spoken))]
        figures["wer"] = word_error_rate(found, [recognizer.words(each.text) for each in tested])
        print(json.dumps(figures), flush=True)
        (work / f"{row}.heard.txt").write_text("\n".join(map(" ".join, found)), "utf-8")


if __name__ == "__main__":
    main()

"""A voice in another language, from a few minutes of speech, with the English SPARCLE and without.

    python benchmarks/tts_language.py

No transcribed corpus of another language is to hand, so espeak-ng reads `spanish.txt`, whose
sentences were written by a model for this purpose. The last 25 are tested.
"""

import json
import subprocess
import tempfile
from pathlib import Path

from phonoscope.audio import load_audio
from phonoscope.corpora.recordings import read_transcribed
from phonoscope.loading import load_pipeline
from phonoscope.tts.assembly import Design
from phonoscope.tts.data.selection import TEST_LIST, listed_for_testing
from phonoscope.tts.evaluation.judges import Recognizer
from phonoscope.tts.evaluation.procedure import Evaluator
from phonoscope.tts.training import train_voice

TESTED = 25
DESIGNS = {
    "sparcle": Design(),
    "characters": Design(text_encoder="characters"),
    "adapted": Design(start_from="default"),
}


def record(corpus: Path) -> None:
    corpus.mkdir()
    sentences = Path(__file__).with_name("spanish.txt").read_text("utf-8").splitlines()
    for number, sentence in enumerate(sentences):
        text = corpus / f"{number}.txt"
        text.write_text(sentence, "utf-8")
        command = ["espeak-ng", "-v", "es", "-f", text, "-w", text.with_suffix(".wav")]
        subprocess.run(command, check=True)
    tested = range(len(sentences) - TESTED, len(sentences))
    (corpus / TEST_LIST).write_text("\n".join(map(str, tested)), "utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        record(corpus := Path(folder, "spanish"))
        utterances = read_transcribed(corpus)
        tested = listed_for_testing(corpus, utterances)
        evaluator = Evaluator(tested, utterances, Recognizer(language="es"), None)
        print(
            "the speaker", json.dumps(evaluator.score([load_audio(each.path) for each in tested]))
        )
        for name, design in DESIGNS.items():
            trained = train_voice(corpus, Path(folder, name), design)
            spoken = evaluator.speak(load_pipeline("text-to-speech", str(Path(folder, name))))
            print(
                name, f"{trained.minutes:.1f} min", json.dumps(evaluator.score(spoken)), flush=True
            )


if __name__ == "__main__":
    main()

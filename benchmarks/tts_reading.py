"""How a voice reads: everyday text, homographs, rare words and intonation.

    python -m benchmarks.tts_reading [--measure everyday homographs rare intonation]

The texts and their readings in `texts/` are model-written and model-labelled.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from phonoscope import load_voice
from phonoscope.acoustics.pitch import track_pitch
from phonoscope.audio import load_audio
from phonoscope.synthesis.voice import Voice
from phonoscope.text.reading.english_words import from_dictionary
from phonoscope.text.reading.sentences import Sentence

TEXTS = Path(__file__).with_name("texts")
LEAST_RISE = 2  # semitones


def rows(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (TEXTS / name).read_text("utf-8").splitlines()]


def spoken(voice: Voice, text: str, **options) -> np.ndarray:
    return load_audio({"array": voice(text, **options), "sampling_rate": voice.sampling_rate})


def report(name: str, wrong: list[str], total: int) -> None:
    print(f"{name}: {total - len(wrong)} of {total} right", *wrong, sep="\n  ", flush=True)


def everyday(voice: Voice) -> None:
    """The words that the voice is given, against an accepted reading."""
    cases = rows("everyday.tsv")
    read = [voice.writing.normalize(text.replace("\\n", "\n")).lower() for text, _ in cases]
    wrong = [found for found, (_, wanted) in zip(read, cases, strict=True) if found != wanted]
    report("Everyday text", wrong, len(cases))


def homographs(voice: Voice) -> None:
    """The phones that the voice is given must hold those that tell the readings apart."""
    cases, wrong = rows("homographs.tsv"), []
    for text, word, phones in cases:
        sentence = Sentence.parse(voice.writing.normalize(text))
        said = from_dictionary(sentence).words[sentence.words.index(word.upper())]
        wrong += [f"{text} ({said})"] * (phones not in said)
    report("Homographs", wrong, len(cases))


def rare(voice: Voice) -> None:
    """Whether Whisper-small hears the starred word, with the dictionary and without."""
    from phonoscope.tts.evaluation.judges import Recognizer

    recognizer, cases, own = (
        Recognizer(),
        [text for (text,) in rows("rare-words.txt")],
        voice.reader,
    )
    words = [recognizer.words(re.findall(r"\*(\w+)", text)[0])[0] for text in cases]
    for name, reader in (("dictionary", own), ("letters", replace(own, uses_dictionary=False))):
        voice.reader = reader
        heard = recognizer([spoken(voice, text.replace("*", "")) for text in cases])
        pairs = zip(words, heard, strict=True)
        wrong = [f"{word}: {text}" for word, text in pairs if word not in recognizer.words(text)]
        report(f"Rare words, from their {name}", wrong, len(cases))
    voice.reader = own


def intonation(voice: Voice) -> None:
    """A sentence rises if its last 80 ms of voice lie two semitones above its median."""

    def semitones(text: str) -> np.ndarray:
        hertz = track_pitch(spoken(voice, text))
        return 12 * np.log2(hertz[hertz > 0])

    questions = [text[:-1] for (text,) in rows("questions.txt")]
    for mark in "?.":
        contours = [semitones(text + mark) for text in questions]
        rises = np.array([np.median(each[-8:]) - np.median(each) for each in contours])
        print(f"With {mark} {sum(rises >= LEAST_RISE)} of {len(rises)} rise, by {rises.round(1)}")
    statements = [text[:-1] for (text,) in rows("sentences.txt")[:10]]
    calm, lively = ([semitones(text + mark) for text in statements] for mark in ".!")
    lift, spread = (
        np.mean([f(b) - f(a) for a, b in zip(calm, lively, strict=True)])
        for f in (np.median, np.std)
    )
    print(f"With ! the pitch is {lift:.1f} semitones higher, and its spread {spread:.1f} wider")


def main() -> None:
    measures = {each.__name__: each for each in (everyday, homographs, rare, intonation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--measure", nargs="+", choices=measures, default=measures)
    arguments = parser.parse_args()
    voice = load_voice(arguments.model)
    for name in arguments.measure:
        measures[name](voice)


if __name__ == "__main__":
    main()

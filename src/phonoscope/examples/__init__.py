"""Synthetic recordings to try things on, each with its phones in a `.txt` of the same name."""

from pathlib import Path

SENTENCE = str(Path(__file__).with_name("sentence.wav"))
WORD = str(Path(__file__).with_name("word.wav"))
TEXTS = {SENTENCE: "She sells fresh fish on the beach.", WORD: "Hello."}

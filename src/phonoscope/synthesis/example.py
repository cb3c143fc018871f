"""Speaks with only NumPy and ONNX Runtime: python speak.py "Hello there." hello.wav

It reads letters as they stand. `phonoscope.load_voice` also reads numbers, a dictionary and a
lexicon, and gives questions their rise.
"""

import json
import re
import sys
import wave
from pathlib import Path

import numpy as np
import onnxruntime

folder = Path(__file__).parent
settings = json.loads((folder / "voice.json").read_bytes())
session = onnxruntime.InferenceSession(folder / "voice.onnx")
GAPS = {",": 1, ";": 1, ":": 1, ".": 2, "!": 2, "?": 3}  # 0 is no pause

with wave.open(sys.argv[2], "wb") as wav:
    wav.setparams((1, 2, settings["sampling_rate"], 0, "NONE", ""))
    for sentence in re.split(r"(?<=[.?!])\s+", sys.argv[1].upper().strip()):
        symbols, gaps = [" "], [2]  # A space stands before, between and after the words.
        for word, mark in re.findall(r'([^\s,;:.!?"()-]+)["()]*([,;:.!?]?)', f"{sentence}."):
            symbols += [*word, " "]
            gaps += [0] * len(word) + [GAPS.get(mark, 0)]
        inputs = {
            "ids": np.array([settings["symbols"][symbol] for symbol in symbols], np.int64),
            "gaps": np.array(gaps, np.int64),
            "rise": np.zeros(len(symbols), np.float32),
            "emphasis": np.array(sentence.endswith("!"), np.float32),
            "voice": np.array(next(iter(settings["voices"].values())), np.float32),
            "speed": np.array(1, np.float32),
        }
        samples = np.pad(session.run(None, inputs)[0], (0, settings["sampling_rate"] // 4))
        wav.writeframes((samples * 32767).astype("<i2").tobytes())

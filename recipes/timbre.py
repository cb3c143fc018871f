"""Rebuild the default timbre encoder's projection: discriminant analysis over speakers.

python -m recipes.timbre LIBRISPEECH src/phonoscope/sparcle/timbre.safetensors
"""

import sys
from collections import defaultdict

import numpy as np
from safetensors.numpy import save_file
from scipy.linalg import eigh

from phonoscope.audio import load_audio
from phonoscope.corpora.librispeech import read_librispeech
from phonoscope.sparcle.timbre import voice_statistics

# Nothing of the bundled encoder, its timbre included, is fitted on these speakers.
VALIDATION_SPEAKERS = ("1272", "1462", "174", "1673")
TEST_SPEAKERS = ("2035", "2277", "2412", "84", "2428", "251", "3752", "777")
RECORDINGS_PER_SPEAKER = 12
SIZE = 32
SHRINKAGE = 0.3  # Few speakers are known, so differences in level are partly left as they are.


def main(corpus: str, output: str) -> None:
    recordings = defaultdict(list)
    for utterance in read_librispeech(corpus):
        recordings[utterance.speaker].append(utterance.path)
    statistics = {}
    for speaker, paths in recordings.items():
        chosen = np.linspace(0, len(paths) - 1, RECORDINGS_PER_SPEAKER).astype(int)
        statistics[speaker] = [voice_statistics(load_audio(paths[i])[:80_000]) for i in chosen]
    unseen = np.array([statistics.pop(each) for each in VALIDATION_SPEAKERS + TEST_SPEAKERS])
    seen = np.array(list(statistics.values()))
    centres = seen.mean(axis=1)
    within = np.cov((seen - centres[:, None]).reshape(-1, seen.shape[-1]).T)
    within += SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
    projection = eigh(np.cov(centres.T), within)[1][:, ::-1][:, :SIZE]
    mean = centres.mean(axis=0)
    save_file({"mean": mean, "projection": np.ascontiguousarray(projection, np.float32)}, output)

    vectors = (unseen - mean) @ projection
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
    guesses = (vectors[:, 1:] @ vectors[:, 0].T).argmax(axis=-1)
    right = np.mean(guesses == np.arange(len(unseen))[:, None])
    print(f"{len(unseen)} unseen speakers, told apart from one reference each: {right:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])

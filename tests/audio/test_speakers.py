import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy import signal

from phonoscope import load_labelled
from phonoscope.audio import load_audio, open_audio
from phonoscope.audio.speakers import find_speakers
from phonoscope.metrics import phone_scores

RATE = 16_000


@pytest.fixture(scope="module")
def turns():
    """Two people on a track each. The second starts as the first ends."""
    samples = Path(__file__).parents[1] / "samples"
    takes = json.loads((samples / "index.json").read_text("utf-8"))
    first, second = (load_audio(samples / take["file"]) for take in (takes[0], takes[-1]))
    return np.pad(first, (0, len(second))), np.pad(second, (len(first), 0))


def in_room(samples, seed):
    time = np.arange(RATE // 3) / RATE
    tail = np.random.default_rng(seed).normal(size=len(time)) * 10 ** (-3 * time / 0.3)
    return samples + signal.fftconvolve(samples, 0.7 * tail / np.linalg.norm(tail))[: len(samples)]


COPIES = {
    "quieter": lambda x: 0.05 * x,
    "inverted": np.negative,
    "delayed": lambda x: np.roll(x, 400),
    "dull": lambda x: signal.lfilter(*signal.butter(2, 800, fs=RATE), x),
    "noisy": lambda x: x + np.random.default_rng(0).normal(0, 0.3 * x.std(), len(x)),
    "far": lambda x: in_room(x, 0),
    "dead": np.zeros_like,
}


@pytest.mark.parametrize("kind", COPIES)
def test_copies_of_one_signal_stay_one(turns, kind):
    both = sum(turns)
    assert find_speakers(open_audio(np.stack([both, COPIES[kind](both)])).source) == {}


@pytest.mark.parametrize("crosstalk", [0, 0.2])
def test_each_channel_gets_its_own_speakers_phones(pipe, turns, crosstalk):
    first, second = turns
    result = pipe(np.stack([first + crosstalk * second, second + crosstalk * first]))
    found = [channel["chunks"] for channel in result["channels"]]
    assert phone_scores(found, [pipe(alone)["chunks"] for alone in turns])["pfer"] < 0.12
    assert len(result["chunks"]) == sum(map(len, found))


def test_overlapping_speakers_get_a_tier_each_and_are_scored_apart(cli, turns, tmp_path):
    first, second = turns
    soundfile.write(
        tmp_path / "a.wav", np.stack([first, np.roll(second, -len(second) // 2)], 1), RATE
    )
    assert cli("transcribe", tmp_path, "--output", tmp_path).status == 0
    assert list(load_labelled(tmp_path)["channel"]) == [1, 2]
    assert json.loads(cli("evaluate", tmp_path, "--json").out)["per"] == 0

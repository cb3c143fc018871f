import io
import json
import sys

import numpy as np
import pytest
import soxr

from phonoscope import PhonoscopeError
from phonoscope.annotation import Segment
from phonoscope.metrics import boundary_scores, phone_scores
from phonoscope.recognition.live import Listener

RATE = 16_000


def test_live_phones_are_prompt_and_agree_with_the_whole_file(pipe, sentence):
    audio = np.concatenate([sentence, np.zeros(RATE, np.float32), sentence])
    listener, chunks = pipe.listen(), []
    for start in range(0, len(audio), 320):
        for chunk in listener.feed(audio[start : start + 320]):
            assert (start + 320) / RATE - chunk["timestamp"][1] <= 0.6
            chunks.append(chunk)
    chunks += listener.finish()
    whole = [pipe(audio)["chunks"]]
    assert boundary_scores([chunks], whole)["r_value"] > 0.93
    assert phone_scores([chunks], whole)["pfer"] < 0.06
    cuts = np.sort(np.random.default_rng(0).integers(0, len(audio), 30))
    assert list(pipe.live(np.split(audio, [0, *cuts]))) == chunks


def test_other_rates_stereo_and_integers_are_heard(pipe, sentence):
    loud = (soxr.resample(sentence, RATE, 44_100) * 30_000).astype(np.int16)
    blocks = np.array_split(np.column_stack([loud, loud]), 40)
    chunks = list(pipe.live(blocks, sampling_rate=44_100, inventory=["s", "ʃ", "i", "a", "t"]))
    assert [chunk["text"] for chunk in chunks][:3] == ["ʃ", "i", "s"]
    assert {chunk["text"] for chunk in chunks} <= {"s", "ʃ", "i", "a", "t"}


@pytest.mark.parametrize("seed", range(8))
def test_each_planted_phone_comes_once_though_its_edges_waver(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(800, 4000, 60)
    sizes[20] = 5 * RATE  # longer than the window
    numbers = np.arange(1, 61) * (random.random(60) < 0.85)
    numbers[20] = 21

    def recognize(samples):
        cuts = np.concatenate([[0], np.flatnonzero(np.diff(samples)) + 1, [len(samples)]])
        times = (cuts + np.pad(random.integers(-120, 120, len(cuts) - 2), 1)) / RATE
        found = zip(samples[cuts[:-1]], times, times[1:], strict=False)
        return [Segment(str(int(n)), start, end) for n, start, end in found if n and start < end]

    listener = Listener(recognize, RATE)
    chunks = listener.feed(np.repeat(numbers, sizes).astype(np.float32)) + listener.finish()
    assert [int(chunk["text"]) for chunk in chunks] == numbers[numbers > 0].tolist()
    times = np.array([chunk["timestamp"] for chunk in chunks])
    planted = np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()])[numbers > 0] / RATE
    np.testing.assert_allclose(times, planted, atol=0.03)
    assert (np.diff(times.ravel()) >= 0).all()


def test_no_audio_gives_no_chunks_and_bad_audio_a_message(pipe):
    assert list(pipe.live([])) == []
    with pytest.raises(PhonoscopeError, match="frombuffer"):
        list(pipe.live([b"\0\0"]))
    with pytest.raises(PhonoscopeError, match="NaN"):
        list(pipe.live([np.full(100, np.nan)]))
    with pytest.raises(PhonoscopeError, match="'phones'"):
        pipe.live([], phones="a")


def test_the_command_reads_raw_samples(cli, monkeypatch, sentence):
    raw = (sentence * 30_000).astype("<i2").tobytes() + b"\0"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
    lines = cli("live", "--json").out.splitlines()
    assert [json.loads(line)["text"] for line in lines][:3] == ["ʃ", "i", "s"]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"RIFF" + raw)))
    assert "not raw samples" in cli("live").err

import numpy as np
import pytest
import torch

from phonoscope.acoustics.pitch import track_pitch
from phonoscope.audio import load_audio
from phonoscope.examples import SENTENCE
from phonoscope.tts.source_filter import ENVELOPE, PERIODICITY, PITCH, VOICING, analyze, synthesize


def buzz(hertz, harmonics=range(1, 12)):
    phase = 2 * np.pi * np.cumsum(np.broadcast_to(hertz, 16_000)) / 16_000
    return torch.tensor(sum(np.sin(k * phase) / k for k in harmonics) / 10, dtype=torch.float32)


@pytest.mark.parametrize("hertz", [70, 113, 220, 410])
@pytest.mark.parametrize("harmonics", [range(1, 12), range(2, 12)], ids=["whole", "telephone"])
def test_a_planted_pitch_is_found(hertz, harmonics):
    assert track_pitch(buzz(hertz, harmonics).numpy())[5:-5] == pytest.approx(hertz, rel=0.01)


def test_a_glide_is_followed_in_time():
    glide = np.geomspace(100, 240, 16_000)
    assert track_pitch(buzz(glide).numpy())[5:-5] == pytest.approx(glide[::160][5:-5], rel=0.01)


def test_noise_and_silence_are_unvoiced():
    torch.manual_seed(0)
    assert not track_pitch(np.zeros(8000)).any()
    assert (track_pitch(torch.randn(16_000).numpy()) > 0).mean() < 0.05
    assert analyze(torch.zeros(8000)).isfinite().all()


def test_periodicity_parts_the_bands_of_a_breathy_voice():
    torch.manual_seed(0)
    frames = analyze(buzz(150, range(1, 10)) + 0.003 * torch.randn(16_000))
    low, *_, high = frames[5:-5, PERIODICITY].mean(0)
    assert low > 0.95
    assert high < 0.4


def test_the_level_of_a_recording_does_not_matter():
    speech = torch.from_numpy(load_audio(SENTENCE))
    assert (analyze(speech) - analyze(speech / 16)).abs().mean() < 1e-3


def test_speech_survives_the_round_trip():
    frames = analyze(torch.from_numpy(load_audio(SENTENCE)))
    again = analyze(synthesize(frames))
    voiced = (frames[:, VOICING] * again[:, VOICING]).bool()
    assert again.shape == frames.shape
    assert (again[:, VOICING] == frames[:, VOICING]).float().mean() > 0.9
    assert (again - frames)[voiced, PITCH].abs().median() < 0.01
    errors = [
        (again.roll(shift, 0) - frames)[voiced, ENVELOPE].abs().mean() for shift in (-1, 0, 1)
    ]
    assert errors[1] == min(errors) < 0.7

import numpy as np
import pytest
import torch

from phonoscope.acoustics.pitch import track_pitch
from phonoscope.audio import load_audio
from phonoscope.examples import SENTENCE
from phonoscope.tts import SparcleTtsConfig
from phonoscope.tts.data.sounds import measure, read_sound
from phonoscope.tts.vocoder.analysis import denoised
from phonoscope.tts.vocoder.frames import ENVELOPE, PERIODICITY, PITCH, VOICING, envelope_hertz
from phonoscope.tts.vocoder.source_filter import source_filter


def analyze(waveform, rate=16_000, recorded_rate=None):
    sound = read_sound({"array": waveform, "sampling_rate": recorded_rate or rate}, rate)
    return measure(sound, SparcleTtsConfig(sampling_rate=rate, denoises=False))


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


def test_steady_noise_is_taken_out_and_speech_left_in():
    torch.manual_seed(0)
    speech = torch.from_numpy(np.pad(load_audio(SENTENCE), 4000))[None]
    noise = 0.01 * torch.randn_like(speech)
    left = denoised(speech + noise, 16_000) - speech
    assert left[:, :4000].std() < noise.std() / 3
    assert left.std() < noise.std()


def test_a_wide_recording_keeps_its_top_and_a_narrow_one_is_given_one():
    torch.manual_seed(0)
    noise, top = torch.randn(24_000), abs(envelope_hertz(24_000) - 10_000).argmin()
    wide, narrow = (analyze(noise, 24_000, rate).mean(0) for rate in (24_000, 16_000))
    assert wide[top] == pytest.approx(wide[30], abs=0.5)
    assert narrow[30] - 3 < narrow[top] < narrow[30] - 0.5


@pytest.mark.parametrize("rate", [16_000, 24_000])
def test_speech_survives_the_round_trip(rate):
    torch.manual_seed(0)
    frames = analyze(load_audio(SENTENCE), rate, 16_000)
    again = analyze(source_filter(frames[None], torch.randn(1, len(frames), rate // 100))[0], rate)
    voiced = (frames[:, VOICING] * again[:, VOICING]).bool()
    assert again.shape == frames.shape
    assert (again[:, VOICING] == frames[:, VOICING]).float().mean() > 0.9
    assert (again - frames)[voiced, PITCH].abs().median() < 0.01
    errors = [
        (again.roll(shift, 0) - frames)[voiced, ENVELOPE].abs().mean() for shift in (-1, 0, 1)
    ]
    assert errors[1] == min(errors) < 0.7

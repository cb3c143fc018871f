"""Speech beside louder sounds, and vowels that are held."""

import numpy as np
import pytest
from scipy import signal

from phonoscope.metrics import boundary_scores
from phonoscope.recognition.channels import is_vowel

RATE = 16_000
TIME = np.arange(RATE) / RATE


def loud_sound(kind, sentence):
    noise = np.random.default_rng(0).normal(size=RATE)
    gust = signal.sosfilt(signal.butter(2, 120, fs=RATE, output="sos"), noise)
    sound = {
        "thump": (np.sin(2 * np.pi * 120 * TIME) * np.exp(-TIME / 0.05))[: RATE // 5],
        "clap": (noise * np.exp(-TIME / 0.015))[: RATE // 5],
        "wind": gust * np.hanning(RATE),
        "interviewer": sentence[: int(1.3 * RATE)] * np.linspace(1, 0, int(1.3 * RATE)) ** 0.1,
    }[kind]
    return sound / np.abs(sound).max()


@pytest.mark.parametrize("kind", ["thump", "clap", "wind", "interviewer"])
@pytest.mark.parametrize("decibels", [30, 48])
def test_soft_speech_survives_a_loud_sound(pipe, sentence, kind, decibels):
    loud = np.append(loud_sound(kind, sentence), np.zeros(RATE // 5))
    soft = sentence / np.abs(sentence).max() * 10 ** (-decibels / 20)
    alone, beside = (pipe(np.append(loud * gain, soft))["chunks"] for gain in (0, 1))
    later = [chunk for chunk in beside if chunk["timestamp"][0] > len(loud) / RATE]
    assert len(alone) >= 18
    assert boundary_scores([later], [alone])["r_value"] > 0.85


def vowel_seconds(result):
    return sum(np.ptp(chunk["timestamp"]) for chunk in result["chunks"] if is_vowel(chunk["text"]))


@pytest.mark.parametrize("name", ["held-2s.wav", "held-2s-b.wav"])
def test_a_held_vowel_keeps_its_length(pipe, shared_inputs, name):
    heard = pipe(path := shared_inputs / "audio" / name)
    assert vowel_seconds(heard) == pytest.approx(2, abs=0.15) and len(heard["chunks"]) <= 2
    (chunk,) = pipe(path, phones=[heard["chunks"][0]["text"]])["chunks"]
    assert chunk["timestamp"] == pytest.approx((0.5, 2.5), abs=0.1)


@pytest.mark.parametrize("seconds", [2, 12])
def test_a_sung_vowel_keeps_its_length(pipe, seconds):
    """Pulses with vibrato, through the formants of [a]."""
    time = np.arange(seconds * RATE) / RATE
    cycles = np.cumsum(140 + 3 * np.sin(2 * np.pi * 5 * time)) / RATE
    vowel = signal.lfilter(
        [1], [1, -0.95], sum(np.cos(2 * np.pi * k * cycles) for k in range(1, 50))
    )
    for hertz, width in [(750, 90), (1250, 110), (2600, 160), (3500, 250)]:
        radius = np.exp(-np.pi * width / RATE)
        poles = [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2]
        vowel = signal.lfilter([1], poles, vowel)
    audio = np.pad(vowel / np.abs(vowel).max(), RATE // 2)
    audio += 1e-3 * np.random.default_rng(0).normal(size=len(audio))
    assert vowel_seconds(pipe(audio)) == pytest.approx(seconds, rel=0.1)
    (chunk,) = pipe(audio, phones="a")["chunks"]
    assert chunk["timestamp"] == pytest.approx((0.5, 0.5 + seconds), abs=0.1)


@pytest.mark.parametrize("hertz", [(60, 120, 180, 300), (440,), (1000,), (697, 1209)])
def test_hum_and_tones_are_no_vowels(pipe, hertz):
    tone = sum(np.sin(2 * np.pi * each * np.arange(2 * RATE) / RATE) for each in hertz)
    assert pipe(np.pad(0.1 * tone, RATE // 2))["chunks"] == []

import numpy as np
import pytest

from phonoscope import PhonoscopeError
from phonoscope.acoustics.tones import chao_shape, pitch_of, pitch_range
from phonoscope.annotation import read_annotation
from phonoscope.audio import open_audio
from phonoscope.recognition.tones import with_tones

RATE, RANGE = 16_000, (100, 240)


def sung(shape, seconds=0.4):
    time = np.linspace(0, 1, int(seconds * RATE))
    held = np.interp(time, np.linspace(0.15, 0.95, len(shape)), [*map(int, shape)])
    phase = 2 * np.pi * np.cumsum(100 * 2.4 ** ((held - 0.5) / 5)) / RATE
    return sum(np.sin(k * phase) / k for k in range(1, 8))


@pytest.mark.parametrize("shape", ["55", "35", "214", "51", "11", "33", "242"])
def test_a_planted_contour_gets_its_digits(shape):
    assert chao_shape(pitch_of(open_audio(sung(shape)), np.ones(40, bool)), RANGE) == shape


def test_hum_in_a_pause_is_no_part_of_the_range_and_a_coda_carries_the_tone():
    hum = 0.1 * np.sin(2 * np.pi * 65 * np.arange(RATE) / RATE)
    audio = np.concatenate([sung("55"), hum, sung("15"), sung("11")])
    spans = [("a", 0, 0.4), ("a", 1.4, 1.6), ("ŋ", 1.6, 1.8), ("m", 1.8, 1.9), ("i", 1.9, 2.2)]
    result = {"chunks": [{"text": text, "timestamp": span} for text, *span in spans]}
    tones = with_tones(result, open_audio(audio), None, "ipa")["tones"]
    assert [(each["text"], each["timestamp"]) for each in tones] == [
        *[("55", (0, 0.4)), ("15", (1.4, 1.8)), ("11", (1.9, 2.2))]
    ]


def test_no_voice_has_no_range_and_no_shape():
    assert pitch_range([np.zeros(50)]) is None
    assert chao_shape(np.array([0, 120, 120, 0]), RANGE) == ""


def test_the_commands_add_a_tier(cli, workspace, pipe):
    assert cli("transcribe", "recordings", "--tones", "--one-speaker", "-o", "out").status == 0
    phones, tones = read_annotation(next((workspace / "out").glob("*.TextGrid"))).tiers
    assert (phones.name, tones.name) == ("phones", "tones")
    assert all(each.text.isdigit() for each in tones.entries if each.text)
    assert sum(bool(each.text) for each in tones.entries) >= 3
    assert "out of date" in cli("transcribe", "recordings", "-o", "out").err
    assert "--one-speaker" in cli("transcribe", "word.wav", "--tones").err
    with pytest.raises(PhonoscopeError, match="hertz"):
        pipe("word.wav", tones=(200, 100))


def test_a_fall_that_fades_before_the_vowel_ends_is_followed_down():
    assert chao_shape(np.append(np.geomspace(235, 160, 14), np.zeros(8)), RANGE) == "51"
    assert chao_shape(np.append(np.full(14, 225), np.zeros(8)), RANGE) == "55"

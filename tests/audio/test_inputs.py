import io
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr
import torch

from phonoscope.audio import find_audio, load_audio, write_wav
from phonoscope.errors import PhonoscopeError


def test_every_kind_of_input_gives_the_same_samples(save):
    path = save("a.wav", rate=22_050, gains=(1, 0.5))
    expected = load_audio(path)
    integers, rate = soundfile.read(path, dtype="int16")
    floats = integers / 2**15
    just_written = io.BytesIO()
    just_written.write(path.read_bytes())
    arrays = [floats, floats.T, integers, integers.astype(np.int32) << 16, integers.tolist()]
    with path.open("rb") as file:
        for audio in [
            str(path),
            path.read_bytes(),
            file,
            just_written,
            {"path": str(path), "bytes": None},
            {"path": "gone.wav", "bytes": path.read_bytes()},
            {"raw": torch.tensor(floats.T, requires_grad=True), "sampling_rate": float(rate)},
            *({"array": array, "sampling_rate": np.int64(rate)} for array in arrays),
        ]:
            np.testing.assert_allclose(load_audio(audio), expected, atol=1e-6)


def test_a_bare_array_is_16_khz_and_is_left_unchanged(speech):
    shifted = speech + 0.25
    np.testing.assert_allclose(load_audio(shifted), speech, atol=1e-5)
    assert np.array_equal(shifted, speech + 0.25)


@pytest.mark.parametrize("seed", range(8))
def test_streaming_equals_resampling_all_at_once(seed):
    random = np.random.default_rng(seed)
    rate = int(random.choice([8_000, 11_025, 44_100, 48_000]))
    length = 20 * rate + int(random.choice([0, 1, 37, rate]))
    tone = np.sin(2 * np.pi * 440 * np.arange(length) / rate).astype(np.float32)
    streamed = load_audio({"array": tone, "sampling_rate": rate})
    np.testing.assert_allclose(streamed, soxr.resample(tone, rate, 16_000), atol=1e-4)


def test_opposite_phase_that_starts_late_is_still_heard(speech):
    hiss = np.random.default_rng(0).normal(0, 1e-3, (25 * 16_000, 2))
    mixed = load_audio(np.concatenate([hiss, np.outer(speech, [1, -1])]))
    np.testing.assert_allclose(mixed[-len(speech) :], speech, atol=1e-3)


def test_two_speakers_on_two_channels_are_mixed_or_chosen(speech):
    other = speech[::-1] / 2
    stereo = np.stack([speech, other])
    np.testing.assert_allclose(load_audio(stereo), (speech + other) / 2, atol=1e-5)
    np.testing.assert_allclose(load_audio(stereo, channel=2), other, atol=1e-5)
    for channel in (0, 3, "left"):
        with pytest.raises(PhonoscopeError, match=r"no channel .* it has 2, counted from 1"):
            load_audio(stereo, channel=channel)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("channels", [1, 2])
def test_nan_is_named_with_its_time(tmp_path, value, channels):
    samples = np.zeros((13 * 8_000, channels))
    samples[12 * 8_000, -1] = value
    soundfile.write(tmp_path / "x.wav", samples, 8_000, "FLOAT")
    with pytest.raises(PhonoscopeError, match=r"x\.wav holds NaN .* 12\.00 s"):
        load_audio(tmp_path / "x.wav")


def test_a_single_sample_is_read():
    assert len(load_audio({"array": [0.5], "sampling_rate": 48_000})) == 0


@pytest.mark.parametrize(
    ("audio", "cause"),
    [
        ("missing.wav", "missing.wav: No such file"),
        (".", "Is a directory"),
        ("https://example.invalid/a.wav", "Download"),
        (None, "cannot be a NoneType"),
        (io.StringIO("text"), "mode 'rb'"),
        ({"samples": [0]}, "This one has .'samples'"),
        ({"array": [0.0]}, "sampling_rate"),
        ({"array": [0.0], "sampling_rate": 16}, "16 Hz, outside the limits"),
        ({"array": [], "sampling_rate": 8_000}, "empty"),
        ({"array": [[0.0], [0.0, 1.0]], "sampling_rate": 8_000}, "real numbers"),
        (np.zeros((2, 2, 2)), "one or two dimensions"),
        (np.zeros((80, 3_000)), "80 channels"),
        (np.broadcast_to(0.0, 25 * 3600 * 16_000), "25.0 hours, over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(audio, cause):
    with pytest.raises(PhonoscopeError, match=cause):
        load_audio(audio)


def test_a_pipe_is_read(save, speech):
    reader, writer = os.pipe()
    os.write(writer, save("a.ogg").read_bytes())
    os.close(writer)
    assert len(load_audio(f"/dev/fd/{reader}")) == len(speech)
    os.close(reader)


def test_a_non_ascii_name_opens_in_an_ascii_locale(save, speech):
    path = ascii(str(save("čaj.wav")))
    code = f"from phonoscope.audio import load_audio; print(len(load_audio({path})))"
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert int(subprocess.check_output([sys.executable, "-c", code], env=environment)) == len(
        speech
    )


def test_finding_audio_skips_hidden_files_and_survives_loops(tmp_path):
    for name in ["b.WAV", "a/c.flac", "a/c.txt", "._b.WAV", ".cache/d.wav", "$RECYCLE.BIN/e.wav"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert find_audio(tmp_path) == [tmp_path / "a/c.flac", tmp_path / "b.WAV"]
    with pytest.raises(PhonoscopeError, match="does not exist"):
        find_audio(tmp_path / "missing")


def test_loud_sound_is_written_without_clipping(tmp_path, speech):
    write_wav(tmp_path / "a.wav", speech * 10)
    peak = np.abs(speech).max()
    np.testing.assert_allclose(load_audio(tmp_path / "a.wav"), speech / peak, atol=1e-4)


def test_what_datasets_decodes_with_torchcodec_is_one_input(pipe, speech):
    class AudioDecoder:
        def get_all_samples(self):
            return SimpleNamespace(data=speech[None], sample_rate=16_000)

        def __getitem__(self, key):
            raise TypeError("as the real one does for a number")

    assert pipe(AudioDecoder()) == pipe({"audio": AudioDecoder()}) == pipe(speech)

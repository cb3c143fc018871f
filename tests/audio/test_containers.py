import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition
from scipy.signal import correlate

from phonoscope.audio import load_audio
from phonoscope.errors import PhonoscopeError

RATE = 16_000


def film(path, tracks, *, start=0.0, jump=0.0, default=0, codec="aac", video=True):
    """Each track starts at `start`, and halfway through its timestamps skip `jump` seconds."""
    with av.open(str(path), "w") as container:
        if video:
            picture = container.add_stream("mpeg4", rate=5, width=16, height=16)
        sounds = [container.add_stream(codec, rate=RATE, layout="mono") for _ in tracks]
        for number, sound in enumerate(sounds):
            sound.disposition = Disposition.default if number == default else Disposition(0)
        for index in range(20 * video):
            frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8), "rgb24")
            frame.pts, frame.time_base = index, Fraction(1, 5)
            container.mux(picture.encode(frame))
        for sound, samples in zip(sounds, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.sample_rate, frame.pts = RATE, 0
            packets = [*sound.encode(frame), *sound.encode(None)]
            for index, packet in enumerate(packets):
                shift = round((start + jump * (2 * index > len(packets))) / packet.time_base)
                packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                container.mux(packet)
    return path


def time_of(part, samples):
    return correlate(samples, part, "valid").argmax() / RATE


def test_sound_that_starts_after_its_picture_is_that_much_later(tmp_path, speech):
    samples = load_audio(film(tmp_path / "late.mp4", [speech], start=2))
    assert time_of(speech[:RATE], samples) == pytest.approx(2, abs=0.005)


@pytest.mark.parametrize("name", ["gap.mp4", "gap.mkv"])
def test_a_gap_in_the_timestamps_is_silence(tmp_path, speech, name):
    samples = load_audio(film(tmp_path / name, [speech], jump=0.3))
    end = len(speech) * 3 // 5
    apart = time_of(speech[end:-2000], samples) - time_of(speech[:RATE], samples)
    assert apart == pytest.approx(end / RATE + 0.3, abs=0.005)


def test_the_default_track_is_the_one_heard(tmp_path, speech):
    samples = load_audio(film(tmp_path / "a.mkv", [0 * speech, speech], default=1))
    assert samples.std() == pytest.approx(speech.std(), rel=0.2)


def test_an_opus_file_of_one_page_is_read_unless_it_is_cut(tmp_path, speech):
    word = speech[RATE // 2 : RATE + RATE // 4]
    path = film(tmp_path / "a.opus", [word], codec="libopus", video=False)
    samples = load_audio(path)
    assert len(samples) == pytest.approx(len(word), abs=200)
    assert time_of(word[1000:-1000], samples) == pytest.approx(1000 / RATE, abs=0.002)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(PhonoscopeError, match="truncated"):
        load_audio(path)


def shortened(samples, coding="pcm"):
    """SPHERE under Shorten 2, coded as first differences (Robinson, 1994)."""

    def rice(value, size):
        return "0" * (value >> size) + f"{value % 2**size + 2**size:b}"

    def whole(value):
        return rice(value.bit_length(), 2) + rice(value, value.bit_length())

    bits = "".join(map(whole, [5, 1, 256, 0, 0, 0]))
    for block in np.diff(samples, prepend=0).reshape(-1, 256).tolist():
        bits += rice(1, 2) + rice(9, 3) + "".join(rice(max(2 * d, -2 * d - 1), 10) for d in block)
    bits += rice(4, 2)
    bits += "0" * (-len(bits) % 32)
    kind = f"{coding},embedded-shorten-v2.00"
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {len(samples)}\n"
        "sample_rate -i 16000\nsample_n_bytes -i 2\nsample_byte_format -s2 01\n"
        f"sample_coding -s{len(kind)} {kind}\nend_head\n"
    )
    return header.encode().ljust(1024) + b"ajkg\2" + int(bits, 2).to_bytes(len(bits) // 8)


def test_sphere_under_shorten_is_read_exactly(speech):
    samples = (speech[: 256 * 150] * 20_000).astype(int)
    data = shortened(samples)
    assert np.allclose(load_audio(data), load_audio(samples.astype(np.int16)), atol=1e-6)
    with pytest.raises(PhonoscopeError, match="truncated"):
        load_audio(data[: len(data) // 2])
    with pytest.raises(PhonoscopeError, match="sph2pipe"):
        load_audio(shortened(samples, "ulaw"))


def test_damage_found_while_resampling_gets_its_one_line(save):
    path = save("a.flac", rate=44_100, repeat=6)
    path.write_bytes(path.read_bytes()[:-20_000])
    command = [sys.executable, "-m", "phonoscope_cli", "transcribe", path]
    (line,) = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert "truncated" in line

import csv

import numpy as np
import parselmouth
import pytest
import soundfile
from scipy import signal

from phonoscope import PhonoscopeError, measure
from phonoscope.annotation import Annotation, Segment, Tier, write_annotation

RATE = 22_000


def vowel(pitch, formants, seconds):
    sound = (np.diff(np.floor(np.arange(int(seconds * RATE) + 1) * pitch / RATE)) > 0) * 1.0
    sound = signal.lfilter([1], [1, -0.95], sound)
    for hertz in formants:
        pole = np.exp((-np.pi * 80 + 2j * np.pi * hertz) / RATE)
        sound = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, sound)
    return 0.3 * (sound - sound.mean()) / np.abs(sound).max()


def save(path, sound, tiers):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, sound, RATE)
    tiers = [Tier(name, [Segment(*each) for each in entries]) for name, entries in tiers.items()]
    write_annotation(path.with_suffix(".TextGrid"), Annotation(tiers, end=len(sound) / RATE))


@pytest.fixture
def planted(tmp_path):
    hiss = np.random.default_rng(0).normal(0, 0.02, RATE // 2)
    open_vowel = vowel(110, (700, 1200, 2500, 3500, 4500), 0.5)
    phones = [("s", 0, 0.5), ("á", 0.5, 1), ("", 1, 1.2), ("ʔ", 1.2, 1.5)]
    tiers = {"words": [("=sá", 0, 1)], "phones": phones}
    save(tmp_path / "ada" / "one.wav", np.concatenate([hiss, open_vowel, 0 * hiss]), tiers)
    return tmp_path


def test_planted_values_are_found_and_the_unmeasurable_is_empty(planted):
    fricative, spoken, stop = measure(planted, points=3).rows
    assert [spoken[key] for key in ("file", "speaker", "word", "previous_phone", "next_phone")] == [
        *("ada/one.wav", "ada", "=sá", "s", None)
    ]
    assert spoken["f0"] == spoken["f0_50"] == pytest.approx(110, rel=0.01)
    assert [spoken["f1_25"], spoken["f2"], spoken["f3_75"]] == pytest.approx(
        [700, 1200, 2500], 0.06
    )
    assert (fricative["f0"], fricative["f1"], stop["intensity"]) == (None, None, None)
    assert fricative["intensity"] == pytest.approx(60, abs=1)
    assert 0 <= stop["score"] < spoken["score"] <= 1


def test_a_long_recording_gives_what_praat_gives_for_the_whole(tmp_path):
    random = np.random.default_rng(0)
    formants = (
        (random.uniform(300, 800), random.uniform(1100, 2200), 2900, 3900) for _ in range(64)
    )
    sound = np.concatenate([vowel(random.uniform(180, 260), each, 0.503) for each in formants])
    phones = [("AA1", 0.503 * n, 0.503 * (n + 1)) for n in range(0, 63)]
    save(tmp_path / "long.wav", sound, {"Ada - phones": phones[::2], "Bo - phones": phones[1::2]})
    rows = measure(tmp_path).rows
    assert [(row["speaker"], row["phone"]) for row in rows[31:33]] == [
        ("Ada", "AA1"),
        ("Bo", "AA1"),
    ]
    whole = parselmouth.Sound(str(tmp_path / "long.wav"))
    track = whole.to_formant_burg(0.01, 5, rows[0]["formant_ceiling"])
    expected = [track.get_value_at_time(2, (row["start"] + row["end"]) / 2) for row in rows[:32]]
    assert [row["f2"] for row in rows[:32]] == pytest.approx(expected, rel=0.01)


def test_the_command_writes_a_table_and_charts_and_replaces_neither(cli, planted):
    table = planted / "table.csv"
    assert cli("measure", planted, "--output", table, "--plot").status == 0
    with table.open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert (first["word"], first["f0"]) == ("'=sá", "")
    assert (planted / "table.ada.png").read_bytes().startswith(b"\x89PNG")
    assert "exists" in cli("measure", planted, "--output", table).err


def test_labels_of_another_recording_are_refused(planted):
    soundfile.write(planted / "ada" / "one.wav", np.zeros(RATE // 2), RATE)
    with pytest.raises(PhonoscopeError, match=r"one\.wav lasts 0\.50 s"):
        measure(planted)


def test_an_aligned_copy_is_measured_though_its_transcript_lies_beside_the_recording(planted):
    expected = measure(planted).rows
    (planted / "timed").mkdir()
    (planted / "ada" / "one.TextGrid").rename(planted / "timed" / "one.TextGrid")
    transcript = Annotation([Tier("Phrase", [Segment("sá wo", 0, 1.5)])], end=1.5)
    write_annotation(planted / "ada" / "one.eaf", transcript)
    assert measure(planted).rows == expected
    draft = [Tier("draft text", [Segment("sá", 0, 1)]), Tier("phones", [Segment("o", 0, 1)])]
    write_annotation(planted / "ada" / "one.TextGrid", Annotation(draft, end=1.5))
    assert measure(planted).rows == expected
    (planted / "ada" / "one.TextGrid").unlink()
    (planted / "timed" / "one.TextGrid").unlink()
    with pytest.raises(PhonoscopeError, match=r"one\.eaf has no tier named 'phones'"):
        measure(planted)


def test_two_label_files_that_disagree_are_named(planted):
    corrected = Annotation([Tier("phones", [Segment("a", 0.5, 1)])], end=1.5)
    write_annotation(planted / "ada" / "one.eaf", corrected)
    with pytest.raises(PhonoscopeError, match=r"label one\.wav differently"):
        measure(planted)

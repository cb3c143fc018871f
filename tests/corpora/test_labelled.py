import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from phonoscope import load_labelled, load_textgrids, load_timit
from phonoscope.annotation import SUFFIXES, write_labels
from phonoscope.audio import load_audio
from phonoscope.corpora.names import corpus_name
from phonoscope.errors import PhonoscopeError


def record(path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.zeros(16000), 16000, **options)


def label(path, phone="ʃ", format="textgrid"):
    result = {"chunks": [{"text": phone, "timestamp": (0.25, 0.5), "score": 0.5}]}
    write_labels(path, result, format=format, duration=1, overwrite=True)


def phones(dataset):
    return {row["id"]: [chunk["text"] for chunk in row["chunks"]] for row in dataset}


def test_timit_as_distributed(tmp_path):
    speaker = tmp_path / "TRAIN" / "DR1" / "FCJF0"
    record(speaker / "SA1.WAV", format="NIST")
    record(speaker / "SA1.WAV.wav")
    (speaker / "SA1.PHN").write_bytes(
        b"0 1600 h#\r\n1600 3200 tcl\r\n3200 4000 t\r\n4000 8000 iy\r\n"
    )
    (speaker / "SA1.TXT").write_bytes(b"0 16000 Tea.\r\n")
    (row,) = load_timit(tmp_path)
    assert len(load_audio(row.pop("audio"))) == 16000
    assert row == {
        "id": "TRAIN/DR1/FCJF0/SA1",
        "speaker": "FCJF0",
        "language": "eng",
        "text": "Tea.",
        "chunks": [
            {"text": "t", "timestamp": [0.1, 0.25]},
            {"text": "i", "timestamp": [0.25, 0.5]},
        ],
        "closures": [[0.1, 0.2]],
    }


@pytest.mark.parametrize("format", SUFFIXES)
@pytest.mark.parametrize(("sound", "labels"), [("", ""), ("wav", "out"), ("wav", ""), ("", "out")])
def test_every_export_is_a_corpus(tmp_path, format, sound, labels):
    record(tmp_path / sound / "ces" / "take.1.FLAC")
    label(tmp_path / labels / "ces" / f"Take.1{SUFFIXES[format].upper()}", format=format)
    (row,) = load_labelled(tmp_path)
    assert (row["language"], row["chunks"]) == ("ces", [{"text": "ʃ", "timestamp": [0.25, 0.5]}])


def test_the_corrected_textgrid_wins_over_the_json(tmp_path):
    record(tmp_path / "a.wav")
    label(tmp_path / "a.json", "s", "json")
    label(tmp_path / "a.TextGrid")
    (tmp_path / "metadata.csv").write_bytes(b"other things")
    (tmp_path / "._a.TextGrid").write_bytes(b"\0\5")
    assert phones(load_labelled(tmp_path)) == {"a": ["ʃ"]}


def test_labels_never_go_to_a_namesake(tmp_path):
    record(tmp_path / "ann" / "1.wav")
    record(tmp_path / "bob" / "1.wav")
    label(tmp_path / "out" / "1.TextGrid")
    with pytest.raises(PhonoscopeError, match=r"1\.TextGrid has no recording"):
        load_textgrids(tmp_path)


def test_rows_and_maps_are_never_stale(tmp_path):
    record(tmp_path / "a.wav")
    for phone in "sʃ":
        label(tmp_path / "a.TextGrid", phone)
        assert phones(load_textgrids(tmp_path).map(lambda row: row)) == {"a": [phone]}


def test_unlabelled_recordings_are_left_out_with_a_word(tmp_path, caplog):
    record(tmp_path / "a.wav")
    record(tmp_path / "b.wav")
    label(tmp_path / "a.TextGrid")
    assert phones(load_textgrids(tmp_path)) == {"a": ["ʃ"]}
    assert "b.wav" in caplog.text


def test_bad_corpora_are_explained(tmp_path):
    with pytest.raises(PhonoscopeError, match="does not exist"):
        load_timit(tmp_path / "missing")
    record(tmp_path / "a.wav")
    record(tmp_path / "b.wav")
    with pytest.raises(PhonoscopeError, match="no recordings with labels"):
        load_labelled(tmp_path)
    label(tmp_path / "a.TextGrid", "sil")
    with pytest.raises(PhonoscopeError, match="no phones"):
        load_textgrids(tmp_path)
    label(tmp_path / "a.TextGrid", "$")
    label(tmp_path / "b.TextGrid", "*")
    with pytest.raises(PhonoscopeError, match=r"a\.TextGrid at 0.250 s.*\n.*b\.TextGrid"):
        load_textgrids(tmp_path)


def test_an_ascii_locale(tmp_path):
    record(tmp_path / "čeština" / "řeč.wav")
    label(tmp_path / "čeština" / "řeč.TextGrid")
    code = """if True:
        import sys
        from phonoscope import load_textgrids
        from phonoscope.annotation import SUFFIXES, read_labels, write_labels
        from phonoscope.audio import load_audio
        (row,) = load_textgrids(sys.argv[1])
        assert len(load_audio(row["audio"])) == 16000
        for format, suffix in SUFFIXES.items():
            path = f"{sys.argv[1]}/out{suffix}"
            write_labels(path, row | {"audio": None}, format=format, duration=1)
            print(ascii(read_labels(path).phones[0].text))
    """
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-c", code, tmp_path]
    output = subprocess.check_output(command, env=os.environ | locale, text=True)
    assert output.split() == [ascii("ʃ")] * len(SUFFIXES)


def test_the_public_corpora_load_whole(shared_data):
    voxangeles, timit = (
        load_textgrids(shared_data / "voxangeles"),
        load_timit(shared_data / "timit"),
    )
    grids = list((shared_data / "voxangeles").rglob("*.TextGrid"))
    assert (len(voxangeles), len(timit)) == (len(grids), 112)
    assert set(voxangeles["language"]) == {grid.parent.name for grid in grids}
    assert {"t͡ɬʼ", "w͡a", "d̠ˤ", "s̙"} <= {
        phone for row in phones(voxangeles).values() for phone in row
    }


@pytest.mark.parametrize(
    ("folder", "name"),
    [("ann/my TIMIT copy/TRAIN/DR1", "TIMIT: DR1"), ("ann/vctk", "vctk"), ("ann/timitso/a", "a")],
)
def test_a_corpus_is_named_without_its_path(tmp_path, folder, name):
    assert corpus_name(tmp_path / folder) == name


def test_two_label_files_must_agree_unless_one_is_the_json_draft(tmp_path):
    record(tmp_path / "a.wav")
    label(tmp_path / "a.json", "s", "json")
    label(tmp_path / "a.TextGrid")
    label(tmp_path / "a.eaf", format="eaf")
    (tmp_path / "a.csv").write_text("time,f0\n0.1,120\n")
    assert phones(load_labelled(tmp_path)) == {"a": ["ʃ"]}
    (tmp_path / "a.eaf").unlink()
    label(tmp_path / "a.eaf", "ʒ", "eaf")
    with pytest.raises(PhonoscopeError, match=r"a\.TextGrid and a\.eaf label a\.wav differently"):
        load_labelled(tmp_path)

import errno
import json
import re
import shutil
from pathlib import Path

import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call
from transformers import pipeline

from phonoscope import bundled
from phonoscope.annotation import SUFFIXES, read_labels
from phonoscope.archive import destination
from phonoscope.archive.ledger import LEDGER_FILE
from phonoscope.audio import load_audio

pytestmark = pytest.mark.usefixtures("workspace")

TAKES = [f"take{number}" for number in range(1, 5)]


def listing(folder):
    paths = (path for path in Path(folder).rglob("*.*") if path.name != LEDGER_FILE)
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def tier_names(path):
    grid = parselmouth.read(str(path))
    return [call(grid, "Get tier name", n + 1) for n in range(call(grid, "Get number of tiers"))]


def test_json_is_the_pipelines_result_and_the_table_shows_it(cli):
    expected = json.loads(json.dumps(pipeline("phone-recognition")("sentence.wav")))
    assert json.loads(cli("transcribe", "sentence.wav", "--format", "json").out) == expected
    cli("transcribe", "sentence.wav", "--format", "json", "--output", "out", "--plot")
    assert json.loads(Path("out/sentence.json").read_text("utf-8")) == expected
    rows = cli("transcribe", "sentence.wav").out.splitlines()[2:]
    assert [row.split()[2] for row in rows] == expected["text"].split()


@pytest.mark.parametrize("format", SUFFIXES)
def test_outputs_mirror_the_folder(cli, format):
    Path("in/day 1").mkdir(parents=True)
    shutil.copy("word.wav", "in/day 1/věta.č.2.WAV")
    assert cli("transcribe", "in", "sentence.wav", "-o", "out", "--format", format).status == 0
    suffix = SUFFIXES[format]
    assert listing("out") == [f"day 1/věta.č.2{suffix}", f"sentence{suffix}"]
    assert len(read_labels(f"out/sentence{suffix}").phones) > 10


def test_bad_files_are_named_and_the_good_ones_written(cli):
    Path("recordings/empty.wav").touch()
    Path("recordings/notes.mp3").write_text("not sound")
    Path("recordings/cut.wav").write_bytes(Path("word.wav").read_bytes()[:9000])
    soundfile.write("recordings/nan.wav", np.full(8000, np.nan), 16_000, "FLOAT")
    done = cli("transcribe", "recordings", "--output", "out")
    assert done.status == 1
    for message in ["empty.wav is empty", "mp3 is not audio", "cut.wav is trunc", "wav holds NaN"]:
        assert done.err.count(message) == 1
    assert listing("out") == [f"{take}.TextGrid" for take in TAKES]


def test_an_interrupted_run_resumes_and_keeps_corrections(cli, monkeypatch):
    write = destination.write_labels

    def interrupt_the_third(path, *arguments, **options):
        if path.stem == "take3":
            raise KeyboardInterrupt
        write(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(destination, "write_labels", interrupt_the_third)
        assert cli("transcribe", "recordings", "--output", "out").status == 130
    assert listing("out") == ["take1.TextGrid", "take2.TextGrid"]
    Path("out/take1.TextGrid").write_text("corrected")
    done = cli("transcribe", "recordings", "--output", "out")
    assert done.status == 0
    assert "Wrote 2 recordings" in done.err
    assert "Skipped 2 recordings" in done.err
    assert cli("transcribe", "recordings/take1.wav", "--output", "out", "--plot").status == 0
    assert Path("out/take1.png").exists()
    assert Path("out/take1.TextGrid").read_text() == "corrected"
    cli("transcribe", "recordings/take1.wav", "--output", "out", "--overwrite")
    assert read_labels("out/take1.TextGrid").phones


def test_a_full_disk_stops_the_run_and_leaves_no_half_file(cli, monkeypatch):
    def fill(path, *_, **__):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", fill)
    done = cli("transcribe", "recordings", "--output", "out")
    assert done.status == 1
    assert done.err.count("No space left") == 1
    assert listing("out") == []


def test_two_recordings_with_one_output_are_caught_first(cli):
    soundfile.write("recordings/take4.flac", load_audio("word.wav"), 16_000)
    done = cli("transcribe", "recordings", "--output", "out", "--overwrite")
    assert done.status == 1
    assert "take4.flac and recordings/take4.wav would both write" in done.err
    assert not Path("out").exists()


def test_two_processes_share_the_files_and_outlast_a_bad_one(launch_two):
    Path("recordings/empty.wav").touch()
    done = launch_two("transcribe recordings --output out --overwrite")
    assert done.returncode != 0
    assert re.findall(r"Wrote \d+", done.stderr) == ["Wrote 4"]
    assert done.stderr.count("empty.wav is empty") == 1
    assert listing("out") == [f"{take}.TextGrid" for take in TAKES]


def test_a_tier_is_added_to_a_copy(cli):
    before = Path("corrected/take1.TextGrid").read_bytes()
    assert cli("transcribe", "corrected", "--add-to", "corrected", "--output", "out").status == 0
    assert tier_names("out/take1.TextGrid")[:-1] == tier_names("corrected/take1.TextGrid")
    done = cli("transcribe", "corrected", "--add-to", "corrected", "-o", "corrected", "--overwrite")
    assert done.status == 1
    assert Path("corrected/take1.TextGrid").read_bytes() == before


def test_the_least_certain_phones_are_listed_across_recordings(cli):
    printed = cli("transcribe", "recordings", "-o", "out", "--format", "json", "--uncertain", 5).out
    scores = sorted(
        chunk["score"]
        for path in Path("out").glob("*.json")
        for chunk in json.loads(path.read_text("utf-8"))["chunks"]
    )
    assert [row.split()[0] for row in printed.splitlines()[1:]] == [f"{s:.2f}" for s in scores[:5]]


def test_an_inventory_and_a_channel_are_obeyed(cli):
    speech = load_audio("sentence.wav")
    soundfile.write("stereo.wav", np.outer(speech, [0, 1]), 16_000)
    options = ["--inventory", "inventory.txt", "--format", "json", "--channel"]
    assert json.loads(cli("transcribe", "stereo.wav", *options, 1).out)["chunks"] == []
    heard = set(json.loads(cli("transcribe", "stereo.wav", *options, 2).out)["text"].split())
    assert {"ʃ", "i"} <= heard <= set(Path("inventory.txt").read_text("utf-8").split())


def test_a_folder_is_aligned_to_its_transcripts(cli):
    Path("recordings/take2.txt").unlink()
    Path("recordings/take3.txt").write_text("p l i z $", "utf-8")
    Path("recordings/take4.txt").rename("recordings/take4.TXT")
    done = cli("align", "recordings", "--output", "out")
    assert done.status == 1
    assert "take2.wav has no transcript" in done.err
    assert re.search(r"take3\.wav.*\$", done.err)
    assert listing("out") == ["take1.TextGrid", "take4.TextGrid"]
    labels = read_labels("out/take1.TextGrid")
    assert "".join(phone.text for phone in labels.phones) == "ðəkætslipsɪnðəsʌn"
    assert len(labels.words) == 6


def test_assessing_finds_a_planted_substitution(cli):
    phones = Path("sentence.txt").read_text("utf-8").replace("f ɪ ʃ", "m ɪ ʃ")
    chunks = json.loads(cli("assess", "sentence.wav", "--phones", phones, "--json").out)["chunks"]
    (planted,) = [chunk for chunk in chunks if chunk["text"] == "m"]
    assert not planted["correct"]
    assert "nas" in planted["features"]
    table = cli("assess", "sentence.wav", "--phones", phones, "--inventory", "inventory.txt").out
    assert re.search(r" m +f +.*should be", table)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "my-model"], "no model folder my-model"),
        (["--model", "recordings"], "no config.json"),
        (["--model", "TTS"], "needs a spam model"),
        (["--model", "broken"], "Cannot load the model broken"),
        (["--device", "gpu"], "no device 'gpu'"),
        (["--inventory", "word.wav"], "word.wav is not Unicode text"),
        (["--channel", "2"], "word.wav has no channel 2"),
        (["--output", "word.txt/out"], "Cannot create the folder"),
    ],
)
def test_a_bad_option_is_named(cli, options, cause):
    Path("broken").mkdir()
    shutil.copy(Path(bundled("spam"), "config.json"), "broken")
    Path("broken/model.safetensors").write_text("cut short")
    done = cli("transcribe", "word.wav", *(bundled("tts") if o == "TTS" else o for o in options))
    assert done.status == 1
    assert cause in done.err

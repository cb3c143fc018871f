"""Old outputs are never taken for current, and only what we wrote is ever replaced."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from phonoscope.annotation import Segment, Tier, read_annotation, write_annotation
from phonoscope.audio import load_audio, write_wav

pytestmark = pytest.mark.usefixtures("workspace")


def names(path):
    return [tier.name for tier in read_annotation(path).tiers]


@pytest.mark.parametrize("changed", ["wav", "txt"])
def test_a_changed_source_makes_its_output_stale(cli, changed):
    cli("align", "recordings", "--output", "out")
    before = Path("out/take1.TextGrid").read_bytes()
    shutil.copy2(f"recordings/take2.{changed}", f"recordings/take1.{changed}")
    done = cli("align", "recordings", "--output", "out")
    assert done.status == 1
    assert done.err.count("out of date") == done.err.count("take1.TextGrid is out of date") == 1
    assert Path("out/take1.TextGrid").read_bytes() == before


def test_a_namesake_from_another_folder_is_stale_but_a_copy_is_not(cli):
    cli("transcribe", "word.wav", "--output", "out")
    shutil.copy("word.wav", "speech")
    assert cli("transcribe", "speech/word.wav", "--output", "out").status == 0
    shutil.copy2("sentence.wav", "speech/word.wav")
    assert "out of date" in cli("transcribe", "speech/word.wav", "--output", "out").err


@pytest.mark.parametrize("suffix", ["TextGrid", "eaf"])
def test_overwriting_keeps_the_tiers_that_a_user_added(cli, suffix):
    command, path = (
        ["transcribe", "word.wav", "-o", "out", "--format", suffix],
        f"out/word.{suffix}",
    )
    cli(*command)
    gloss = Tier("gloss", [Segment("mine", 0.1, 0.4)])
    write_annotation(path, read_annotation(path).with_tiers([gloss]), overwrite=True)
    for _ in range(2):
        assert cli(*command, "--overwrite").status == 0
        assert names(path) == ["gloss", "phones"]
    assert gloss.entries[0] in read_annotation(path).tiers[0].entries


def test_tiers_are_added_to_copies_of_elan_files(cli):
    cli("align", "recordings", "--output", "mine", "--format", "eaf")
    assert cli("transcribe", "recordings", "--add-to", "mine", "--output", "out").status == 0
    assert names("out/take1.eaf") == [*names("mine/take1.eaf"), "phones 2"]


def test_no_picture_of_the_users_is_replaced(cli):
    write_wav("long.wav", np.tile(load_audio("sentence.wav"), 30))
    Path("out").mkdir()
    Path("out/long.page002.png").write_text("mine")
    for options in ([], ["--overwrite"]):
        done = cli("transcribe", "long.wav", "--output", "out", "--plot", *options)
        assert done.status == 1
        assert "long.page002.png" in done.err
        assert Path("out/long.page002.png").read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_unicode_is_plotted(cli):
    Path("old").mkdir()
    shutil.copy("word.wav", os.fsdecode(b"old/caf\xe9.wav"))
    assert cli("transcribe", "old", "--output", "out", "--plot").status == 0
    assert Path(os.fsdecode(b"out/caf\xe9.png")).stat().st_size > 10_000

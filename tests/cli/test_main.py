import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from phonoscope_cli.main import app
from phonoscope_cli.wildcards import expand_wildcards

COMMAND = [sys.executable, "-m", "phonoscope_cli"]


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["--help"], 0, "transcribe"),
        (["fit", "--help"], 0, "--backbone"),
        (["transcribe", "missing.wav"], 2, "'missing.wav' does not exist"),
        (["transcribe", ".", "--fromat", "csv"], 2, "--format"),
        (["transcribe", ".", "--format", "xls"], 2, "textgrid"),
        (["transcribe", ".", "--format", "csv"], 2, "needs --output"),
        (["transcribe", ".", "--language", "ces", "--inventory", __file__], 2, "not both"),
        (["align", ".", "--add-to", "."], 2, "needs --output"),
        (["assess", __file__, "--phones", "a", "--text", "a"], 2, "only one of"),
        (["evaluate", "missing"], 2, "'missing' does not exist"),
    ],
)
def test_help_and_usage_errors_import_nothing_heavy(arguments, status, shown):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"phonoscope", "numpy", "torch", "transformers"}
    assert done.returncode == status
    assert shown in (done.stderr if status else done.stdout)


def test_ipa_survives_an_ascii_locale(workspace):
    Path("word.wav").rename("čau.wav")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [*COMMAND, "align", "čau.wav", "--phones", "h ə l oʊ"],
        env=os.environ | ascii_locale,
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("čau.wav: h ə l oʊ\n")


def test_standard_input_is_utf8_whatever_the_code_page(workspace):
    done = subprocess.run(
        [*COMMAND, "speak", "-", "--output", "said.wav"],
        input="Say ☃".encode(),
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert "☃" in done.stderr.decode()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("transcribe *.wav -o out", "transcribe a[1].wav b.wav -o out"),
        ("transcribe --plot ?.wav **/c.*", "transcribe --plot b.wav deep/c.flac"),
        ("transcribe a[1]*", "transcribe a[1].wav"),
        ("transcribe *.mp3", "transcribe *.mp3"),
        ("align b* --text b?wav", "align b.wav --text b?wav"),
        ("sparcle pretrain d*", "sparcle pretrain deep"),
        ("speak b?wav", "speak b?wav"),
    ],
)
def test_wildcards_that_the_shell_left_name_files(typed, meant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("deep").mkdir()
    for name in ("a[1].wav", "b.wav", "deep/c.flac"):
        Path(name).touch()
    assert expand_wildcards(get_command(app), typed.split()) == meant.split()


def test_a_command_takes_wildcards(cli, workspace):
    assert cli("transcribe", "*.wav", "--output", "out").status == 0
    assert {path.stem for path in Path("out").glob("*.TextGrid")} == {"sentence", "word"}


def test_a_missing_extra_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)
    monkeypatch.delitem(sys.modules, "phonoscope.demo", raising=False)
    done = cli("demo")
    assert done.status == 1
    assert 'pip install ".[demo]"' in done.err

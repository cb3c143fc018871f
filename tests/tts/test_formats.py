"""`format_N` holds tiny random models that a release saved, and what each said then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from transformers import pipeline

from phonoscope import PhonoscopeError, SparcleForTextToSpeech, load_voice
from phonoscope.audio import load_audio
from phonoscope.tts.assembly import Design
from phonoscope.tts.training import Effort, train_voice

FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.mark.parametrize("name", ["format_1/parrot", "format_1/vits", "format_2/parrot"])
def test_an_old_format_speaks_as_it_did_and_again_once_saved_anew(name, tmp_path):
    said = load_file(FORMAT_1.parent / name / "hi_there.safetensors")["audio"]
    opened = pipeline("text-to-speech", model=str(FORMAT_1.parent / name))
    opened.save_pretrained(tmp_path)
    assert json.loads((tmp_path / "config.json").read_bytes())["format_version"] == 3
    for tts in (opened, pipeline("text-to-speech", model=str(tmp_path))):
        assert tts("Hi there.")["audio"] == pytest.approx(said, abs=1e-3)
        assert tts.sampling_rate == 16_000


def test_an_old_voice_speaks_from_the_command_line_and_can_be_exported(cli, tmp_path):
    old = FORMAT_1.with_name("format_2") / "parrot"
    said = load_file(old / "hi_there.safetensors")["audio"]
    assert cli("speak", "Hi there.", "--model", old, "-o", tmp_path / "a.wav").status == 0
    assert load_audio(tmp_path / "a.wav") == pytest.approx(said - said.mean(), abs=1e-3)
    assert cli("export", old, "--output", tmp_path / "onnx").status == 0
    exported = load_voice(tmp_path / "onnx")("Hi there.")
    assert np.corrcoef(exported, said)[0, 1] > 0.99
    assert "is a VITS model" in cli("export", FORMAT_1 / "vits", "-o", tmp_path / "vits").err


@pytest.mark.parametrize("option", ["start_from", "vocoder"])
def test_format_1_can_be_trained_on(option, sample_files, tmp_path, monkeypatch):
    monkeypatch.setenv("PHONOSCOPE_CACHE", str(tmp_path / "cache"))
    design = Design(**{option: str(FORMAT_1 / "parrot")})
    train_voice(sample_files / "speech", tmp_path / "new", design, Effort(None, 2, 1, 2))
    tts = pipeline("text-to-speech", model=str(tmp_path / "new"))
    assert 0 < abs(tts("Hi there.")["audio"]).max() <= 1


def test_a_checkpoint_that_lacks_a_weight_is_refused(tmp_path):
    SparcleForTextToSpeech.from_pretrained(FORMAT_1 / "parrot").save_pretrained(tmp_path / "whole")
    weights = load_file(tmp_path / "whole" / "model.safetensors")
    del weights["backend.text_to_units.point.bias"]
    save_file(weights, shutil.copytree(tmp_path / "whole", tmp_path / "cut") / "model.safetensors")
    with pytest.raises(PhonoscopeError, match=r"lacks 1 weights, such as .*point\.bias"):
        SparcleForTextToSpeech.from_pretrained(tmp_path / "cut")

"""`format_1` holds tiny random models, saved by the release that wrote that format, each with what
it said then."""

import json
import shutil
from pathlib import Path

import pytest
from safetensors.numpy import load_file, save_file
from transformers import pipeline

from phonoscope import PhonoscopeError, SparcleForTextToSpeech
from phonoscope.tts.assembly import Design
from phonoscope.tts.training import Effort, train_voice

FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.mark.parametrize("backend", ["parrot", "vits"])
def test_format_1_speaks_as_it_did_and_again_once_saved_anew(backend, tmp_path):
    said = load_file(FORMAT_1 / backend / "hi_there.safetensors")["audio"]
    opened = pipeline("text-to-speech", model=str(FORMAT_1 / backend))
    opened.save_pretrained(tmp_path)
    assert json.loads((tmp_path / "config.json").read_bytes())["format_version"] == 2
    for tts in (opened, pipeline("text-to-speech", model=str(tmp_path))):
        assert tts("Hi there.")["audio"] == pytest.approx(said, abs=1e-3)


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

import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, pipeline

from phonoscope import PhonoscopeError
from phonoscope.examples import SENTENCE, WORD
from phonoscope.loading import load_recognizer
from phonoscope.spam import modeling_spam

RELEASED = Path(__file__).parent / "released"


@pytest.fixture(scope="module")
def pipe():
    """The default of release 0.2.0: heads and adapters, on a backbone that is downloaded."""
    return pipeline("phone-recognition", model=RELEASED / "format-1", device="cpu")


def test_format_1_gives_the_result_that_its_release_gave(pipe):
    expected = json.loads((RELEASED / "format-1.json").read_bytes())
    for result in (pipe(SENTENCE), load_recognizer(RELEASED / "format-1", device="cpu")(SENTENCE)):
        assert result["text"] == expected["text"]
        for mine, theirs in zip(result["chunks"], expected["chunks"], strict=True):
            assert mine["timestamp"] == pytest.approx(theirs["timestamp"], abs=0.003)


def test_heads_are_saved_without_the_backbone(pipe, tmp_path):
    pipe.save_pretrained(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text("utf-8"))
    assert (config["format_version"], len(config["backbone_revision"])) == (1, 40)
    assert not any(key.startswith("backbone") for key in load_file(tmp_path / "model.safetensors"))
    assert pipeline("phone-recognition", model=tmp_path)(WORD) == pipe(WORD)


def test_a_self_contained_checkpoint_fetches_nothing(pipe, tmp_path, monkeypatch):
    pipe.model.save_pretrained(tmp_path, self_contained=True)
    monkeypatch.delattr(modeling_spam, "load_backbone")
    assert pipeline("phone-recognition", model=tmp_path)(WORD) == pipe(WORD)
    assert pipe.model.config.encoder_settings is None


def test_padding_and_merging_change_nothing(pipe, sentence):
    audio = torch.from_numpy(sentence[:16_000]).repeat(2, 1)
    audio[1, 7000:] = 0
    with torch.no_grad():
        together = pipe.model(audio, torch.arange(16_000) < torch.tensor([[16_000], [7000]]))
        alone = pipe.model.merged()(audio[1:, :7000])
    for name, values in alone.items():
        expected = together[name][1:, : values.shape[1]]
        torch.testing.assert_close(values, expected, atol=2e-3, rtol=1e-3)


def test_a_newer_format_is_refused(pipe, tmp_path):
    pipe.model.save_pretrained(tmp_path)
    path = tmp_path / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | {"format_version": 99}))
    with pytest.raises(PhonoscopeError, match="format version 99"):
        AutoModel.from_pretrained(tmp_path)


def test_missing_weights_are_never_left_random(pipe, tmp_path):
    pipe.model.save_pretrained(tmp_path)
    weights = load_file(tmp_path / "model.safetensors")
    del weights["activation_map.bias"]
    save_file({k: v.clone() for k, v in weights.items()}, tmp_path / "model.safetensors")
    with pytest.raises(PhonoscopeError, match=r"activation_map\.bias"):
        AutoModel.from_pretrained(tmp_path)

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from phonoscope import bundled
from phonoscope.hub import write_card

ROOT = Path(__file__).parents[2]
MODEL_FILES = {
    "model.onnx",
    "README.md",
    "config.json",
    "model.safetensors",
    "modeling_phonoscope.py",
}


@pytest.fixture
def model(tmp_path):
    return Path(shutil.copytree(bundled("spam"), tmp_path / "my model"))


def configure(folder, **settings):
    config = json.loads((folder / "config.json").read_bytes()) | settings
    (folder / "config.json").write_text(json.dumps(config), encoding="ascii")


def test_only_the_model_is_uploaded_and_privately(cli, hub, model):
    for name in ("take.wav", "skipped.txt", "training-state.safetensors", ".env", "notes.json"):
        (model / name).write_bytes(b"private")
    shutil.copytree(bundled("spam"), model / "training-state")
    result = cli("push", model, "me/spam")
    assert result.status == 0 and f"{hub.url}/me/spam" in result.err
    repo = hub.repos["me/spam"]
    assert repo.private and set(repo.files) == MODEL_FILES
    assert repo.files["model.safetensors"] == (model / "model.safetensors").read_bytes()
    assert b'model="me/spam"' in repo.files["README.md"]


def test_a_dry_run_lists_the_files_and_needs_no_hub(cli, hub, model, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    result = cli("push", model, "me/spam", "--dry-run")
    assert result.status == 0 and hub.requests == []
    assert {line.split()[0] for line in result.out.splitlines()[1:]} == MODEL_FILES


def test_a_repository_in_use_is_updated_only_when_asked(cli, hub, model):
    assert cli("push", model, "me/spam", "--public").status == 0
    (model / "README.md").write_text("My own card, ʃ.", encoding="utf-8")
    refused = cli("push", model, "me/spam")
    assert refused.status == 1 and "--overwrite" in refused.err
    assert b"My own" not in hub.repos["me/spam"].files["README.md"]
    assert cli("push", model, "me/spam", "--overwrite").status == 0
    assert hub.repos["me/spam"].files["README.md"].decode() == "My own card, ʃ."
    assert not hub.repos["me/spam"].private


def test_no_path_of_this_machine_is_published(cli, hub, model, tmp_path):
    paths = {"backbone": str(tmp_path / "secret"), "training_data": ["C:\\secret", "~/secret"]}
    configure(model, **paths, unit_backbone="my models/secret/w2v", encoder_settings=None)
    refused = cli("push", model, "me/spam")
    assert refused.status == 1 and "--self-contained" in refused.err and "secret" not in refused.err

    configure(model, encoder_settings={"_name_or_path": "../secret"})
    write_card(model)
    assert cli("push", model, "me/spam").status == 0
    assert not any(b"secret" in file for file in hub.repos["me/spam"].files.values())


@pytest.mark.parametrize("step", ["/create", "/preupload", "/commit"])
@pytest.mark.parametrize(
    ("status", "advice"),
    [(401, "hf auth login"), (402, "phonoscope demo"), (403, "may write"), (429, "Wait")],
)
def test_a_refusal_says_what_to_do_and_the_same_command_then_works(
    cli, hub, model, monkeypatch, step, status, advice
):
    monkeypatch.setattr("time.sleep", lambda _: None)  # the client waits between its retries
    hub.failures[step] = status
    result = cli("push", model, "me/spam")
    assert result.status == 1 and str(status) in result.err and advice in result.err
    hub.failures.clear()
    assert cli("push", model, "me/spam").status == 0


def test_a_missing_token_is_caught_before_any_request(cli, hub, model, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    result = cli("push", model, "me/spam")
    assert result.status == 1 and "hf auth login" in result.err and hub.requests == []


@pytest.mark.parametrize(
    ("damage", "repo_id", "message"),
    [
        ({}, "spam", "your-name/spam"),
        ({}, "me/my model", "my model"),
        ({"config.json": None}, "me/x", "neither a model"),
        ({"config.json": "{"}, "me/x", "config.json is damaged"),
        ({"config.json": '{"model_type": "bert"}'}, "me/x", "bert"),
        ({"model.safetensors": None}, "me/x", "lacks model.safetensors"),
        ({"README.md": "---\nlicense: [\n---\n"}, "me/x", "README.md is damaged"),
    ],
)
def test_what_cannot_be_published_is_explained(cli, hub, model, damage, repo_id, message):
    for name, text in damage.items():
        (model / name).unlink() if text is None else (model / name).write_text(text, "ascii")
    result = cli("push", model, repo_id)
    assert result.status == 1 and message in result.err and hub.requests == []


def test_the_demo_space_carries_the_package(cli, hub, tmp_path):
    assert cli("push", ROOT / "spaces" / "demo", "me/demo").status == 0
    space = hub.repos["spaces/me/demo"]
    assert space.sdk == "gradio" and space.private
    needs = space.files["requirements.txt"].decode().splitlines()
    assert needs[0].endswith("/whl/cpu") and re.fullmatch(r"torch==[\d.]+\+cpu", needs[1])
    assert any(line.startswith("transformers") for line in needs)
    assert space.files["LICENSE"] == (ROOT / "LICENSE").read_bytes()
    assert space.files["NOTICE"] == (ROOT / "NOTICE").read_bytes()
    assert not any(name.endswith((".pyc", ".nbi")) for name in space.files)
    for name, content in space.files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    code = "import phonoscope; print(phonoscope.bundled('spam'))"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    assert Path(os.fsdecode(found).strip(), "model.safetensors").is_relative_to(tmp_path)


def test_a_loaders_card_becomes_a_data_set_without_data(cli, hub):
    assert cli("push", ROOT / "hub_cards" / "timit", "me/timit").status == 0
    assert set(hub.repos["datasets/me/timit"].files) == {"README.md"}

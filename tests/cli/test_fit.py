import json
import re
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("workspace")


def test_a_model_scores_perfectly_on_its_own_transcriptions(cli):
    cli("transcribe", "speech", "--output", "speech")
    scores = json.loads(cli("evaluate", "speech", "--json").out)
    assert scores["r_value"] == pytest.approx(1)
    assert scores["pfer"] == scores["per"] == 0
    assert "100.0" in cli("evaluate", "speech").out


def test_a_fitted_model_is_usable_and_never_replaced_unasked(cli):
    fitting = ["fit", "corrected", "--output", "mine", "--from", "default", "--steps", 2]
    assert cli(*fitting).status == 0
    assert json.loads(cli("evaluate", "corrected", "--model", "mine", "--json").out)["per"] < 0.7
    assert "corrected" in Path("mine/README.md").read_text("utf-8")
    weights = Path("mine/model.safetensors").read_bytes()
    done = cli(*fitting, "--seed", 1)
    assert done.status == 1
    assert "--overwrite" in done.err
    assert Path("mine/model.safetensors").read_bytes() == weights


def test_two_processes_save_one_model(launch_two):
    shutil.copytree("corrected", "again")
    done = launch_two("fit corrected again --output mine --from default --steps 2")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Saved the model") == done.stdout.count("R-value") == 1
    assert re.search(r"after +[\d.]+ ± [\d.]+", done.stdout)
    assert " ± " in Path("mine/README.md").read_text("utf-8")


def test_a_corpus_without_labels_leaves_no_model(cli):
    for path in Path("speech").glob("*.txt"):
        path.unlink()
    done = cli("fit", "speech", "--output", "mine")
    assert done.status == 1
    assert "speech" in done.err
    assert not Path("mine").exists()


@pytest.mark.parametrize(
    "command", ["fit corrected", "tts train speech", "sparcle pretrain speech"]
)
def test_overwriting_spares_a_folder_that_is_no_model(cli, command):
    Path("project").mkdir()
    Path("project/config.json").write_text("mine")
    done = cli(*command.split(), "--output", "project", "--overwrite")
    assert done.status == 1
    assert "would replace its config.json" in done.err
    assert Path("project/config.json").read_text() == "mine"


def test_overwriting_renews_our_card_and_keeps_an_edited_one(cli):
    options = ["--output", "mine", "--from", "default", "--steps", 1, "--overwrite"]
    card = Path("mine/README.md")
    cli("fit", "corrected", *options)
    cli("fit", Path("corrected").rename("second"), *options)
    assert "`second`" in card.read_text("utf-8")
    card.write_text(edited := card.read_text("utf-8") + "Recorded in May.\n", "utf-8")
    assert "Kept your" in cli("fit", "second", *options).err
    assert card.read_text("utf-8") == edited

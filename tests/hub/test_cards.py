import json
import re
from pathlib import Path

import pytest
from huggingface_hub import RepoCard

import phonoscope
from phonoscope.hub import model_card, write_card

ROOT = Path(__file__).parents[2]
MODELS = ("spam", "sparcle", "tts")
LOADERS = {"timit": "timit/test", "textgrids": "voxangeles/test", "vctk": "vctk"}
LOADERS["librispeech"] = "librispeech"


def card_text(name):
    return (ROOT / "hub_cards" / name / "README.md").read_text(encoding="utf-8")


def card_of(tmp_path, **config):
    (tmp_path / "config.json").write_text(json.dumps(config), encoding="ascii")
    return RepoCard(model_card(tmp_path))


@pytest.mark.parametrize("name", [*MODELS, *LOADERS, "r_value", "pfer"])
def test_every_card_has_a_licence_and_limits(name):
    card = RepoCard(card_text(name))
    assert card.data["license"] in ("apache-2.0", "cc-by-4.0", "cc-by-nc-sa-4.0")
    assert len(card.data.get("short_description", "")) <= 60
    assert "phonoscope" in card.data["tags"] and "## Limits" in card.text


@pytest.mark.parametrize("name", MODELS)
def test_a_bundled_models_card_agrees_with_its_config(name):
    current = model_card(phonoscope.bundled(name))
    assert card_text(name) == current, "run recipes/cards.py"


@pytest.mark.parametrize("name", MODELS)
def test_a_cards_test_scores_are_those_of_the_docs(name):
    docs = " ".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    figures = re.findall(r"^\| `.*` \| .* \| ([\d.]+)% \|$", card_text(name), re.MULTILINE)
    assert set(figures) <= set(re.findall(r"\d+\.\d+", docs))
    assert "## Scores\n\n| Data" in card_text(name)


def test_the_bundled_recognizer_is_for_non_commercial_use():
    assert RepoCard(card_text("spam")).data["license"] == "cc-by-nc-sa-4.0"
    assert "non-commercial" in card_text("spam") and "Chodroff" in card_text("spam")


@pytest.mark.parametrize("name", LOADERS)
def test_a_loaders_card_lists_its_columns(shared_data, name):
    dataset = getattr(phonoscope, f"load_{name}")(shared_data / LOADERS[name])
    assert re.findall(r"^\| `(\w+)`", card_text(name), re.MULTILINE) == dataset.column_names


def test_a_card_tells_what_the_config_records(tmp_path):
    card = card_of(
        tmp_path,
        model_type="spam",
        backbone="owner/encoder",
        training_data=["timit_train"],
        scores={"held_back/r_value": 0.8764, "my/test/loss": 1.5},
    )
    assert (card.data["base_model"], card.data["license"]) == ("owner/encoder", "cc-by-nc-sa-4.0")
    assert "| Held back from the training data | R-value | 87.6% |" in card.text
    assert "| `my/test` | `loss` | 1.5 |" in card.text
    assert "non-commercial use only**, since they learned from TIMIT" in card.text


def test_names_stay_text_and_no_licence_is_invented(tmp_path):
    names = ["`<img src=x>` | [a](b)\n# Title"]
    card = card_of(tmp_path, model_type="sparcle-tts", voices=names, training_data=names)
    assert card.data["license"] == "unknown" and "consent" in card.text
    assert "<img" not in re.sub("`[^`\n]*`", "", card.text) and "\n# Title" not in card.text


def test_saving_replaces_an_old_card_but_no_other_readme(tmp_path):
    for layer in (3, 4):
        card_of(tmp_path, model_type="spam", layer=layer)
        write_card(tmp_path)
        assert f"| `{layer}` |" in (tmp_path / "README.md").read_text(encoding="utf-8")
    (tmp_path / "README.md").write_bytes(b"My project")
    write_card(tmp_path)
    assert (tmp_path / "README.md").read_bytes() == b"My project"

import json
import re
from pathlib import Path

import pytest
from huggingface_hub import RepoCard

import phonoscope
from phonoscope.corpora.recordings import load_transcribed
from phonoscope.files import BUNDLED
from phonoscope.hub import model_card, write_card
from phonoscope.hub.cards import has_own_card, read_config
from phonoscope.hub.credits import CORPORA
from phonoscope.hub.notice import notice

ROOT = Path(__file__).parents[2]
MODELS = sorted(config.parent.name for config in BUNDLED.glob("*/config.json"))
LOADERS = {"timit": "timit/test", "textgrids": "voxangeles/test", "vctk": "vctk"}
LOADERS |= {"librispeech": "librispeech", "labelled": "voxangeles/test", "transcribed": "amharic"}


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
    assert re.findall("pip install [^`]*", card.text) == ["pip install ."]


@pytest.mark.parametrize("name", MODELS)
def test_a_bundled_models_card_agrees_with_its_config(name):
    current = model_card(phonoscope.bundled(name))
    assert card_text(name) == current, "run recipes/cards.py"


@pytest.mark.parametrize(("name", "page"), [("spam", "benchmarks"), ("tts", "voices")])
def test_a_cards_test_scores_stand_in_one_row_of_the_docs(name, page):
    lines = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8").splitlines()
    rows = [set(re.findall(r"\d+\.\d+", line)) for line in lines if line.startswith("|")]
    found = re.findall(r"^\| `(.*/test)` \| .* \| ([\d.]+)% \|$", card_text(name), re.MULTILINE)
    assert found
    for data in dict(found):
        figures = {figure for each, figure in found if each == data}
        assert any(figures <= row for row in rows), (data, figures)


@pytest.mark.parametrize("name", MODELS)
def test_the_notice_credits_every_corpus_of_a_bundled_model(name):
    assert (ROOT / "NOTICE").read_text(encoding="utf-8") == notice(), "run recipes/cards.py"
    config = read_config(BUNDLED / name)
    entry = " ".join(notice().split(f"checkpoints/{name}\n")[1].split("\n\n")[0].split())
    assert f"/licenses/{config['license'].removeprefix('cc-').removesuffix('-4.0')}/" in entry
    for data in config["training_data"]:
        assert any(each.is_in(data) and each.credit in entry for each in CORPORA), data


def test_the_bundled_recognizer_is_for_non_commercial_use():
    assert RepoCard(card_text("spam")).data["license"] == "cc-by-nc-sa-4.0"
    assert "non-commercial" in card_text("spam") and "Chodroff" in card_text("spam")


@pytest.mark.parametrize("name", LOADERS)
def test_a_loaders_card_lists_its_columns(shared_data, name):
    load = load_transcribed if name == "transcribed" else getattr(phonoscope, f"load_{name}")
    dataset = load(shared_data / LOADERS[name])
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


def test_only_an_untouched_card_counts_as_ours(tmp_path):
    card_of(tmp_path, model_type="spam", layer=3)
    write_card(tmp_path)
    assert has_own_card(tmp_path)
    with (tmp_path / "README.md").open("a") as card:
        card.write("My notes")
    assert not has_own_card(tmp_path)
    with pytest.raises(phonoscope.PhonoscopeError, match="already exists"):
        write_card(tmp_path)


@pytest.mark.parametrize("name", MODELS)
def test_a_cards_example_runs(name, workspace, capsys):
    code = re.search(r"```python\n(.*?)```", card_text(name), re.DOTALL)[1]
    exec(code.replace("OWNER/NAME", phonoscope.bundled(name)), {})
    assert re.search(r"\d\.\d+", capsys.readouterr().out)

"""Model cards, written from what a checkpoint's config records."""

import re
from collections.abc import Iterable
from pathlib import Path

from huggingface_hub import ModelCardData

from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, atomic_file, read_text
from phonoscope.hub.card_text import INSTALLING, KINDS, SCORE_NAMES
from phonoscope.hub.credits import corpora_of, credits_of, license_of
from phonoscope.hub.settings import LOCAL, Settings, public_settings

CARD_FILE = "README.md"
UNPUBLISHED = "OWNER/NAME"  # stands for the repository until `push` knows it

_MOST_NAMES = 50


def write_card(folder: PathLike, *, overwrite: bool = False) -> None:
    """Write the card of a model that has just been saved in `folder`."""
    text = model_card(folder)
    with atomic_file(Path(folder, CARD_FILE), overwrite=overwrite) as temporary:
        temporary.write_text(text, encoding="utf-8")


def has_own_card(folder: PathLike) -> bool:
    """Whether its README is its model's card, with not a word of the user's."""
    try:
        return read_text(Path(folder, CARD_FILE)) == model_card(folder)
    except PhonoscopeError:
        return False


def model_card(folder: PathLike) -> str:
    config = read_config(Path(folder))
    kind = KINDS[config["model_type"]]
    restricted = [corpus.name for corpus in corpora_of(config) if not corpus.is_commercial]
    license = license_of(config)
    backbone = config.get("backbone")
    metadata = ModelCardData(
        library_name="transformers",
        license=license or "unknown",
        pipeline_tag=kind.pipeline_tag,
        tags=["phonoscope", *kind.tags],
        base_model=None if backbone == LOCAL else backbone,
    )
    sections = {
        "Use": f"{INSTALLING}{_download(config)}\n\n```python\n{kind.example}\n```",
        "Model": _table(["Setting", "Value"], _settings(config, kind.settings)),
        "Training data": _data(config),
        "Licence": _licence(license, restricted),
        "Scores": _scores(config),
        "Limits": _bullets(kind.limits),
    }
    body = "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items())
    return f"---\n{metadata.to_yaml()}\n---\n\n# {kind.title}\n\n{kind.summary}\n{body}"


def read_config(folder: Path) -> Settings:
    config = public_settings(folder / "config.json")
    if str(config.get("model_type")) not in KINDS:
        raise PhonoscopeError(
            f"{folder} holds a model of type {config.get('model_type')!r}, "
            f"which is none of Phonoscope's: {', '.join(KINDS)}."
        )
    return config


def _download(config: Settings) -> str:
    if config.get("backbone") and not config.get("encoder_settings"):
        return f" The backbone, {_literal(config['backbone'])}, is downloaded on first use."
    return ""


def _settings(config: Settings, titles: dict[str, str]) -> list[list[str]]:
    rows = []
    for field, title in titles.items():
        if (value := config.get(field)) not in (None, "", []):
            values = value if isinstance(value, list) else [value]
            more = f" and {len(values) - _MOST_NAMES} more" if len(values) > _MOST_NAMES else ""
            rows.append([title, " ".join(map(_literal, values[:_MOST_NAMES])) + more])
    return rows


def _data(config: Settings) -> str:
    names = ", ".join(map(_literal, config.get("training_data") or [])) or "Not recorded"
    return f"{names}.\n\n{_bullets(source.credit for source in credits_of(config))}".strip()


def _licence(license: str | None, restricted: list[str]) -> str:
    if license is None:
        return (
            "The owner has not stated a licence for these weights. They are bound by the terms of "
            "the data that they learned from. Phonoscope's code is under Apache 2.0."
        )
    terms = f"The weights are under {_literal(license)}."
    if restricted or "-nc" in license:
        cause = f", since they learned from {' and '.join(restricted)}" if restricted else ""
        terms += f" They are **for non-commercial use only**{cause}."
    return f"{terms} Phonoscope's code is under Apache 2.0."


def _scores(config: Settings) -> str:
    """Keys are a score's name, after the data that it was measured on if that is known."""
    rows = []
    scores = config.get("scores") or {}
    for key, value in scores.items():
        data, _, name = re.sub("^validation_", "held_back/", key).rpartition("/")
        place = "Held back from the training data" if data == "held_back" else _literal(data or "-")
        if name in SCORE_NAMES:
            margin = f" ± {100 * scores[f'{key}_margin']:.1f}" if f"{key}_margin" in scores else ""
            rows.append([place, SCORE_NAMES[name], f"{100 * value:.1f}%{margin}"])
        elif not name.endswith("_margin"):
            rows.append([place, _literal(name), f"{value:.3g}"])
    return _table(["Data", "Score", "Value"], rows) if rows else "None are recorded."


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _literal(value: object) -> str:
    """Names come from users' folders, and must not become markup."""
    printable = "".join(c if c.isprintable() and c not in "`|" else " " for c in str(value))
    return f"`{printable.strip() or '-'}`"

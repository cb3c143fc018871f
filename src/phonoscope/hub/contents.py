"""Which files a folder publishes. Only known names are taken, so nothing private slips in."""

import json
from dataclasses import dataclass
from importlib.metadata import distribution, version
from pathlib import Path

from huggingface_hub import RepoCard
from yaml import YAMLError

from phonoscope.checkpoint import SHIM
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, read_text
from phonoscope.hub.cards import CARD_FILE, UNPUBLISHED, model_card, read_config
from phonoscope.hub.notice import NOTICE_FILE, notice
from phonoscope.hub.settings import Settings, public_settings, refuse_local_needs
from phonoscope.recognition.inference.graphs import GRAPH_FILE, is_current
from phonoscope.sparcle.contrastive import POOLING_FILE

Files = dict[str, Path | bytes]

_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_SETTINGS = ("generation_config.json", "tokenizer_config.json", "special_tokens_map.json")
_OTHERS = (
    f"{SHIM}.py",
    POOLING_FILE,
    "voice.onnx",
    "model.safetensors.index.json",
    "added_tokens.json",
)
_SPACE = ("*.py", "index.html", "requirements.txt")
_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Contents:
    repo_type: str  # "model", "space" or "dataset"
    files: Files  # the first is the one whose presence shows that a repository is in use
    sdk: str | None = None

    def sizes(self) -> dict[str, int]:
        files = sorted(self.files.items())
        return {name: len(f) if isinstance(f, bytes) else f.stat().st_size for name, f in files}


def gather(folder: PathLike, repo_id: str) -> Contents:
    """What `push` would upload: a model, a Space, or the card of a data set loader."""
    folder = Path(folder)
    if not folder.is_dir():
        raise PhonoscopeError(f"There is no folder {folder}.")
    card = read_text(folder / CARD_FILE) if (folder / CARD_FILE).is_file() else None
    metadata = _metadata(card or "", folder)
    if (folder / "config.json").is_file():
        repo_type, files, card = "model", _model_files(folder), card or model_card(folder)
    elif card and "sdk" in metadata:
        repo_type, files = "space", _space_files(folder, metadata["sdk"])
    elif card and "task_categories" in metadata:
        repo_type, files = "dataset", {}
    else:
        raise PhonoscopeError(
            f"{folder} is neither a model, which has a config.json, nor a Space or a data set's "
            f"card, whose {CARD_FILE} has 'sdk' or 'task_categories' in its metadata."
        )
    files[CARD_FILE] = card.replace(UNPUBLISHED, repo_id).encode("utf-8")
    files |= _matching(folder, ("LICENSE", NOTICE_FILE))
    return Contents(repo_type, files, metadata.get("sdk") if repo_type == "space" else None)


def _metadata(card: str, folder: Path) -> Settings:
    try:
        return RepoCard(card).data.to_dict() if card.lstrip().startswith("---") else {}
    except (ValueError, TypeError, YAMLError) as error:
        raise PhonoscopeError(f"The metadata of {folder / CARD_FILE} is damaged: {error}") from None


def _model_files(folder: Path) -> Files:
    config = read_config(folder)
    refuse_local_needs(config, folder)
    weights = _matching(folder, _WEIGHTS)
    needed = [f"{SHIM}.py"] + ([] if config["model_type"] == "spam" else ["tokenizer_config.json"])
    for name in needed + ([] if weights else [_WEIGHTS[0]]):
        if not (folder / name).is_file():
            raise PhonoscopeError(f"{folder} lacks {name}, so nobody could load it.")
    settings = {"config.json": config}
    settings |= {name: public_settings(folder / name) for name in _matching(folder, _SETTINGS)}
    texts: Files = {name: json.dumps(value, indent=2).encode() for name, value in settings.items()}
    graph = _matching(folder, (GRAPH_FILE,))
    # One that an earlier model left behind would publish that model.
    if graph and not is_current(folder / GRAPH_FILE):
        graph = {}
    return texts | weights | graph | _matching(folder, _OTHERS)


def _space_files(folder: Path, sdk: str) -> Files:
    files = _matching(folder, _SPACE)
    if sdk != "gradio" or "requirements.txt" in files:
        return files
    # The Space gets a copy of this very package, so it needs no release, and may stay private.
    for path in sorted(_PACKAGE.rglob("*")):
        name = path.relative_to(_PACKAGE.parent)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
            files[name.as_posix()] = path
    package = distribution("phonoscope")
    return files | {
        "requirements.txt": _requirements(package.requires or []).encode(),
        "LICENSE": (package.read_text("licenses/LICENSE") or "").encode(),
        NOTICE_FILE: notice().encode(),
    }


def _requirements(declared: list[str]) -> str:
    """A Space has no GPU unless one is bought, and PyPI's torch brings gigabytes of CUDA."""
    torch = f"torch=={version('torch').partition('+')[0]}+cpu"
    needs = (line for line in declared if "extra ==" not in line)
    return "\n".join([f"--extra-index-url {_CPU_INDEX}", torch, *needs, ""])


def _matching(folder: Path, patterns: tuple[str, ...]) -> Files:
    found = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    return {path.name: path for path in found if path.is_file() and not path.name.startswith(".")}

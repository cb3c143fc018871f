"""Opening the model that a user named, with plain messages for what can go wrong."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError

from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, bundled

if TYPE_CHECKING:
    from phonoscope.recognition.recognizer import Recognizer

_KINDS = {"phone-recognition": "spam", "text-to-speech": "tts"}


def load_recognizer(model: PathLike | None = None, *, device: str | None = None) -> "Recognizer":
    """A phone recogniser, for a folder or Hub id, or the bundled model.

    On a CPU it needs neither torch nor transformers, unless the checkpoint has no ONNX graph. By
    default it runs on an NVIDIA GPU if there is one.
    """
    from phonoscope.recognition.stored import open_recognizer

    task = "phone-recognition"
    if device is None and not shutil.which("nvidia-smi"):
        device = "cpu"
    with _opening(task, model) as name:
        folder = Path(name) if Path(name).is_dir() else _download(name)
    if device == "cpu" and (recognizer := open_recognizer(folder)):
        return recognizer
    pipe = load_pipeline(task, model, device=device)
    if pipe.device.type == "cpu" and pipe.model.is_exportable:
        from phonoscope.spam.export import cache_graph

        cache_graph(pipe.model, folder)
    return pipe.recognizer


def load_pipeline(task: str, model: PathLike | None = None, *, device: str | None = None) -> Any:
    """The stock `pipeline`, for a folder or Hub id of the right kind, or the bundled model."""
    from transformers import pipeline

    if device is not None:
        _check_device(device)
    with _opening(task, model) as name:
        return pipeline(task, model=_of_kind(name, task), device=device)  # type: ignore[call-overload]


def load_model(task: str, model: PathLike | None = None) -> Any:
    """The model alone, on the CPU, for training."""
    from transformers import AutoModel

    with _opening(task, model) as name:
        return AutoModel.from_pretrained(_of_kind(name, task), trust_remote_code=False)


@contextmanager
def _opening(task: str, model: PathLike | None) -> Iterator[str]:
    name = str(model or bundled(_KINDS[task]))
    folder = Path(name)
    # Hub ids are owner/name. Anything else is a mistyped folder, not to be sent to the Hub.
    if not folder.is_dir() and (len(folder.parts) != 2 or folder.parent.is_dir()):
        raise PhonoscopeError(f"There is no model folder {name}.")
    if folder.is_dir() and not (folder / "config.json").is_file():
        raise PhonoscopeError(f"{name} is not a model folder: it has no config.json.")
    try:
        yield name
    except PhonoscopeError:
        raise
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        raise PhonoscopeError(f"Cannot load the model {name}: {cause}") from error


def _download(repo_id: str) -> Path:
    """The config first, so that a model of another kind is not fetched whole."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    from phonoscope.recognition.inference.graphs import GRAPH_FILE, WEIGHTS_FILE

    config = Path(hf_hub_download(repo_id, "config.json"))
    if json.loads(config.read_bytes()).get("model_type") == "spam":
        for name in (WEIGHTS_FILE, GRAPH_FILE):
            with suppress(EntryNotFoundError):
                hf_hub_download(repo_id, name, revision=config.parent.name)
    return config.parent


def _of_kind(name: str, task: str) -> str:
    from transformers import AutoConfig

    found, expected = (
        AutoConfig.from_pretrained(each, trust_remote_code=False).model_type
        for each in (name, bundled(_KINDS[task]))
    )
    if found != expected:
        raise PhonoscopeError(f"{name} is a {found} model, but {task} needs a {expected} model.")
    return name


def _check_device(device: str) -> None:
    import torch

    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise PhonoscopeError(f"This machine has no device {device!r}. Try cpu.") from error

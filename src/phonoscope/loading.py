"""Opening the model that a user named, with plain messages for what can go wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, pipeline
from transformers.utils.logging import set_tqdm_hook

from phonoscope.checkpoint import bundled
from phonoscope.errors import PhonoscopeError

_KINDS = {"phone-recognition": "spam", "text-to-speech": "tts"}


def load_pipeline(task: str, model: str | None = None, *, device: str | None = None) -> Any:
    """The stock `pipeline`, for a folder or Hub id of the right kind, or the bundled model."""
    if device is not None:
        _check_device(device)
    with _opening(task, model) as name:
        return pipeline(task, model=name, device=device)  # type: ignore[call-overload]


def load_model(task: str, model: str | None = None) -> Any:
    """The model alone, on the CPU, for training."""
    with _opening(task, model) as name:
        return AutoModel.from_pretrained(name, trust_remote_code=False)


@contextmanager
def _opening(task: str, model: str | None) -> Iterator[str]:
    default = bundled(_KINDS[task])
    # Loading weights takes an instant. Downloads keep their bars, which are the Hub client's.
    hook = set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        if model is not None:
            _check_kind(model, task, AutoConfig.from_pretrained(default).model_type)
        yield model or default
    except PhonoscopeError:
        raise
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        raise PhonoscopeError(f"Cannot load the model {model or default}: {cause}") from error
    finally:
        set_tqdm_hook(hook)


def _check_kind(model: str, task: str, expected: str) -> None:
    folder = Path(model)
    # Hub ids are owner/name. Anything else is a mistyped folder, not to be sent to the Hub.
    if not folder.is_dir() and (len(folder.parts) != 2 or folder.parent.is_dir()):
        raise PhonoscopeError(f"There is no model folder {model}.")
    if folder.is_dir() and not (folder / "config.json").is_file():
        raise PhonoscopeError(f"{model} is not a model folder: it has no config.json.")
    found = AutoConfig.from_pretrained(model, trust_remote_code=False).model_type
    if found != expected:
        raise PhonoscopeError(f"{model} is a {found} model, but {task} needs a {expected} model.")


def _check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise PhonoscopeError(f"This machine has no device {device!r}. Try cpu.") from error

"""Finding the voice that a user named."""

from pathlib import Path

from safetensors import SafetensorError

from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, bundled
from phonoscope.synthesis.voice import Voice, open_voice


def load_voice(model: PathLike | None = None) -> Voice:
    """A voice that needs neither torch nor transformers: a model's folder, or an exported one."""
    if not Path(model or ".").is_dir():
        raise PhonoscopeError(f"There is no model folder {model}.")
    if voice := find_voice(model):
        return voice
    raise PhonoscopeError(
        f"{model} has no ONNX graph of its present settings. Make one with `phonoscope export`."
    )


def find_voice(model: PathLike | None = None) -> Voice | None:
    """None where only torch can run it."""
    folder = Path(model or bundled("tts"))
    try:
        return open_voice(folder)
    except PhonoscopeError:
        raise
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise PhonoscopeError(f"Cannot load the model {folder}: {error}") from error

"""What every Phonoscope checkpoint shares: a format version, card facts and a loading shim."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.utils.logging import set_tqdm_hook

from phonoscope.errors import PhonoscopeError
from phonoscope.files import atomic_file

SHIM = "modeling_phonoscope"
SAVED_FILES = (
    "config.json", "generation_config.json", "tokenizer_config.json", "skipped.txt",
    "model.safetensors", "pooling.safetensors", "model.onnx", "voice.onnx",
)  # fmt: skip


def refuse_foreign_files(folder: Path) -> None:
    """Saving may replace a checkpoint of ours, but no other file that has one of its names."""
    if not (folder / f"{SHIM}.py").is_file():
        for path in filter(Path.exists, (folder / name for name in SAVED_FILES)):
            raise PhonoscopeError(
                f"{folder} is no Phonoscope model, and saving one there would replace its "
                f"{path.name}. Choose another folder."
            )


def binding_license(sources: Iterable["CheckpointConfig"]) -> str | None:
    """One that binds whatever is made from these models. A free one leaves it to the maker."""
    stated = (source.license or "" for source in sources)
    return max((each for each in stated if re.search("-(nc|sa|nd)", each)), key=len, default=None)


@contextmanager
def _without_bars() -> Iterator[None]:
    """Our weights take an instant. Downloads keep their bars, which are the Hub client's."""
    hook = set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(hook)


class CheckpointConfig(PreTrainedConfig):
    """Base of the configs.

    Args:
        format_version: The layout of the checkpoint. Newer ones than this release's are refused.
        training_data: Names of the corpora that the weights learned from, for the model card.
        scores: Measured figures, for the model card.
        license: The Hub's identifier for the licence of the weights, if known.
    """

    latest_format_version: ClassVar[int] = 1

    def __init__(
        self,
        format_version: int | None = None,
        training_data: list[str] | None = None,
        scores: dict[str, float] | None = None,
        license: str | None = None,
        **kwargs: Any,
    ) -> None:
        if format_version is not None and format_version > self.latest_format_version:
            raise PhonoscopeError(
                f"The checkpoint has format version {format_version}, and this release reads up "
                f"to {self.latest_format_version}. Upgrade phonoscope."
            )
        self.format_version = format_version or self.latest_format_version
        self.training_data = training_data or []
        self.scores = scores or {}
        self.license = license
        super().__init__(**kwargs)

    def to_diff_dict(self) -> dict[str, Any]:
        return super().to_diff_dict() | {"format_version": self.format_version}

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Do nothing: transformers would copy our source into the next saved folder."""


class CheckpointModel(PreTrainedModel):
    """Base of the models. Saved folders load after `import phonoscope`, or by remote code alone."""

    auto_classes: ClassVar[tuple[str, ...]] = ("AutoModel",)

    def save_pretrained(self, save_directory: str | Path, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        config, model = type(self.config).__name__, type(self).__name__
        self.config.auto_map = {"AutoConfig": f"{SHIM}.{config}"} | dict.fromkeys(
            self.auto_classes, f"{SHIM}.{model}"
        )
        with _without_bars():
            super().save_pretrained(save_directory, *args, **kwargs)
        with atomic_file(Path(save_directory) / f"{SHIM}.py", overwrite=True) as shim:
            names = ", ".join(sorted([config, model]))
            shim.write_text(f"from phonoscope import {names}  # noqa: F401\n", encoding="utf-8")

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Do nothing: transformers would copy our source into the next saved folder."""


class CompleteModel(CheckpointModel):
    """A model that is of no use with a weight missing, so such a checkpoint is refused."""

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        name = pretrained_model_name_or_path
        wants_report = kwargs.pop("output_loading_info", False)
        with _without_bars():
            loaded: Any = super().from_pretrained(name, *args, output_loading_info=True, **kwargs)
        model, report = loaded
        if missing := sorted(report["missing_keys"]):
            raise PhonoscopeError(f"{name} lacks {len(missing)} weights, such as {missing[0]}.")
        with _without_bars():
            model._finish_loading(kwargs)
        return loaded if wants_report else model

    def _finish_loading(self, options: dict[str, Any]) -> None:
        """Add what the checkpoint does not hold. `options` are those of `from_pretrained`."""

    def _init_weights(self, module: nn.Module) -> None:
        """Each layer keeps the weights that it drew for itself."""

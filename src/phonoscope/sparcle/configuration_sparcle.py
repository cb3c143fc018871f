"""The shape of a SPARCLE encoder."""

from typing import Any, Self

from phonoscope.checkpoint import CheckpointConfig
from phonoscope.errors import PhonoscopeError
from phonoscope.text.alphabet import symbol_ids

PRESETS: dict[str, dict[str, int]] = {
    "small": {},
    "paper": {
        "hidden_size": 768,
        "num_hidden_layers": 12,
        "num_attention_heads": 12,
        "intermediate_size": 3072,
    },
    # The baseline: each character has one vector, whatever surrounds it.
    "context-free": {"num_hidden_layers": 0, "kernel_size": 1},
}


class SparcleConfig(CheckpointConfig):
    """The defaults are the "small" preset. The last three fields record the acoustic targets.

    Args:
        languages: Those that have a vector. `language_ids` counts them from 1, and 0 is any.
    """

    model_type = "sparcle"
    latest_format_version = 2

    def __init__(
        self,
        vocab_size: int = len(symbol_ids()),
        embedding_size: int = 128,
        kernel_size: int = 3,
        hidden_size: int = 256,
        num_hidden_layers: int = 8,
        num_attention_heads: int = 4,
        intermediate_size: int = 448,
        dropout: float = 0.1,
        max_characters: int = 2048,
        languages: list[str] | None = None,
        timbre_encoder: str = "spectral",
        timbre_size: int = 32,
        timbre_dropout: float = 0.5,
        contrastive_temperature: float = 0.1,
        target_backbone: str = "",
        target_layer: int = 0,
        target_aligner: str = "",
        **kwargs: Any,
    ) -> None:
        self.vocab_size = vocab_size
        self.embedding_size = embedding_size
        self.kernel_size = kernel_size
        self.hidden_size = hidden_size
        self.num_hidden_layers = num_hidden_layers
        self.num_attention_heads = num_attention_heads
        self.intermediate_size = intermediate_size
        self.dropout = dropout
        self.max_characters = max_characters
        self.languages = languages or []
        self.timbre_encoder = timbre_encoder
        self.timbre_size = timbre_size
        self.timbre_dropout = timbre_dropout
        self.contrastive_temperature = contrastive_temperature
        self.target_backbone = target_backbone
        self.target_layer = target_layer
        self.target_aligner = target_aligner
        super().__init__(**kwargs)

    @classmethod
    def preset(cls, name: str, **overrides: Any) -> Self:
        if name not in PRESETS:
            raise PhonoscopeError(f"Unknown preset {name!r}. Choose from {', '.join(PRESETS)}.")
        fields: dict[str, Any] = PRESETS[name] | overrides
        return cls(**fields)

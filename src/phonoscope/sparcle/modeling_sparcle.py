"""The SPARCLE encoder: characters and an optional timbre in, one vector per character out."""

import math
from typing import Any, Literal, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import BaseModelOutput

from phonoscope.checkpoint import CheckpointModel
from phonoscope.errors import PhonoscopeError
from phonoscope.sparcle.configuration_sparcle import SparcleConfig


class CharacterEmbedding(nn.Module):
    """A table, joined to a convolution of itself and projected to the transformer's width."""

    def __init__(self, config: SparcleConfig) -> None:
        super().__init__()
        size = config.embedding_size
        self.kernel_size = config.kernel_size
        self.table = nn.Embedding(config.vocab_size, size)
        # A convolution as one matrix product: cuDNN would plan anew for every length of text.
        self.convolution = nn.Linear(size * config.kernel_size, size)
        self.projection = nn.Linear(2 * size, config.hidden_size)

    def forward(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        embedded = self.table(input_ids) * mask[..., None]
        margin = self.kernel_size // 2
        padded = functional.pad(embedded, (0, 0, margin, margin))
        windows = torch.stack(
            [padded[:, i : i - 2 * margin or None] for i in range(self.kernel_size)], 3
        )
        context = functional.gelu(self.convolution(windows.flatten(2)))
        return self.projection(torch.cat([embedded, context], dim=-1))


class SparcleBlock(nn.Module):
    """A pre-norm transformer block with rotary positions."""

    def __init__(self, config: SparcleConfig) -> None:
        super().__init__()
        width = config.hidden_size
        self.heads = config.num_attention_heads
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, config.intermediate_size),
            nn.GELU(),
            nn.Linear(config.intermediate_size, width),
        )
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, hidden: Tensor, rotation: tuple[Tensor, Tensor], bias: Tensor) -> Tensor:
        joined = self.query_key_value(self.attention_norm(hidden))
        joined = joined.reshape(*joined.shape[:2], 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        cosine, sine = (part.to(joined.dtype) for part in rotation)
        turning, value = joined.split([2, 1])
        query, key = turning * cosine + turning.flip(-1) * sine
        if self.training and hidden.is_cpu:  # The fused kernel's backward pass is slow there.
            scores = (query * query.shape[-1] ** -0.5) @ key.mT + bias
            attended = scores.softmax(dim=-1).to(value.dtype) @ value[0]
        else:
            attended = functional.scaled_dot_product_attention(query, key, value[0], bias)
        hidden = hidden + self.dropout(self.attention_output(attended.transpose(1, 2).flatten(2)))
        return hidden + self.dropout(self.feed_forward(hidden))


class SparcleModel(CheckpointModel):
    """Only distances between characters matter, so neither padding nor length shifts a result."""

    config_class = SparcleConfig
    config: SparcleConfig
    base_model_prefix = "sparcle"

    def __init__(self, config: SparcleConfig) -> None:
        super().__init__(config)
        self.embedding = CharacterEmbedding(config)
        self.timbre_projection = nn.Linear(config.timbre_size, config.hidden_size)
        self.language_table = (
            nn.Embedding(1 + len(config.languages), config.hidden_size)
            if config.languages
            else None
        )
        self.blocks = nn.ModuleList(SparcleBlock(config) for _ in range(config.num_hidden_layers))
        self.norm = nn.LayerNorm(config.hidden_size)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear | nn.Embedding | nn.LayerNorm):
            module.reset_parameters()
        if module is self.timbre_projection:  # Its input has norm 1, so this matches the table.
            nn.init.normal_(self.timbre_projection.weight)
        if self.language_table is not None and module is self.language_table:
            nn.init.normal_(self.language_table.weight, std=0.1)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding.table

    def language_id(self, language: str) -> int:
        if language not in self.config.languages:
            known = ", ".join(self.config.languages) or "none"
            raise PhonoscopeError(f"The encoder has no language {language!r}. It has {known}.")
        return 1 + self.config.languages.index(language)

    def unfreeze_last(self, blocks: int | Literal["all"]) -> Self:
        """Freeze everything but the last `blocks` blocks. Frozen blocks apply no dropout."""
        if blocks != "all" and blocks not in range(len(self.blocks) + 1):
            raise PhonoscopeError(
                f"Cannot unfreeze {blocks!r} blocks: choose 0 to {len(self.blocks)}, or 'all'."
            )
        self.requires_grad_(blocks == "all")
        if blocks != "all" and blocks > 0:
            self.blocks[-blocks:].requires_grad_(True)
            self.norm.requires_grad_(True)
        return self.train(self.training)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for block in self.blocks:
            block.train(mode and next(block.parameters()).requires_grad)
        return self

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        speaker_embeddings: Any = None,
        output_hidden_states: bool = False,
        return_dict: bool = True,
        language_ids: Tensor | None = None,
    ) -> BaseModelOutput | tuple[Any, ...]:
        """
        Args:
            input_ids: `[batch, characters]`.
            attention_mask: `[batch, characters]`, 0 at padding. By default, padding is id 0.
            speaker_embeddings: Timbre, `[batch, timbre_size]` or one `[timbre_size]` for all, as a
                tensor or array of any norm. A row of zeros means no timbre.
            language_ids: `[batch]`, from `language_id`. Without them it goes by the spelling.

        Returns:
            `last_hidden_state`, `[batch, characters, hidden_size]`, which is zero at padding.
        """
        batch, length = input_ids.shape
        if not 0 < length <= self.config.max_characters:
            raise PhonoscopeError(
                f"The text has {length} characters, and this model reads 1 to "
                f"{self.config.max_characters} at a time. Split long text into sentences."
            )
        mask = input_ids != 0 if attention_mask is None else attention_mask.bool()
        timbre = self._timbre(speaker_embeddings, batch)
        hidden = self.embedding(input_ids, mask)
        if self.language_table is not None:
            rows = torch.zeros_like(input_ids[:, 0]) if language_ids is None else language_ids
            hidden = hidden + self.language_table(rows)[:, None]
        hidden = torch.cat([self.timbre_projection(timbre)[:, None], hidden], dim=1)
        hidden = hidden.to(timbre.dtype)  # Under autocast, the residual stream keeps its precision.
        visible = torch.cat([(timbre != 0).any(dim=1, keepdim=True), mask], dim=1)
        rotation, bias = self._positions(visible, hidden.dtype)
        states = [hidden[:, 1:]]
        for block in self.blocks:
            hidden = block(hidden, rotation, bias)
            if output_hidden_states:
                states.append(hidden[:, 1:])
        output = BaseModelOutput(
            last_hidden_state=self.norm(hidden[:, 1:]) * mask[..., None],
            hidden_states=tuple(states) if output_hidden_states else None,  # type: ignore[arg-type]
        )
        return output if return_dict else output.to_tuple()

    def _timbre(self, speaker_embeddings: Any, batch: int) -> Tensor:
        size, weight = self.config.timbre_size, self.timbre_projection.weight
        if speaker_embeddings is None:
            return weight.new_zeros(batch, size)
        timbre = torch.as_tensor(speaker_embeddings, device=weight.device).float()
        if timbre.shape not in [(size,), (1, size), (batch, size)]:
            raise PhonoscopeError(
                f"speaker_embeddings has shape {list(timbre.shape)}, but this model takes "
                f"{size} values for each of the {batch} texts, from the timbre encoder "
                f"{self.config.timbre_encoder!r}."
            )
        if not self.training and not timbre.isfinite().all():
            raise PhonoscopeError("speaker_embeddings holds values that are not finite.")
        return functional.normalize(timbre, dim=-1).to(weight.dtype).expand(batch, size)

    def _positions(
        self, visible: Tensor, dtype: torch.dtype
    ) -> tuple[tuple[Tensor, Tensor], Tensor]:
        """Rotary factors, and an attention bias that fades with distance and hides padding.

        The outer half of a head's dimensions turns with position. The timbre token has no
        position: that half is zeroed, its bias is flat, and it reads only itself.
        """
        heads, device = self.config.num_attention_heads, visible.device
        quarter = self.config.hidden_size // heads // 4
        places = torch.arange(visible.shape[1], device=device, dtype=torch.float32)
        angles = places[:, None] * _geometric(1, 10**-1.5, quarter, device)
        cosine, sine = angles.cos(), angles.sin()
        is_character = places > 0
        cosine = cosine * is_character[:, None]
        still = torch.ones_like(angles).repeat(1, 2)
        rotation = (
            torch.cat([cosine, still, cosine.flip(-1)], dim=-1).to(dtype),
            torch.cat([sine, 0 * still, -sine.flip(-1)], dim=-1).to(dtype),
        )
        distances = (places[:, None] - places).abs() * is_character
        bias = -_geometric(1 / 2, 1 / 16, heads, device)[:, None, None] * distances
        hidden_score = -1e4  # Finite, so that a row with nothing visible gives no NaN.
        bias = bias.masked_fill(~is_character[:, None] & is_character, hidden_score)
        return rotation, bias.to(dtype).masked_fill(~visible[:, None, None], hidden_score)


def _geometric(first: float, last: float, count: int, device: torch.device) -> Tensor:
    """As `torch.logspace`, which Apple's GPUs lack."""
    return torch.linspace(math.log(first), math.log(last), count, device=device).exp()

"""Pooling each character's frames, and the loss that draws it and its sound together."""

import copy
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, distributed, nn
from torch.nn import functional
from transformers.utils import cached_file

from phonoscope.sparcle.configuration_sparcle import SparcleConfig
from phonoscope.sparcle.modeling_sparcle import SparcleModel

POOLING_FILE = "pooling.safetensors"
HEAD = "head."


class Batch(NamedTuple):
    input_ids: Tensor  # [phrases, characters], padded with 0
    timbres: Tensor  # [phrases, timbre_size]
    sounded: Tensor  # [N], where in the flattened ids the characters with frames are
    frames: Tensor  # [F, frame_size]
    owners: Tensor  # [F], for each frame its character's index in `sounded`
    languages: Tensor | None = None  # [phrases]


class AttentionPooling(nn.Module):
    """A weighted mean of a character's frames. The weights see its identity, not its context."""

    def __init__(self, config: SparcleConfig, frame_size: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.frame_projection = nn.Linear(frame_size, config.hidden_size)
        self.query = nn.Linear(config.embedding_size, config.hidden_size)

    def forward(self, embeddings: Tensor, frames: Tensor, owners: Tensor) -> Tensor:
        """`[N, hidden_size]` from `[N, embedding_size]`, `[F, frame_size]` and `[F]` in 0..N."""
        values = self.frame_projection(self.dropout(frames.float())).float()
        queries = self.query(embeddings).float()
        scores = (values * queries.index_select(0, owners)).sum(dim=1) / values.shape[1] ** 0.5
        highest = scores.new_zeros(len(queries)).scatter_reduce(
            0, owners, scores.detach(), "amax", include_self=False
        )
        weights = (scores - highest[owners]).exp()[:, None]
        totals = weights.new_zeros(len(queries), 1).index_add(0, owners, weights)
        return torch.zeros_like(queries).index_add(0, owners, weights * values) / totals


class ContrastivePair(nn.Module):
    """The encoder with the pooling that only pretraining and its evaluation need."""

    def __init__(self, encoder: SparcleModel, frame_size: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.pooling = AttentionPooling(encoder.config, frame_size)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Unit vectors of the characters that own frames, and of their sounds."""
        hidden = self.encoder(
            batch.input_ids, speaker_embeddings=batch.timbres, language_ids=batch.languages
        ).last_hidden_state
        characters = hidden.flatten(0, 1).index_select(0, batch.sounded)
        embeddings = self.encoder.get_input_embeddings()(batch.input_ids.flatten()[batch.sounded])
        sounds = self.pooling(embeddings, batch.frames, batch.owners)
        return functional.normalize(characters.float()), functional.normalize(sounds)

    def save(self, folder: Path, dtype: torch.dtype = torch.float32, *, head: bool = False) -> None:
        """`dtype` is only how the weights are stored: they load as float32.

        With `head`, the last block is stored beside the pooling, so `AutoModel` leaves it out. It
        specializes in matching sounds, and phones are easier to read off the block before it.
        """
        encoder, kept = copy.deepcopy(self.encoder), dict(self.pooling.state_dict())
        if head:
            kept |= _head_of(self.encoder).state_dict(prefix=HEAD)
            del encoder.blocks[-1]
            encoder.norm.reset_parameters()
            encoder.config.num_hidden_layers -= 1
        weights, kept = (
            {name: weight.to("cpu", dtype) for name, weight in part.items()}
            for part in (encoder.state_dict(), kept)
        )
        encoder.save_pretrained(folder, state_dict=weights)
        save_file(kept, folder / POOLING_FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        weights = {k: v for k, v in load_file(folder / POOLING_FILE).items() if HEAD not in k}
        pair = cls(load_with_head(str(folder)), weights["frame_projection.weight"].shape[1])
        pair.pooling.load_state_dict(weights)
        return pair.eval()


def load_with_head(name: str) -> SparcleModel:
    """The encoder of a folder or Hub id, with every block that was pretrained."""
    encoder = SparcleModel.from_pretrained(name)
    path = cached_file(name, POOLING_FILE, _raise_exceptions_for_missing_entries=False)
    weights = load_file(path) if path else {}
    if head := {key.removeprefix(HEAD): weights[key] for key in weights if key.startswith(HEAD)}:
        encoder.blocks.append(copy.deepcopy(encoder.blocks[-1]))
        encoder.config.num_hidden_layers += 1
        _head_of(encoder).load_state_dict(head)
    return encoder


def _head_of(encoder: SparcleModel) -> nn.Module:
    return nn.ModuleDict({"block": encoder.blocks[-1], "norm": encoder.norm})


def contrastive_loss(characters: Tensor, sounds: Tensor, temperature: float) -> Tensor:
    """InfoNCE both ways over `[N, width]` unit vectors, with negatives from every process.

    The mean of the processes' losses is the loss of one process that holds all their rows.
    """
    if not distributed.is_initialized():
        logits = (characters / temperature) @ sounds.T
        right = torch.arange(len(logits), device=logits.device)
        both = functional.cross_entropy(logits, right) + functional.cross_entropy(logits.T, right)
        return both / 2
    rank, counts = distributed.get_rank(), characters.new_zeros(distributed.get_world_size())
    counts[rank] = len(characters)
    distributed.all_reduce(counts)
    before, after = int(counts[:rank].sum()), int(counts[rank + 1 :].sum())
    placed = functional.pad(torch.stack([characters, sounds]), (0, 0, before, after))
    all_characters, all_sounds = _SumOverProcesses.apply(placed)
    right = before + torch.arange(len(characters), device=characters.device)
    forth, back = (
        functional.cross_entropy((mine / temperature) @ theirs.T, right, reduction="sum")
        for mine, theirs in ((characters, all_sounds), (sounds, all_characters))
    )
    return (forth + back) / 2 / counts.mean()


def retrieval_errors(characters: Tensor, sounds: Tensor, candidates: int = 100) -> Tensor:
    """For each character, whether another sound beats or ties its own in a random group.

    The grouping is always the same for the same number of rows. Rows left over are not scored.
    """
    size = min(candidates, len(characters))
    order = torch.randperm(len(characters), generator=torch.Generator().manual_seed(0))
    groups = order[: len(order) // size * size].view(-1, size).to(characters.device)
    similarities = characters[groups] @ sounds[groups].transpose(1, 2)
    own = similarities.diagonal(dim1=1, dim2=2)
    return ((similarities >= own[..., None]).sum(dim=2) > 1).flatten()


class _SumOverProcesses(torch.autograd.Function):
    """Gathers rows that each process has placed among zeros, and sends their gradients home."""

    @staticmethod
    def forward(_: Any, tensor: Tensor) -> Tensor:
        total = tensor.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return _SumOverProcesses.forward(context, gradients[0])

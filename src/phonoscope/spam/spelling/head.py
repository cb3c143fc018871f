"""The speller: a small network over the backbone's frames and pitch, that scores letters by CTC."""

from collections.abc import Sequence

import torch
from anyascii import anyascii
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.recognition.spelling.language_model import ORDER
from phonoscope.recognition.spelling.writing import Writing
from phonoscope.spam.spelling.pitch_features import PITCH_FEATURES, PitchFeatures

WIDTH, BLOCKS, KERNEL = 224, 6, 7
DROPOUT, MASKED_SHARE = 0.15, 0.03


def read_states(hidden_states: Sequence[Tensor]) -> Tensor:
    """`(batch, frames, 2 * hidden_size)`: the middle layer and the top one, normalised."""
    layers = hidden_states[len(hidden_states) // 2], hidden_states[-1]
    return torch.cat([functional.layer_norm(each, [int(each.shape[-1])]) for each in layers], -1)


class SpellerHead(nn.Module):
    """A letter's score has a part of its own, and parts that it shares through its marks and its
    romanisation. So `á` learns from `a` and from `é`, and `ቱ` from all that are `t` or `u`.
    """

    grams: Tensor
    parts: Tensor

    def __init__(self, writing: Writing, hidden_size: int) -> None:
        super().__init__()
        shares = [{*letter, *anyascii(letter).lower()} for letter in ("", *writing.letters)]
        parts = sorted(set().union(*shares))
        self.register_buffer("grams", torch.zeros(writing.grams, ORDER + 1, dtype=torch.int32))
        self.register_buffer(
            "parts", torch.tensor([[float(p in s) for s in shares] for p in parts])
        )
        self.pitch = PitchFeatures()
        self.read = nn.Linear(2 * hidden_size, WIDTH)
        self.read_pitch = nn.Linear(PITCH_FEATURES, WIDTH)
        self.blocks = nn.ModuleList(_Block() for _ in range(BLOCKS))
        self.norm = nn.LayerNorm(WIDTH)
        self.own = nn.Linear(WIDTH, len(shares))
        self.shared = nn.Linear(WIDTH, len(parts), bias=False)

    def forward(self, states: Tensor, pitch: Tensor, mask: Tensor | None) -> Tensor:
        """`(batch, frames, letters)` log probabilities, with CTC's blank first."""
        hidden = self.read(_dropped(states, self.training))
        if self.training:
            centres = torch.rand_like(hidden[..., 0]) < MASKED_SHARE
            hidden = hidden * ~(centres | centres.roll(1, 1) | centres.roll(-1, 1))[..., None]
        hidden = hidden + self.read_pitch(pitch.to(hidden.dtype))
        for block in self.blocks:
            hidden = block(hidden, mask)
        hidden = self.norm(hidden)
        return (self.own(hidden) + self.shared(hidden) @ self.parts).float().log_softmax(-1)


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Conv2d(WIDTH, WIDTH, (1, KERNEL), padding=(0, KERNEL // 2), groups=WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, hidden: Tensor, mask: Tensor | None) -> Tensor:
        image = (hidden if mask is None else hidden * mask)[:, None].permute(0, 3, 1, 2)
        mixed = self.norm(self.mix(image).permute(0, 2, 3, 1).flatten(1, 2))
        return hidden + _dropped(self.narrow(functional.relu(self.widen(mixed))), self.training)


def _dropped(states: Tensor, training: bool) -> Tensor:
    """Whole channels, since drawing a number for every value would take longer than the rest."""
    return (
        states * functional.dropout(torch.ones_like(states[:, :1]), DROPOUT) if training else states
    )

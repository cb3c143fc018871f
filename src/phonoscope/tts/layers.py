"""Convolutional stacks, which are quick on a CPU, learn from little data and fit any length."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.tts.voices import FRAME_SCALE, PROFILE_SIZE, TYPICAL_FRAME

STYLE_SIZE = 32


class Style(nn.Module):
    """[batch, PROFILE_SIZE] -> [batch, STYLE_SIZE]: what a network needs to know of a voice."""

    centre: Tensor
    scale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.cat([TYPICAL_FRAME, 0.7 * FRAME_SCALE]))
        self.register_buffer("scale", torch.cat([FRAME_SCALE, FRAME_SCALE]) / 2)
        self.layers = nn.Sequential(
            nn.Linear(PROFILE_SIZE, 96), nn.GELU(), nn.Linear(96, STYLE_SIZE)
        )

    def forward(self, profiles: Tensor) -> Tensor:
        return self.layers((profiles - self.centre) / self.scale)


class Block(nn.Module):
    """A ConvNeXt block, with an optional style that scales and shifts its normalized input."""

    def __init__(self, width: int, kernel: int, dropout: float, *, styled: bool) -> None:
        super().__init__()
        self.mix = nn.Conv2d(width, width, (1, kernel), padding=(0, kernel // 2), groups=width)
        self.norm = nn.LayerNorm(width)
        self.modulation = nn.Linear(STYLE_SIZE, 2 * width) if styled else None
        self.expand = nn.Linear(width, 2 * width)
        self.contract = nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, hidden: Tensor, mask: Tensor | None, style: Tensor | None) -> Tensor:
        # Seen as a channels-last image, the sequence is convolved without being copied.
        image = (hidden if mask is None else hidden * mask)[:, None].permute(0, 3, 1, 2)
        mixed = self.norm(self.mix(image).permute(0, 2, 3, 1).flatten(1, 2))
        if self.modulation is not None:
            gain, shift = self.modulation(style)[:, None].chunk(2, dim=-1)
            mixed = torch.addcmul(shift, mixed, 1 + gain)
        return hidden + self.dropout(self.contract(functional.gelu(self.expand(mixed))))


class Stack(nn.Module):
    """[batch, time, width] in and out. Padding never changes a result."""

    def __init__(
        self, width: int, depth: int, *, kernel: int = 7, dropout: float = 0, styled: bool = False
    ) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            Block(width, kernel, dropout, styled=styled) for _ in range(depth)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, hidden: Tensor, mask: Tensor | None, style: Tensor | None = None) -> Tensor:
        weights = None if mask is None else mask[..., None].to(hidden.dtype)
        for block in self.blocks:
            hidden = block(hidden, weights, style)
        return self.norm(hidden)

"""Small trained heads that give a boundary score and a phone embedding every 10 ms."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.backbone.padding import tick_mask, with_neighbours
from phonoscope.recognition.clock import TICKS_PER_FRAME
from phonoscope.recognition.search.segment_cues import CUES, PROBES, correction
from phonoscope.spam.configuration_spam import SpamConfig
from phonoscope.spam.phone_vectors import PhoneVectors

READ_LAYERS = 4
TICK_BLOCKS = 2
DROPOUT = 0.15


class Block(nn.Module):
    """A residual convolution over a frame and its neighbours at some distance."""

    def __init__(self, width: int, distance: int) -> None:
        super().__init__()
        self.distance = distance
        self.norm = nn.LayerNorm(width)
        self.widen = nn.Linear(3 * width, 2 * width)
        self.narrow = nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        wide = self.widen(with_neighbours(self.norm(states), mask, self.distance))
        return states + self.narrow(self.dropout(functional.relu(wide)))


class SegmentScorer(nn.Module):
    """The weights of `segment_cues.correction`, which runs after the search."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.from_mean = nn.Linear(size, width, bias=False)
        self.from_probes = nn.Linear(PROBES * size, width, bias=False)
        self.from_cues = nn.Linear(CUES, width)
        self.to_embedding = nn.Linear(width, size, bias=False)
        self.dropout = nn.Dropout(2 * DROPOUT)

    def forward(self, means: Tensor, probed: Tensor, cues: Tensor) -> Tensor:
        weights = dict(self.named_parameters())
        return correction(weights, self.dropout(means), self.dropout(probed), cues)


class LearnedHeads(nn.Module):
    """Reads the activation map and several layers in context, then sharpens by the spectrogram."""

    def __init__(self, config: SpamConfig, bands: int) -> None:
        super().__init__()
        width, fine = config.head_size, config.head_size // TICKS_PER_FRAME
        stride = max(1, config.layer // READ_LAYERS)
        self.read_layers = list(range(config.layer, -1, -stride))[:READ_LAYERS]
        inputs = len(self.read_layers) * config.hidden_size + len(config.channels)
        self.hidden_size = config.hidden_size
        self.dropout = nn.Dropout(DROPOUT)
        self.read = nn.Linear(inputs, width)
        self.frame_blocks = nn.ModuleList(
            Block(width, 2 ** (index % 3)) for index in range(config.head_blocks)
        )
        self.frame_norm = nn.LayerNorm(width)
        self.to_ticks = nn.Linear(width, TICKS_PER_FRAME * (fine + config.embedding_size))
        self.read_spectrogram = nn.Linear(3 * bands, fine)
        self.tick_blocks = nn.ModuleList(Block(fine, 2**index) for index in range(TICK_BLOCKS))
        self.tick_norm = nn.LayerNorm(fine)
        self.boundary = nn.Linear(fine, 1)
        self.embedding = nn.Linear(fine, config.embedding_size)
        self.phone_vectors = PhoneVectors(config.phones, config.embedding_size)
        self.segment_scorer = None
        if config.segment_size:
            self.segment_scorer = SegmentScorer(config.embedding_size, config.segment_size)

    def forward(
        self,
        hidden_states: list[Tensor],
        activations: Tensor,
        spectrogram: Tensor,
        mask: Tensor | None,
        convention: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """`(batch, ticks, embedding_size)` embeddings and `(batch, ticks)` boundary logits.

        `convention`, `(batch, head_size)`, tells labels made another way apart during training.
        """
        layers = [hidden_states[layer] for layer in self.read_layers]
        normalized = [functional.layer_norm(layer, [self.hidden_size]) for layer in layers]
        states = self.read(self.dropout(torch.cat([*normalized, activations.sigmoid()], -1)))
        if convention is not None:
            states = states + convention[:, None]
        for block in self.frame_blocks:
            states = block(states, mask)

        mask, fine = tick_mask(mask), self.boundary.in_features
        ticks = self.to_ticks(self.frame_norm(states))
        ticks = ticks.reshape(states.shape[0], -1, fine + self.embedding.out_features)
        states = ticks[..., :fine] + self.read_spectrogram(with_neighbours(spectrogram, mask))
        for block in self.tick_blocks:
            states = block(states, mask)
        states = self.tick_norm(states)
        return ticks[..., fine:] + self.embedding(states), self.boundary(states)[..., 0]

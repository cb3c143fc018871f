"""A frozen encoder's 20 ms frames as latents in a small space, and k-means clusters as units."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from phonoscope.backbone import Backbone
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.clock import FRAME_SAMPLES

DEFAULT_BACKBONE, DEFAULT_LAYER = "facebook/wav2vec2-base-960h", 3
MOST_FITTED_FRAMES = 600_000
K_MEANS_ROUNDS = 30
WHITENING = 0.25  # Half way to white: the best for telling phones apart across speakers.


@torch.no_grad()
def encode(backbone: Backbone, waveform: Tensor) -> Tensor:
    """[samples] -> [samples // FRAME_SAMPLES, hidden_size], on the backbone's device."""
    whole = waveform[None, : len(waveform) // FRAME_SAMPLES * FRAME_SAMPLES]
    return normalized(backbone(whole.to(next(backbone.parameters()).device))[0])


def normalized(states: Tensor) -> Tensor:
    """Frames of one size whatever the encoder, which half precision can hold."""
    return nn.functional.layer_norm(states.float(), states.shape[-1:]).half()


def without_speaker_means(frames: Sequence[Tensor], speakers: Sequence[str]) -> list[Tensor]:
    """Take off each speaker's mean frame, so that units say what was said and not by whom."""
    sums: dict[str, Tensor] = {}
    counts: dict[str, int] = defaultdict(int)
    for each, speaker in zip(frames, speakers, strict=True):
        sums[speaker] = sums.get(speaker, 0) + each.float().sum(0)
        counts[speaker] += len(each)
    means = [(sums[speaker] / counts[speaker]).half() for speaker in speakers]
    return [each - mean for each, mean in zip(frames, means, strict=True)]


class Codebook(nn.Module):
    """Centroids in the space of the frames' principal components, where variance averages 1."""

    projection: Tensor
    centroids: Tensor

    def __init__(self, hidden_size: int, unit_size: int, unit_count: int) -> None:
        super().__init__()
        self.register_buffer("projection", torch.zeros(hidden_size, unit_size))
        self.register_buffer("centroids", torch.zeros(unit_count, unit_size))

    def forward(self, frames: Tensor) -> Tensor:
        """[frames, hidden_size] -> [frames, unit_size], their latents."""
        return frames.to(self.projection) @ self.projection

    def fit(self, utterances: Sequence[Tensor], *, seed: int = 0) -> None:
        count, size = self.centroids.shape
        stride = 1 + sum(map(len, utterances)) // MOST_FITTED_FRAMES
        frames = torch.cat([each[::stride] for each in utterances]).to(self.projection)
        if len(frames) < 2 * count:
            raise PhonoscopeError(
                f"Learning {count} units takes at least {2 * count / 50:.0f} s of speech."
            )
        variances, directions = torch.linalg.eigh((frames.T @ frames / len(frames)).cpu())
        projection = directions[:, -size:] * variances[-size:].clamp(min=1e-6) ** -WHITENING
        latents = frames @ projection.to(frames)
        self.projection.copy_(projection.to(frames) / latents.std())
        latents /= latents.std()

        first = torch.randperm(len(latents), generator=torch.Generator().manual_seed(seed))
        self.centroids.copy_(latents[first[:count]])
        for _ in range(K_MEANS_ROUNDS):
            nearest = self.nearest(latents)
            members = 1 + nearest.bincount(minlength=count)  # The old centroid counts as one.
            self.centroids.index_add_(0, nearest, latents).div_(members[:, None])

    def nearest(self, latents: Tensor) -> Tensor:
        """[frames, unit_size] -> [frames], their units."""
        halves = self.centroids.square().sum(1) / 2
        blocks = latents.split(8192)
        return torch.cat([(block @ self.centroids.T - halves).argmax(1) for block in blocks])

"""A frozen encoder's 20 ms frames as latents in a small space, and k-means clusters as units."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from phonoscope.errors import PhonoscopeError

DEFAULT_BACKBONE, DEFAULT_LAYER = "openai/whisper-base", 3
MOST_FITTED_FRAMES = 600_000
K_MEANS_ROUNDS = 30
ACOUSTIC_WEIGHT = 0.5  # of what the acoustic frames explain, beside what the symbols do
PRIOR_FRAMES = 20  # draw the mean of a rare pair of symbols towards zero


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
    """Centroids in a small space of the frames, where variance averages 1."""

    projection: Tensor
    centroids: Tensor

    def __init__(self, hidden_size: int, unit_size: int, unit_count: int) -> None:
        super().__init__()
        self.register_buffer("projection", torch.zeros(hidden_size, unit_size))
        self.register_buffer("centroids", torch.zeros(unit_count, unit_size))

    def forward(self, frames: Tensor) -> Tensor:
        """[frames, hidden_size] -> [frames, unit_size], their latents."""
        return frames.to(self.projection) @ self.projection

    def fit(self, frames: Tensor, classes: Tensor, acoustics: Tensor, *, seed: int = 0) -> None:
        """Keep the directions that tell what is said, and not the speaker, room or position.

        Args:
            frames: `[frames, hidden_size]`, less their speakers' means.
            classes: `[frames]`, one number for each symbol in its context.
            acoustics: `[frames, values]`, the acoustic frames at the same times.
        """
        count, size = self.centroids.shape
        stride = 1 + len(frames) // MOST_FITTED_FRAMES
        frames, acoustics = (each[::stride].to(self.projection) for each in (frames, acoustics))
        classes = classes[::stride].unique(return_inverse=True)[1].to(frames.device)
        if len(frames) < 2 * count:
            raise PhonoscopeError(
                f"Learning {count} units takes at least {2 * count / 50:.0f} s of speech."
            )
        projection = _discriminants(frames, classes, acoustics - acoustics.mean(0), size)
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


def _discriminants(frames: Tensor, classes: Tensor, acoustics: Tensor, size: int) -> Tensor:
    """`[hidden_size, size]`, by linear discriminant analysis. Telling directions weigh more."""

    def product(left: Tensor, right: Tensor) -> Tensor:
        return (left.T @ right).cpu().double() / len(frames)

    def whitening(values: Tensor) -> Tensor:
        variances, directions = torch.linalg.eigh(product(values, values))
        return directions * (variances + 0.01 * variances.mean()) ** -0.5

    counts = classes.bincount()[:, None].to(frames)
    sums = frames.new_zeros(len(counts), frames.shape[1]).index_add_(0, classes, frames)
    means = sums / (counts + PRIOR_FRAMES)
    heard, white = product(frames, acoustics) @ whitening(acoustics), whitening(frames)
    explained = product(means * counts, means) + ACOUSTIC_WEIGHT * heard @ heard.T
    shares, directions = torch.linalg.eigh(white.T @ explained @ white)
    return (white @ directions[:, -size:] * shares[-size:].clamp(min=1e-4) ** 0.5).float()

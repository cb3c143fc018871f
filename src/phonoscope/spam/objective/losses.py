"""Priors are added to the logits, so that embeddings learn likelihoods alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from phonoscope.recognition.channels import channel_vectors
from phonoscope.recognition.clock import TICKS_PER_FRAME
from phonoscope.spam.learned_heads import LearnedHeads
from phonoscope.spam.objective.targets import Targets

BOUNDARY_WEIGHT = 3.0
SEGMENT_WEIGHT = 0.5


class Logits(NamedTuple):
    """Without priors."""

    ticks: Tensor  # (batch, ticks, labels)
    segments: Tensor  # (segments, labels)
    boundaries: Tensor  # (batch, ticks)
    channels: Tensor  # (batch, frames, channels)


class PhoneLoss:
    """Over some labels, silence first, which need not be the fitted ones."""

    def __init__(self, heads: LearnedHeads, labels: Sequence[str], channels: Sequence[str]) -> None:
        self.heads, self.description = heads, heads.phone_vectors.describe(labels)
        self.channels = torch.from_numpy(channel_vectors(labels, channels))
        self.channels = self.channels.to(self.description.traits.device)

    def logits(self, output: Any, targets: Targets) -> Logits:
        vectors = self.heads.phone_vectors(self.description)
        embeddings = output.embeddings.flatten(0, 1).float()
        # Summed along the last axis, which is many times quicker on a GPU.
        sums = functional.pad(embeddings.T, (1, 0)).cumsum(1).T[targets.spans]
        means = sums.diff(dim=1)[:, 0] / targets.spans.diff(dim=1)
        if scorer := self.heads.segment_scorer:
            means = means + scorer(means, embeddings[targets.probes], targets.cues)
        found = output.embeddings @ vectors.T, means @ vectors.T
        return Logits(
            *(each.float() for each in (*found, output.boundary_logits, output.activations))
        )

    def __call__(self, logits: Logits, targets: Targets, log_priors: Tensor) -> dict[str, Tensor]:
        """`log_priors` is `(batch, labels)`."""
        ticks = (logits.ticks + log_priors[:, None]).flatten(0, 1)
        phones = functional.cross_entropy(ticks, targets.labels.flatten(), reduction="none")
        rows = targets.spans[:, 0] // targets.labels.shape[1]
        segments = functional.cross_entropy(
            logits.segments + log_priors[rows], targets.segment_labels, reduction="none"
        )
        boundaries = functional.binary_cross_entropy_with_logits(
            logits.boundaries, targets.boundaries, reduction="none"
        )
        centres = slice(1, None, TICKS_PER_FRAME)
        channels = functional.binary_cross_entropy_with_logits(
            logits.channels, self.channels[targets.labels[:, centres]], reduction="none"
        )
        return {
            "phones": weighted_mean(phones, targets.weights.flatten()),
            "segments": SEGMENT_WEIGHT * weighted_mean(segments, targets.segment_weights),
            "boundaries": BOUNDARY_WEIGHT * weighted_mean(boundaries, targets.weights > 0),
            "channels": weighted_mean(channels.mean(-1), targets.weights[:, centres]),
        }


def weighted_mean(losses: Tensor, weights: Tensor) -> Tensor:
    return (losses * weights).sum() / weights.sum().clamp(min=1e-6)

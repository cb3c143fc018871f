"""Training the learned heads, their adapters and any unfrozen layers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.recognition.channels import channel_vectors, marks
from phonoscope.recognition.clock import TICK_SECONDS, TICKS_PER_FRAME
from phonoscope.spam.clips import Clip, phones_of
from phonoscope.spam.fitting.augmentation import augment
from phonoscope.spam.fitting.batches import Batch, BatchMaker, Source
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation
from phonoscope.spam.phone_vectors import Description, PhoneVectors
from phonoscope.training import Schedule, Status, start_accelerator, train

BOUNDARY_WEIGHT = 3.0
CHANNEL_WEIGHT = 1.0
BACKBONE_RATE_FACTOR = 0.05
SILENCE_SHARE = 0.2
DURATION_RIDGE = 3.0
UNHEARD_SHARE = 1e-5
EARLIER_PHONES = 10
SEGMENT_WEIGHT = 0.5
UNUSED_MARK_ODDS = 0.01


def train_network(
    model: SpamForPhoneSegmentation,
    sources: Sequence[Source],
    schedule: Schedule,
    *,
    batch_seconds: float,
    state_file: Path | None = None,
    progress: Callable[[Status], None] | None = None,
) -> None:
    """Train every weight that requires a gradient, and leave the model on the training device."""
    maker = BatchMaker(sources, model.heads.phone_vectors.labels, seconds=batch_seconds)
    objective = _Objective(model.to(start_accelerator().device), sources, maker.speakers)
    own = [p for name, p in objective.named_parameters() if ".backbone." not in name]
    groups = [
        {"params": own},
        {
            "params": [p for p in model.backbone.parameters() if p.requires_grad],
            "lr": BACKBONE_RATE_FACTOR * schedule.learning_rate,
        },
    ]
    train(
        objective,
        maker,
        objective,
        replace(schedule, warmup_steps=min(schedule.warmup_steps, schedule.steps // 10)),
        parts=[groups],
        state_file=state_file,
        progress=progress,
    )
    model.eval()


@torch.no_grad()
def count_phones(vectors: PhoneVectors, sources: Sequence[Source], *, blend: bool = False) -> None:
    """Set how common and how long the phones are, from the labels that are to be imitated.

    With `blend`, what the model knew counts for a few phones, so that none becomes impossible.
    """
    imitated = [source for source in sources if source.convention == 0]
    shares, log_ticks, counts = _tally(vectors.labels, imitated)
    if blend:
        earlier = EARLIER_PHONES / (EARLIER_PHONES + float(counts.sum()))
        vectors.ticks.copy_(
            shares.to(vectors.ticks).lerp(vectors.ticks / vectors.ticks.sum(), earlier)
        )
        return
    vectors.ticks.copy_(shares)
    traits = vectors.describe(vectors.labels).traits.double().cpu()
    gram = traits.T @ (counts[:, None] * traits) + DURATION_RIDGE * torch.eye(traits.shape[1])
    vectors.duration_weights.copy_(torch.linalg.solve(gram, traits.T @ log_ticks))


def _tally(labels: Sequence[str], sources: Sequence[Source]) -> tuple[Tensor, Tensor, Tensor]:
    """For each label: its share of the weighted ticks, its summed log duration, and its count."""
    numbers = {label: number for number, label in enumerate(labels)}
    shares, log_ticks, counts = np.zeros((3, len(labels)))
    for source in sources:
        found = np.array([numbers[phone] for clip in source.clips for phone in clip.phones])
        spans = np.concatenate([clip.spans for clip in source.clips])
        ticks = (np.diff(spans)[:, 0] / TICK_SECONDS).clip(min=1)
        shares += source.share * np.bincount(found, ticks**0.5, len(labels)) / (ticks**0.5).sum()
        log_ticks += np.bincount(found, np.log(ticks), len(labels))
        counts += np.bincount(found, minlength=len(labels))
    shares = (1 - SILENCE_SHARE) * shares / shares.sum() + UNHEARD_SHARE
    shares[0] = SILENCE_SHARE
    return torch.from_numpy(shares), torch.from_numpy(log_ticks), torch.from_numpy(counts)


class _Objective(nn.Module):
    """The losses. Priors are added to the logits, so that embeddings learn likelihoods alone."""

    def __init__(
        self,
        model: SpamForPhoneSegmentation,
        sources: Sequence[Source],
        speakers: Sequence[tuple[list[Clip], Source]],
    ) -> None:
        super().__init__()
        self.model = model
        vectors, device = model.heads.phone_vectors, model.device
        self.description: Description = vectors.describe(vectors.labels)
        self.channels = torch.from_numpy(channel_vectors(vectors.labels, model.config.channels))
        self.channels = self.channels.to(device)
        others = range(1, 1 + max(source.convention for source in sources))
        groups = [[source for source in sources if source.convention == c] for c in others]
        priors = [vectors.shares(self.description), *(_tally(vectors.labels, g)[0] for g in groups)]
        own_priors = [
            priors[source.convention].to(device, torch.float32)
            * (_mark_odds(vectors.labels, clips).to(device) if source.marks_optional else 1)
            for clips, source in speakers
        ]
        self.log_priors = torch.stack(own_priors).log()
        self.convention_of = torch.tensor([s.convention for _, s in speakers], device=device)
        self.conventions = nn.Embedding(len(priors), model.config.head_size, padding_idx=0)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(batch.sources.device.type, enabled=False):
            waveforms = augment(batch)
        conventions = self.conventions(self.convention_of[batch.speakers])
        output = self.model(waveforms, batch.lengths, conventions)
        vectors = self.model.heads.phone_vectors(self.description)
        logits = (output.embeddings @ vectors.T).float() + self.log_priors[batch.speakers, None]
        phones = functional.cross_entropy(
            logits.flatten(0, 1), batch.labels.flatten(), reduction="none"
        )
        boundaries = functional.binary_cross_entropy_with_logits(
            output.boundary_logits.float(), batch.boundaries, reduction="none"
        )
        centres = slice(1, None, TICKS_PER_FRAME)
        channels = functional.binary_cross_entropy_with_logits(
            output.activations.float(), self.channels[batch.labels[:, centres]], reduction="none"
        )
        return {
            "phones": _mean(phones, batch.weights.flatten()),
            "segments": SEGMENT_WEIGHT * _segment_loss(logits, batch.labels),
            "boundaries": BOUNDARY_WEIGHT * _mean(boundaries, batch.weights > 0),
            "channels": CHANNEL_WEIGHT * _mean(channels.mean(-1), batch.weights[:, centres]),
        }


def _mark_odds(labels: Sequence[str], clips: Sequence[Clip]) -> Tensor:
    """Labels with a mark that the clips never use are no rivals, so nothing is learned of them."""
    used = set().union(*map(marks, phones_of(clips)))
    return torch.tensor([1.0 if marks(label) <= used else UNUSED_MARK_ODDS for label in labels])


def _segment_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Each phone judged on the mean of its ticks, as in the search, so its release can decide."""
    starts = functional.pad(labels.diff(dim=1) != 0, (1, 0), value=True).flatten()
    owners, targets = starts.cumsum(0) - 1, labels.flatten()[starts]
    sums = logits.new_zeros(len(targets), logits.shape[2]).index_add(
        0, owners, logits.flatten(0, 1)
    )
    losses = functional.cross_entropy(sums / owners.bincount()[:, None], targets, reduction="none")
    return _mean(losses, targets > 0)


def _mean(losses: Tensor, weights: Tensor) -> Tensor:
    return (losses * weights).sum() / weights.sum().clamp(min=1e-6)

"""Training the learned heads, their adapters and any unfrozen layers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from phonoscope.recognition.channels import marks
from phonoscope.recognition.clock import TICK_SECONDS
from phonoscope.spam.clips import Clip, phones_of
from phonoscope.spam.fitting.augmentation import augment
from phonoscope.spam.fitting.batches import Batch, BatchMaker, Source
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation
from phonoscope.spam.objective.losses import PhoneLoss
from phonoscope.spam.phone_vectors import PhoneVectors
from phonoscope.training import Schedule, start_accelerator, train

Speaker = tuple[list[Clip], Source]

BACKBONE_RATE_FACTOR = 0.05
SILENCE_SHARE = 0.2
DURATION_RIDGE = 3.0
UNHEARD_SHARE = 1e-5
EARLIER_PHONES = 80
UNUSED_MARK_ODDS = 0.01


def train_network(
    model: SpamForPhoneSegmentation,
    sources: Sequence[Source],
    schedule: Schedule,
    *,
    batch_seconds: float,
    **loop_options: Any,
) -> None:
    """Train every weight that requires a gradient, and leave the model on the training device."""
    maker = BatchMaker(sources, model.heads.phone_vectors.labels, seconds=batch_seconds)
    objective = Objective(model.to(start_accelerator().device), maker.speakers)
    own = [p for name, p in objective.named_parameters() if ".backbone." not in name]
    groups = [
        {"params": own},
        {
            "params": [p for p in model.backbone.parameters() if p.requires_grad],
            "lr": BACKBONE_RATE_FACTOR * schedule.learning_rate,
        },
    ]
    schedule = replace(schedule, warmup_steps=min(schedule.warmup_steps, schedule.steps // 10))
    train(objective, maker, objective, schedule, parts=[groups], **loop_options)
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
    traits = vectors.describe(vectors.labels).traits.cpu().double()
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


class Objective(nn.Module):
    """The losses of a batch, each speaker's under the priors and the convention of its source."""

    def __init__(self, model: SpamForPhoneSegmentation, speakers: Sequence[Speaker]) -> None:
        super().__init__()
        self.model, vectors, device = model, model.heads.phone_vectors, model.device
        self.loss = PhoneLoss(model.heads, vectors.labels, model.config.channels)
        sources = {id(source): source for _, source in speakers}.values()
        others = range(1, 1 + max(source.convention for source in sources))
        groups = [[source for source in sources if source.convention == c] for c in others]
        usual = [vectors.shares(self.loss.description).cpu()]
        usual += [_tally(vectors.labels, group)[0].float() for group in groups]
        priors = [_priors(vectors.labels, usual[s.convention], clips, s) for clips, s in speakers]
        self.log_priors = torch.stack(priors).log().to(device)
        self.convention_of = torch.tensor([s.convention for _, s in speakers], device=device)
        self.conventions = nn.Embedding(len(usual), model.config.head_size, padding_idx=0)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(batch.sources.device.type, enabled=False):
            waveforms = augment(batch)
        convention = self.conventions(self.convention_of[batch.speakers])
        output = self.model(waveforms, lengths=batch.lengths, convention=convention)
        logits = self.loss.logits(output, batch.targets)
        return self.loss(logits, batch.targets, self.log_priors[batch.speakers])


def _priors(labels: Sequence[str], usual: Tensor, clips: Sequence[Clip], source: Source) -> Tensor:
    return usual * _mark_odds(labels, clips) if source.marks_optional else usual


def _mark_odds(labels: Sequence[str], clips: Sequence[Clip]) -> Tensor:
    """Labels with a mark that the clips never use are no rivals, so nothing is learned of them."""
    used = set().union(*map(marks, phones_of(clips)))
    return torch.tensor([1.0 if marks(label) <= used else UNUSED_MARK_ODDS for label in labels])

"""Training a speller by CTC, on features from disk."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from phonoscope.spam.spelling.features import SPEEDS, Features
from phonoscope.spam.spelling.head import SpellerHead
from phonoscope.spam.spelling.pitch_features import PITCH_FEATURES
from phonoscope.training import Schedule, train

BATCH_FRAMES = 1600
PADDED_FRAMES = 16  # lengths are multiples of this, since a CPU plans anew for each one
NEIGHBOURS = 40  # utterances of like length, on each side
SURPRISING_LOSS = 2.0  # for each letter. Past it, a wrong transcript is likelier than a hard one


def train_speller(
    head: SpellerHead,
    features: Features,
    texts: Mapping[int, Sequence[int]],
    schedule: Schedule,
    **loop_options: Any,
) -> None:
    """`texts` has the letters of each utterance that is to be learned, by its number."""
    order = np.array(sorted(texts, key=lambda number: features.frames[number]))

    def draw(random: np.random.Generator) -> tuple[Tensor, ...]:
        centre = random.choice(len(order), p=features.frames[order] / features.frames[order].sum())
        near = order[max(0, centre - NEIGHBOURS) : centre + NEIGHBOURS]
        chosen = random.choice(near, max(1, BATCH_FRAMES // features.frames[near].max()))
        rows = [features[number, int(random.integers(len(SPEEDS)))] for number in chosen]
        letters = [torch.tensor(texts[number]) for number in chosen]
        return *_padded(rows), torch.cat(letters), torch.tensor([*map(len, letters)])

    def losses(batch: tuple[Tensor, ...]) -> dict[str, Tensor]:
        inputs, frames, letters, counts = batch
        # Apple's GPUs have no CTC.
        scores = _scores(head, inputs, frames).transpose(0, 1).cpu()
        each = functional.ctc_loss(
            scores, letters.cpu(), frames.cpu(), counts.cpu(), reduction="none", zero_infinity=True
        )
        trust = (SURPRISING_LOSS * counts.cpu() / each.detach().clamp(min=1)).clamp(max=1)
        return {"letters": ((each * trust).sum() / (counts.cpu() * trust).sum()).to(inputs.device)}

    train(head, draw, losses, schedule, **loop_options)
    head.eval()


@torch.inference_mode()
def letter_scores(head: SpellerHead, features: Features, number: int) -> np.ndarray:
    inputs, frames = (each.to(head.parts.device) for each in _padded([features[number, 0]]))
    return _scores(head, inputs.float(), frames)[0, : int(frames)].cpu().numpy()


def _padded(rows: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
    size = -(-max(map(len, rows)) // PADDED_FRAMES) * PADDED_FRAMES
    padded = np.stack([np.pad(row, ((0, size - len(row)), (0, 0))) for row in rows])
    return torch.from_numpy(padded).float(), torch.tensor([*map(len, rows)])


def _scores(head: SpellerHead, inputs: Tensor, frames: Tensor) -> Tensor:
    mask = (torch.arange(inputs.shape[1], device=inputs.device) < frames[:, None])[..., None]
    return head(inputs[..., :-PITCH_FEATURES], inputs[..., -PITCH_FEATURES:], mask)

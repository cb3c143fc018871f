"""A frame classifier and a CTC head on the same frozen frames as SPAM's heads."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from benchmarks.spam_data import Corpora
from phonoscope.recognition.clock import FRAME_SECONDS
from phonoscope.recognition.evaluation import scores
from phonoscope.spam.clips import Clip, phones_of
from phonoscope.training import Schedule, train

WIDTH = 256
CLIPS_IN_A_BATCH = 16


def baseline_scores(backbone, training: Corpora, validation: Corpora, steps: int) -> dict:
    """For each baseline, R-value and PFER on VoxAngeles and then on TIMIT."""
    labels = ["", *phones_of(training.clips)]
    device = next(backbone.parameters()).device
    with torch.no_grad():
        frames = {
            clip: backbone(torch.from_numpy(clip.samples)[None].float().to(device))[0]
            for clip in training.clips + validation.clips
        }
    found = {}
    for name, loss in (("Frame classifier", _frame_loss), ("CTC", _ctc_loss)):
        head = _trained(frames, training.clips, labels, loss, steps)
        found[name] = []
        for clips in (validation.voxangeles, validation.timit):
            with torch.no_grad():
                predictions = [_runs(head(frames[clip].T).argmax(0), labels) for clip in clips]
            result = scores(predictions, [clip.chunks for clip in clips])
            found[name] += [result["r_value"], result["pfer"]]
    return found


def _trained(frames: dict, clips: list[Clip], labels: list[str], loss, steps: int) -> nn.Module:
    head = nn.Sequential(
        nn.Dropout(0.15),
        nn.Conv1d(frames[clips[0]].shape[1], WIDTH, 3, padding=1),
        nn.ReLU(),
        nn.Dropout(0.15),
        nn.Conv1d(WIDTH, len(labels), 3, padding=1),
    )

    def losses(batch: torch.Tensor) -> dict[str, torch.Tensor]:
        chosen = [clips[number] for number in batch.tolist()]
        joined = head(torch.cat([frames[clip] for clip in chosen]).T).T.float()
        logits = joined.split([len(frames[clip]) for clip in chosen])
        each = [
            loss(own, clip, list(map(labels.index, clip.phones)))
            for own, clip in zip(logits, chosen, strict=True)
        ]
        return {"loss": torch.stack(each).mean()}

    def draw(random: np.random.Generator) -> torch.Tensor:
        return torch.from_numpy(random.integers(len(clips), size=CLIPS_IN_A_BATCH))

    train(head, draw, losses, Schedule(steps, 2e-3, warmup_steps=steps // 10))
    return head.eval()


def _frame_loss(logits: torch.Tensor, clip: Clip, numbers: list[int]) -> torch.Tensor:
    targets = torch.zeros(len(logits), dtype=torch.long)
    for number, (start, end) in zip(numbers, np.rint(clip.spans / FRAME_SECONDS), strict=True):
        targets[int(start) : int(end)] = number
    return functional.cross_entropy(logits, targets.to(logits.device))


def _ctc_loss(logits: torch.Tensor, _: Clip, numbers: list[int]) -> torch.Tensor:
    targets = torch.tensor(numbers, device=logits.device)
    return functional.ctc_loss(logits.log_softmax(-1), targets, (len(logits),), (len(numbers),))


def _runs(best: torch.Tensor, labels: list[str]) -> list[dict]:
    numbers, counts = (each.tolist() for each in best.unique_consecutive(return_counts=True))
    edges = np.cumsum([0, *counts]) * FRAME_SECONDS
    return [
        {"text": labels[number], "timestamp": (edges[i], edges[i + 1])}
        for i, number in enumerate(numbers)
        if number
    ]

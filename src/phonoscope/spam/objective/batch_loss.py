"""The loss of a padded batch whose labels may be any phones, with times or without."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from phonoscope.annotation import Chunk
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import parse_transcript
from phonoscope.recognition.alignment.forced import PAUSE, align_transcript
from phonoscope.recognition.clock import TICK_SAMPLES, TICK_SECONDS
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder
from phonoscope.spam.objective.labels import UNTIMED, decode_labels
from phonoscope.spam.objective.losses import PhoneLoss
from phonoscope.spam.objective.targets import Example, TargetMaker, Targets

if TYPE_CHECKING:
    from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation as Model
    from phonoscope.spam.modeling_spam import SpamOutput

UNHEARD_SHARE = 1e-5


def batch_loss(model: "Model", output: "SpamOutput", lengths: list[int], labels: Tensor) -> Tensor:
    """Phones without times first get them from the model as it stands, by forced alignment."""
    if output.embeddings is None or output.boundary_logits is None:
        raise PhonoscopeError("The paper's method has no loss. Fit it with `phonoscope fit`.")
    rows, ticks = decode_labels(labels.cpu()), [length // TICK_SAMPLES for length in lengths]
    if untimed := [n for n, row in enumerate(rows) if row and row[0]["timestamp"] == UNTIMED]:
        decoder = SegmentalDecoder(model.search_settings())
        for number in untimed:
            embeddings, boundaries = (
                each[number, : ticks[number]].detach().float().cpu().numpy()
                for each in (output.embeddings, output.boundary_logits)
            )
            scores = FrameScores(
                f"Item {number} of the batch",
                ticks[number] * TICK_SECONDS,
                embeddings=embeddings,
                boundary_logits=boundaries,
            )
            rows[number] = _timed(decoder, scores, [chunk["text"] for chunk in rows[number]])

    vectors = model.heads.phone_vectors
    known = list(dict.fromkeys([*vectors.labels, *(c["text"] for row in rows for c in row)]))
    examples = [
        Example(
            np.array([known.index(chunk["text"]) for chunk in row], np.int64),
            np.reshape([chunk["timestamp"] for chunk in row], (-1, 2)) / TICK_SECONDS,
            count,
        )
        for row, count in zip(rows, ticks, strict=True)
    ]
    targets = TargetMaker(known)(examples, output.boundary_logits.shape[1])
    targets = Targets(*(each.to(model.device) for each in targets))
    loss = PhoneLoss(model.heads, known, model.config.channels)
    log_priors = vectors.shares(loss.description).clamp(min=UNHEARD_SHARE).log()
    losses = loss(loss.logits(output, targets), targets, log_priors.expand(len(rows), -1))
    return torch.stack([*losses.values()]).sum()


def _timed(decoder: SegmentalDecoder, scores: FrameScores, phones: list[str]) -> list[Chunk]:
    found = align_transcript(decoder, scores, parse_transcript(phones))
    spans = zip(found.labels, found.edges, found.edges[1:], found.tokens, strict=False)
    return [{"text": x, "timestamp": (a, b)} for x, a, b, token in spans if token != PAUSE]

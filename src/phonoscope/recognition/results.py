"""Segments as the pipeline's results."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from phonoscope.annotation import Segment, to_chunks
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.clock import FRAME_SECONDS
from phonoscope.recognition.frame_scores import FrameScores, sigmoid

Result = dict[str, Any]

SHORTEST_PAUSE_SECONDS = 0.2  # between one turn and the next


def phones_result(phones: Sequence[Segment]) -> Result:
    return {"text": " ".join(phone.text for phone in phones), "chunks": to_chunks(phones)}


def channels_result(channels: Mapping[int, Sequence[Segment]]) -> Result:
    """Each channel's own phones, and as `chunks` those of whoever holds the floor."""
    spoken = {number: phones for number, phones in channels.items() if phones}
    turns = sorted((t for phones in spoken.values() for t in _turns(phones)), key=_start)
    floor: list[Segment] = []
    for turn in turns:
        floor += [phone for phone in turn if not floor or phone.start >= floor[-1].end]
    each = [{"channel": number} | phones_result(phones) for number, phones in spoken.items()]
    return phones_result(floor) | ({"channels": each} if len(each) > 1 else {})


def activations_result(scores: Sequence[FrameScores], channels: Sequence[str]) -> Result:
    """Of several channels of audio, each frame is that of the one that is least silent."""
    maps = np.stack([each.activations.reshape(-1, len(channels)) for each in scores])
    values = sigmoid(maps[maps[..., 0].argmin(0), np.arange(maps.shape[1])])
    times = np.minimum((np.arange(len(values)) + 0.5) * FRAME_SECONDS, scores[0].duration)
    return {"activations": {"values": values, "channels": list(channels), "times": times}}


def raised(outcome: Any) -> Any:
    """An item of a stream, unless it is an error."""
    if isinstance(outcome, PhonoscopeError):
        raise outcome
    return outcome


def _turns(phones: Sequence[Segment]) -> Iterator[Sequence[Segment]]:
    first = 0
    for index in range(1, len(phones)):
        if phones[index].start - phones[index - 1].end >= SHORTEST_PAUSE_SECONDS:
            yield phones[first:index]
            first = index
    yield phones[first:]


def _start(turn: Sequence[Segment]) -> float:
    return turn[0].start

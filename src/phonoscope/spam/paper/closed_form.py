"""The paper's fit: phonological vectors from group means, and one least-squares map."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from phonoscope.backbone import Backbone
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import segments
from phonoscope.recognition.channels import (
    ALL_CHANNELS,
    CLOSURE,
    RELEASE,
    SILENCE,
    STOP_CHANNELS,
    channel_vectors,
    is_stop,
)
from phonoscope.recognition.clock import FRAME_SECONDS
from phonoscope.spam.clips import Clip

GAIN = 4  # the paper's γ: the two groups' means land at ±2

Matrix = NDArray[np.floating]


@dataclass(frozen=True)
class Midpoints:
    """The frame in the middle of each labelled segment. Diphthongs are left out.

    Attributes:
        active: `(segments, ALL_CHANNELS)`.
        follows: Whether a segment directly follows the one in the row before.
    """

    frames: Matrix
    active: NDArray[np.bool_]
    follows: NDArray[np.bool_]


@dataclass(frozen=True)
class LinearMap:
    channels: list[str]
    weight: Matrix
    bias: Matrix


@torch.no_grad()
def read_midpoints(backbone: Backbone, clip: Clip, *, split_stops: bool) -> Midpoints:
    device = next(backbone.parameters()).device
    frames = backbone(torch.from_numpy(clip.samples)[None].to(device, torch.float32))[0].cpu()
    labels, stop_parts, middles = zip(*_segments(clip, split_stops), strict=True)
    active = channel_vectors(labels, ALL_CHANNELS) > 0
    active[:, -len(STOP_CHANNELS) :] = stop_parts
    single = np.array([label == SILENCE or len(segments(label)) == 1 for label in labels])
    follows = np.append(False, single[:-1])
    indices = (np.array(middles) / FRAME_SECONDS).astype(int).clip(max=len(frames) - 1)
    return Midpoints(frames.numpy()[indices[single]], active[single], follows[single])


def _segments(clip: Clip, split_stops: bool) -> Iterator[tuple[str, tuple[int, ...], float]]:
    """Each segment's label, stop channels and midpoint, silences included."""
    neither, reached = (0,) * len(STOP_CHANNELS), 0.0
    for phone, (start, end) in zip(clip.phones, clip.spans, strict=True):
        if start - reached >= FRAME_SECONDS:
            yield SILENCE, neither, (reached + start) / 2
        closures = [stop for begin, stop in clip.closures if abs(begin - start) < 1e-4]
        if split_stops and closures:
            yield phone, CLOSURE, (start + closures[0]) / 2
            if end - closures[0] > 1e-4:
                yield phone, RELEASE, (closures[0] + end) / 2
        else:
            is_release = split_stops and len(clip.closures) and is_stop(phone)
            yield phone, RELEASE if is_release else neither, (start + end) / 2
        reached = end
    if clip.duration - reached >= FRAME_SECONDS:
        yield SILENCE, neither, (reached + clip.duration) / 2


def join(parts: Sequence[Midpoints]) -> Midpoints:
    columns = zip(*((part.frames, part.active, part.follows) for part in parts), strict=True)
    return Midpoints(*map(np.concatenate, columns))


def fit_activation_map(midpoints: Midpoints) -> LinearMap:
    """A channel is kept if some segments turn it on and some do not."""
    is_speech = ~midpoints.active[:, 0]
    channels, weights, biases = [], [], []
    for index, (channel, active) in enumerate(zip(ALL_CHANNELS, midpoints.active.T, strict=True)):
        others = ~active & is_speech if index else ~active
        if active.any() and others.any():
            on, off = (
                midpoints.frames[rows].mean(0, dtype=np.float64) for rows in (active, others)
            )
            vector = on - off
            channels.append(channel)
            weights.append(GAIN * vector / (vector @ vector))
            biases.append(-weights[-1] @ (on + off) / 2)
    if len(channels) < 2 or not np.isfinite(weights).all():
        raise PhonoscopeError("The corpus is too small to fit: it needs several different phones.")
    return LinearMap(channels, np.array(weights), np.array(biases))


def fit_previous_map(midpoints: Midpoints, activation_map: LinearMap) -> Matrix:
    """`(channels, hidden_size)`: from a segment's frame to the previous segment's activations."""
    activations = midpoints.frames @ activation_map.weight.T + activation_map.bias
    rows = np.flatnonzero(midpoints.follows)
    return np.linalg.lstsq(midpoints.frames[rows].astype(float), activations[rows - 1])[0].T

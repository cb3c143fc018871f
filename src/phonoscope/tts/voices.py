"""A voice as one vector: an acoustic profile for the back end, then a timbre for SPARCLE."""

from collections.abc import Sequence

import torch
from torch import Tensor

from phonoscope.errors import PhonoscopeError
from phonoscope.tts.vocoder.frames import ENVELOPE, FRAME_SIZE, PERIODICITY, PITCH, VOICING

PROFILE_SIZE = 2 * FRAME_SIZE
FEWEST_VOICED_FRAMES = 10


def _per_channel(
    *, envelope: Tensor | float, periodicity: float, voicing: float, pitch: float
) -> Tensor:
    values = torch.empty(FRAME_SIZE, device="cpu")
    values[ENVELOPE], values[PERIODICITY] = envelope, periodicity
    values[VOICING], values[PITCH] = voicing, pitch
    return values


# Rough sizes that bring network inputs and outputs near 1.
_SLOPE = torch.linspace(-3, -13, ENVELOPE.stop, device="cpu")
TYPICAL_FRAME = _per_channel(envelope=_SLOPE, periodicity=0.6, voicing=1, pitch=5)
FRAME_SCALE = _per_channel(envelope=3, periodicity=0.4, voicing=0.5, pitch=0.25)


def measure_profile(recordings: Sequence[Tensor]) -> Tensor:
    """[PROFILE_SIZE]: the mean and the spread of the voiced frames of analysed recordings."""
    voiced = torch.cat([frames[frames[:, VOICING] > 0] for frames in recordings]).float()
    if len(voiced) < FEWEST_VOICED_FRAMES:
        raise PhonoscopeError("no voice is heard in it: it is silent, whispered or only noise.")
    return torch.cat([voiced.mean(0), voiced.std(0)])


def mean_frame(profiles: Tensor) -> Tensor:
    return profiles[..., :FRAME_SIZE]

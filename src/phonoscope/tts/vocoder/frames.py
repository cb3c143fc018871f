"""What an acoustic frame holds.

A frame stands for 10 ms. It has the log power envelope at mel-spaced frequencies up to half the
sampling rate, the share of each broad band that is periodic, voicing, and log pitch.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

FRAMES_PER_SECOND = 100
ENVELOPE_SIZE = 72
BAND_CENTRES = (300, 1200, 2400, 4000, 6500)
ENVELOPE = slice(0, ENVELOPE_SIZE)
PERIODICITY = slice(ENVELOPE_SIZE, ENVELOPE_SIZE + len(BAND_CENTRES))
VOICING, PITCH = -2, -1
FRAME_SIZE = PERIODICITY.stop + 2


def envelope_hertz(rate: int) -> np.ndarray:
    return np.geomspace(900, 900 + rate / 2, ENVELOPE_SIZE) - 900


def windows_of(waveforms: Tensor, size: int, hop: int) -> Tensor:
    """[..., samples] -> [..., samples // hop, size]. Window k is centred on sample k * hop."""
    padded = functional.pad(waveforms, (size // 2, size // 2))
    return padded.unfold(-1, size, hop)[..., : waveforms.shape[-1] // hop, :]


def hann(position: Tensor) -> Tensor:
    """A Hann window over -1..1."""
    return 0.5 + 0.5 * torch.cos(torch.pi * position.clamp(-1, 1))


class Bins:
    """The bins of a spectrum, and the matrices that spread a frame's values over them."""

    def __init__(self, rate: int, size: int, device: torch.device) -> None:
        hertz = np.fft.rfftfreq(size, 1 / rate)
        envelope, bands = (
            np.array([np.interp(hertz, points, row) for row in np.eye(len(points))])
            for points in (envelope_hertz(rate), BAND_CENTRES)
        )
        causal = np.fft.irfft(envelope)[:, : size // 2]

        def tensor(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values.astype(np.float32)).to(device)

        self.hertz, self.envelope, self.bands = tensor(hertz), tensor(envelope), tensor(bands)
        self.envelope_fit = tensor(np.linalg.pinv(envelope))
        # The minimum phase of a filter is linear in its log power.
        self.minimum_phase = tensor(np.fft.rfft(causal, size).imag)


@cache
def bins_of(rate: int, size: int, device: torch.device) -> Bins:
    with torch.inference_mode(False):
        return Bins(rate, size, device)

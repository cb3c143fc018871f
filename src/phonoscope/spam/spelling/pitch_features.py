"""Pitch for a network: autocorrelation as two matrix products, which any runtime has."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.audio import SAMPLE_RATE
from phonoscope.recognition.clock import FRAME_SAMPLES

OCTAVES = np.linspace(0, 3, 49)  # above `LOWEST_HERTZ`
LOWEST_HERTZ = 65
HERTZ = np.arange(50, 1400, 12.5)  # where harmonics are clear
SHARPNESS = 25
PITCH_FEATURES = 5


@cache
def _transforms() -> tuple[np.ndarray, ...]:
    time = np.arange(2 * FRAME_SAMPLES) / SAMPLE_RATE
    turns = np.hanning(len(time))[:, None] * np.exp(2j * np.pi * time[:, None] * HERTZ)
    combs = np.cos(2 * np.pi * HERTZ[:, None] / (LOWEST_HERTZ * 2**OCTAVES))
    # With nothing under its first harmonic to count for it, a higher octave cannot tie.
    combs *= (HERTZ[:, None] > 0.25 * LOWEST_HERTZ * 2**OCTAVES) / np.sqrt(HERTZ[:, None] / 200)
    arrays = np.hstack([turns.real, turns.imag]), combs, OCTAVES
    return tuple(each.astype(np.float32) for each in arrays)


class PitchFeatures(nn.Module):
    def forward(self, waveforms: Tensor, mask: Tensor | None) -> Tensor:
        """`(batch, frames, PITCH_FEATURES)` from whole frames of samples.

        They are voicing, then pitch against the speaker's in these seconds and in this second, its
        slope, and pitch itself.
        """
        fourier, combs, octaves = (torch.from_numpy(x).to(waveforms.device) for x in _transforms())
        with torch.autocast(waveforms.device.type, enabled=False):
            halves = functional.pad(waveforms.float(), (FRAME_SAMPLES // 2, FRAME_SAMPLES // 2))
            halves = halves.reshape(waveforms.shape[0], -1, FRAME_SAMPLES)
            parts = (torch.cat([halves[:, :-1], halves[:, 1:]], -1) @ fourier).square()
            amplitudes = (parts[..., : len(HERTZ)] + parts[..., len(HERTZ) :]).sqrt()
            level = amplitudes.sum(-1, keepdim=True)
            salience = (amplitudes @ combs) / (level + 1e-9)
            pitch = ((SHARPNESS * salience).softmax(-1) * octaves).sum(-1, keepdim=True)
            loudness = (10 * level / (level.amax(1, keepdim=True) + 1e-9)).clamp(max=1)
            voicing = (3 * salience.amax(-1, keepdim=True) - 0.3).clamp(0, 1) * loudness
            voicing = voicing if mask is None else voicing * mask
            usual = (voicing * pitch).sum(1, keepdim=True) / (voicing.sum(1, keepdim=True) + 1e-3)
            raised = voicing * (pitch - usual)
            nearby = voicing * (pitch - usual - _around(raised) / (_around(voicing) + 1e-3))
            both = (
                voicing[:, 1:] * voicing[:, :-1] * (pitch[:, 1:] - pitch[:, :-1]).clamp(-0.2, 0.2)
            )
            slope = functional.pad(both, (0, 0, 1, 0))
            found = [voicing, (5 * raised).clamp(-3, 3), (6 * nearby).clamp(-3, 3), 20 * slope]
            return torch.cat([*found, voicing * (pitch - 1.3)], -1)


def _around(values: Tensor, frames: int = 41) -> Tensor:
    return functional.avg_pool1d(values.transpose(1, 2), frames, 1, frames // 2).transpose(1, 2)

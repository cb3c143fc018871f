"""Whisper's log-mel spectrogram, made independent of the recording's level."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers.audio_utils import mel_filter_bank, window_function

from phonoscope.audio import SAMPLE_RATE
from phonoscope.backbone.padding import CENTRING_SAMPLES, tick_mask
from phonoscope.recognition.clock import TICK_SAMPLES

WINDOW_SAMPLES = 400
BINS = WINDOW_SAMPLES // 2 + 1
RANGE_BELS = 8.0
PEAK_BELS = 1.0  # where Whisper's own features peak for ordinary speech
QUIETEST_PEAK_BELS = -9.0  # below this, rounding noise is not amplified

# The local level is that of sounds above 300 Hz that last 50 ms, so not a thump's or a clap's. It
# is held for a quarter of a second on each side of them, and then falls at 40 dB a second.
LOWEST_SPEECH_BAND = 7
SHORTEST_SOUND_TICKS = 5
HOLD_TICKS = 25
FALL_BELS_PER_TICK = 0.04
DEEPEST_FALL_BELS = 5.0
HEADROOM_BELS = 2.0


@cache
def _transforms(bands: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    spectra = np.fft.rfft(np.diag(window_function(WINDOW_SAMPLES, "hann")))
    filters = mel_filter_bank(BINS, bands, 0, SAMPLE_RATE / 2, SAMPLE_RATE, "slaney", "slaney")
    return np.hstack([spectra.real, spectra.imag]).astype(np.float32), filters.astype(np.float32)


@cache
def _on_device(bands: int, device: torch.device) -> tuple[Tensor, ...]:
    with torch.inference_mode(False):
        return tuple(torch.from_numpy(each).to(device) for each in _transforms(bands))


class Spectrogram(nn.Module):
    """`(batch, whole frames of samples)` to `(batch, ticks, bands)`, always in float32.

    It is relative to the loudest sound of the whole input, or with `local_level` to those nearby.
    """

    def __init__(self, bands: int = 80, *, local_level: bool = False) -> None:
        super().__init__()
        self.bands, self.local_level = bands, local_level

    def forward(self, waveforms: Tensor, mask: Tensor | None = None) -> Tensor:
        fourier, filters = _on_device(self.bands, waveforms.device)
        with torch.autocast(waveforms.device.type, enabled=False):
            padding = (CENTRING_SAMPLES, 2 * TICK_SAMPLES - CENTRING_SAMPLES)
            hops = nn.functional.pad(waveforms.float(), padding)
            hops = hops.reshape(waveforms.shape[0], -1, TICK_SAMPLES)
            rest = WINDOW_SAMPLES - 2 * TICK_SAMPLES
            # A product, not an FFT: at this size it is as quick, and every runtime has it.
            parts = torch.cat([hops[:, :-2], hops[:, 1:-1], hops[:, 2:, :rest]], -1) @ fourier
            parts = parts * parts
            power = (parts[..., :BINS] + parts[..., BINS:]) @ filters
            if (ticks := tick_mask(mask)) is not None:
                power = power * ticks
            if self.local_level:
                level = _local_level(power)
            else:
                level = power.amax((1, 2), keepdim=True).clamp(min=10**QUIETEST_PEAK_BELS)
            bels = (power / level).clamp(10**-RANGE_BELS, 10**HEADROOM_BELS).log10()
            return (bels + PEAK_BELS + 4) / 4


def _local_level(power: Tensor) -> Tensor:
    """`(batch, ticks, 1)`: the power of the speech around each tick."""
    loudest = power[..., LOWEST_SPEECH_BAND:].amax(2).clamp(min=10**QUIETEST_PEAK_BELS).log10()
    reach = SHORTEST_SOUND_TICKS // 2
    padded = nn.functional.pad(loudest[:, None], (reach, reach), value=QUIETEST_PEAK_BELS)
    lasting = -nn.functional.max_pool1d(-padded, SHORTEST_SOUND_TICKS, stride=1)
    ticks = torch.arange(power.shape[1], device=power.device, dtype=power.dtype)
    falls = ((ticks[:, None] - ticks).abs() - HOLD_TICKS) * FALL_BELS_PER_TICK
    return 10 ** (lasting - falls.clamp(0, DEEPEST_FALL_BELS)).amax(2, keepdim=True)

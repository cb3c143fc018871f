"""Speech to acoustic frames and back, as a source (pulses and noise) through a filter.

A frame stands for 10 ms. It holds the log power envelope at mel-spaced frequencies, the share of
each broad band that is periodic, and log pitch. The envelope follows Morise's CheapTrick.
"""

import math
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from phonoscope.acoustics.pitch import HIGHEST_HERTZ, HOP, LOWEST_HERTZ, track_pitch
from phonoscope.audio import SAMPLE_RATE

ENVELOPE_SIZE = 72
BAND_CENTRES = (300, 1200, 2400, 4000, 6500)
ENVELOPE = slice(0, ENVELOPE_SIZE)
PERIODICITY = slice(ENVELOPE_SIZE, ENVELOPE_SIZE + len(BAND_CENTRES))
VOICING, PITCH = -2, -1
FRAME_SIZE = PERIODICITY.stop + 2

SPEECH_LEVEL = 0.1  # root mean square of the voiced parts, after analysis
POWER_FLOOR = 1e-8
UNVOICED_HERTZ = 160.0
FFT_SIZE = 1024
BIN_HERTZ = torch.linspace(0, SAMPLE_RATE / 2, FFT_SIZE // 2 + 1, device="cpu")


def frames_of(waveform: Tensor, size: int) -> Tensor:
    """[samples] -> [samples // HOP, size]. Frame k is centred on sample k * HOP."""
    padded = functional.pad(waveform, (size // 2, size // 2))
    return padded.unfold(0, size, HOP)[: len(waveform) // HOP]


def analyze(waveform: Tensor) -> Tensor:
    """[samples] -> [samples // HOP, FRAME_SIZE], at a standard level."""
    hertz = torch.from_numpy(track_pitch(waveform.numpy()))
    voiced = hertz > 0
    power = frames_of(waveform, 2 * HOP).var(1)
    level = (power[voiced] if voiced.any() else power).mean().sqrt()
    frames = frames_of(waveform * SPEECH_LEVEL / (level + 1e-6), FFT_SIZE)

    known = voiced.nonzero()[:, 0]
    log_pitch = torch.full_like(hertz, math.log(UNVOICED_HERTZ))
    if len(known):
        log_pitch[:] = torch.from_numpy(np.interp(range(len(hertz)), known, hertz[known].log()))
    hertz = torch.where(voiced, hertz, UNVOICED_HERTZ)[:, None]
    periodicity = _periodicity(frames, hertz) * voiced[:, None]
    return torch.cat(
        [_envelope(frames, hertz), periodicity, voiced[:, None], log_pitch[:, None]], 1
    )


def synthesize(frames: Tensor) -> Tensor:
    """[frames, FRAME_SIZE] -> [frames * HOP]. The same frames always give the same sound."""
    device, count = frames.device, len(frames)
    log_power = frames[:, ENVELOPE] @ _envelope_basis().to(device)
    share = _periodic_share(frames) @ _band_basis().to(device)
    hertz = frames[:, PITCH].exp().clamp(LOWEST_HERTZ, HIGHEST_HERTZ)
    # Nothing of a voice lies under its first harmonic, and pulses would leave a constant there.
    above_pitch = (BIN_HERTZ.to(device) / (0.7 * hertz[:, None])).clamp(max=1).square()

    noise = torch.randn(count * HOP, generator=torch.Generator().manual_seed(0)).to(device)
    sources = torch.stack([frames_of(source, 2 * HOP) for source in (_pulses(hertz), noise)])
    margin = HOP // 2  # room for what the band weights spread backwards in time
    sources = functional.pad(sources * torch.hann_window(2 * HOP, device=device), (margin, 0))
    periodic, aperiodic = torch.fft.rfft(sources, FFT_SIZE)
    mixed = periodic * (share.sqrt() * above_pitch) + aperiodic * ((1 - share).sqrt() * above_pitch)
    pieces = torch.fft.irfft(mixed * _minimum_phase(log_power / 2))

    hops = FFT_SIZE // HOP
    waveform = pieces.new_zeros(count + hops, HOP)
    for hop in range(hops):
        waveform[hop : hop + count] += pieces[:, hop * HOP : (hop + 1) * HOP]
    return waveform.flatten()[HOP + margin :][: count * HOP]


def _periodic_share(frames: Tensor) -> Tensor:
    voicing = ((frames[:, VOICING, None] - 0.3) / 0.4).clamp(0, 1)
    # Noise scores about 0.2 by chance, and a clear vowel's natural jitter keeps it under 1.
    return voicing * ((frames[:, PERIODICITY] - 0.2) / 0.5).clamp(0, 1)


def _pulses(hertz: Tensor) -> Tensor:
    """A band-limited pulse train with the power of white noise of variance 1."""
    following = torch.cat([hertz[1:], hertz[-1:]])
    ramp = torch.arange(HOP, device=hertz.device) / HOP
    cycles = torch.lerp(hertz[:, None], following[:, None], ramp).flatten() / SAMPLE_RATE
    phase = cycles.cpu().double().cumsum(0)
    samples_from_pulse = (phase - phase.round()).to(cycles) / cycles
    return torch.sinc(samples_from_pulse) * _hann(samples_from_pulse / 16) * cycles.rsqrt()


def _minimum_phase(log_magnitude: Tensor) -> Tensor:
    causal = 2 * torch.fft.irfft(log_magnitude)[:, : FFT_SIZE // 2]
    phase = torch.fft.rfft(causal, FFT_SIZE).imag
    magnitude = log_magnitude.exp()
    return torch.complex(magnitude * phase.cos(), magnitude * phase.sin())


def _hann(position: Tensor) -> Tensor:
    """A Hann window over -1..1."""
    return 0.5 + 0.5 * torch.cos(torch.pi * position.clamp(-1, 1))


def _spectrum(frames: Tensor, hertz: Tensor, *, periods_ahead: float = 0.0) -> Tensor:
    """The spectrum under a window that is three pitch periods long."""
    periods = (torch.arange(FFT_SIZE) - FFT_SIZE // 2) * hertz / SAMPLE_RATE
    window = _hann((periods - periods_ahead) / 1.5)
    offset = (frames * window).sum(1, keepdim=True) / window.sum(1, keepdim=True)
    return torch.fft.rfft((frames - offset) * window / window.norm(dim=1, keepdim=True))


def _envelope(frames: Tensor, hertz: Tensor) -> Tensor:
    power = _spectrum(frames, hertz).abs().square()
    mirrored = ((hertz - BIN_HERTZ) / BIN_HERTZ[1]).round().long().clamp(min=0)
    power = power + power.gather(1, mirrored) * (hertz > BIN_HERTZ)
    lags = torch.fft.fftfreq(FFT_SIZE, 1 / FFT_SIZE) * hertz / SAMPLE_RATE
    # Double precision, since the smoothing sums powers that lie ten orders of magnitude apart.
    smooth = torch.fft.rfft(torch.fft.irfft(power.double()) * torch.sinc(lags.double() * 2 / 3))
    cepstrum = torch.fft.irfft((smooth.real.float().clamp(min=0) + POWER_FLOOR).log())
    lifter = torch.sinc(lags) * (1.3 - 0.3 * torch.cos(2 * torch.pi * lags))
    return torch.fft.rfft(cepstrum * lifter).real @ _envelope_fit()


def _periodicity(frames: Tensor, hertz: Tensor) -> Tensor:
    """How alike each band is, from one pitch period to the next: 0..1."""
    early = _spectrum(frames, hertz, periods_ahead=-0.5)
    late = _spectrum(frames, hertz, periods_ahead=0.5)
    cross = late * early.conj() * torch.exp(2j * torch.pi * BIN_HERTZ / hertz)
    bands = _band_basis().T
    powers = (early.abs().square() @ bands) * (late.abs().square() @ bands)
    return torch.hypot(cross.real @ bands, cross.imag @ bands) / (powers.sqrt() + 1e-12)


def _interpolation(hertz: np.ndarray) -> Tensor:
    """[points, bins]: spreads values at the given frequencies over all bins."""
    rows = [np.interp(BIN_HERTZ, hertz, row) for row in np.eye(len(hertz))]
    return torch.from_numpy(np.array(rows, np.float32))


@cache
def _envelope_basis() -> Tensor:
    return _interpolation(np.geomspace(900, 900 + SAMPLE_RATE / 2, ENVELOPE_SIZE) - 900)


@cache
def _envelope_fit() -> Tensor:
    return torch.linalg.pinv(_envelope_basis())


@cache
def _band_basis() -> Tensor:
    return _interpolation(np.array(BAND_CENTRES))

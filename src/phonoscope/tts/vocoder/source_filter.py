"""Acoustic frames to sound, as a source (pulses and noise) through a filter."""

import torch
from torch import Tensor
from torch.nn import functional

from phonoscope.acoustics.pitch import HIGHEST_HERTZ, LOWEST_HERTZ
from phonoscope.tts.vocoder.frames import (
    ENVELOPE,
    FRAMES_PER_SECOND,
    PERIODICITY,
    PITCH,
    VOICING,
    bins_of,
    hann,
)

FFT_SIZES = {16_000: 1024, 24_000: 960}


def source_filter(frames: Tensor, noise: Tensor) -> Tensor:
    """`[batch, frames, FRAME_SIZE]` and noise `[batch, frames, hop]` -> `[batch, samples]`."""
    hop = int(noise.shape[2])
    rate = hop * FRAMES_PER_SECOND
    bins = bins_of(rate, FFT_SIZES[rate], frames.device)
    hertz = frames[..., PITCH, None].exp().clamp(LOWEST_HERTZ, HIGHEST_HERTZ)
    cycles, phase = _glottal_cycle(hertz, hop)
    share = _periodic_share(frames) @ bins.bands
    # Nothing of a voice lies under its first harmonic, and pulses would leave a constant there.
    above_pitch = (bins.hertz / (0.7 * hertz)).clamp(max=1).square()
    level = (frames[..., ENVELOPE] @ bins.envelope / 2).exp() * above_pitch
    angle = frames[..., ENVELOPE] @ bins.minimum_phase
    real, imaginary = _spectra(torch.stack([_pulses(cycles, phase), noise]), hop)
    pulse_level, noise_level = level * share.sqrt(), level * (1 - share).sqrt()
    real, imaginary = (each[0] * pulse_level + each[1] * noise_level for each in (real, imaginary))
    cosine, sine = angle.cos(), angle.sin()
    return _overlap_add(real * cosine - imaginary * sine, real * sine + imaginary * cosine, hop)


def _periodic_share(frames: Tensor) -> Tensor:
    voicing = ((frames[..., VOICING, None] - 0.3) / 0.4).clamp(0, 1)
    # Noise scores about 0.2 by chance, and a clear vowel's natural jitter keeps it under 1.
    return voicing * ((frames[..., PERIODICITY] - 0.2) / 0.5).clamp(0, 1)


def _glottal_cycle(hertz: Tensor, hop: int) -> tuple[Tensor, Tensor]:
    """For each sample, the cycles that it lasts, and its place in its cycle: -0.5..0.5."""
    start = hertz / (hop * FRAMES_PER_SECOND)
    rise = torch.cat([start[:, 1:], start[:, -1:]], 1) - start
    steps = torch.arange(hop, device=hertz.device, dtype=hertz.dtype)
    within = start * (steps + 1) + rise * (steps * (steps + 1) / (2 * hop))
    # Whole cycles are dropped before summing, so that single precision is enough.
    advance = within[..., -1:] - within[..., -1:].round()
    phase = advance.cumsum(1) - advance + within
    return start + rise * (steps / hop), phase - phase.round()


def _pulses(cycles: Tensor, phase: Tensor) -> Tensor:
    """A band-limited pulse train with the power of white noise of variance 1."""
    samples = phase / cycles
    turn = torch.pi * samples.abs().clamp(min=1e-4)
    return turn.sin() / turn * hann(samples / 16) * cycles.rsqrt()


def _spectra(source: Tensor, hop: int) -> tuple[Tensor, ...]:
    """The real and imaginary spectrum of the window around each frame's start."""
    earlier = functional.pad(source[..., :-1, :], (0, 0, 1, 0))
    windows = torch.cat([earlier, source], -1)
    size = FFT_SIZES[hop * FRAMES_PER_SECOND]
    steps = torch.arange(2 * hop, device=source.device, dtype=source.dtype)
    # The margin is room for what the band weights spread backwards in time.
    windows = functional.pad(windows * hann(steps / hop - 1), (hop // 2, 0))
    if torch.jit.is_tracing():
        return tuple(windows @ each for each in _fourier(size, 2 * hop + hop // 2))
    return torch.view_as_real(torch.fft.rfft(windows, size)).unbind(-1)


def _overlap_add(real: Tensor, imaginary: Tensor, hop: int) -> Tensor:
    size = FFT_SIZES[hop * FRAMES_PER_SECOND]
    if torch.jit.is_tracing():
        weights = functional.pad(real.new_full([size // 2 - 1], 2.0), (1, 1), value=1.0) / size
        cosines, sines = _fourier(size, size)
        pieces = (real * weights) @ cosines.T + (imaginary * weights) @ sines.T
    else:
        pieces = torch.fft.irfft(torch.complex(real, imaginary))
    hops = size // hop
    shifted = [
        functional.pad(pieces[..., shift * hop : (shift + 1) * hop], (0, 0, shift, hops - shift))
        for shift in range(hops)
    ]
    lead = hop + hop // 2
    return sum(shifted[1:], shifted[0]).flatten(1)[:, lead : lead - hops * hop]


def _fourier(size: int, samples: int) -> tuple[Tensor, Tensor]:
    """The transform as two matrices `[samples, bins]`: ONNX Runtime's own is far slower."""
    turns = (torch.arange(samples)[:, None] * torch.arange(size // 2 + 1)) % size
    angles = turns.float() * (-2 * torch.pi / size)
    return angles.cos(), angles.sin()

"""Other speakers, rooms, microphones and lines, simulated on the training device."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from phonoscope.audio import SAMPLE_RATE
from phonoscope.recognition.clock import TICK_SAMPLES
from phonoscope.spam.fitting.batches import UNIT_SAMPLES, Batch

NYQUIST = SAMPLE_RATE / 2
HARMONICS = 6


def augment(batch: Batch) -> Tensor:
    """`(batch, samples)` at the batch's speed, each changed in its own way."""
    sources = batch.sources.float()
    samples = batch.targets.labels.shape[1] * TICK_SAMPLES
    size = samples + UNIT_SAMPLES
    sampler = _Sampler(len(sources), sources.device)
    hertz = torch.fft.rfftfreq(size, 1 / SAMPLE_RATE, device=sources.device)
    time = torch.arange(size, device=sources.device) / SAMPLE_RATE

    # Cutting or padding a spectrum resamples it, which changes both tempo and vocal tract.
    spectra = torch.fft.rfft(sources)
    spectra = functional.pad(spectra, (0, len(hertz) - spectra.shape[1]))
    spectra = spectra * _decibels(sampler.chance(0.6) * sampler.curve(5, len(hertz), points=10))
    spectra = spectra * torch.fft.rfft(_room(sampler, time[:UNIT_SAMPLES]), size)
    speech = torch.fft.irfft(spectra, size)
    speech = speech * _decibels(
        sampler.chance(0.4) * sampler.curve(5, size, points=2 + size // 16000)
    )

    level = speech.abs().amax(1, keepdim=True).clamp(min=1e-3) / 6  # roughly that of a vowel
    level = level * batch.softest[:, None]
    noise = sampler.chance(0.45) * _decibels(-sampler.between(10, 45)) * _hiss(sampler, hertz, size)
    noise += sampler.chance(0.12) * _decibels(-sampler.between(5, 35)) * _hum(sampler, time)
    noise += sampler.chance(0.06) * _decibels(sampler.between(-30, 10)) * _tone(sampler, time)
    noise += sampler.chance(0.1) * _decibels(sampler.between(0, 55)) * _thump(sampler, time)
    noise += sampler.chance(0.08) * _decibels(sampler.between(0, 45)) * _clap(sampler, hertz, time)
    noise += (
        sampler.chance(0.06) * _decibels(sampler.between(-10, 20)) * _wind(sampler, hertz, size)
    )
    clicks = torch.rand_like(speech) < sampler.chance(0.08) * 2 / SAMPLE_RATE
    mixed = speech + level * (noise + 3 * clicks * torch.randn_like(speech))

    mixed = torch.fft.irfft(torch.fft.rfft(mixed) * _band(sampler, hertz), size)[:, :samples]
    dither = (
        sampler.chance(0.3) * _decibels(-sampler.between(30, 65)) * level * torch.randn_like(mixed)
    )
    inside = torch.arange(samples, device=sources.device) < batch.lengths[:, None]
    return (mixed + dither) * inside


class _Sampler:
    """Random columns, with a row for each example."""

    def __init__(self, rows: int, device: torch.device) -> None:
        self.rows, self.device = rows, device

    def between(self, low: float, high: float, columns: int = 1) -> Tensor:
        return torch.empty(self.rows, columns, device=self.device).uniform_(low, high)

    def normal(self, columns: int) -> Tensor:
        return torch.randn(self.rows, columns, device=self.device)

    def chance(self, probability: float) -> Tensor:
        return torch.empty(self.rows, 1, device=self.device).bernoulli_(probability)

    def curve(self, spread: float, columns: int, *, points: int) -> Tensor:
        knots = spread * self.normal(points)[:, None]
        return functional.interpolate(knots, columns, mode="linear", align_corners=True)[:, 0]


def _decibels(gain: Tensor) -> Tensor:
    return 10 ** (gain / 20)


def _unit_power(signals: Tensor) -> Tensor:
    return signals / signals.square().mean(1, keepdim=True).sqrt().clamp(min=1e-12)


def _room(sampler: _Sampler, time: Tensor) -> Tensor:
    """Impulse responses: the direct sound, then noise that dies away."""
    tail = (
        sampler.normal(len(time))
        * _decibels(-60 * time / sampler.between(0.1, 0.7))
        * (time > 0.003)
    )
    gain = sampler.chance(0.2) * _decibels(-sampler.between(-2, 16)) / math.sqrt(len(time))
    return (time == 0) + gain * _unit_power(tail)


def _coloured(sampler: _Sampler, colour: Tensor, size: int) -> Tensor:
    return _unit_power(torch.fft.irfft(torch.fft.rfft(sampler.normal(size)) * colour, size))


def _hiss(sampler: _Sampler, hertz: Tensor, size: int) -> Tensor:
    colour = (hertz + 30) ** sampler.between(-1.1, 0.2) * _decibels(
        sampler.curve(4, len(hertz), points=12)
    )
    steady = _coloured(sampler, colour, size)
    return steady * _decibels(sampler.chance(0.3) * sampler.curve(4, size, points=12))


def _harmonics(sampler: _Sampler, time: Tensor, pitch: Tensor, roll_off: Tensor) -> Tensor:
    orders = torch.arange(1, HARMONICS + 1, device=time.device)
    strengths = sampler.between(0, 1, HARMONICS) / orders**roll_off * (pitch * orders < NYQUIST)
    phases = 2 * math.pi * (pitch * orders)[..., None] * time
    return _unit_power((strengths[..., None] * phases.sin()).sum(1))


def _hum(sampler: _Sampler, time: Tensor) -> Tensor:
    pitch = sampler.between(45, 65) * (1 + sampler.chance(0.3))
    return _harmonics(sampler, time, pitch, sampler.between(0, 4))


def _tone(sampler: _Sampler, time: Tensor) -> Tensor:
    """Beeps and test tones, which are as steady as a held vowel but have no formants."""
    pitch, roll_off = (
        100 * 2 ** sampler.between(0, 5),
        sampler.between(1, 3) + 20 * sampler.chance(0.6),
    )
    age = time - sampler.between(-0.3, 0.8) * time[-1]
    return (
        _harmonics(sampler, time, pitch, roll_off) * (age > 0) * (age < 2 ** sampler.between(-3, 3))
    )


def _decay(sampler: _Sampler, time: Tensor, seconds: Tensor) -> Tensor:
    """An envelope that starts anywhere, and falls by 60 dB in `seconds`."""
    age = (time - sampler.between(0, 0.9) * time[-1]).clamp(min=0)
    return (age / sampler.between(0.0005, 0.01)).tanh() * _decibels(-60 * age / seconds)


def _thump(sampler: _Sampler, time: Tensor) -> Tensor:
    ringing = (2 * math.pi * sampler.between(30, 200) * time).sin()
    return ringing * _decay(sampler, time, sampler.between(0.1, 0.8))


def _clap(sampler: _Sampler, hertz: Tensor, time: Tensor) -> Tensor:
    colour = _decibels(sampler.curve(6, len(hertz), points=6))
    return _coloured(sampler, colour, len(time)) * _decay(sampler, time, sampler.between(0.02, 0.2))


def _wind(sampler: _Sampler, hertz: Tensor, size: int) -> Tensor:
    colour = 1 / (1 + (hertz / sampler.between(30, 150)) ** sampler.between(2, 4))
    return _coloured(sampler, colour, size) * _decibels(
        sampler.curve(6, size, points=2 + size // 4000)
    )


def _band(sampler: _Sampler, hertz: Tensor) -> Tensor:
    """Telephones and tapes: gains that fall steeply outside a band."""
    telephone = sampler.chance(0.08)
    high = torch.where(sampler.chance(0.15) > 0, sampler.between(3700, NYQUIST), 2 * NYQUIST)
    high = torch.where(telephone > 0, sampler.between(3300, 3900), high)
    low = torch.where(telephone > 0, sampler.between(150, 350), sampler.between(0, 1) ** 4 * 150)
    steepness = sampler.between(10, 60)
    return torch.sigmoid((high - hertz) / steepness) / (1 + (low / (hertz + 1)) ** 4)

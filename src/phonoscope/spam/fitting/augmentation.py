"""Other speakers, rooms, microphones and lines, simulated on the training device."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from phonoscope.audio import SAMPLE_RATE
from phonoscope.backbone.clock import TICK_SAMPLES
from phonoscope.spam.fitting.scenes import UNIT_SAMPLES, Scenes

NYQUIST = SAMPLE_RATE / 2
HARMONICS = 6


def augment(scenes: Scenes) -> Tensor:
    """`(batch, samples)` at the scenes' speed, each changed in its own way."""
    sources = scenes.sources.float()
    samples = scenes.labels.shape[1] * TICK_SAMPLES
    size = samples + UNIT_SAMPLES
    dice = _Dice(len(sources), sources.device)
    hertz = torch.fft.rfftfreq(size, 1 / SAMPLE_RATE, device=sources.device)
    time = torch.arange(size, device=sources.device) / SAMPLE_RATE

    # Cutting or padding a spectrum resamples it, which changes both tempo and vocal tract.
    spectra = torch.fft.rfft(sources)
    spectra = functional.pad(spectra, (0, len(hertz) - spectra.shape[1]))
    spectra = spectra * _decibels(dice.chance(0.6) * dice.curve(5, len(hertz), points=10))
    spectra = spectra * torch.fft.rfft(_room(dice, time[:UNIT_SAMPLES]), size)
    speech = torch.fft.irfft(spectra, size)
    speech = speech * _decibels(dice.chance(0.4) * dice.curve(5, size, points=2 + size // 16000))

    level = speech.abs().amax(1, keepdim=True).clamp(min=1e-3) / 6  # roughly that of a vowel
    level = level * scenes.softest[:, None]
    noise = dice.chance(0.45) * _decibels(-dice.between(10, 45)) * _hiss(dice, hertz, size)
    noise += dice.chance(0.12) * _decibels(-dice.between(5, 35)) * _hum(dice, time)
    noise += dice.chance(0.06) * _decibels(dice.between(-30, 10)) * _tone(dice, time)
    noise += dice.chance(0.1) * _decibels(dice.between(0, 55)) * _thump(dice, time)
    noise += dice.chance(0.08) * _decibels(dice.between(0, 45)) * _clap(dice, hertz, time)
    noise += dice.chance(0.06) * _decibels(dice.between(-10, 20)) * _wind(dice, hertz, size)
    clicks = torch.rand_like(speech) < dice.chance(0.08) * 2 / SAMPLE_RATE
    mixed = speech + level * (noise + 3 * clicks * torch.randn_like(speech))

    mixed = torch.fft.irfft(torch.fft.rfft(mixed) * _band(dice, hertz), size)[:, :samples]
    dither = dice.chance(0.3) * _decibels(-dice.between(30, 65)) * level * torch.randn_like(mixed)
    inside = torch.arange(samples, device=sources.device) < scenes.lengths[:, None]
    return (mixed + dither) * inside


class _Dice:
    """Random columns, with a row for each scene."""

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


def _room(dice: _Dice, time: Tensor) -> Tensor:
    """Impulse responses: the direct sound, then noise that dies away."""
    tail = dice.normal(len(time)) * _decibels(-60 * time / dice.between(0.1, 0.7)) * (time > 0.003)
    gain = dice.chance(0.2) * _decibels(-dice.between(-2, 16)) / math.sqrt(len(time))
    return (time == 0) + gain * _unit_power(tail)


def _coloured(dice: _Dice, colour: Tensor, size: int) -> Tensor:
    return _unit_power(torch.fft.irfft(torch.fft.rfft(dice.normal(size)) * colour, size))


def _hiss(dice: _Dice, hertz: Tensor, size: int) -> Tensor:
    colour = (hertz + 30) ** dice.between(-1.1, 0.2) * _decibels(
        dice.curve(4, len(hertz), points=12)
    )
    steady = _coloured(dice, colour, size)
    return steady * _decibels(dice.chance(0.3) * dice.curve(4, size, points=12))


def _harmonics(dice: _Dice, time: Tensor, pitch: Tensor, roll_off: Tensor) -> Tensor:
    orders = torch.arange(1, HARMONICS + 1, device=time.device)
    strengths = dice.between(0, 1, HARMONICS) / orders**roll_off * (pitch * orders < NYQUIST)
    phases = 2 * math.pi * (pitch * orders)[..., None] * time
    return _unit_power((strengths[..., None] * phases.sin()).sum(1))


def _hum(dice: _Dice, time: Tensor) -> Tensor:
    pitch = dice.between(45, 65) * (1 + dice.chance(0.3))
    return _harmonics(dice, time, pitch, dice.between(0, 4))


def _tone(dice: _Dice, time: Tensor) -> Tensor:
    """Beeps and test tones, which are as steady as a held vowel but have no formants."""
    pitch, roll_off = 100 * 2 ** dice.between(0, 5), dice.between(1, 3) + 20 * dice.chance(0.6)
    age = time - dice.between(-0.3, 0.8) * time[-1]
    return _harmonics(dice, time, pitch, roll_off) * (age > 0) * (age < 2 ** dice.between(-3, 3))


def _decay(dice: _Dice, time: Tensor, seconds: Tensor) -> Tensor:
    """An envelope that starts anywhere, and falls by 60 dB in `seconds`."""
    age = (time - dice.between(0, 0.9) * time[-1]).clamp(min=0)
    return (age / dice.between(0.0005, 0.01)).tanh() * _decibels(-60 * age / seconds)


def _thump(dice: _Dice, time: Tensor) -> Tensor:
    ringing = (2 * math.pi * dice.between(30, 200) * time).sin()
    return ringing * _decay(dice, time, dice.between(0.1, 0.8))


def _clap(dice: _Dice, hertz: Tensor, time: Tensor) -> Tensor:
    colour = _decibels(dice.curve(6, len(hertz), points=6))
    return _coloured(dice, colour, len(time)) * _decay(dice, time, dice.between(0.02, 0.2))


def _wind(dice: _Dice, hertz: Tensor, size: int) -> Tensor:
    colour = 1 / (1 + (hertz / dice.between(30, 150)) ** dice.between(2, 4))
    return _coloured(dice, colour, size) * _decibels(dice.curve(6, size, points=2 + size // 4000))


def _band(dice: _Dice, hertz: Tensor) -> Tensor:
    """Telephones and tapes: gains that fall steeply outside a band."""
    telephone = dice.chance(0.08)
    high = torch.where(dice.chance(0.15) > 0, dice.between(3700, NYQUIST), 2 * NYQUIST)
    high = torch.where(telephone > 0, dice.between(3300, 3900), high)
    low = torch.where(telephone > 0, dice.between(150, 350), dice.between(0, 1) ** 4 * 150)
    steepness = dice.between(10, 60)
    return torch.sigmoid((high - hertz) / steepness) / (1 + (low / (hertz + 1)) ** 4)

"""Speech to acoustic frames. The envelope follows Morise's CheapTrick."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from phonoscope.tts.vocoder.frames import (
    ENVELOPE,
    FRAMES_PER_SECOND,
    bins_of,
    envelope_hertz,
    hann,
    windows_of,
)

SPEECH_LEVEL = 0.1  # root mean square of the voiced parts, after analysis
POWER_FLOOR = 1e-8
UNVOICED_HERTZ = 160.0
WINDOW_SECONDS = 0.064

QUIETEST_SHARE = 0.06  # of a recording, which is taken for its noise
OVERSUBTRACTION, NOISE_LEFT = 2.0, 0.03

USABLE_BAND = 0.92  # of a file's own bandwidth; its resampling filter took the rest
ROLL_OFF = 0.5e-3  # of log power for each hertz above that, as in wide-band speech


def levelled(waveform: Tensor, hertz: Tensor) -> Tensor:
    """`waveform` at the standard level. `hertz` is its pitch in each frame, 0 where unvoiced."""
    hop = len(waveform) // len(hertz)
    power, voiced = windows_of(waveform, 2 * hop, hop)[: len(hertz)].var(1), hertz > 0
    level = (power[voiced] if voiced.any() else power).mean().sqrt()
    return waveform * SPEECH_LEVEL / (level + 1e-6)


def denoised(waveforms: Tensor, rate: int) -> Tensor:
    """`[batch, samples]` less each one's steady noise, which a voice would learn to repeat."""
    size = 4 * rate // FRAMES_PER_SECOND
    window = torch.hann_window(size, device=waveforms.device)
    spectra = torch.stft(waveforms, size, size // 4, window=window, return_complex=True)
    # Smoothed, or else what is left of the noise twitters.
    power = functional.avg_pool2d(spectra.abs().square(), (5, 3), 1, (2, 1), False, False)
    count = math.ceil(QUIETEST_SHARE * power.shape[2])
    quietest = (power + POWER_FLOOR).log().mean(1).topk(count, largest=False).indices
    noise = power.take_along_dim(quietest[:, None], 2).mean(2, keepdim=True)
    kept = (1 - OVERSUBTRACTION * noise / (power + 1e-12)).clamp(min=NOISE_LEFT).sqrt()
    return torch.istft(spectra * kept, size, size // 4, window=window, length=waveforms.shape[1])


def analyze(waveforms: Tensor, hertz: Tensor, rate: int) -> Tensor:
    """`[batch, samples]`, levelled, and their pitch -> `[batch, frames, FRAME_SIZE]`."""
    size = round(WINDOW_SECONDS * rate)
    windows = windows_of(waveforms, size, rate // FRAMES_PER_SECOND)
    log_pitch = torch.from_numpy(np.stack([*map(_unbroken, hertz.cpu().numpy())])).to(waveforms)
    voiced = (hertz > 0)[..., None]
    hertz = torch.where(voiced, hertz[..., None], UNVOICED_HERTZ)
    envelope, periodicity = _envelope(windows, hertz, rate), _periodicity(windows, hertz, rate)
    return torch.cat([envelope, periodicity * voiced, voiced, log_pitch[..., None]], -1)


def widened(frames: Tensor, rate: int, recorded_rate: int) -> Tensor:
    """Frames of a narrower recording, their envelope carried on up to the top of `rate`."""
    if recorded_rate >= rate:
        return frames
    hertz, frames = torch.from_numpy(envelope_hertz(rate)).float(), frames.clone()
    known = int((hertz <= USABLE_BAND * recorded_rate / 2).sum())
    edge = frames[:, known - 3 : known].mean(1, keepdim=True)
    frames[:, known : ENVELOPE.stop] = edge - ROLL_OFF * (hertz[known:] - hertz[known - 2])
    return frames


def _unbroken(hertz: np.ndarray) -> np.ndarray:
    """Log pitch, drawn straight through the unvoiced frames."""
    if not len(known := np.flatnonzero(hertz)):
        return np.full(len(hertz), math.log(UNVOICED_HERTZ), np.float32)
    return np.interp(np.arange(len(hertz)), known, np.log(hertz[known])).astype(np.float32)


def _spectrum(windows: Tensor, hertz: Tensor, rate: int, periods_ahead: float = 0.0) -> Tensor:
    """The spectrum under a window that is three pitch periods long."""
    size = windows.shape[-1]
    periods = (torch.arange(size, device=hertz.device) - size // 2) * (hertz / rate)
    window = hann((periods - periods_ahead) / 1.5)
    offset = (windows * window).sum(-1, keepdim=True) / window.sum(-1, keepdim=True)
    return torch.fft.rfft((windows - offset) * window / window.norm(dim=-1, keepdim=True))


def _sinc(values: Tensor) -> Tensor:
    """Several times as quick as `torch.sinc` on a CPU."""
    turns = torch.pi * values.abs().clamp(min=1e-9)
    return turns.sin() / turns


def _power(spectrum: Tensor) -> Tensor:
    return spectrum.real.square() + spectrum.imag.square()


def _envelope(windows: Tensor, hertz: Tensor, rate: int) -> Tensor:
    size = windows.shape[-1]
    bins = bins_of(rate, size, hertz.device)
    power = _power(_spectrum(windows, hertz, rate))
    mirrored = ((hertz - bins.hertz) * (size / rate)).round().long().clamp(min=0)
    power = power + power.gather(-1, mirrored) * (hertz > bins.hertz)
    lags = torch.fft.fftfreq(size, 1 / size, device=hertz.device) * (hertz / rate)
    # Double precision, since the smoothing sums powers that lie ten orders of magnitude apart.
    smooth = torch.fft.rfft(torch.fft.irfft(power.double()) * _sinc(lags.double() * 2 / 3))
    cepstrum = torch.fft.irfft((smooth.real.float().clamp(min=0) + POWER_FLOOR).log())
    lifter = _sinc(lags) * (1.3 - 0.3 * torch.cos(2 * torch.pi * lags))
    return torch.fft.rfft(cepstrum * lifter).real @ bins.envelope_fit


def _periodicity(windows: Tensor, hertz: Tensor, rate: int) -> Tensor:
    """How alike each band is, from one pitch period to the next: 0..1."""
    bins = bins_of(rate, windows.shape[-1], hertz.device)
    early, late = (_spectrum(windows, hertz, rate, ahead) for ahead in (-0.5, 0.5))
    turn = 2 * torch.pi * bins.hertz / hertz
    cross = late * early.conj() * torch.complex(turn.cos(), turn.sin())
    bands = bins.bands.T
    powers = (_power(early) @ bands) * (_power(late) @ bands)
    return torch.hypot(cross.real @ bands, cross.imag @ bands) / (powers.sqrt() + 1e-12)

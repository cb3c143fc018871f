"""A speaker's timbre from a reference recording."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file
from transformers import AutoFeatureExtractor, AutoModelForAudioXVector
from transformers.audio_utils import mel_filter_bank

from phonoscope.acoustics.pitch import strongest_periods
from phonoscope.audio import SAMPLE_RATE
from phonoscope.errors import PhonoscopeError

Vector = NDArray[np.float32]

SPECTRAL_WEIGHTS = Path(__file__).with_name("timbre.safetensors")
WINDOW, HOP, FFT_SIZE, BANDS, PITCH_BINS = 640, 320, 1024, 48, 16
LOWEST_PITCH, HIGHEST_PITCH = 60, 400
SHORTEST_REFERENCE = SAMPLE_RATE // 5
LONGEST_REFERENCE = 120 * SAMPLE_RATE  # Timbre has settled long before this, so the rest is unread.
SILENT_PEAK = 1e-4


class TimbreEncoder(Protocol):
    """Anything that turns mono 16 kHz sound into a unit vector of `size` values."""

    name: str
    size: int

    def __call__(self, waveform: Vector) -> Vector: ...


class SpectralTimbre:
    """Long-term spectrum and pitch, projected on the directions that best part speakers."""

    name = "spectral"

    def __init__(self) -> None:
        weights = load_file(SPECTRAL_WEIGHTS)
        self.mean, self.projection = weights["mean"], weights["projection"]
        self.size = self.projection.shape[1]

    def __call__(self, waveform: Vector) -> Vector:
        return _unit((voice_statistics(waveform) - self.mean) @ self.projection)


class XVectorTimbre:
    """A speaker verification model that `AutoModelForAudioXVector` loads."""

    def __init__(self, name: str) -> None:
        try:
            self.model = AutoModelForAudioXVector.from_pretrained(name).eval()
            self.extractor = AutoFeatureExtractor.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise PhonoscopeError(
                f"The timbre encoder {name!r} is neither 'spectral' nor an x-vector model: {error}"
            ) from error
        self.name, self.size = name, self.model.config.xvector_output_dim

    @torch.inference_mode()
    def __call__(self, waveform: Vector) -> Vector:
        sound = _reference(waveform)
        sound = np.resize(sound, max(len(sound), SAMPLE_RATE))  # Its convolutions need the room.
        inputs = self.extractor(sound, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        return _unit(self.model(**inputs).embeddings[0].float().numpy())


def load_timbre_encoder(name: str = "spectral") -> TimbreEncoder:
    """ "spectral", or the Hub id or folder of an x-vector model."""
    return SpectralTimbre() if name == SpectralTimbre.name else XVectorTimbre(name)


def average_timbre(vectors: Sequence[Vector] | Vector) -> Vector:
    """One steadier timbre from several recordings of a speaker."""
    return _unit(np.mean(vectors, axis=0))


def voice_statistics(waveform: Vector) -> Vector:
    """Mean and spread of the log mel spectrum, and a histogram of pitch, whatever the level."""
    frames = torch.tensor(_reference(waveform), dtype=torch.float32).unfold(0, WINDOW, HOP)
    frames = frames - frames.mean(dim=1, keepdim=True)
    energy = frames.square().mean(dim=1)
    frames = frames[energy >= energy.topk(len(energy) // 50 + 1).values[-1] / 300]
    spectra = torch.fft.rfft(frames * torch.hann_window(WINDOW), FFT_SIZE)
    power = spectra.real.square() + spectra.imag.square()
    bands = power @ _mel_filters()
    bands = (bands / bands.mean() + 1e-6).log()
    shape = bands - bands.mean(dim=1, keepdim=True)

    shortest, longest = SAMPLE_RATE // HIGHEST_PITCH, SAMPLE_RATE // LOWEST_PITCH
    periods, likeness = strongest_periods(power.numpy(), shortest, longest)
    octaves = torch.from_numpy(np.log2(SAMPLE_RATE / periods[likeness > 0.45])).float()
    centres = torch.linspace(np.log2(LOWEST_PITCH), np.log2(HIGHEST_PITCH), PITCH_BINS)
    pitch = (-(((octaves[:, None] - centres) / 0.25) ** 2)).exp().sum(dim=0) / max(1, len(octaves))
    return torch.cat([shape.mean(dim=0), shape.std(dim=0, correction=0), 4 * pitch]).numpy()


@cache
def _mel_filters() -> torch.Tensor:
    filters = mel_filter_bank(FFT_SIZE // 2 + 1, BANDS, 60, 7000, SAMPLE_RATE)
    return torch.from_numpy(filters).float()


def _reference(waveform: Vector) -> Vector:
    sound = waveform[:LONGEST_REFERENCE]
    if len(sound) < SHORTEST_REFERENCE:
        raise PhonoscopeError("The recording is too short to show a voice: it needs 0.2 s.")
    if not np.ptp(sound) > SILENT_PEAK:
        raise PhonoscopeError("The recording is silent, so it shows no voice.")
    return sound


def _unit(vector: Vector) -> Vector:
    return (vector / np.linalg.norm(vector)).astype(np.float32)

"""What the paper's segmenter needs beside the activation map."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers.audio_utils import mel_filter_bank, window_function

from phonoscope.audio import SAMPLE_RATE
from phonoscope.backbone.spectrogram import WINDOW_SAMPLES
from phonoscope.recognition.clock import TICK_SAMPLES
from phonoscope.spam.configuration_spam import SpamConfig

BANDS = 40
FFT_SIZE = 512
PREEMPHASIS = 0.97
LOWEST_HERTZ = 20


class PaperHeads(nn.Module):
    """The map from a frame to the previous segment's activations, and Kaldi's filter bank."""

    def __init__(self, config: SpamConfig) -> None:
        super().__init__()
        self.previous = nn.Linear(config.hidden_size, len(config.channels), bias=False)

    def forward(self, frames: Tensor, waveforms: Tensor) -> tuple[Tensor, Tensor]:
        """`(batch, frames, channels)` predictions and `(batch, ticks, 40)` log energies."""
        window, filters = (torch.from_numpy(each).to(waveforms.device) for each in _kaldi())
        overhang = (WINDOW_SAMPLES - TICK_SAMPLES) // 2  # centres each window on its tick
        padded = nn.functional.pad(waveforms.float(), (overhang, overhang), mode="reflect")
        pieces = padded.unfold(1, WINDOW_SAMPLES, TICK_SAMPLES)
        pieces = pieces - pieces.mean(-1, keepdim=True)
        pieces = pieces - PREEMPHASIS * torch.cat([pieces[..., :1], pieces[..., :-1]], -1)
        energies = torch.fft.rfft(pieces * window, FFT_SIZE).abs().square() @ filters
        return self.previous(frames), energies.clamp(min=torch.finfo(torch.float32).eps).log()


@cache
def _kaldi() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    window = window_function(WINDOW_SAMPLES, "povey", periodic=False)
    filters = mel_filter_bank(
        FFT_SIZE // 2 + 1,
        BANDS,
        LOWEST_HERTZ,
        SAMPLE_RATE / 2,
        SAMPLE_RATE,
        mel_scale="kaldi",
        triangularize_in_mel_space=True,
    )
    return window.astype(np.float32), filters.astype(np.float32)

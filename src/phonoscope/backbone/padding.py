"""Padding to whole frames, and the masks that keep it from being heard."""

import torch
from torch import Tensor

from phonoscope.recognition.clock import FRAME_SAMPLES, TICKS_PER_FRAME, frame_count

# Encoders hear 400 samples for each frame, so this much on either side centres them.
CENTRING_SAMPLES = 40


def pad_to_frames(waveforms: Tensor) -> Tensor:
    """`(batch, samples)` with zeros added up to a whole number of frames."""
    samples = waveforms.shape[1]
    return torch.nn.functional.pad(waveforms, (0, frame_count(samples) * FRAME_SAMPLES - samples))


def frame_mask(lengths: Tensor | None, frames: int) -> Tensor | None:
    """`(batch, frames, 1)`, true where a frame holds audio, from lengths in samples."""
    if lengths is None:
        return None
    return (torch.arange(frames, device=lengths.device) < frame_count(lengths)[:, None])[..., None]


def tick_mask(mask: Tensor | None) -> Tensor | None:
    """A frame mask at the spectrogram's rate."""
    return None if mask is None else mask.repeat_interleave(TICKS_PER_FRAME, dim=1)


def with_neighbours(frames: Tensor, mask: Tensor | None, distance: int = 1) -> Tensor:
    """`(batch, time, 3 * width)`: each frame between its two neighbours, zero past the ends.

    A linear layer on this is a kernel-3 convolution, in the form that int8 runtimes are fast at.
    """
    if mask is not None:
        frames = frames * mask
    padded = torch.nn.functional.pad(frames, (0, 0, distance, distance))
    return torch.cat([padded[:, : -2 * distance], frames, padded[:, 2 * distance :]], dim=-1)

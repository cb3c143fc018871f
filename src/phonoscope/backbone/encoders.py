"""Two families of speech encoder behind one interface."""

from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.backbone.padding import (
    CENTRING_SAMPLES,
    frame_mask,
    pad_to_frames,
    tick_mask,
    with_neighbours,
)
from phonoscope.backbone.spectrogram import Spectrogram
from phonoscope.recognition.clock import FRAME_SAMPLES, frame_count


class Backbone(nn.Module):
    """A frozen encoder whose results never depend on what else is in the batch.

    Attributes:
        encoder: The transformers model, already cut.
        revision: The Hub commit that it came from, if any.
    """

    def __init__(self, encoder: Any, revision: str | None = None) -> None:
        super().__init__()
        self.encoder = encoder.requires_grad_(False)
        self.revision = revision
        self.hidden_size: int = encoder.config.hidden_size
        self.eval()

    @property
    def layers(self) -> nn.ModuleList:
        """The transformer layers, lowest first."""
        raise NotImplementedError

    def hidden_states(self, waveforms: Tensor, lengths: Tensor | None = None) -> list[Tensor]:
        """`(batch, frames, hidden_size)` before the first layer and after each.

        Args:
            waveforms: `(batch, samples)`, a whole number of frames, zero past each length.
            lengths: `(batch,)` samples, or None if nothing is padding.
        """
        raise NotImplementedError

    def forward(self, waveforms: Tensor, lengths: Tensor | None = None) -> Tensor:
        """`(batch, frames, hidden_size)` at the cut, from `(batch, samples)` at 16 kHz."""
        return self.hidden_states(pad_to_frames(waveforms), lengths)[-1]

    def train(self, mode: bool = True) -> Self:
        # Dropout, masking and LayerDrop would make a frozen encoder random.
        return super().train(False)


class WhisperBackbone(Backbone):
    """Whisper's encoder, run on a clip's own length instead of 30 seconds."""

    def __init__(self, encoder: Any, revision: str | None = None) -> None:
        super().__init__(encoder, revision)
        self.spectrogram = Spectrogram(encoder.config.num_mel_bins)

    @property
    def layers(self) -> nn.ModuleList:
        return self.encoder.layers

    def hidden_states(self, waveforms: Tensor, lengths: Tensor | None = None) -> list[Tensor]:
        mask = frame_mask(lengths, waveforms.shape[1] // FRAME_SAMPLES)
        return self.encode(self.spectrogram(waveforms, mask), mask)

    def encode(self, spectrogram: Tensor, mask: Tensor | None) -> list[Tensor]:
        """`hidden_states`, from a spectrogram that the caller already has."""
        ticks = tick_mask(mask)
        states = _convolve(self.encoder.conv1, with_neighbours(spectrogram, ticks))
        states = _convolve(self.encoder.conv2, with_neighbours(states, ticks)[:, ::2])
        found = [states + self.encoder.embed_positions.weight[: states.shape[1]]]
        hidden = (
            None if mask is None else (~mask.transpose(1, 2)[:, None] * -1e4).to(found[0].dtype)
        )
        for layer in self.layers:
            found.append(layer(found[-1], hidden))
        return [*found[:-1], self.encoder.layer_norm(found[-1])]


def _convolve(convolution: nn.Conv1d, neighbours: Tensor) -> Tensor:
    weight = convolution.weight.transpose(1, 2).flatten(1)
    return functional.gelu(functional.linear(neighbours.to(weight.dtype), weight, convolution.bias))


class WaveformBackbone(Backbone):
    """wav2vec2, WavLM or HuBERT."""

    @property
    def layers(self) -> nn.ModuleList:
        return self.encoder.encoder.layers

    def hidden_states(self, waveforms: Tensor, lengths: Tensor | None = None) -> list[Tensor]:
        if lengths is None:
            return self._encode(waveforms)
        # Group norm sees padding even under a mask, so each clip goes through alone.
        frames = waveforms.shape[1] // FRAME_SAMPLES
        clips = [
            self._encode(waveform[None, : frame_count(length) * FRAME_SAMPLES])
            for waveform, length in zip(waveforms, lengths.tolist(), strict=True)
        ]
        return [
            torch.cat([functional.pad(clip, (0, 0, 0, frames - clip.shape[1])) for clip in layer])
            for layer in zip(*clips, strict=True)
        ]

    def _encode(self, waveforms: Tensor) -> list[Tensor]:
        if self.encoder.config.normalize_waveform:
            waveforms = waveforms - waveforms.mean(1, keepdim=True)
            waveforms = waveforms / (waveforms.square().mean(1, keepdim=True) + 1e-7).sqrt()
        centred = functional.pad(waveforms, (CENTRING_SAMPLES, CENTRING_SAMPLES))
        output = self.encoder(centred.to(self.encoder.dtype), output_hidden_states=True)
        return [*output.hidden_states[:-1], output.last_hidden_state]

"""The Parrot-style back end: text to units with durations, and units to a speaker's sound."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.tts import source_filter
from phonoscope.tts.backend import Backend
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.layers import STYLE_SIZE, Stack, Style
from phonoscope.tts.source_filter import ENVELOPE, FRAME_SIZE, PITCH
from phonoscope.tts.units import Codebook
from phonoscope.tts.voices import FRAME_SCALE, mean_frame

FRAMES_PER_UNIT = 2
LONGEST_SYMBOL = 40  # units
OUTPUT_GAIN = 0.6  # Pulses are peakier than speech of the same power.
FORMANT_WIDTH = 11  # channels of the envelope


class Prediction(NamedTuple):
    latents: Tensor  # [batch, units, unit_size]
    logits: Tensor  # [batch, units, unit_count]
    contour: Tensor  # [batch, units], pitch relative to the voice's
    mask: Tensor  # [batch, units]


class TextToUnits(nn.Module):
    """The only part that learns from text. It predicts durations, latents, units and pitch."""

    def __init__(self, config: SparcleTtsConfig) -> None:
        super().__init__()
        width, dropout = config.hidden_size, config.dropout
        self.style = nn.Sequential(Style(), nn.Dropout(dropout), nn.Linear(STYLE_SIZE, width))
        self.encoder = Stack(width, config.text_layers, dropout=dropout)
        self.timing = Stack(width, 1, kernel=5, dropout=2 * dropout)
        self.duration = nn.Linear(width, 1)
        self.progress = nn.Linear(4, width)
        self.decoder = Stack(width, config.frame_layers, dropout=dropout)
        self.point = nn.Linear(width, config.unit_size)
        self.sound = nn.Linear(width, config.unit_size)
        self.unit_bias = nn.Parameter(torch.zeros(config.unit_count))
        self.pitch = nn.Linear(width, 1)

    def encode(self, vectors: Tensor, mask: Tensor, profiles: Tensor) -> tuple[Tensor, Tensor]:
        """States `[batch, symbols, width]`, and the log of each symbol's duration in units."""
        states = self.encoder(vectors + self.style(profiles)[:, None], mask)
        return states, self.duration(self.timing(states, mask))[..., 0] + 1

    def decode(
        self, states: Tensor, durations: Tensor, times: Tensor, centroids: Tensor
    ) -> Prediction:
        """What is heard at `times[batch, units]`."""
        ends = durations.cumsum(1)
        mask = times < ends[:, -1:]
        owners = torch.searchsorted(ends, times, right=True).clamp(max=ends.shape[1] - 1)
        length = durations.gather(1, owners).clamp(min=1)
        left = (ends.gather(1, owners) - times - 0.5).clamp(min=0)
        progress = [
            2 * left / length - 1,
            (-left / 2).exp(),
            ((left - length) / 2).exp(),
            length.log() - 1,
        ]
        spread = states.gather(1, owners[..., None].expand(-1, -1, states.shape[2]))
        hidden = self.decoder(spread + self.progress(torch.stack(progress, -1).to(states)), mask)
        # Scoring units by their centroids lets minutes of speech teach a thousand classes.
        logits = functional.linear(self.sound(hidden) / 4, centroids, self.unit_bias)
        return Prediction(self.point(hidden), logits, self.pitch(hidden)[..., 0], mask)


class UnitDecoder(nn.Module):
    """Latents, a contour and a voice to acoustic frames. It never sees text."""

    scale: Tensor

    def __init__(self, config: SparcleTtsConfig) -> None:
        super().__init__()
        width = config.hidden_size
        self.register_buffer("scale", FRAME_SCALE.clone())
        self.style = Style()
        self.units = nn.Linear(config.unit_size, width)
        self.melody = nn.Linear(1, width)
        self.stack = Stack(width, config.decoder_layers, dropout=0.05, styled=True)
        self.frames = nn.Linear(width, FRAMES_PER_UNIT * FRAME_SIZE)

    def forward(self, latents: Tensor, contour: Tensor, mask: Tensor, profiles: Tensor) -> Tensor:
        """`[batch, time, unit_size]` -> `[batch, 2 * time, FRAME_SIZE]`, as `relative` frames."""
        hidden = self.units(latents) + self.melody(contour[..., None])
        hidden = self.stack(hidden, mask, self.style(profiles))
        frames = self.frames(hidden).float().unflatten(2, (FRAMES_PER_UNIT, FRAME_SIZE))
        return (frames + functional.pad(contour[..., None, None], (FRAME_SIZE - 1, 0))).flatten(
            1, 2
        )

    def relative(self, frames: Tensor, profiles: Tensor) -> Tensor:
        """Frames as departures from the voice's mean, which carries over to unseen voices."""
        return (frames - mean_frame(profiles)[:, None]) / self.scale

    def absolute(self, frames: Tensor, profiles: Tensor) -> Tensor:
        return frames * self.scale + mean_frame(profiles)[:, None]


def contour_of(relative_frames: Tensor) -> Tensor:
    """`[batch, units]`: the broad course of pitch, without the ripple that consonants cause."""
    pitch = relative_frames[:, None, :, PITCH].clamp(-3, 3)
    return functional.avg_pool1d(pitch, 12, FRAMES_PER_UNIT, 5, count_include_pad=False)[:, 0]


class Parrot(Backend):
    def __init__(self, config: SparcleTtsConfig) -> None:
        super().__init__()
        self.config = config
        self.codebook = Codebook(config.unit_backbone_size, config.unit_size, config.unit_count)
        self.text_to_units = TextToUnits(config)
        self.unit_decoder = UnitDecoder(config)

    def synthesize(
        self, vectors: Tensor, mask: Tensor, profiles: Tensor, speed: float
    ) -> list[Tensor]:
        states, log_durations = self.text_to_units.encode(vectors, mask, profiles)
        wanted = log_durations.float().exp().clamp(1, LONGEST_SYMBOL) * mask / self.config.pace
        ends = wanted.cumsum(1).round().long()  # Rounding the ends keeps the tempo exact.
        durations = ends.diff(prepend=ends.new_zeros(len(ends), 1))
        times = torch.arange(int(ends.max()), device=ends.device).repeat(len(ends), 1)
        config, centroids = self.config, self.codebook.centroids
        latents, logits, contour, mask = self.text_to_units.decode(
            states, durations, times, centroids
        )
        if config.unit_share:
            likely = (logits / max(config.unit_temperature, 1e-3)).softmax(-1) @ centroids
            latents = latents.lerp(likely, config.unit_share)
        latents = latents * config.articulation
        return self._vocode(latents, contour * config.intonation, mask, profiles, speed)

    def resynthesize(self, latents: Tensor, frames: Tensor, profile: Tensor) -> Tensor:
        """Real speech through its latents, units and contour: the ceiling for any text."""
        contour = contour_of(self.unit_decoder.relative(frames[None], profile[None]))
        mask = torch.ones_like(contour, dtype=torch.bool)
        nearest = self.codebook.centroids[self.codebook.nearest(latents)]
        latents = latents.lerp(nearest, self.config.unit_share)
        return self._vocode(latents[None], contour, mask, profile[None])[0]

    def _vocode(
        self, latents: Tensor, contour: Tensor, mask: Tensor, profiles: Tensor, speed: float = 1
    ) -> list[Tensor]:
        frames = self.unit_decoder(latents, contour, mask, profiles)
        frames[..., ENVELOPE] += self.config.sharpening * _formants(frames[..., ENVELOPE])
        frames = self.unit_decoder.absolute(frames, profiles)
        lengths = (mask.sum(1) * FRAMES_PER_UNIT).tolist()
        return [
            source_filter.synthesize(_stretched(each[:length], speed)) * OUTPUT_GAIN
            for each, length in zip(frames, lengths, strict=True)
        ]


def _formants(envelopes: Tensor) -> Tensor:
    """`[batch, time, channels]`, less its broad slope."""
    padded = functional.pad(envelopes, (FORMANT_WIDTH // 2,) * 2, mode="replicate")
    return envelopes - functional.avg_pool1d(padded, FORMANT_WIDTH, 1)


def _stretched(frames: Tensor, speed: float) -> Tensor:
    """Done last, since the networks take unusually long sounds for emphasis and raise the pitch."""
    count = max(1, round(len(frames) / speed))
    return functional.interpolate(frames.T[None], count, mode="linear")[0].T

"""The Parrot-style back end: text to units with durations, and units to a speaker's sound."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.tts.backend import Backend, Delivery
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.layers import STYLE_SIZE, Stack, Style
from phonoscope.tts.parrot.units import Codebook
from phonoscope.tts.vocoder.frames import ENVELOPE, FRAME_SIZE, FRAMES_PER_SECOND, PITCH
from phonoscope.tts.vocoder.source_filter import source_filter
from phonoscope.tts.voices import FRAME_SCALE, mean_frame

FRAMES_PER_UNIT = 2
LONGEST_SYMBOL = 40  # units
OUTPUT_GAIN = 0.6  # Pulses are peakier than speech of the same power.
FORMANT_WIDTH = 11  # channels of the envelope
NOISE_FRAMES = 128  # after which the noise repeats, unheard
# In the contour's measure, where 1 is 4.3 semitones above the voice's mean.
RISE_FROM, RISE_TO, QUESTION_LIFT = -0.2, 2.0, 0.15
EXCLAMATION_LIFT, EXCLAMATION_RANGE, EXCLAMATION_GAIN = 0.6, 1.5, 1.25


class Prediction(NamedTuple):
    latents: Tensor  # [batch, units, unit_size]
    sounds: Tensor  # [batch, units, unit_size], which `unit_logits` scores
    contour: Tensor  # [batch, units], pitch relative to the voice's
    mask: Tensor  # [batch, units]
    owners: Tensor  # [batch, units], their symbols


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

    def encode(
        self, vectors: Tensor, mask: Tensor | None, profiles: Tensor
    ) -> tuple[Tensor, Tensor]:
        """States `[batch, symbols, width]`, and the log of each symbol's duration in units."""
        states = self.encoder(vectors + self.style(profiles)[:, None], mask)
        return states, self.duration(self.timing(states, mask))[..., 0] + 1

    def decode(self, states: Tensor, durations: Tensor, times: Tensor) -> Prediction:
        """What is heard at `times[batch, units]`."""
        ends = durations.cumsum(1)
        mask = times < ends[:, -1:]
        owners = (times[..., None] >= ends[:, None, :-1]).sum(2)
        length = durations.gather(1, owners).clamp(min=1).float()
        left = (ends.gather(1, owners) - times - 0.5).clamp(min=0)
        progress = [
            2 * left / length - 1,
            (-left / 2).exp(),
            ((left - length) / 2).exp(),
            length.log() - 1,
        ]
        spread = states.gather(1, owners[..., None].expand(-1, -1, states.shape[2]))
        hidden = self.decoder(spread + self.progress(torch.stack(progress, -1).to(states)), mask)
        contour = self.pitch(hidden)[..., 0]
        return Prediction(self.point(hidden), self.sound(hidden), contour, mask, owners)

    def unit_logits(self, sounds: Tensor, centroids: Tensor) -> Tensor:
        """Scoring units by their centroids lets minutes of speech teach a thousand classes."""
        return functional.linear(sounds / 4, centroids, self.unit_bias)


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

    def forward(
        self, latents: Tensor, contour: Tensor, mask: Tensor | None, profiles: Tensor
    ) -> Tensor:
        """`[batch, time, unit_size]` -> `[batch, 2 * time, FRAME_SIZE]`, as `relative` frames."""
        hidden = self.units(latents) + self.melody(contour[..., None])
        hidden = self.stack(hidden, mask, self.style(profiles))
        lift = functional.pad(contour[..., None], (FRAME_SIZE - 1, 0)).repeat(1, 1, FRAMES_PER_UNIT)
        return (self.frames(hidden).float() + lift).reshape(latents.shape[0], -1, FRAME_SIZE)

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
        # Drawn once, so that torch and the exported graph say the same.
        shape = NOISE_FRAMES, config.sampling_rate // FRAMES_PER_SECOND
        generator = torch.Generator().manual_seed(0)
        self.noise = torch.randn(
            shape, generator=generator, device="cpu", dtype=torch.float32
        ).numpy()

    def synthesize(self, vectors: Tensor, profile: Tensor, delivery: Delivery) -> Tensor:
        config, centroids = self.config, self.codebook.centroids
        states, log_durations = self.text_to_units.encode(vectors, None, profile)
        wanted = log_durations.exp().clamp(config.shortest_symbol, LONGEST_SYMBOL) / config.pace
        ends = wanted.cumsum(1).round().clamp(min=1).long()  # Rounding the ends keeps the tempo.
        durations = ends - functional.pad(ends[:, :-1], (1, 0))
        times = torch.arange(ends[0, -1], device=ends.device)[None]  # type: ignore[call-overload]
        latents, sounds, contour, _, owners = self.text_to_units.decode(states, durations, times)
        if config.unit_share:
            logits = self.text_to_units.unit_logits(sounds, centroids)
            likely = (logits / max(config.unit_temperature, 1e-3)).softmax(-1) @ centroids
            latents = latents + config.unit_share * (likely - latents)
        contour = _intoned(contour * config.intonation, delivery.rise[owners], delivery.emphasis)
        samples = self._vocode(latents * config.articulation, contour, profile, delivery.speed)
        return samples * (1 + (EXCLAMATION_GAIN - 1) * delivery.emphasis)

    def resynthesize(self, latents: Tensor, frames: Tensor, profile: Tensor) -> Tensor:
        """Real speech through its latents, units and contour: the ceiling for any text."""
        contour = contour_of(self.unit_decoder.relative(frames[None], profile[None]))
        nearest = self.codebook.centroids[self.codebook.nearest(latents)]
        latents = latents.lerp(nearest, self.config.unit_share)
        return self._vocode(latents[None], contour, profile[None], contour.new_ones(()))

    def _vocode(self, latents: Tensor, contour: Tensor, profile: Tensor, speed: Tensor) -> Tensor:
        frames = self.unit_decoder(latents, contour, None, profile)
        peaks = self.config.sharpening * _formants(frames[..., ENVELOPE])
        frames = frames + functional.pad(peaks, (0, FRAME_SIZE - ENVELOPE.stop))
        return self.sound(_stretched(self.unit_decoder.absolute(frames, profile)[0], speed))

    def sound(self, frames: Tensor) -> Tensor:
        """`[frames, FRAME_SIZE]` -> `[samples]`. The same frames always give the same sound."""
        noise = torch.from_numpy(self.noise)[torch.arange(frames.shape[0]) % NOISE_FRAMES]
        return source_filter(frames[None], noise[None].to(frames))[0] * OUTPUT_GAIN


def _intoned(contour: Tensor, rise: Tensor, emphasis: Tensor) -> Tensor:
    """`[1, units]`. An exclamation is higher and wider, and a question climbs at its end."""
    contour = contour + emphasis * (EXCLAMATION_LIFT + (EXCLAMATION_RANGE - 1) * contour)
    total = rise.sum(1, keepdim=True)
    progress = rise.cumsum(1) / total.clamp(min=1e-3)
    climb = RISE_FROM + (RISE_TO - RISE_FROM) * progress**1.3
    contour = contour + QUESTION_LIFT * (total > 0)
    return contour + (4 * progress).clamp(max=1) * (climb - contour)


def _formants(envelopes: Tensor) -> Tensor:
    """`[batch, time, channels]`, less its broad slope."""
    padded = functional.pad(envelopes, (FORMANT_WIDTH // 2,) * 2, mode="replicate")
    return envelopes - functional.avg_pool1d(padded, FORMANT_WIDTH, 1)


def _stretched(frames: Tensor, speed: Tensor) -> Tensor:
    """Done last, since the networks take unusually long sounds for emphasis and raise the pitch."""
    length = torch.ones_like(frames[:, 0]).sum()
    count = (length / speed).round().clamp(min=1)
    steps = torch.arange(count.long(), device=frames.device)  # type: ignore[call-overload]
    places = ((steps + 0.5) * (length / count) - 0.5).clamp(min=0)
    earlier, later = frames[places.long()], frames[torch.minimum(places + 1, length - 1).long()]
    return earlier + (places - places.floor())[:, None] * (later - earlier)

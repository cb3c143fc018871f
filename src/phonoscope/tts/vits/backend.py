"""The networks of VITS. The posterior encoder, flow and duration predictor are transformers'."""

from dataclasses import asdict, dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import VitsConfig
from transformers.models.vits.modeling_vits import (
    VitsDurationPredictor,
    VitsPosteriorEncoder,
    VitsResidualCouplingBlock,
)

from phonoscope.tts.backend import Backend, Delivery
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.layers import STYLE_SIZE, Stack, Style
from phonoscope.tts.vocoder.frames import FRAMES_PER_SECOND

MEL_BANDS = 80
SPECTRA_PER_FRAME = 2
WINDOW_SECONDS = 0.032
LONGEST_SYMBOL = 100  # frames


@dataclass(frozen=True)
class VitsSettings:
    """What `config.vits` holds. Latents are 20 ms apart."""

    width: int = 128
    latent_size: int = 48
    posterior_layers: int = 4
    flows: int = 4
    flow_layers: int = 2
    decoder_width: int = 256
    decoder_layers: int = 6
    noise_scale: float = 0.5


class WaveformDecoder(nn.Module):
    """Predicts short-time spectra and inverts them, at a small share of HiFi-GAN's cost."""

    def __init__(self, settings: VitsSettings, rate: int) -> None:
        super().__init__()
        self.hop, self.size = rate // FRAMES_PER_SECOND, round(WINDOW_SECONDS * rate)
        width = settings.decoder_width
        self.entry = nn.Linear(settings.latent_size, width)
        self.stack = Stack(width, settings.decoder_layers, kernel=5, styled=True)
        self.spectra = nn.Linear(width, SPECTRA_PER_FRAME * (self.size + 2))

    def forward(self, latents: Tensor, style: Tensor) -> Tensor:
        """`[batch, latent_size, frames]`, with no padding -> `[batch, samples]`."""
        hidden = self.entry(latents.mT)
        hidden = self.stack(hidden, None, style)
        spectra = self.spectra(hidden).float().reshape(len(latents), -1, self.size + 2)
        level, phase = spectra.mT.chunk(2, dim=1)
        magnitude = (level - 2).clamp(max=5).exp()
        return torch.istft(
            torch.complex(magnitude * phase.cos(), magnitude * phase.sin()),
            self.size,
            self.hop,
            window=torch.hann_window(self.size, device=latents.device),
            length=latents.shape[2] * SPECTRA_PER_FRAME * self.hop,
        )


class Vits(Backend):
    def __init__(self, config: SparcleTtsConfig) -> None:
        super().__init__()
        self.config = config
        self.settings = settings = VitsSettings(**config.vits or {})
        config.vits = asdict(settings)  # Saved whole, so that new defaults never alter a model.
        shapes = VitsConfig(
            hidden_size=settings.width,
            flow_size=settings.latent_size,
            spectrogram_bins=SPECTRA_PER_FRAME * MEL_BANDS,
            speaker_embedding_size=STYLE_SIZE,
            posterior_encoder_num_wavenet_layers=settings.posterior_layers,
            prior_encoder_num_flows=settings.flows,
            prior_encoder_num_wavenet_layers=settings.flow_layers,
            duration_predictor_filter_channels=settings.width,
            duration_predictor_dropout=config.dropout,
        )
        self.style = Style()
        self.text_entry = nn.Linear(config.hidden_size, settings.width)
        self.text_stack = Stack(settings.width, config.text_layers, dropout=config.dropout)
        self.prior = nn.Linear(settings.width, 2 * settings.latent_size)
        self.duration_predictor = VitsDurationPredictor(shapes)
        self.posterior = VitsPosteriorEncoder(shapes)
        self.flow = VitsResidualCouplingBlock(shapes)
        self.decoder = WaveformDecoder(settings, config.sampling_rate)
        for name, weight in self.flow.named_parameters():
            if "conv_post" in name:  # The flow starts as the identity.
                nn.init.zeros_(weight)

    def read(self, vectors: Tensor, mask: Tensor, style: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The prior's mean and log deviation, `[batch, symbols, latent_size]`; log durations."""
        hidden = self.text_stack(self.text_entry(vectors), mask)
        mean, log_deviation = self.prior(hidden).float().chunk(2, dim=-1)
        log_durations = self.duration_predictor(hidden.mT, mask[:, None], style[..., None])
        return mean, log_deviation, log_durations[:, 0].float()

    def synthesize(self, vectors: Tensor, profile: Tensor, delivery: Delivery) -> Tensor:
        """It has no pitch contour to shape, so only the speed is heeded."""
        style, mask = self.style(profile), torch.ones_like(vectors[..., 0], dtype=torch.bool)
        means, log_deviations, log_durations = self.read(vectors, mask, style)
        speed = delivery.speed * self.config.pace
        lengths = (log_durations[0].exp().clamp(max=LONGEST_SYMBOL) / speed).clamp(min=1)
        durations = functional.pad(lengths.cumsum(0).round().long(), (1, 0)).diff()
        mean, log_deviation = (
            each[0].repeat_interleave(durations, dim=0) for each in (means, log_deviations)
        )
        # Seeded, so that a sentence sounds the same each time.
        noise = torch.randn(mean.shape, generator=torch.Generator().manual_seed(0)).to(mean)
        drawn = (mean + self.settings.noise_scale * log_deviation.exp() * noise).T[None]
        latents = self.flow(drawn, torch.ones_like(drawn[:, :1]), style[..., None], reverse=True)
        return self.decoder(latents, style)[0]

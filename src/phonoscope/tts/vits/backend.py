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

from phonoscope.recognition.clock import FRAME_SAMPLES
from phonoscope.tts.backend import Backend
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.layers import STYLE_SIZE, Stack, Style

MEL_BANDS = 80
SPECTRA_PER_FRAME = 2
HOP = FRAME_SAMPLES // SPECTRA_PER_FRAME
FFT_SIZE = 512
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

    def __init__(self, settings: VitsSettings) -> None:
        super().__init__()
        width = settings.decoder_width
        self.entry = nn.Linear(settings.latent_size, width)
        self.stack = Stack(width, settings.decoder_layers, kernel=5, styled=True)
        self.spectra = nn.Linear(width, SPECTRA_PER_FRAME * (FFT_SIZE + 2))

    def forward(self, latents: Tensor, style: Tensor) -> Tensor:
        """`[batch, latent_size, frames]`, with no padding -> `[batch, 320 * frames]`."""
        hidden = self.entry(latents.mT)
        hidden = self.stack(hidden, hidden.new_ones(hidden.shape[:2]), style)
        spectra = self.spectra(hidden).float().reshape(len(latents), -1, FFT_SIZE + 2)
        level, phase = spectra.mT.chunk(2, dim=1)
        magnitude = (level - 2).clamp(max=5).exp()
        return torch.istft(
            torch.complex(magnitude * phase.cos(), magnitude * phase.sin()),
            FFT_SIZE,
            HOP,
            window=torch.hann_window(FFT_SIZE, device=latents.device),
            length=latents.shape[2] * FRAME_SAMPLES,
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
        self.decoder = WaveformDecoder(settings)
        for name, weight in self.flow.named_parameters():
            if "conv_post" in name:  # The flow starts as the identity.
                nn.init.zeros_(weight)

    def read(self, vectors: Tensor, mask: Tensor, style: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The prior's mean and log deviation, `[batch, symbols, latent_size]`; log durations."""
        hidden = self.text_stack(self.text_entry(vectors), mask)
        mean, log_deviation = self.prior(hidden).float().chunk(2, dim=-1)
        log_durations = self.duration_predictor(hidden.mT, mask[:, None], style[..., None])
        return mean, log_deviation, log_durations[:, 0].float()

    def synthesize(
        self, vectors: Tensor, mask: Tensor, profiles: Tensor, speed: float
    ) -> list[Tensor]:
        styles = self.style(profiles)
        means, log_deviations, log_durations = self.read(vectors, mask, styles)
        speed *= self.config.pace
        lengths = (log_durations.exp().clamp(max=LONGEST_SYMBOL) / speed).clamp(min=1) * mask
        durations = functional.pad(lengths.cumsum(1).round().long(), (1, 0)).diff()
        waveforms = []
        for row, style in enumerate(styles[:, None]):
            mean, log_deviation = (
                each[row].repeat_interleave(durations[row], dim=0)
                for each in (means, log_deviations)
            )
            # Seeded, so that a sentence sounds the same each time and in any batch.
            noise = torch.randn(mean.shape, generator=torch.Generator().manual_seed(0)).to(mean)
            drawn = (mean + self.settings.noise_scale * log_deviation.exp() * noise).T[None]
            drawn = drawn.to(style.dtype)
            latents = self.flow(
                drawn, torch.ones_like(drawn[:, :1]), style[..., None], reverse=True
            )
            waveforms.append(self.decoder(latents, style)[0])
        return waveforms

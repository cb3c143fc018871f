"""The losses of VITS, and its search for the alignment of symbols and frames."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.audio_utils import mel_filter_bank

from phonoscope.recognition.search.paths import align
from phonoscope.tts.text_encoder import TextEncoder
from phonoscope.tts.vits.backend import MEL_BANDS, SPECTRA_PER_FRAME, Vits
from phonoscope.tts.vits.discriminators import Discriminators
from phonoscope.tts.voices import PROFILE_SIZE

EXCERPT_FRAMES = 32
MEL_WINDOW_HOPS = 5
MEL_WEIGHT, FEATURE_WEIGHT = 45, 2
FREE_DRIFT = 3  # Frames by which the search may leave the forced alignment at no cost.


class Batch(NamedTuple):
    ids: Tensor  # [batch, symbols], 0 at padding
    gaps: Tensor  # [batch, symbols]
    edges: Tensor  # [batch, symbols + 1], the forced alignment in frames
    voices: Tensor  # [batch, voice]
    waveforms: Tensor  # [batch, samples]
    lengths: Tensor  # [batch], in frames
    excerpts: Tensor  # [batch, EXCERPT_FRAMES], the frames that are decoded to sound


class VitsObjective(nn.Module):
    filters: Tensor

    def __init__(self, text_encoder: TextEncoder, vits: Vits) -> None:
        super().__init__()
        self.text_encoder, self.vits, self.discriminators = text_encoder, vits, Discriminators()
        rate, self.hop = vits.config.sampling_rate, vits.decoder.hop
        bins = MEL_WINDOW_HOPS * self.hop // 2 + 1
        filters = mel_filter_bank(bins, MEL_BANDS, 0, rate / 2, rate, "slaney", "slaney")
        self.register_buffer("filters", torch.from_numpy(filters).float())

    def forward(self, batch: Batch) -> Iterator[dict[str, Tensor]]:
        """Yields the discriminators' loss, and after their update the generator's."""
        vits, written = self.vits, batch.ids != 0
        style = vits.style(batch.voices[:, :PROFILE_SIZE])
        vectors = self.text_encoder(batch.ids, batch.gaps, batch.voices)
        mean, log_deviation, log_durations = vits.read(vectors, written, style)

        frames = batch.waveforms.shape[1] // (SPECTRA_PER_FRAME * self.hop)
        heard = (torch.arange(frames, device=mean.device) < batch.lengths[:, None])[:, None].float()
        spectra = (self.log_mel(batch.waveforms) + 5).reshape(len(mean), frames, -1).mT / 2
        latents, _, posterior_log_deviation = vits.posterior(spectra, heard, style[..., None])
        flowed = vits.flow(latents, heard, style[..., None]).float().mT

        owners = search_alignment(flowed, mean, log_deviation, batch.edges, written, batch.lengths)
        durations = torch.zeros_like(log_durations).scatter_add(1, owners, heard[:, 0])
        index = owners[..., None].expand_as(flowed)
        mean, log_deviation = mean.gather(1, index), log_deviation.gather(1, index)
        divergence = log_deviation - posterior_log_deviation.float().mT - 0.5
        divergence = divergence + ((flowed - mean) * (-log_deviation).exp()).square() / 2

        excerpts = batch.excerpts[..., None]
        made = vits.decoder(latents.take_along_dim(excerpts.mT, dim=2), style)
        real = batch.waveforms.unflatten(1, (frames, -1)).take_along_dim(excerpts, dim=1).flatten(1)
        yield {"discriminators": self.discriminators.own_loss(real, made)}

        adversarial, features = self.discriminators.generator_losses(real, made)
        timing = functional.poisson_nll_loss(log_durations, durations, full=True, reduction="none")
        yield {
            "mel": MEL_WEIGHT * functional.l1_loss(self.log_mel(made), self.log_mel(real)),
            "divergence": (divergence * heard.mT).sum() / heard.sum(),
            "duration": (timing * written).sum() / written.sum(),
            "adversarial": adversarial,
            "features": FEATURE_WEIGHT * features,
        }

    def log_mel(self, waveforms: Tensor) -> Tensor:
        """`[batch, samples / hop, MEL_BANDS]`."""
        with torch.autocast(waveforms.device.type, enabled=False):
            window = torch.hann_window(MEL_WINDOW_HOPS * self.hop, device=waveforms.device)
            spectra = torch.stft(
                waveforms, len(window), self.hop, window=window, return_complex=True
            )
            power = torch.view_as_real(spectra[..., :-1]).square().sum(-1)
            return ((power + 1e-9).sqrt().mT @ self.filters + 1e-4).log()


@torch.no_grad()
def search_alignment(
    latents: Tensor,
    mean: Tensor,
    log_deviation: Tensor,
    edges: Tensor,
    written: Tensor,
    lengths: Tensor,
) -> Tensor:
    """`[batch, frames]`: the symbol of each frame on the likeliest monotonic path.

    Straying far from the forced alignment costs, since minutes of speech are too few to find the
    path from a random start.
    """
    with torch.autocast(latents.device.type, enabled=False):
        precision = (-2 * log_deviation).exp()
        constant = (log_deviation + mean.square() * precision / 2).sum(-1)[:, None]
        scores = latents @ (mean * precision).mT - latents.square() @ precision.mT / 2 - constant
    times = torch.arange(latents.shape[1], device=latents.device)[:, None] + 0.5
    drift = torch.maximum(edges[:, None, :-1] - times, times - edges[:, None, 1:])
    # Kept finite, so that a step that overflows is skipped by the loop and does not end the run.
    scores = (scores - (drift - FREE_DRIFT).relu().square()).nan_to_num(0).clamp(-1e6, 1e6)
    owners = np.zeros(latents.shape[:2], np.int64)
    sizes = zip(lengths.tolist(), written.sum(1).tolist(), strict=True)
    for row, table, (frames, symbols) in zip(owners, scores.cpu().numpy(), sizes, strict=True):
        path = align(table[:frames, :symbols], np.arange(symbols))
        row[:frames] = np.repeat(path.units, path.ends - path.starts)
    return torch.from_numpy(owners).to(latents.device)

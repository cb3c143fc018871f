"""The losses of the Parrot-style back end. Each is a module whose inputs are one batch."""

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from phonoscope.tts.parrot.backend import FRAMES_PER_UNIT, Parrot, UnitDecoder, contour_of
from phonoscope.tts.text_encoder import TextEncoder
from phonoscope.tts.vocoder.frames import ENVELOPE_SIZE, PITCH, VOICING
from phonoscope.tts.voices import PROFILE_SIZE

UNIT_WEIGHT = 0.03  # With more, minutes of speech are learned by heart.
ADVERSARIAL_WEIGHT = 0.03


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values.float() * mask).sum() / mask.sum().clamp(min=1)


class TextObjective(nn.Module):
    names = ("latents", "units", "duration", "contour")
    centroids: Tensor

    def __init__(self, text_encoder: TextEncoder, backend: Parrot) -> None:
        super().__init__()
        self.text_encoder, self.text_to_units = text_encoder, backend.text_to_units
        self.register_buffer("centroids", backend.codebook.centroids)

    def forward(
        self,
        ids: Tensor,
        gaps: Tensor,
        durations: Tensor,
        voices: Tensor,
        languages: Tensor,
        times: Tensor,
        latents: Tensor,
        contour: Tensor,
    ) -> tuple[Tensor, ...]:
        """The first three are `[batch, symbols]`; the last three cover an excerpt."""
        vectors = self.text_encoder(ids, gaps, voices, languages)
        states, log_durations = self.text_to_units.encode(
            vectors, ids != 0, voices[:, :PROFILE_SIZE]
        )
        made = self.text_to_units.decode(states, durations, times)
        halves = self.centroids.square().sum(1) / 2
        units = (latents.float() @ self.centroids.T - halves).argmax(-1)
        logits = self.text_to_units.unit_logits(made.sounds, self.centroids)
        surprise = -logits.float().log_softmax(-1).gather(2, units[..., None])[..., 0]
        # Poisson's deviance is least at the mean duration, so the tempo comes out right.
        log_ratio = log_durations.float() - durations.clamp(min=1).log()
        deviance = log_durations.float().exp() - durations * (log_ratio + 1)
        return (
            _mean((made.latents.float() - latents).square().mean(-1), made.mask),
            _mean(surprise, made.mask) * UNIT_WEIGHT,
            _mean(deviance, ids != 0) / 2,
            _mean((made.contour - contour).abs(), made.mask) / 2,
        )


class Critic(nn.Module):
    """Tells real acoustic frames from made ones, which squared or absolute error leaves blurred."""

    def __init__(self, width: int = 192) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv1d(size, width, 5, stride, 2)
            for size, stride in [(2 * ENVELOPE_SIZE, 1), (width, 2), (width, 2), (width, 2)]
        )
        self.verdicts = nn.ModuleList(nn.Conv1d(width, 1, 1) for _ in self.layers[1:])

    def forward(self, frames: Tensor) -> Tensor:
        """`[batch, time, FRAME_SIZE]` -> `[batch, verdicts]`, at three scales of time."""
        sound = frames[..., :ENVELOPE_SIZE]
        detail = 4 * sound.diff(dim=2, prepend=sound[..., :1])
        hidden = functional.leaky_relu(self.layers[0](torch.cat([sound, detail], 2).mT), 0.2)
        verdicts = []
        for layer, verdict in zip(self.layers[1:], self.verdicts, strict=True):
            hidden = functional.leaky_relu(layer(hidden), 0.2)
            verdicts.append(verdict(hidden)[:, 0])
        return torch.cat(verdicts, 1).float()


class DecoderObjective(nn.Module):
    names = ("frames", "source", "adversarial", "critic")

    def __init__(self, backend: Parrot, adversarial_weight: float = ADVERSARIAL_WEIGHT) -> None:
        super().__init__()
        self.decoder: UnitDecoder = backend.unit_decoder
        self.critic = Critic()
        self.adversarial_weight = adversarial_weight

    def forward(
        self, latents: Tensor, mask: Tensor, frames: Tensor, profiles: Tensor
    ) -> tuple[Tensor, ...]:
        """`[batch, time, unit_size]`, `[batch, time]`, `[batch, 2 * time, FRAME_SIZE]`, voices."""
        real = self.decoder.relative(frames.float(), profiles)
        made = self.decoder(_blurred(latents.float()), contour_of(real), mask, profiles)
        present = mask[..., None].expand(-1, -1, FRAMES_PER_UNIT).flatten(1)
        errors = (made - real).abs()
        source = errors[..., PITCH] * frames[..., VOICING] + (made - real)[..., VOICING].square()
        losses = _mean(errors.mean(-1), present), _mean(source, present) / 10
        made, real = made * present[..., None], real * present[..., None]
        fixed = {name: weight.detach() for name, weight in self.critic.named_parameters()}
        fooled = (functional_call(self.critic, fixed, made) - 1).square().mean()
        on_real, on_made = self.critic(torch.cat([real, made.detach()])).chunk(2)
        judged = (on_real - 1).square().mean() + on_made.square().mean()
        return *losses, self.adversarial_weight * fooled, judged / 4


def _blurred(latents: Tensor) -> Tensor:
    """Real latents made as hesitant as predicted ones are: smeared in time, fainter and noisy."""
    smear, fade, noise = torch.rand(3, len(latents), 1, 1, device=latents.device)
    for _ in range(2):
        padded = torch.cat([latents[:, :1], latents, latents[:, -1:]], 1)
        latents = latents.lerp((padded[:, :-2] + padded[:, 2:]) / 2, 0.6 * smear)
    return latents * (1 - 0.4 * fade) + 0.3 * noise * torch.randn_like(latents)

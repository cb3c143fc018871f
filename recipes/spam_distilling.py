"""A small model that learns to give a large one's scores, on any speech."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.backbone.padding import frame_mask, tick_mask
from phonoscope.spam.fitting.augmentation import augment
from phonoscope.spam.fitting.batches import Batch
from phonoscope.spam.fitting.training import Objective
from phonoscope.spam.objective.losses import PhoneLoss, weighted_mean

TEMPERATURE = 1.5
LABEL_WEIGHT, STATE_WEIGHT, BOUNDARY_WEIGHT = 0.4, 2.0, 12.0


@torch.no_grad()
def narrow(backbone, size: int, waveforms: list[Tensor]) -> None:
    """Keep the `size` feed-forward units of each layer that vary its output most."""
    heard: dict[nn.Module, list[Tensor]] = {layer.fc2: [] for layer in backbone.layers}
    hooks = [m.register_forward_pre_hook(lambda m, x: heard[m].append(x[0][0])) for m in heard]
    for waveform in waveforms:
        backbone(waveform[None])
    for hook, layer in zip(hooks, backbone.layers, strict=True):
        hook.remove()
        wide, back, values = layer.fc1, layer.fc2, torch.cat(heard[layer.fc2])
        kept = (values.std(0) * back.weight.norm(dim=0)).topk(size).indices
        # What the rest added is predicted from those that stay.
        inputs = functional.pad(values[:, kept], (0, 1), value=1).double()
        ridge = 1e-4 * len(inputs) * torch.eye(size + 1, device=inputs.device)
        solved = torch.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ back(values).double())
        wide.weight, wide.bias = nn.Parameter(wide.weight[kept]), nn.Parameter(wide.bias[kept])
        back.weight = nn.Parameter(solved[:-1].T.float().contiguous())
        back.bias = nn.Parameter(solved[-1].float())
    backbone.encoder.config.encoder_ffn_dim = size


def take_phones(student, teacher) -> None:
    """Start from the teacher's phone vectors, so that both have one space of embeddings."""
    student.config.phones = teacher.config.phones
    student.heads.phone_vectors = copy.deepcopy(teacher.heads.phone_vectors)
    student.heads.segment_scorer = copy.deepcopy(teacher.heads.segment_scorer)


class Distillation(Objective):
    """Both hear the same augmented audio. The student also predicts the teacher's top layer."""

    def __init__(self, model, speakers, *, teacher) -> None:
        super().__init__(model, speakers)
        teacher, vectors = teacher.merged().to(model.device), model.heads.phone_vectors
        self.teaching = teacher, PhoneLoss(teacher.heads, vectors.labels, teacher.config.channels)
        self.usual = vectors.shares(self.loss.description).log()
        self.to_teacher = nn.Linear(model.config.hidden_size, teacher.config.hidden_size)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(batch.sources.device.type, enabled=False):
            waveforms = augment(batch)
        (teacher, loss), states = self.teaching, []

        def keep(module, inputs, output: Tensor) -> None:
            states.append(functional.layer_norm(output, output.shape[-1:]))

        with torch.no_grad(), teacher.backbone.layers[-1].register_forward_hook(keep):
            taught = loss.logits(teacher(waveforms, lengths=batch.lengths), batch.targets)
        with self.model.backbone.layers[-1].register_forward_hook(keep):
            labelled, said = self.losses(waveforms, batch)

        frames = frame_mask(batch.lengths, states[0].shape[1])
        frames, ticks = frames[..., 0], tick_mask(frames)[..., 0]
        wanted = states[0][frames]
        wanted = (wanted - wanted.mean(0)) / wanted.std(0)
        crossed = functional.binary_cross_entropy_with_logits
        boundaries = crossed(said.boundaries, taught.boundaries.sigmoid(), reduction="none")
        channels = crossed(said.channels, taught.channels.sigmoid(), reduction="none")
        return {name: LABEL_WEIGHT * value for name, value in labelled.items()} | {
            "taught ticks": weighted_mean(self._divergence(said.ticks, taught.ticks), ticks),
            "taught segments": self._divergence(said.segments, taught.segments).mean().nan_to_num(),
            "taught boundaries": BOUNDARY_WEIGHT * weighted_mean(boundaries, ticks),
            "taught channels": weighted_mean(channels.mean(-1), frames),
            "states": STATE_WEIGHT * (self.to_teacher(states[1][frames]) - wanted).square().mean(),
        }

    def _divergence(self, said: Tensor, taught: Tensor) -> Tensor:
        said, taught = (((x + self.usual) / TEMPERATURE).log_softmax(-1) for x in (said, taught))
        return TEMPERATURE**2 * (taught.exp() * (taught - said)).sum(-1)

"""What a phone should sound like, composed from its features, so that none is out of reach."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.settings import TRAITS, Description, describe

RESIDUAL_DROPOUT = 0.25


class PhoneVectors(nn.Module):
    """A label's vector is a linear map of its features plus two residuals.

    One belongs to its letter, so that `ɾʲ` keeps what tells `ɾ` from `r`, and one to the label.

    Attributes:
        ticks: How often each fitted label was heard, in proportion to its ticks.
        duration_weights: Map a label's traits to the mean of its log duration in ticks.
    """

    ticks: Tensor
    duration_weights: Tensor

    def __init__(self, phones: Sequence[str], size: int) -> None:
        super().__init__()
        self.labels = [SILENCE, *phones]
        self.composition = nn.Linear(TRAITS, size, bias=False)
        self.letter_residuals = nn.Linear(len(self.labels), size, bias=False)
        self.label_residuals = nn.Linear(len(self.labels), size, bias=False)
        self.register_buffer("ticks", torch.ones(len(self.labels)))
        self.register_buffer("duration_weights", torch.zeros(TRAITS))

    def describe(self, labels: Sequence[str]) -> Description:
        arrays = describe(labels, self.labels)
        return Description(*(torch.from_numpy(array).to(self.ticks) for array in arrays))

    def forward(self, description: Description) -> Tensor:
        """`(labels, size)`. Residuals drop out in training, so that features alone suffice."""
        residuals = torch.stack(
            [
                self.letter_residuals(description.same_letter),
                self.label_residuals(description.same_label),
            ]
        )
        if self.training:
            residuals = residuals * (torch.rand_like(residuals[..., :1]) > RESIDUAL_DROPOUT)
        return self.composition(description.traits) + residuals.sum(0)

    def shares(self, description: Description) -> Tensor:
        """Each label's share of the ticks heard."""
        return description.same_label @ (self.ticks / self.ticks.sum())

    @torch.no_grad()
    def take_over(self, earlier: "PhoneVectors") -> None:
        """Give every label the vector that `earlier`, with fewer labels, gives it."""
        known = earlier.describe(self.labels)
        self.composition.weight.copy_(earlier.composition.weight)
        self.letter_residuals.weight.copy_(earlier.letter_residuals(known.same_letter).T)
        self.label_residuals.weight.copy_(earlier.label_residuals(known.same_label).T)
        self.ticks.copy_(known.same_label @ earlier.ticks)
        self.duration_weights.copy_(earlier.duration_weights)

"""Muon (Jordan et al., 2024), which gets further than AdamW in the few steps that a CPU affords."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

NARROWEST_MATRIX = 64
ROUNDS = 4
QUINTIC = (3.4445, -4.775, 2.0315)
ADAM_STEP_SIZE = 0.2  # The usual root mean square of AdamW's update, so one rate suits both.


class Muon(torch.optim.AdamW):
    """Weight matrices follow their orthogonalized momentum, and everything else follows AdamW.

    torch's own Muon takes matrices only, and computes in bfloat16 even on a CPU that lacks it.
    """

    def __init__(self, parameters: Iterable[Any], dtype: torch.dtype, **options: Any) -> None:
        super().__init__(parameters, **options)
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            rate, keep = group["lr"], group["betas"][0]
            for weight in filter(_is_matrix, group["params"]):
                state = self.state[weight]
                if not state:  # AdamW looks for a step in every state that it loads.
                    state.update(momentum=torch.zeros_like(weight), step=torch.zeros(()))
                momentum = state["momentum"].lerp_(weight.grad, 1 - keep)
                update = orthogonalized(weight.grad.lerp(momentum, keep).flatten(1), self.dtype)
                size = ADAM_STEP_SIZE * max(update.shape) ** 0.5
                weight.mul_(1 - rate * group["weight_decay"])
                weight.sub_(update.reshape(weight.shape), alpha=rate * size)
                weight.grad = None  # So AdamW passes it by.
        super().step()


def orthogonalized(matrix: Tensor, dtype: torch.dtype) -> Tensor:
    """The same singular vectors with singular values near 1, by Newton-Schulz iteration."""
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide = matrix.T if is_tall else matrix
    wide = (wide / (wide.norm() + 1e-12)).to(dtype)
    linear, cubic, quintic = QUINTIC
    for _ in range(ROUNDS):
        gram = wide @ wide.T
        terms = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        wide = torch.addmm(wide, terms, wide, beta=linear)
    return wide.T if is_tall else wide


def _is_matrix(weight: Tensor) -> bool:
    is_dense = weight.grad is not None and weight.ndim >= 2
    return is_dense and min(weight.flatten(1).shape) >= NARROWEST_MATRIX

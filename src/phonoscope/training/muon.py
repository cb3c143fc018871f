"""Muon (Jordan et al., 2024), which gets further than AdamW in the few steps that a CPU affords."""

from collections import defaultdict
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
            by_shape = defaultdict(list)  # One batch of products, since launches are the cost.
            for weight in filter(_is_matrix, group["params"]):
                if not self.state[weight]:  # AdamW looks for a step in every state that it loads.
                    self.state[weight].update(
                        momentum=torch.zeros_like(weight), step=torch.zeros(())
                    )
                by_shape[weight.shape].append(weight)
            for weights in by_shape.values():
                momenta = [self.state[weight]["momentum"] for weight in weights]
                gradients = [weight.grad for weight in weights]
                torch._foreach_lerp_(momenta, gradients, 1 - keep)
                ahead = torch.stack(gradients).lerp_(torch.stack(momenta), keep)
                updates = orthogonalized(ahead.flatten(2), self.dtype)
                size = ADAM_STEP_SIZE * max(updates.shape[1:]) ** 0.5
                updates = updates.reshape(ahead.shape).to(ahead.dtype).contiguous()
                torch._foreach_mul_(weights, 1 - rate * group["weight_decay"])
                torch._foreach_sub_(weights, updates.unbind(), alpha=rate * size)
                for weight in weights:
                    weight.grad = None  # So AdamW passes it by.
        super().step()


def orthogonalized(matrix: Tensor, dtype: torch.dtype) -> Tensor:
    """The same singular vectors with singular values near 1, by Newton-Schulz iteration."""
    is_tall = matrix.shape[-2] > matrix.shape[-1]
    wide = (matrix.mT if is_tall else matrix).reshape(-1, *sorted(matrix.shape[-2:]))
    wide = (wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    linear, cubic, quintic = QUINTIC
    for _ in range(ROUNDS):
        gram = wide @ wide.mT
        terms = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        wide = torch.baddbmm(wide, terms, wide, beta=linear)
    return (wide.mT if is_tall else wide).reshape(matrix.shape)


def _is_matrix(weight: Tensor) -> bool:
    is_dense = weight.grad is not None and weight.ndim >= 2
    return is_dense and min(weight.flatten(1).shape) >= NARROWEST_MATRIX

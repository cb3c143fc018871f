"""Training an objective: a module from one batch to its losses, which its `names` name."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from torch import Tensor, nn

from phonoscope.training import Report, Schedule, train

Batch = tuple[Tensor, ...]
Draw = Callable[[np.random.Generator], Batch]


def train_objective(objective: nn.Module, draw: Draw, schedule: Schedule, **options: Any) -> Report:
    """`options` are those of `phonoscope.training.train`."""

    def losses(batch: Batch) -> dict[str, Tensor]:
        return dict(zip(cast(Any, objective).names, objective(*batch), strict=True))

    return train(objective, draw, losses, schedule, **options)

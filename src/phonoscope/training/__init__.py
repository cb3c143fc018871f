"""The resumable training loop and its optimizers."""

from phonoscope.training.loop import (
    Report,
    Schedule,
    Status,
    fastest_dtype,
    quickest_precision,
    start_accelerator,
    train,
)

__all__ = [
    "Report",
    "Schedule",
    "Status",
    "fastest_dtype",
    "quickest_precision",
    "start_accelerator",
    "train",
]

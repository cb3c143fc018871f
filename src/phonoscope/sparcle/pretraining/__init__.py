"""Training a SPARCLE encoder on transcribed speech."""

from phonoscope.sparcle.pretraining.extraction import TargetOptions
from phonoscope.sparcle.pretraining.procedure import Recipe, pretrain

__all__ = ["Recipe", "TargetOptions", "pretrain"]

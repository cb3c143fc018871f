"""Scores as plain functions. `evaluate_metrics` wraps them, and alone imports `evaluate`."""

from phonoscope.metrics.boundaries import boundary_scores
from phonoscope.metrics.contrasts import contrast_scores
from phonoscope.metrics.phones import confusions, edit_path, phone_scores

__all__ = ["boundary_scores", "confusions", "contrast_scores", "edit_path", "phone_scores"]

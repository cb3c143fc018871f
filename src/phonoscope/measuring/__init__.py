"""A labelled corpus as one table of durations, pitch, formants and intensity."""

from phonoscope.measuring.table import Measurements, measure

__all__ = ["Measurements", "measure"]

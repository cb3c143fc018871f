"""Measurements of the signal."""

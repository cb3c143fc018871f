"""Scoring a voice."""

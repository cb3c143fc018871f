"""Ordinary spelling."""

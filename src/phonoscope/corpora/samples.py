"""A recording's samples at its own rate. Voices need more of it than the 16 kHz of listening."""

from collections.abc import Iterator
from dataclasses import replace

from phonoscope.audio import SAMPLE_RATE, Recording, Samples


def own_rate_blocks(recording: Recording) -> Iterator[Samples]:
    """Mixed down and centred as `blocks` are. Nothing resamples what claims to be at 16 kHz."""
    return replace(recording, source=replace(recording.source, rate=SAMPLE_RATE)).blocks()

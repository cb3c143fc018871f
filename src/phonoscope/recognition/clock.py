"""Frame k covers samples 320k to 320(k + 1). Spectrograms tick twice in a frame."""

from typing import Any

from phonoscope.audio import SAMPLE_RATE

FRAME_SAMPLES = 320
TICKS_PER_FRAME = 2
TICK_SAMPLES = FRAME_SAMPLES // TICKS_PER_FRAME
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
TICK_SECONDS = TICK_SAMPLES / SAMPLE_RATE


def frame_count[Count: Any](samples: Count) -> Count:
    """How many frames cover that many samples, the last perhaps in part."""
    return (samples + FRAME_SAMPLES - 1) // FRAME_SAMPLES

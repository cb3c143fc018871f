"""From samples to frame scores: windows, run through a network and stitched."""

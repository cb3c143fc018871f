"""From frame scores to segments: one search, under different constraints."""

"""From samples to timed phones, without torch or transformers."""

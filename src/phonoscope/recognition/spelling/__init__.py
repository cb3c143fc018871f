"""From a fitted speller's scores to text: its alphabet, its language model and the search."""

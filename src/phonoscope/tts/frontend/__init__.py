"""From normalized text to a vector for each symbol."""

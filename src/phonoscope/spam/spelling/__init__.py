"""Learning to write a language's own spelling from transcripts that have no times."""

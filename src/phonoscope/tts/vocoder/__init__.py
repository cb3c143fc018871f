"""Speech to acoustic frames, and frames back to speech."""

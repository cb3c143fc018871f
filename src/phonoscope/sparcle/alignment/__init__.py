"""Which frames each character of a transcript owns."""

from phonoscope.sparcle.alignment.aligners import DEFAULT_ALIGNER, align_utterances
from phonoscope.sparcle.alignment.cutting import read_sentences
from phonoscope.sparcle.alignment.timed_text import TimedText

__all__ = ["DEFAULT_ALIGNER", "TimedText", "align_utterances", "read_sentences"]

"""Telling English from other languages, since only its numbers and initials can be assumed."""

import re
from collections.abc import Sequence

# A third of any English text, and rare as words of other languages.
_SMALL_WORDS = re.compile(
    r"\b(?:the|and|of|that|it|you|your|with|was|were|this|have|has|had|she|his|him|they|their|there"
    r"|from|for|not|but|are|is|to|been|which|what|when|would|will|can|could|how|who|our|its|into)\b"
)
_LEAST_SMALL_SHARE, _MOST_FOREIGN_SHARE = 0.1, 0.005
_MOST_TEXTS = 2000


def looks_english(texts: Sequence[str]) -> bool:
    """Nearly all letters are A to Z, and English's small words are there."""
    sample = " ".join(texts[:: 1 + len(texts) // _MOST_TEXTS]).lower()
    foreign = sum(each.isalpha() and not each.isascii() for each in sample)
    small = len(_SMALL_WORDS.findall(sample))
    is_plain = foreign <= max(1, _MOST_FOREIGN_SHARE * len(sample))
    return is_plain and small >= _LEAST_SMALL_SHARE * len(sample.split())

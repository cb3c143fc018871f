"""Everyday English that takes context to read: addresses, dates, amounts and abbreviations.

These rules run while the text still has its capitals. They leave plain numbers to `numbers`.
"""

from phonoscope.text.everyday import abbreviations, addresses, amounts, capitals, dates
from phonoscope.text.numbers import rewritten

_STAGES = (
    addresses.RULES, dates.RULES, amounts.RULES, abbreviations.RULES, dates.YEAR_RULES,
    capitals.RULES,
)  # fmt: skip


def in_words(text: str) -> str:
    for rules in _STAGES:
        for rule in rules:
            text = rewritten(text, [rule])
    return text

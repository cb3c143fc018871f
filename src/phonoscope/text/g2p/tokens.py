"""A transcript as people type it, cut into words and notes."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

_NOTE = (
    r"<[^<>\n]{1,200}>|\{[^{}\n]{1,200}\}|\(\([^()\n]{0,200}\)\)"
    r"|(?<!\w)(?:\[[^\[\]\n]{1,200}\]|[xX]{3,}|[*#]{3,}|\?{2,})(?!\w)"
)
# Marks that divide words even with no space beside them.
_BREAKS = r"\s|--+|\.\.+|(?<!\d),|,(?!\d)|[;|—–―…\u200b\ufeff。，、；：！？「」『』፡።፣፤།]"
# An apostrophe at a word's edge is often a letter. These pairs of them are quotation marks.
_QUOTED = regex.compile(r"(?<![\w'’])['‘](?=\w)((?:[^'‘’]|\b['’]\b){1,2000}?[.,;!?])['’](?!\w)")
_KEPT = "'’‘ʼ%&"
_UNSPACED_HAN = regex.compile(r"\p{Han}{5,}")


class Token(NamedTuple):
    """`is_aside` is for a word in round brackets, which may have been said or be a comment."""

    text: str
    is_note: bool = False
    is_aside: bool = False


def tokens(text: str, letters: str = "") -> Iterator[Token]:
    """Words lose the punctuation around them, except for marks that are among `letters`."""
    pieces, edges = _patterns(letters)
    text = _UNSPACED_HAN.sub(lambda run: f" {' '.join(run[0])} ", _QUOTED.sub(r"\1", text))
    asides = iter([match.span() for match in regex.finditer(r"(?<!\w)\([^()]{1,500}\)", text)])
    aside = next(asides, None)
    for match in pieces.finditer(text):
        while aside and aside[1] <= match.start():
            aside = next(asides, None)
        if match["note"]:
            yield Token(match[0], is_note=True)
        elif match["word"] and regex.search(r"[\p{L}\p{N}&%]", word := edges.sub("", match[0])):
            word += "]" * (word.count("[") > word.count("]") and f"{word}]" in match[0])  # th[e]
            yield Token(word, is_aside=aside is not None and aside[0] < match.end())


@lru_cache(16)
def _patterns(letters: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    kept = f"[{regex.escape(_KEPT + letters)}]"
    breaks = f"(?!{kept})(?:{_BREAKS})"
    mark = rf"(?:(?!{kept})[\p{{P}}\p{{Sm}}\p{{Cf}}\p{{Cc}}])"
    return (
        regex.compile(rf"(?P<note>{_NOTE})|{breaks}|(?P<word>(?:(?!{breaks}|{_NOTE}).)+)"),
        regex.compile(rf"^['’‘]?{mark}+|(?<!{mark}){mark}+['’]?$"),
    )

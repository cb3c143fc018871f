"""Headings, lists and paragraphs, in plain text or Markdown, as punctuation for a voice."""

import re

PARAGRAPH_MARK = " - "  # After the end of a sentence, it makes the pause longer.
LONGEST_HEADING = 45  # A short line before a capital is a heading, and a longer one was wrapped.

_HEADING = re.compile(r"#{1,6}\s+")
_ITEM = re.compile(r"[-*+•‣◦]\s+(?:\[[ xX]\]\s+)?|(\d{1,3})[.)]\s+(?=\D)")
_DRAWN = re.compile(r"[-=*_|:\s]{3,}|(```|~~~).*")
_ENDED = re.compile(r"""[.?!…。？！।።۔։]["'”’»)\]*_]*$""")
_LINK = re.compile(r"!?\[([^\[\]]{1,500})\]\([^()\s]*[/.#][^()\s]*\)")
_EMPHASIS = re.compile(r"(?<!\w)(\*{2,3}|__|~~|`)(?=\S)(.{1,500}?)(?<=\S)\1(?!\w)")


def on_one_line(text: str) -> str:
    lines = [re.sub(r"^(>\s)+", "", line.strip()) for line in text.strip().splitlines()]
    lines = ["" if _DRAWN.fullmatch(line) else line for line in lines] if lines[1:] else lines
    said: list[str] = []
    for number, line in enumerate(lines):
        if not line:
            continue
        rest = lines[number + 1 : number + 2]
        is_heading, item = _HEADING.match(line), _ITEM.match(line) if lines[1:] else None
        if is_heading:
            line = line[is_heading.end() :].rstrip("# ")
        elif item:
            line = (f"{item[1]}, " if item[1] else "") + line[item.end() :]
        said.append(_EMPHASIS.sub(r"\2", _LINK.sub(r"\1", line)).strip("| "))
        if rest:
            is_apart = bool(is_heading or not rest[0] or _HEADING.match(rest[0]))
            is_short = (
                len(line) <= LONGEST_HEADING and line[-1:].isalnum() and rest[0][:1].isupper()
            )
            if (is_apart or is_short or _ITEM.match(rest[0])) and not _ENDED.search(said[-1]):
                said[-1] = said[-1].rstrip(",;:") + "."
            said.append(PARAGRAPH_MARK if is_apart else " ")
    return "".join(said)

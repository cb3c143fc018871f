"""`*.wav` among a command's files, where the shell has left it as it is, as on Windows."""

import glob
import os
from pathlib import Path
from typing import Any


def expand_wildcards(command: Any, words: list[str]) -> list[str]:
    """Texts and the values of options are never patterns, though they may hold a `?`."""
    if subcommand := words and getattr(command, "commands", {}).get(words[0]):
        return [words[0], *expand_wildcards(subcommand, words[1:])]
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    if not arguments or arguments[0].type_descriptor.annotation not in (Path, list[Path]):
        return words
    options = (each for each in command.params if each not in arguments and not each.is_flag)
    take_values = {name for option in options for name in option.opts}
    expanded = []
    for before, word in zip(["", *words], words, strict=False):
        is_file = before not in take_values and not word.startswith("-")
        expanded += _matches(word) if is_file else [word]
    return expanded


def _matches(word: str) -> list[str]:
    if os.path.lexists(word):
        return [word]
    # Brackets are common in names, such as "take [2].wav", and mean nothing to Windows.
    return sorted(glob.glob(word.replace("[", "[[]"), recursive=True)) or [word]  # noqa: PTH207

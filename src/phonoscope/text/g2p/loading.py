"""Dictionaries, tables and lexicons, each made once however many calls name it."""

import os
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, file_digest
from phonoscope.text.g2p.dictionary import Dictionary
from phonoscope.text.g2p.lexicon import Lexicon
from phonoscope.text.g2p.rules import codes_of
from phonoscope.text.g2p.spelling import Spelling


def load_dictionary(path: PathLike) -> Dictionary:
    return _read(Dictionary, _checked(path), file_digest(path))


def load_spelling(source: PathLike | Spelling) -> Spelling:
    if isinstance(source, Spelling):
        return source
    return _read(Spelling.read, _checked(source), file_digest(source))


@lru_cache(8)
def lexicon_for(
    dictionary: Dictionary | None, spelling: Spelling | None, language: str | None
) -> Lexicon:
    return Lexicon(dictionary, spelling, () if language is None else tuple(codes_of(language)))


@lru_cache(4)
def _read(reader: Callable[[str], Any], path: str, digest: str) -> Any:
    return reader(path)


def _checked(path: Any) -> str:
    if not isinstance(path, str | os.PathLike):
        raise PhonoscopeError(f"A dictionary or a spelling table is a file, not {path!r:.60}.")
    return os.fspath(path)

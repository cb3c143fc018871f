"""Telling a voice how to say a word: in a lexicon, or in the text itself."""

import os
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from phonoscope.errors import PhonoscopeError, naming
from phonoscope.files import PathLike, file_digest, read_text
from phonoscope.phonology.arpabet import looks_like_arpabet
from phonoscope.text.reading.ipa_words import typed_symbols

LexiconInput = PathLike | Mapping[str, str]

# [[ˈkwaɪɚ]] as in Piper, or [choir](/ˈkwaɪɚ/) and [choir](quire) as in Kokoro.
IPA_IN_TEXT = re.compile(r"\[\[([^\[\]]{1,500})\]\]")
_ANNOTATED = re.compile(r"\[[^\[\]]{1,200}\]\((?:/([^()/]{1,500})/|([^()/.#\d]{1,200}))\)")
_BRACKETED = re.compile(r"/(.+)/|\[+([^\[\]]+)\]+")
_ONLY_IPA = re.compile("[ˈˌːɑɒɐɚɜɝɡɪɹɾʃʊʌʒθæðəɛɔŋ]")
_DIVIDERS = (r"\t+", r"\s*(?:=|->|→|\|)\s*", r"\s+(?=[/\[])", r"\s*[,;]\s*|:\s+", r"\s+")
_HEADER = re.compile(r"(?i)(word|grapheme|text)s?\W+(ipa|pronunciation|respelling|phones|say)\w*")


def corrected(text: str, lexicon: LexiconInput | None) -> str:
    """With respellings in place of their words, and all IPA between double brackets."""
    text = unicodedata.normalize("NFC", text)
    entries, pieces, done = read_lexicon(lexicon) if lexicon is not None else {}, [], 0
    for found in re.finditer(f"{_ANNOTATED.pattern}|{IPA_IN_TEXT.pattern}", text):
        said = found[2] or f"[[{found[1] or found[3]}]]"
        pieces += [_looked_up(text[done : found.start()], entries), said]
        done = found.end()
    return "".join([*pieces, _looked_up(text[done:], entries)])


def read_lexicon(source: LexiconInput) -> dict[str, str]:
    """Each word or phrase, and what takes its place in the text."""
    if isinstance(source, Mapping):
        return dict(_entry(word, said) for word, said in source.items())
    if not isinstance(source, str | os.PathLike):
        raise PhonoscopeError(f"A lexicon is a file or a dict, not {source!r:.60}.")
    return _read(Path(source), file_digest(source))


@lru_cache(4)
def _read(path: Path, digest: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = re.sub(r"^(#|;;;).*|\s#\s.*", "", line.strip(" \t\xa0\ufeff")).strip(" \t,;")
        if not line or (not entries and _HEADER.fullmatch(line.replace('"', ""))):
            continue
        with naming(f"{path}, line {number}"):
            splits = (re.split(divider, line, maxsplit=1) for divider in _DIVIDERS)
            cells = next((each for each in splits if len(each) == 2), [line, ""])
            word, said = _entry(*(cell.strip(' "') for cell in cells))
        entries.setdefault(word, said)
    if not entries:
        raise PhonoscopeError(f"{path} has no entries. Each line is a word, then how to say it.")
    return entries


def _entry(word: str, said: str) -> tuple[str, str]:
    if not (isinstance(word, str) and isinstance(said, str) and word.strip() and said.strip()):
        raise PhonoscopeError(f"{word!r} needs a respelling, or IPA between slashes, after it.")
    word, said = _key(word), said.strip()
    is_arpabet = said.isupper() and " " in said and looks_like_arpabet(set(said.split()))
    # Many alphabets have ɛ or ŋ, so those show IPA only where the word itself is in ASCII.
    is_bare = re.search("[ˈˌː]", said) or (word.isascii() and _ONLY_IPA.search(said))
    if not ((bracketed := _BRACKETED.fullmatch(said)) or is_bare or is_arpabet):
        return word, said
    phones = (bracketed[1] or bracketed[2]) if bracketed else said
    typed_symbols(phones, is_english=False)  # so that a slip is reported with its line
    return word, f"[[{phones}]]"


def _key(words: str) -> str:
    return " ".join(unicodedata.normalize("NFC", words).replace("’", "'").split())


def _looked_up(text: str, entries: Mapping[str, str]) -> str:
    """An entry in small letters matches any case. One with a capital matches its own first."""
    folded = text.replace("’", "'").lower()
    present = [word for word in entries if word.lower().split()[0] in folded]
    if not present:
        return text
    loose = {word.lower(): entries[word] for word in present if not word.isupper()}
    loose |= {word: entries[word] for word in present if word == word.lower()}

    def said(found: re.Match[str]) -> str:
        key = _key(found[0])
        return entries.get(key) or loose.get(key.lower()) or found[0]

    words = (re.escape(word) for word in sorted(present, key=len, reverse=True))
    pattern = "|".join(words).replace(r"\ ", r"\s+").replace("'", "['’]")
    return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", said, text, flags=re.I)

"""Languages' inventories from PHOIBLE (Moran and McCloy, eds., https://phoible.org)."""

import csv
import difflib
import hashlib
import io
import json
import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from phonoscope.errors import PhonoscopeError
from phonoscope.files import atomic_file, cache_folder
from phonoscope.phonology.ipa import segments, without_tone
from phonoscope.phonology.notations import is_readable, normalize
from phonoscope.phonology.symbols import MARKS

logger = logging.getLogger(__name__)

REVISION = "e8bc8c67f063613e20e9a06baf1913c1c75c1c3c"
URL = f"https://raw.githubusercontent.com/phoible/dev/{REVISION}/data/phoible.csv"
URL_VARIABLE = "PHONOSCOPE_PHOIBLE_URL"
CREDIT = "PHOIBLE, edited by Steven Moran and Daniel McCloy (https://phoible.org)"

_TIMEOUT_SECONDS = 30
_MOST_SUGGESTIONS = 10
# PHOIBLE's cover symbols, for a rhotic or a nasal that its source does not specify.
_COVER_SYMBOLS = str.maketrans("RN", "rn")
# Sources differ in how finely they write: one's t̪ or e̞ is another's t or e.
_FINE_MARKS = "".join(mark for mark, changes in MARKS.items() if not changes) + "\u032a\u033a\u033b"
_FINE = str.maketrans("", "", _FINE_MARKS)
_ALLOPHONIC_DETAIL = str.maketrans("", "", "ⁿˡˀ\u0325\u032c\u0306\u0330")
_ALLOPHONE_WEIGHT = 0.6
_LEAST_SHARE, _ENOUGH_SUPPORT = 0.3, 2  # of the descriptions: either will do


class UnknownLanguageError(PhonoscopeError):
    """A name or code that picks out no one language."""


class PhoibleUnavailableError(PhonoscopeError):
    """The table could not be fetched."""


@dataclass(frozen=True)
class Description:
    """One source's account of one language. PHOIBLE often holds several."""

    id: str
    iso: str
    glottocode: str
    name: str
    source: str
    phonemes: list[str]
    allophones: list[str]

    @property
    def code(self) -> str:
        return self.iso or self.glottocode or self.id


def language_inventory(name: str, *, allophones: bool = True) -> list[str]:
    """The phones of a language, by ISO 639 code, Glottocode, name or PHOIBLE inventory ID.

    All of its descriptions are weighed, since each has its gaps and its oddities. The table is
    downloaded on first use.
    """
    phones, phonemes = _inventory(str(name), *_source())
    return list(phones if allophones else phonemes)


def identify_language(name: str) -> tuple[str, str]:
    """The name and code of the language whose inventory `name` gives."""
    return _identity(name, *_source())


def _source() -> tuple[str, Path]:
    url = os.environ.get(URL_VARIABLE) or URL
    digest = hashlib.sha256(os.fsencode(url)).hexdigest()[:16]
    return url, cache_folder("phoible") / f"{digest}.json"


@cache
def _identity(name: str, url: str, cached: Path) -> tuple[str, str]:
    found = _find(name, _descriptions(url, cached))
    return Counter(each.name.title() for each in found).most_common(1)[0][0], found[0].code


@cache
def _inventory(name: str, url: str, cached: Path) -> tuple[list[str], list[str]]:
    """The phones that enough descriptions support, and those of them that are phonemes in any."""
    found = _find(name, _descriptions(url, cached))
    support: Counter[str] = Counter()
    phonemes = set()
    for description in found:
        own = _broad(_readable(description.phonemes))
        variants = (each.translate(_FINE | _ALLOPHONIC_DETAIL) for each in description.allophones)
        single = [phone for phone in _readable(variants) if len(segments(phone)) == 1]
        support.update(dict.fromkeys(single, _ALLOPHONE_WEIGHT) | dict.fromkeys(own, 1))
        phonemes |= set(own)
    least = min(_LEAST_SHARE * len(found), _ENOUGH_SUPPORT) - 1e-9
    phones = [phone for phone, weight in support.items() if weight >= least]

    sources = ", ".join(f"{each.id} ({each.source})" for each in found)
    notes = [f"{found[0].name} ({found[0].code}), from {CREDIT}. Inventories weighed: {sources}."]
    if found[1:]:
        notes.append("To use one alone, give its ID as the language.")
    if unreadable := {p for each in found for p in each.phonemes if not _readable([p])}:
        notes.append(f"Left out, as they are not IPA phones: {' '.join(sorted(unreadable))}")
    logger.warning(" ".join(notes))
    return phones, [phone for phone in phones if phone in phonemes]


def _readable(symbols: Iterable[str]) -> list[str]:
    """`r|ɾ` is a phoneme whose source leaves the choice open."""
    parts = (part for each in symbols for part in each.translate(_COVER_SYMBOLS).split("|"))
    return [without_tone(normalize(part)) for part in parts if part and is_readable(part)]


def _broad(phonemes: list[str]) -> list[str]:
    """Without fine marks, unless they are what tells two of these phonemes apart."""
    plain = {phone: normalize(phone.translate(_FINE)) for phone in phonemes}
    uses = Counter(plain.values())
    return [phone if uses[form] > 1 else _as_diphthong(form) for phone, form in plain.items()]


def _as_diphthong(phone: str) -> str:
    """Some sources mark which half is not syllabic, and some do not."""
    return phone.replace("\u032f", "") if len(segments(phone)) > 1 else phone


def language_codes(name: str) -> list[str]:
    """For `en`, `pt-BR`, `ger` or a macrolanguage such as `zho`: the ISO 639-3 codes meant."""
    import langcodes
    from langcodes.data_dicts import NORMALIZED_MACROLANGUAGES

    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z]{2,8})*", tag := name.strip()):
        return []
    try:
        language = langcodes.Language.get(tag)
        usual = [code for code, of in NORMALIZED_MACROLANGUAGES.items() if of == language.language]
        return [language.to_alpha3(), *(langcodes.get(code, False).to_alpha3() for code in usual)]
    except (LookupError, ValueError):
        return []


def _find(name: str, descriptions: list[Description]) -> list[Description]:
    if not (wanted := _folded(name)):
        raise UnknownLanguageError(f"'{name}' names no language")
    for code in [wanted, *language_codes(name)]:
        if by_code := [d for d in descriptions if code in (d.iso, d.glottocode, d.id)]:
            return by_code
    names = [_folded(d.name) for d in descriptions]
    named = [d for d, own in zip(descriptions, names, strict=True) if own == wanted]
    alike = [d for d, own in zip(descriptions, names, strict=True) if f" {wanted} " in f" {own} "]
    codes = {d.code for d in named}
    # One source's bare "Chinese" does not outweigh the others' "Mandarin Chinese", "Wu Chinese"...
    if len(codes) == 1 and 2 * len(same := [d for d in alike if d.code in codes]) >= len(alike):
        return same

    by_name = dict(zip(names, descriptions, strict=True))
    begun = [key for key in by_name if key.startswith(wanted)]
    close = alike or [
        by_name[key] for key in begun or difflib.get_close_matches(wanted, by_name, 5)
    ]
    problem = "several languages called" if named else "no language"
    advice = "Give an ISO 639 code such as cs or ces, a Glottocode, or an inventory of your own."
    suggestions = f"Did you mean {_list(close)}? " if close else ""
    raise UnknownLanguageError(f"PHOIBLE has {problem} '{name}'. {suggestions}{advice}")


def _descriptions(url: str, cached: Path) -> list[Description]:
    with suppress(OSError, ValueError, TypeError):  # absent or damaged: download it again
        return [Description(**fields) for fields in json.loads(cached.read_bytes())]
    descriptions = _download(url)
    with atomic_file(cached, overwrite=True) as temporary:
        temporary.write_text(json.dumps(list(map(asdict, descriptions))), encoding="ascii")
    return descriptions


def _download(url: str) -> list[Description]:
    from http.client import HTTPException
    from urllib.request import urlopen

    descriptions: dict[str, Description] = {}
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            text = response.read().decode("utf-8-sig")
        for row in csv.DictReader(io.StringIO(text)):
            if row["InventoryID"] not in descriptions:
                columns = ("InventoryID", "ISO6393", "Glottocode", "LanguageName", "Source")
                key, iso, glottocode, name, source = (
                    "" if row[column] in ("NA", "mis") else row[column] for column in columns
                )
                descriptions[key] = Description(key, iso, glottocode, name, source, [], [])
            if row["SegmentClass"] != "tone":
                descriptions[row["InventoryID"]].phonemes.append(row["Phoneme"])
                allophones = (row.get("Allophones") or "").replace("NA", "").split()
                descriptions[row["InventoryID"]].allophones.extend(allophones)
        if not descriptions:
            raise KeyError("InventoryID")
    except (OSError, HTTPException, ValueError, KeyError, csv.Error) as error:
        cause = "it is not PHOIBLE's table" if isinstance(error, KeyError) else error
        raise PhoibleUnavailableError(
            f"Cannot download PHOIBLE from {url}: {cause}. Without a network, give an inventory "
            f"of your own, or set {URL_VARIABLE} to the file:// address of a copy of phoible.csv."
        ) from None
    return list(descriptions.values())


def _folded(name: str) -> str:
    """Without case, accents or punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return " ".join("".join(c if c.isalnum() else " " for c in letters).casefold().split())


def _list(descriptions: list[Description]) -> str:
    by_code = {d.code: f"{d.name} ({d.code})" for d in descriptions}
    return ", ".join(list(by_code.values())[:_MOST_SUGGESTIONS])

"""PanPhon's table of segments (Mortensen et al.), which `recipes/tables.py` copies unchanged."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from phonoscope.phonology.symbols import MARK_ORDER, TONE_LETTERS

TABLE_FILE = Path(__file__).with_name("data") / "ipa_all.csv"
FEATURE_NAMES = (
    *("syl", "son", "cons", "cont", "delrel", "lat", "nas", "strid", "voi", "sg", "cg", "ant"),
    *("cor", "distr", "lab", "hi", "lo", "back", "round", "velaric", "tense", "long"),
    *("hitone", "hireg"),
)
_MODIFIERS = re.compile("[\u02b0-\u02ff\u1d2c-\u1d6a\u1d9b-\u1dbf\u207f]{2,}$")
_VALUES = {"+": 1, "0": 0, "-": -1}


@cache
def table() -> dict[str, str]:
    """Each segment in NFD, its marks in PanPhon's order and in ours, with its feature signs."""
    text = TABLE_FILE.read_text(encoding="utf-8")
    rows = (row.split(",", 1) for row in unicodedata.normalize("NFD", text).splitlines()[1:])
    listed = {segment: signs for segment, signs in rows if TONE_LETTERS.isdisjoint(segment)}
    return {_MODIFIERS.sub(_in_order, segment): signs for segment, signs in listed.items()} | listed


def _in_order(marks: re.Match[str]) -> str:
    return "".join(sorted(marks[0], key=MARK_ORDER.find))


def table_features(segment: str) -> dict[str, int]:
    """The features of a segment that the table holds, each 1, 0 or -1."""
    signs = table()[segment].split(",")
    return {name: _VALUES[sign] for name, sign in zip(FEATURE_NAMES, signs, strict=True)}
